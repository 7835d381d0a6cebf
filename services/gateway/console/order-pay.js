// What lets an order ship: a payment, a late one that revives it, or a confirmation.

import { h } from "./dom.js";
import { goodsOf } from "./effects.js";
import { money, plural, sum } from "./format.js";
import { effects, locking, objection } from "./previews.js";
import { balance, isLive, mayShip, openUnits, takesPayment } from "./standing.js";
import { getChanges } from "./timeline.js";
import { field, input } from "./widgets.js";

// Not `required`, which would hold the preview back until it is typed.
const paymentId = () => field("Payment id", input({ name: "payment_id", "aria-required": "true" }),
  "The payment provider’s reference.");

/** @param {Order} order @param {string} id */
const repeated = (order, id) => `Order ${order.order_id} already has payment ${id}, so nothing ` +
  "new was recorded." + (takesPayment(order)
  ? ` It still owes ${money(balance(order), order.currency)}.` : "") +
  " A further payment needs its own id.";

/** @param {Values} values */
function payment({ payment_id: id }) {
  if (!id) throw objection("Enter the payment’s id.");
  return { payment_id: id };
}

/** @param {Order} order @param {string} title @param {number} due */
const account = ({ total, paid_total: paid, currency }, title, due) => ({
  Total: money(total, currency),
  "Paid so far": paid > 0 && money(paid, currency),
  [title]: h("strong", {}, money(due, currency)),
});

/** @param {Order} order */
function stillLocked(order) {
  const open = sum(order.allocations, openUnits);
  return { "Stays locked": open > 0 && `${plural(open, "unit")}, until shipped` };
}

/** The service answers OK to a payment that the order already has, and changes nothing.
 * @param {Order} order @param {Values} sent */
const recorded = (order, { payment_id: id }) => order.payment_id !== id || takesPayment(order)
  ? repeated(order, id)
  : `Payment ${id} is recorded. Order ${order.order_id} is ${order.state.toLowerCase()}.`;

/** The service repeats a payment's first refusal, whose cause may have passed since.
 * @param {import("./api.js").ApiError} error @param {Values} sent */
function finalRefusal({ reason, message }, { payment_id: id }) {
  if (reason !== "ORDER_EXPIRED") return undefined;
  const cause = message.split("The cause: ")[1];
  return `Payment ${id} cannot revive this order. A refusal is final for that payment, whatever ` +
    `is in stock now, so refund it.${cause ? ` The cause when it was first tried: ${cause}` : ""}`;
}

/** @type {Action} */
export const Pay = {
  verb: "Mark as paid",
  isAllowed: takesPayment,
  async form(order) {
    const changes = order.payment_id ? await getChanges(order.order_id) : [];
    return {
      effect: `This records a payment of ${money(balance(order), order.currency)}, and takes no ` +
        "money. It cannot be undone.",
      fields: [paymentId()],
      preview: () => effects(account(order, "This payment", balance(order)), stillLocked(order)),
      body(values) {
        const body = payment(values);
        if (changes.some((change) => change.payment_id === body.payment_id)) {
          throw objection(repeated(order, body.payment_id));
        }
        return body;
      },
    };
  },
  outcome: recorded,
};

/** @type {Action} */
export const Revive = {
  verb: "Revive as paid",
  method: "Pay",
  dialog: { finalRefusal },
  isAllowed: (order) => order.state === "EXPIRED",
  form: (order) => ({
    effect: `This records a late payment of ${money(order.total, order.currency)}, and locks the ` +
      "goods again. If it is refused, that is final for this payment, and you refund it.",
    fields: [paymentId()],
    async preview() {
      const { stock, warning } = await locking(order, goodsOf(order.lines),
        "Wait for more before you revive it, or refund the payment.");
      return effects(account(order, "This payment", order.total), stock, warning);
    },
    body: (values) => ({ ...payment(values), revive: true }),
  }),
  outcome: recorded,
};

/** @type {Action} */
export const Confirm = {
  verb: "Confirm the order",
  isAllowed: (order) => isLive(order) && !mayShip(order),
  form: (order) => ({
    effect: `It may then ship with ${money(balance(order), order.currency)} unpaid, on account ` +
      "or for cash on delivery, and never expires. This cannot be undone.",
    preview: () => effects(account(order, "To collect later", balance(order)), stillLocked(order)),
    body: () => ({}),
  }),
  outcome: (order) => order.state === "CANCELLED"
    ? `Order ${order.order_id} has been cancelled, and will not ship.`
    : `Order ${order.order_id} is confirmed${mayShip(order) ? ", and may ship" : ""}.`,
};
