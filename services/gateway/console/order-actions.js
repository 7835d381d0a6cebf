// Pay, extend, cancel and ship.

import { orderPath } from "./api.js";
import { h } from "./dom.js";
import { dateTime, money } from "./format.js";
import { field, input } from "./widgets.js";
import { openWrite } from "./write.js";

/** @import {Order} from "./messages.js" */
/** @import {View} from "./view.js" */
/** @import {Write} from "./write.js" */
/** @typedef {(order: Order) => Omit<Write, "path" | "subject">} Action */

const EXTENSION_MINUTES = { "15 minutes": 15, "1 hour": 60, "1 day": 1440, "7 days": 10_080 };

/** @type {Action} */
const pay = (order) => ({
  title: `Mark ${order.order_id} as paid`,
  effect: `This records a payment of ${money(order.total, order.currency)}, and takes no money. ` +
    "It cannot be undone.",
  fields: [field("Payment id", input({ name: "payment_id", required: true }),
    "The payment provider’s reference.")],
  body: (value) => ({ payment_id: value("payment_id") }),
  verb: "Mark as paid",
  done: `Order ${order.order_id} is paid.`,
});

/** @type {Action} */
const extend = (order) => ({
  title: `Extend ${order.order_id}`,
  effect: `It expires on ${dateTime(order.expires_at_ms)}, and its stock stays locked until ` +
    "then. That time cannot be shortened again.",
  fields: [field("Extend by", h("select", { name: "minutes" },
    ...Object.entries(EXTENSION_MINUTES).map(([text, value]) => h("option", { value }, text))))],
  body: (value) => ({ expires_at_ms: order.expires_at_ms + Number(value("minutes")) * 60_000 }),
  verb: "Extend",
  done: `Order ${order.order_id} has more time.`,
});

/** @type {Action} */
const ship = (order) => ({
  title: `Ship ${order.order_id}`,
  effect: "This records that the goods have left, and deducts them. It cannot be undone.",
  fields: [],
  body: () => ({}),
  verb: "Mark as shipped",
  done: `Order ${order.order_id} is shipped.`,
});

/** @type {Action} */
const cancel = (order) => ({
  title: `Cancel ${order.order_id}`,
  effect: `Its stock goes back on sale. This cannot be undone.${order.state === "PAID"
    ? ` It is paid, so refund ${money(order.total, order.currency)} with your payment provider.`
    : ""}`,
  fields: [field("Reason (optional)", h("input", { name: "reason" }))],
  body: (value) => ({ reason: value("reason") }),
  verb: "Cancel the order",
  isDestructive: true,
  done: `Order ${order.order_id} is cancelled.`,
});

/** What each state allows, the usual next step first.
 * @type {Record<string, Record<string, Action>>} */
const ACTIONS = {
  UNPAID: { Pay: pay, Extend: extend, Cancel: cancel },
  PAID: { Ship: ship, Cancel: cancel },
};

/** @param {View} view @param {Order} order */
export function orderActions(view, order) {
  const actions = ACTIONS[order.state];
  return actions && h("div", { class: "buttons" },
    ...Object.entries(actions).map(([label, action], index) => h("button", {
      type: "button",
      class: index === 0 && "primary",
      onclick: () => openWrite(view, {
        path: `${orderPath(order.order_id)}/${label.toLowerCase()}`,
        subject: order.order_id,
        ...action(order),
      }),
    }, label)));
}
