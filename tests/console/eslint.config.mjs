import js from "@eslint/js";

// Each of these would read a user's text as markup.
const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  {
    rules: {
      // tsc knows the browser's globals, and checks this.
      "no-undef": "off",
      "no-restricted-properties": ["error", ...MARKUP_SINKS.map((property) => ({ property }))],
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-len": ["error", 100],
      eqeqeq: "error",
    },
  },
];
