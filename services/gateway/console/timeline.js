// What happened to an order, and who did it.

import { listAll, pathOf } from "./api.js";
import { h } from "./dom.js";
import { dateTime, exactTime, money, number, word } from "./format.js";
import { inWords } from "./previews.js";
import { muted, name } from "./widgets.js";

// Goods that moved this long before they were booked get their own time too.
const BACKDATED_MS = 60_000;

/** @type {(id: string) => Promise<OrderChange[]>} */
export const getChanges = (id) => listAll(`${pathOf("orders", id)}/history`, "entries");

/** @param {OrderChange} change */
function titleOf({ kind, revived }) {
  if (kind === "order.created") return "Order placed";
  return revived ? "Revived and paid" : word(kind.replace("order.", "").toUpperCase());
}

/** @param {OrderChange} change @param {string} currency @returns {string[]} */
function detailsOf(change, currency) {
  const { kind, added, removed, lines, happened_at_ms: happenedMs } = change;
  const isAmendment = kind === "order.amended";
  const way = kind === "order.returned" ? "to" : "from";
  return [
    removed.length > 0 && `Removed ${inWords(removed)}`,
    isAmendment && added.length > 0 && `Added ${inWords(added)}`,
    (isAmendment || kind === "order.created") && `Total ${money(change.total, currency)}`,
    inWords(lines, ({ warehouse, damaged }) =>
      ` ${way} ${warehouse}${damaged ? ` (${number(damaged)} damaged)` : ""}`),
    lines.length > 0 && change.at_ms - happenedMs > BACKDATED_MS && `On ${dateTime(happenedMs)}`,
    change.tracking && `Tracking ${change.tracking}`,
    change.payment_id && `Payment ${change.payment_id}`,
    kind === "order.extended" && `Until ${dateTime(change.expires_at_ms)}`,
    change.reason,
  ].flatMap((detail) => detail || []);
}

/** @param {OrderChange} change @param {string} currency */
export const changeInWords = (change, currency) =>
  [titleOf(change) + (change.actor && ` by ${change.actor}`), ...detailsOf(change, currency)]
    .map((part) => `${part}.`).join(" ");

/** @param {string} title @param {number} atMs @param {string[]} details */
const step = (title, atMs, details = [], actor = "") => h("li", {},
  h("strong", {}, title), ...details.map(name),
  muted(actor && h("span", { class: "actor" }, "by ", name(actor), " · "), exactTime(atMs)));

/** @param {OrderChange[]} changes @param {Order} [order] @param {Reservation} [reservation] */
export const timeline = (changes, order, reservation) => h("ol", { class: "timeline" },
  !order && !!reservation?.locked_at_ms && step("Stock locked", reservation.locked_at_ms),
  ...changes.map((change) =>
    step(titleOf(change), change.at_ms, detailsOf(change, order?.currency ?? ""), change.actor)),
  !!reservation?.settled_at_ms && reservation.state !== "LOCKED" &&
    step(`Stock ${reservation.state.toLowerCase()}`, reservation.settled_at_ms),
  order?.state === "UNPAID" && h("li", { class: "future" },
    h("strong", {}, "Expires unless paid"), muted(exactTime(order.expires_at_ms))));
