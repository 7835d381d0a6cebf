// One order: what it is for, what it holds, and what happened to it.

import { getOrder, getReservation } from "./api.js";
import { group, h } from "./dom.js";
import { follow } from "./feed.js";
import { money, number, plural, sum } from "./format.js";
import { orderActions } from "./order-actions.js";
import { may } from "./session.js";
import {
  backorderedUnits, balance, isBehind, isLive, openUnits, shippedUnits,
} from "./standing.js";
import { localTable } from "./table.js";
import { getChanges, timeline } from "./timeline.js";
import { region } from "./view.js";
import {
  card, customerLink, facts, heading, muted, name, notice, relativeTime, skuLink, stateBadge,
} from "./widgets.js";

/** @type {Record<string, string>} */
const MEANINGS = {
  LOCKED: "Nobody else can buy the units that it holds.",
  DEDUCTED: "These units have left the shelf.",
  RELEASED: "The order no longer holds these units.",
};

const lateAdvice = () => notice("warn", "If you hold a payment for this order", h("p", {},
  "It expired unpaid, and its goods went back on sale. Either ",
  may("OrderService/Pay") ? "choose Revive, which first shows whether they are still there"
    : "ask support to revive it",
  ", or refund the buyer with your payment provider."));

/** @param {Order} order */
function progress(order) {
  const shipped = shippedUnits(order);
  const returned = sum(order.allocations, (part) => part.returned);
  return shipped > 0 && `${number(shipped)} shipped` +
    (isLive(order) ? `, ${number(sum(order.allocations, openUnits))} open` : "") +
    (returned ? `, ${number(returned)} returned` : "");
}

/** @param {Order} order */
function summary(order) {
  const due = balance(order);
  return h("section", { class: "card summary", "aria-label": "Summary" },
    facts({
      State: stateBadge(order.state),
      Total: order.lines.length > 0 && money(order.total, order.currency),
      Owing: due > 0 && order.state !== "UNPAID" && money(due, order.currency),
      Overpaid: due < 0 && money(-due, order.currency),
      Units: progress(order),
      Backordered: backorderedUnits(order) > 0 && plural(backorderedUnits(order), "unit"),
      Customer: customerLink(order.customer_id),
      Payment: order.payment_id && name(order.payment_id),
      Expires: order.state === "UNPAID" && relativeTime(order.expires_at_ms),
    }),
    orderActions(order),
    order.state === "ABORTED" &&
      h("p", {}, "This id was closed before an order was saved under it."),
    order.state === "CANCELLED" && order.payment_id && h("p", {},
      "It was paid before it was cancelled. Your payment provider shows whether it is refunded."),
    order.note && h("p", {}, muted("Note: "), name(order.note)));
}

/** @param {Order} order */
function lines({ lines: rows, currency }) {
  return rows.length > 0 && card("Lines", localTable("lines", [
    ["SKU", (line) =>
      line.no_stock ? h("span", {}, name(line.sku), muted(" · not stocked")) : skuLink(line.sku)],
    ["Quantity", (line) => number(line.quantity), "number"],
    ["Price", (line) => money(line.unit_price, currency), "number"],
    ["Amount", (line) => money(line.quantity * line.unit_price, currency), "number"],
  ], rows));
}

/** @param {Order | Reservation} owner @param {Child} status */
function holdings(owner, status) {
  const rows = owner.allocations;
  /** @type {Column<Allocation>[]} */
  const units = shippedUnits(owner) ? [
    ["Held", (part) => number(openUnits(part)), "number"],
    ["Shipped", (part) => number(part.shipped), "number"],
    ["Returned", (part) => number(part.returned), "number"],
  ] : [["Units", (part) => number(part.quantity), "number"]];
  if (backorderedUnits(owner)) {
    units.push(["Backordered", (part) => number(part.backordered), "number"]);
  }
  return card("Reservation", h("p", {}, status), rows.length > 0 && localTable("held", [
    ["SKU", (part) => skuLink(part.sku)],
    ["Warehouse", (part) => name(part.warehouse)],
    ...units,
  ], rows));
}

/** @param {Reservation} reservation @param {Order} [order] */
function reservationStatus(reservation, order) {
  const pending = sum(reservation.pending_units, (units) => units);
  return h("span", {}, stateBadge(reservation.state), " ", muted(MEANINGS[reservation.state],
    backorderedUnits(reservation) > 0 &&
      " Backordered units were not on the shelf when locked, but may have arrived since.",
    pending > 0 && ` They include ${plural(pending, "unit")} for a change that is not settled yet.`,
    order && isBehind(order, reservation) && " Stock has yet to apply the order’s latest change."));
}

/** @param {string} id */
export function orderScreen(id) {
  const details = region([], async () => {
    let isUnknown = false;
    const [order, reservation] = await Promise.all([
      getOrder(id),
      getReservation(id).catch(() => { isUnknown = true; return undefined; }),
    ]);
    const changes = order ? await getChanges(id) : [];
    const owner = reservation ?? order;
    const status = reservation
      ? reservationStatus(reservation, order)
      : muted(isUnknown ? "Its state could not be read." : "No stock was locked for this id.");
    const missing = notice("plain", "There is no order with this id", h("p", {}, reservation
      ? "A checkout locked stock under it and did not finish. The lock’s check frees that stock."
      : "The whole id is needed, and upper and lower case differ."));
    return group(
      order ? summary(order) : missing,
      order?.state === "EXPIRED" && lateAdvice(),
      owner && h("div", { class: "columns" },
        group(order && lines(order), holdings(owner, status)),
        card("Timeline", timeline(changes, order, reservation))));
  });
  follow({ orders: ({ order }) => order.order_id === id });
  return group(heading(name(id), "Order"), details);
}
