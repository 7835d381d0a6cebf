// Pay, extend, cancel and ship.

import { call, pathOf } from "./api.js";
import { h } from "./dom.js";
import { dateTime, money, plural, sum } from "./format.js";
import { may } from "./session.js";
import { balance, isLive, mayShip, openUnits, shippedUnits, takesPayment } from "./standing.js";
import { field, input, select } from "./widgets.js";
import { defineWrite } from "./write.js";

const EXTENSION_MINUTES = { "15 minutes": 15, "1 hour": 60, "1 day": 1440, "7 days": 10_080 };

const paid = (/** @type {Order} */ order) => money(order.paid_total, order.currency);
const owing = (/** @type {Order} */ order) => money(balance(order), order.currency);
const state = (/** @type {Order} */ order) =>
  `Order ${order.order_id} is ${order.state.toLowerCase()}`;

/** The usual next step comes first.
 * @type {Record<string, Action>} */
const ACTIONS = {
  Pay: {
    verb: "Mark as paid",
    isAllowed: takesPayment,
    form: (order) => ({
      effect: `This records a payment of ${owing(order)}, and takes no money. It cannot be undone.`,
      fields: [field("Payment id", input({ name: "payment_id", required: true }),
        "The payment provider’s reference.")],
      body: (values) => values,
    }),
    outcome: (order) => `Payment ${order.payment_id} is recorded. ${state(order)}.`,
  },
  Extend: {
    verb: "Extend",
    isAllowed: (order) => order.state === "UNPAID",
    form: ({ expires_at_ms: expiryMs }) => ({
      effect: `So far it expires on ${dateTime(expiryMs)}. Added time cannot be taken back.`,
      fields: [field("Extend by", select("minutes", Object.entries(EXTENSION_MINUTES)))],
      body: ({ minutes }) => ({ expires_at_ms: expiryMs + Number(minutes) * 60_000 }),
    }),
    outcome({ order_id: id, state: now, expires_at_ms: expiryMs }, sent) {
      if (now === "CONFIRMED") return `Order ${id} has been confirmed, so it never expires.`;
      return expiryMs === sent.expires_at_ms
        ? `Order ${id} now expires on ${dateTime(expiryMs)}.`
        : `Someone else had already extended order ${id} further, to ${dateTime(expiryMs)}.`;
    },
  },
  Ship: {
    verb: "Mark as shipped",
    isAllowed: mayShip,
    form: (order) => ({
      effect: `This records that all that is open, ${plural(sum(order.allocations, openUnits),
        "unit")}, has left, and deducts it. It cannot be undone.`,
      body: () => ({}),
    }),
    outcome: (order) => `${state(order)}, as of ${dateTime(order.shipped_at_ms)}.`,
  },
  Cancel: {
    verb: "Cancel the order",
    isAllowed: (order) => isLive(order) && !shippedUnits(order),
    form: (order) => ({
      effect: `Its stock is released. This cannot be undone.${order.payment_id &&
        ` It is paid: wait for the result, which says if the ${paid(order)} is yours to refund.`}`,
      fields: [field("Reason (optional)", h("input", { name: "reason" }))],
      body: (values, id) => ({ ...values, change_id: id }),
    }),
    outcome(order, { change_id: id }) {
      if (order.state !== "CANCELLED") return `${state(order)}, so there was nothing to cancel.`;
      if (order.close_change_id !== id) return `${state(order)}, but someone else did that first.`;
      return `${state(order)}.${order.payment_id &&
        ` Refund ${paid(order)}. Its latest payment is ${order.payment_id}.`}`;
    },
  },
};

/** @param {string} label @param {Order} order */
function whyNot(label, order) {
  if (label === "Cancel" && isLive(order)) return `Part of order ${order.order_id} has shipped.`;
  if (label === "Ship" && isLive(order)) return `Order ${order.order_id} owes ${owing(order)}.`;
  const advice = ` It has ${order.payment_id ? `payment ${order.payment_id}` : "no payment"}, ` +
    "and any other is owed back to the buyer.";
  return `${state(order)} already.${label === "Pay" ? advice : ""}`;
}

const open = defineWrite("order", (/** @type {string} */ id, /** @type {string} */ label) => {
  const { verb, isAllowed, form, outcome } = /** @type {Action} */ (ACTIONS[label]);
  return {
    path: `${pathOf("orders", id)}/${label.toLowerCase()}`,
    title: `${label} ${id}`,
    verb,
    isDestructive: label === "Cancel",
    async read() {
      const order = await call(pathOf("orders", id));
      return isAllowed(order) ? form(order) : { effect: whyNot(label, order) };
    },
    outcome,
  };
});

/** Buttons for what the order's state and the caller's role allow.
 * @param {Order} order */
export function orderActions(order) {
  const buttons = Object.entries(ACTIONS)
    .filter(([label, { isAllowed }]) => may(`OrderService/${label}`) && isAllowed(order))
    .map(([label], index) => h("button",
      { class: index === 0 && "primary", onclick: () => open(order.order_id, label) }, label));
  return buttons.length > 0 && h("div", { class: "buttons" }, ...buttons);
}
