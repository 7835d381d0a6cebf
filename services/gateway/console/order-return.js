// Takes shipped goods back.

import { h } from "./dom.js";
import { bySku, homecoming, unitsIn } from "./effects.js";
import { money, plural } from "./format.js";
import { warehouseChoice } from "./places.js";
import { effects, inWords, objection } from "./previews.js";
import { balance } from "./standing.js";
import { tally } from "./tally.js";
import { field, muted } from "./widgets.js";

/** @param {Order} order @returns {TallyRow[]} */
const rowsOf = (order) => bySku(order.allocations, (part) => part.shipped - part.returned)
  .map(({ sku, quantity }) => ({ sku, most: quantity }));

/** @param {Order} order @param {Values} values */
function preview(order, { lines, warehouse }) {
  if (!lines.length) return false;
  const { worth, onHand, damaged } = homecoming(order, lines);
  const over = onHand.find(({ quantity }) => quantity < 0);
  if (over) throw objection(`More of ${over.sku} are damaged than came back. Count them in both.`);
  return effects({
    "Total stays": money(order.total, order.currency),
    Paid: money(order.paid_total, order.currency),
    "These goods cost": money(worth, order.currency),
  }, {
    "Back on hand": inWords(onHand, () => warehouse && ` in ${warehouse}`),
    "Written off": inWords(damaged),
  }, muted(balance(order) <= 0
    ? "Refund them with your payment provider, less any discount. Lockstock records no refund."
    : "The order is not paid in full, so credit them against what is owing, less any discount."));
}

/** @type {Action} */
export const Return = {
  verb: "Record the return",
  dialog: { isWide: true },
  isAllowed: (order) => rowsOf(order).length > 0,
  async form(order, typed) {
    const goods = tally("Out", { quantity: "Returned", damaged: "Damaged" }, typed.lines);
    return {
      effect: "Returned units go back on hand, less the damaged ones. This cannot be undone.",
      fields: [goods.element, h("div", { class: "pair" },
        field("Came back to", await warehouseChoice(order, "Where each last left from")),
        field("Reason (optional)", h("input", { name: "reason" })))],
      update: (now) => goods.show(rowsOf(now)),
      values: () => ({ lines: goods.lines() }),
      preview: (values) => preview(order, values),
      summary: ({ lines, warehouse }) => `Return ${inWords(lines)}` +
        (warehouse && ` to ${warehouse}`),
      body({ lines, warehouse, reason }, id) {
        if (!lines.length) throw objection("Say how many units were returned.");
        const placed = lines.map((/** @type {Units} */ line) => ({ ...line, warehouse }));
        return { change_id: id, reason, lines: placed };
      },
    };
  },
  outcome(order, { lines }) {
    const { onHand } = homecoming(order, lines);
    return `Order ${order.order_id}: ${plural(unitsIn(lines), "unit")} returned, ` +
      `${plural(unitsIn(onHand), "unit")} back on hand.`;
  },
};
