// Lines of goods, entered by keyboard or by a scanner that types a SKU and Enter.

import { getLevels } from "./api.js";
import { h } from "./dom.js";
import { number, plural, sum } from "./format.js";
import { spellingOf } from "./letter-case.js";
import { scanBox } from "./scanner.js";
import { table } from "./table.js";
import { badge, empty, field, input, name } from "./widgets.js";

// Shorter than any barcode, so that one which is scanned into a quantity is noticed.
const QUANTITY = /^[1-9]\d{0,6}$/;

/** @param {Goods} lines */
export const goodsInWords = (lines) =>
  `${plural(sum(lines, (line) => line.quantity), "unit")} of ${plural(lines.length, "SKU")}`;

/** The spelling of a SKU that the shop has, if any.
 * @param {string} sku */
async function knownAs(sku) {
  /** @type {Set<string>} */
  const known = new Set();
  const spelling =
    await spellingOf(sku, async (form) => (await getLevels(form)).length && known.add(form));
  return known.has(spelling) ? spelling : undefined;
}

/** @param {() => Goods} get @param {(lines: Goods) => void} set */
export function lineEditor(get, set) {
  const scan = scanBox(add);
  const status = h("p", { role: "status" });
  const rows = h("div");
  /** @type {Map<string, Promise<string | undefined>>} */
  const spellings = new Map();

  /** @param {() => void} action @returns {EventListener} */
  function onEnter(action) {
    return (event) => {
      if (/** @type {KeyboardEvent} */ (event).key === "Enter") action();
    };
  }

  /** @param {string} text */
  function say(text, isFault = false) {
    status.replaceChildren(h("span", { class: isFault ? "short" : "muted" }, name(text)));
  }

  /** The line goes to the top, where it is in sight and one Tab away. */
  function add(sku = scan.value.trim()) {
    scan.value = "";
    if (!sku) return;
    const quantity = (get().find((line) => line.sku === sku)?.quantity ?? 0) + 1;
    set([{ sku, quantity }, ...get().filter((line) => line.sku !== sku)]);
    draw();
    say(`${sku}: ${number(quantity)}`);
  }

  /** @param {string} sku */
  function remove(sku) {
    set(get().filter((line) => line.sku !== sku));
    draw();
    say(`Removed ${sku}.`);
    scan.focus({ preventScroll: true });
  }

  /** @param {Goods[number]} line */
  function quantityCell({ sku, quantity }) {
    const control = input({
      inputmode: "numeric", value: quantity, "aria-label": `Units of ${sku}`, onchange,
      onkeydown: onEnter(() => scan.focus()),
    });
    function onchange() {
      const text = control.value.trim();
      if (!QUANTITY.test(text)) {
        control.value = control.defaultValue;
        return say(`“${text}” is not a quantity, so ${sku} stays at ${control.value}. ` +
          "If that was a scan, scan it again.", true);
      }
      control.defaultValue = text;
      set(get().map((line) => line.sku === sku ? { sku, quantity: Number(text) } : line));
      say(`${sku}: ${number(Number(text))}`);
    }
    return control;
  }

  /** @param {Goods[number]} line */
  function skuCell({ sku }) {
    const cell = h("span", {}, name(sku), " ");
    // Only an early hint: the review looks again, and reports any failure.
    const spelling = spellings.get(sku) ?? knownAs(sku).catch(() => sku);
    spellings.set(sku, spelling);
    spelling.then((known) => known !== sku && cell.append(badge("Not known", "warn"),
      known ? h("small", { class: "note short" }, name(known), " exists. Capitals count.") : ""));
    return cell;
  }

  function draw() {
    status.replaceChildren();
    if (!get().length) spellings.clear();
    rows.replaceChildren(get().length ? table([
      ["SKU", skuCell],
      ["Units", quantityCell, "number"],
      ["", ({ sku }) =>
        h("button", { "aria-label": `Remove ${sku}`, onclick: () => remove(sku) }, "✕"), "number"],
    ], get()) : empty("No lines yet. Each scan adds one unit."));
  }

  draw();
  const element = h("section", { class: "card line-editor", "aria-label": "Lines" },
    h("div", { class: "scan" }, field("Scan or type a SKU", scan),
      h("button", { tabindex: -1, onclick: () => { add(); scan.focus(); } }, "Add"), status),
    rows);
  return { element, scan, add, draw };
}
