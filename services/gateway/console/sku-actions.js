// What a SKU's screen offers, by role.

import { adjust } from "./adjust.js";
import { count } from "./count.js";
import { h } from "./dom.js";
import { plural } from "./format.js";
import { getAvailability, limitButtons } from "./limit.js";
import { setRules } from "./rules.js";
import { may } from "./session.js";
import { muted } from "./widgets.js";

/** @type {[text: string, needs: Method, open: (sku: string) => void][]} */
const ACTIONS = [
  ["Count", "StockService/Count", count],
  ["Adjust stock", "StockService/Adjust", adjust],
  ["Set rules", "StockService/SetRules", setRules],
];

/** @param {string} sku */
export const levelButtons = (sku) => h("div", { class: "buttons" },
  ...ACTIONS.map(([text, needs, open]) =>
    may(needs) && h("button", { onclick: () => open(sku) }, text)));

/** @param {string} sku */
export async function limitBar(sku) {
  const { per_customer: most } = await getAvailability(sku);
  return h("section", { class: "card bar", "aria-label": "Limit" },
    most ? h("p", {}, "Each customer may have ", h("strong", {}, plural(most, "unit")), ".")
      : muted("No limit for each customer."),
    limitButtons(sku, most > 0));
}
