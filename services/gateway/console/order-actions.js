// Which actions an order offers, and the dialog that each opens. The larger ones have own files.

import { call, pathOf } from "./api.js";
import { h } from "./dom.js";
import { dateTime, money } from "./format.js";
import { Amend } from "./order-amend.js";
import { Confirm, Pay, Revive } from "./order-pay.js";
import { Return } from "./order-return.js";
import { Ship } from "./order-ship.js";
import { may } from "./session.js";
import { balance, isLive, shippedUnits } from "./standing.js";
import { changeInWords, getChanges } from "./timeline.js";
import { facts, field, select } from "./widgets.js";
import { defineWrite } from "./write.js";

const EXTENSION_MINUTES = { "15 minutes": 15, "1 hour": 60, "1 day": 1440, "7 days": 10_080 };
const NEXT_STEPS = ["Pay", "Revive", "Ship"];

const paid = (/** @type {Order} */ order) => money(order.paid_total, order.currency);
const owing = (/** @type {Order} */ order) => money(balance(order), order.currency);
const state = (/** @type {Order} */ order) =>
  `Order ${order.order_id} is ${order.state.toLowerCase()}`;

/** The usual next step comes first.
 * @type {Record<string, Action>} */
const ACTIONS = {
  Pay, Revive, Ship, Confirm, Amend, Return,
  Extend: {
    verb: "Extend",
    isAllowed: (order) => order.state === "UNPAID",
    form: ({ expires_at_ms: expiryMs }) => ({
      effect: "Its stock stays locked for longer. Added time cannot be taken back.",
      basis: String(expiryMs),
      fields: [field("Extend by", select("minutes", Object.entries(EXTENSION_MINUTES)))],
      preview: ({ minutes }) => h("div", { class: "effects" }, h("section", {}, facts({
        "Old expiry": dateTime(expiryMs),
        "New expiry": h("strong", {}, dateTime(expiryMs + Number(minutes) * 60_000)),
      }))),
      body: ({ minutes }) => ({ expires_at_ms: expiryMs + Number(minutes) * 60_000 }),
    }),
    outcome({ order_id: id, state: now, expires_at_ms: expiryMs }, sent) {
      if (now === "CONFIRMED") return `Order ${id} has been confirmed, so it never expires.`;
      if (now !== "UNPAID") return `Order ${id} is ${now.toLowerCase()}, and has no expiry now.`;
      return expiryMs === sent.expires_at_ms
        ? `Order ${id} now expires on ${dateTime(expiryMs)}.`
        : `Someone else had already extended order ${id} further, to ${dateTime(expiryMs)}.`;
    },
  },
  Cancel: {
    verb: "Cancel the order",
    dialog: { isDestructive: true },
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
  if (label === "Return") return `Order ${order.order_id} has nothing that could come back.`;
  if (label === "Pay" && order.state === "EXPIRED") {
    return `Order ${order.order_id} has expired. Close this to revive it, or refund the buyer.`;
  }
  const advice = ` It has ${order.payment_id ? `payment ${order.payment_id}` : "no payment"}, ` +
    "and any other is owed back to the buyer.";
  return `${state(order)} already.${["Pay", "Revive"].includes(label) ? advice : ""}`;
}

/** @param {string} id @param {string} label @param {string} place @returns {Write} */
function describe(id, label, place = "") {
  const action = /** @type {Action} */ (ACTIONS[label]);
  /** @type {{form: OrderForm, version: number} | undefined} */
  let first;
  return {
    path: `${pathOf("orders", id)}/${(action.method ?? label).toLowerCase()}`,
    title: `${label} ${id}`,
    verb: action.verb,
    outcome: action.outcome,
    ...action.dialog,
    async read(typed = {}) {
      /** @type {Order} */
      const order = await call(pathOf("orders", id));
      const form = action.isAllowed(order) ? await action.form(order, typed, place)
        : { effect: whyNot(label, order) };
      const { form: shown, version } = first ??= { form, version: order.version };
      if (!shown.update) return form;
      shown.update(order);
      const basis = String(order.version);
      if (order.version === version) return { ...form, basis };
      const news = (await getChanges(id)).filter((change) => change.version > version)
        .map((change) => changeInWords(change, order.currency));
      return form.body ? { ...form, basis, news }
        : { effect: [form.effect, ...news].join(" ") };
    },
  };
}

export const openAction = defineWrite("order", describe);

/** Buttons for what the order's state and the caller's role allow.
 * @param {Order} order */
export function orderActions(order) {
  const buttons = Object.entries(ACTIONS)
    .filter(([label, { method = label, isAllowed }]) =>
      may(`OrderService/${method}`) && isAllowed(order))
    .map(([label], index) => h("button", {
      class: index === 0 && NEXT_STEPS.includes(label) && "primary",
      onclick: () => openAction(order.order_id, label),
    }, label));
  return buttons.length > 0 && h("div", { class: "buttons" }, ...buttons);
}
