// The lines that an amendment adds: goods, postage and discounts, priced as people write prices.

import { h } from "./dom.js";
import { parseMoney } from "./format.js";
import { objection } from "./previews.js";
import { announce } from "./tally.js";
import { field, input } from "./widgets.js";

const MAX_QUANTITY = 1_000_000_000;
/** @type {Record<string, [name: string, price: string, suggestion: string]>} */
const KINDS = {
  goods: ["SKU", "Price each", ""],
  postage: ["Postage or fee", "Charge", "POSTAGE"],
  discount: ["Discount", "Amount off", "DISCOUNT"],
};

/** @param {DraftLine[]} drafts @param {string} currency @returns {Line[]} */
export const linesOf = (drafts, currency) => drafts.map(({ kind, sku, quantity, price }) => {
  const amount = parseMoney(price, currency);
  if (amount === undefined) {
    throw objection(`“${price}” is not an amount of ${currency || "minor units"}. Write it with ` +
      "no sign, no thousands separator, and no more decimals than the currency has.");
  }
  return {
    sku, quantity: Number(quantity), no_stock: kind !== "goods",
    unit_price: kind === "discount" ? -amount : amount,
  };
});

/** @param {string} currency @param {DraftLine[]} typed */
export function newLines(currency, typed = []) {
  /** @type {Set<() => DraftLine>} */
  const readers = new Set();
  const rows = h("div", { class: "group" });
  const buttons = Object.entries(KINDS).map(([kind, [, , sku]]) => h("button", {
    type: "button",
    onclick() {
      const [name, price] = add({ kind, sku, quantity: "1", price: "" });
      (sku ? price : name)?.focus();
      announce(rows);
    },
  }, `Add ${kind}`));

  /** @param {DraftLine} draft */
  function add({ kind, ...draft }) {
    const [nameTitle = "", priceTitle] = KINDS[kind] ?? [];
    const sku = input({ value: draft.sku, required: true });
    const quantity =
      input({ type: "number", value: draft.quantity, min: 1, max: MAX_QUANTITY, required: true });
    const price = input({ value: draft.price, inputmode: "decimal", required: true });
    const read = () =>
      ({ kind, sku: sku.value.trim(), quantity: quantity.value, price: price.value.trim() });
    function onclick() {
      readers.delete(read);
      row.remove();
      buttons[0]?.focus();
      announce(rows);
    }
    const row = h("div", { class: "new-line" }, field(nameTitle, sku), field("Quantity", quantity),
      field(`${priceTitle} (${currency || "minor units"})`, price),
      h("button", { type: "button", "aria-label": "Leave this line out", onclick }, "×"));
    readers.add(read);
    rows.append(row);
    return [sku, price];
  }

  typed.forEach(add);
  return {
    elements: [rows, h("div", { class: "beside" }, ...buttons)],
    drafts: () => [...readers].map((read) => read()),
  };
}
