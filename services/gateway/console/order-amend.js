// Adds lines to an order, and removes what has not shipped.

import { h } from "./dom.js";
import { amendment, bySku, settlement } from "./effects.js";
import { money } from "./format.js";
import { linesOf, newLines } from "./new-lines.js";
import { effects, inWords, locking, objection } from "./previews.js";
import { isLive, mayShip } from "./standing.js";
import { tally } from "./tally.js";
import { field, muted, notice } from "./widgets.js";

/** @param {Order} order @returns {TallyRow[]} */
function rowsOf({ lines, allocations, currency }) {
  const linesOfSku = Map.groupBy(lines, (line) => line.sku);
  const gone = allocations.map(({ sku, shipped }) => ({ sku, quantity: -shipped }));
  return bySku([...lines, ...gone], (line) => line.quantity).map(({ sku, quantity }) => {
    const prices = new Set(linesOfSku.get(sku)?.map((line) => money(line.unit_price, currency)));
    return { sku, most: quantity, note: `at ${[...prices].slice(-3).join(", ")}` };
  });
}

/** @param {Order} order @param {Values} values @returns {{add: Line[], remove: Units[]}} */
const changeOf = (order, { drafts, remove }) => ({ add: linesOf(drafts, order.currency), remove });

/** @param {Order} order @param {Values} values */
async function preview(order, values) {
  const change = changeOf(order, values);
  if (!change.add.length && !change.remove.length) return false;
  const { total, locks, frees, isEmpty, isFinished } = amendment(order, change);
  if (isEmpty) throw objection("That would leave the order empty. Cancel it instead.");
  if (total < 0) throw objection("The discounts would come to more than the rest of the order.");
  const { stock, warning } = await locking(order, locks, "The amendment would be refused.");
  const { collect, refund, dueBefore } = settlement(order, total);
  const amount = (/** @type {number} */ units) => money(units, order.currency);
  const isHeldUp = !isFinished && mayShip(order) && !mayShip({ ...order, total });
  return effects({
    "Total so far": amount(order.total),
    "New total": h("strong", {}, amount(total)),
    Paid: order.payment_id && amount(order.paid_total),
    "To collect": collect > 0 && h("strong", {}, amount(collect)),
    "To refund": refund > 0 && h("strong", {}, amount(refund)),
  }, { ...stock, Frees: inWords(frees), Units: !locks.length && !frees.length && "No change" },
  warning,
  dueBefore > 0 && notice("warn", `A refund of ${amount(dueBefore)} was due already`,
    h("p", {}, "These figures take it as not yet made. Your payment provider shows if it was.")),
  isHeldUp && muted("It leaves the pick list until the rest is paid, or the order is confirmed."),
  isFinished && muted("Nothing stays open, so the order is then shipped, and cannot be amended."));
}

/** @type {Action} */
export const Amend = {
  verb: "Amend the order",
  dialog: { isWide: true, isIdSpentByRefusal: true },
  isAllowed: isLive,
  form(order, typed) {
    const removals = tally("Open", { quantity: "Remove" }, typed.remove);
    const additions = newLines(order.currency, typed.drafts);
    return {
      effect: "To change a price, remove the units and add them again. They stay locked.",
      fields: [removals.element, ...additions.elements,
        field("Reason (optional)", h("input", { name: "reason" }))],
      update: (now) => removals.show(rowsOf(now)),
      values: () => ({ remove: removals.lines(), drafts: additions.drafts() }),
      preview: (values) => preview(order, values),
      summary: (values) => Object.entries(changeOf(order, values))
        .map(([verb, rows]) => `To ${verb}: ${inWords(rows) || "nothing"}`).join("\n"),
      body(values, id) {
        const change = changeOf(order, values);
        if (!change.add.length && !change.remove.length) throw objection("Nothing is changed yet.");
        return { ...change, change_id: id, if_version: order.version, reason: values.reason };
      },
    };
  },
  outcome(order) {
    const { collect, refund } = settlement(order, order.total);
    const amount = (/** @type {number} */ units) => money(units, order.currency);
    return `Order ${order.order_id} is amended, and its total is ${amount(order.total)}.` +
      (collect ? ` Collect ${amount(collect)}.` : "") +
      (refund ? ` Refund ${amount(refund)}, less any earlier refund.` : "");
  },
};
