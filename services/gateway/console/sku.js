// One SKU: where it is, who holds it, and what happened to it.

import { getLevels, getOrder, listMovements, listReservations } from "./api.js";
import { adjust } from "./adjust.js";
import { stepChart } from "./chart.js";
import { group, h } from "./dom.js";
import { dateTime, number, plural, signed, sum, word } from "./format.js";
import { UNIT_COLUMNS } from "./stock-list.js";
import { pagedTable, table } from "./table.js";
import { region } from "./view.js";
import {
  badge, card, customerLink, heading, muted, name, notice, orderLink, relativeTime, stateBadge,
} from "./widgets.js";

/** @import {Level, Movement, Order, Reservation} from "./messages.js" */
/** @import {View} from "./view.js" */
/** @typedef {{reservation: Reservation, order?: Order, isUnknown?: boolean}} Holder */

// Each holder costs one more call, for its order.
const HOLDERS_PAGE_SIZE = 10;
const HISTORY_PAGE_SIZE = 15;
const CHARTED_MOVEMENTS = 200;

/** Answers "why can nobody buy this?".
 * @param {Level[]} levels */
function summary(levels) {
  const onHand = sum(levels, (level) => level.on_hand);
  const locked = sum(levels, (level) => level.locked);
  // One warehouse's shortfall does not stop another from selling.
  const forSale = sum(levels, (level) => Math.max(level.available, 0));
  const shortfall = sum(levels, (level) => Math.max(-level.available, 0));
  const detail = h("p", {},
    `${number(onHand)} on hand, and orders hold ${locked ? number(locked) : "none"}.`,
    shortfall > 0 && ` They hold ${number(shortfall)} more than their warehouse has.`);
  return forSale
    ? notice(shortfall ? "warn" : "good", `${plural(forSale, "unit")} for sale`, detail)
    : notice(shortfall ? "bad" : "warn", "Sold out", detail);
}

/** @param {View} view @param {string} sku */
function warehouses(view, sku) {
  return region(view, [], async (signal) => {
    const levels = await getLevels(sku, signal);
    const button = h("button", { type: "button", onclick: () => adjust(view, sku, levels) },
      "Adjust stock");
    if (!levels.length) {
      return notice("plain", "No warehouse has this SKU",
        h("p", {}, "Upper and lower case differ. To add it, record a receipt."), button);
    }
    return group(summary(levels), h("section", { class: "card", "aria-label": "Warehouses" },
      h("header", {}, h("h2", {}, "Warehouses"), button),
      table([
        ["Warehouse", (level) => name(level.warehouse), "lead"],
        ...UNIT_COLUMNS,
        ["Counted", (level) => level.counted_at_ms ? relativeTime(level.counted_at_ms) : "never",
          "number time"],
      ], levels)));
  });
}

/** @param {Holder} holder */
function holderState({ order, isUnknown }) {
  if (order) return stateBadge(order.state);
  return badge(isUnknown ? "Not known" : "No order", "plain");
}

/** @param {Holder} holder */
function holderExpiry({ order, isUnknown }) {
  if (isUnknown) return muted("the order cannot be read");
  if (!order) return muted("at its check");
  if (order.state === "UNPAID") return relativeTime(order.expires_at_ms);
  return muted(order.state === "PAID" ? "held until shipped" : "being settled");
}

/** @param {View} view @param {string} sku */
function holders(view, sku) {
  /** @param {Holder} holder */
  const held = ({ reservation }) => reservation.allocations.filter((part) => part.sku === sku);
  return pagedTable(view, {
    key: "holders",
    async load(token, signal) {
      const fields = { state: "LOCKED", page_size: HOLDERS_PAGE_SIZE, page_token: token };
      const page = await listReservations(sku, fields, signal);
      /** @type {(reservation: Reservation) => Promise<Holder>} */
      const withOrder = (reservation) => getOrder(reservation.order_id, signal).then(
        (order) => ({ reservation, order }), () => ({ reservation, isUnknown: true }));
      return { ...page, rows: await Promise.all(page.rows.map(withOrder)) };
    },
    columns: [
      ["Order", ({ reservation }) => orderLink(reservation.order_id), "lead"],
      ["State", holderState, "corner"],
      ["Customer", ({ order }) => order && customerLink(order.customer_id)],
      ["From", (holder) => name(held(holder).map((part) => part.warehouse).join(", "))],
      ["Units", (holder) => number(sum(held(holder), (part) => part.quantity)), "number"],
      ["Expires", holderExpiry, "number time"],
    ],
    whenEmpty: () => "No order holds this SKU.",
  });
}

/** @param {View} view @param {string} sku */
function chart(view, sku) {
  return region(view, [], async (signal) => {
    const { rows, next } = await listMovements(sku, { page_size: CHARTED_MOVEMENTS }, signal);
    const oldest = rows.at(-1);
    if (!oldest) return group();
    /** @type {Map<string, [number, number][]>} */
    const series = new Map();
    for (const movement of rows.toReversed()) {
      const points = series.get(movement.warehouse) ??
        [[oldest.recorded_at_ms, movement.on_hand - movement.delta]];
      points.push([movement.recorded_at_ms, movement.on_hand]);
      series.set(movement.warehouse, points);
    }
    const title = next ? `On hand, over the latest ${rows.length} movements` : "On hand";
    return stepChart(title, series, dateTime);
  });
}

/** @param {Movement} movement */
function cause({ kind, quantity, delta, order_id: orderId, reason }) {
  const isMoot = delta === 0 && (kind === "DEDUCTION" || kind === "ADJUSTMENT");
  return h("span", {},
    kind === "COUNT" && `Counted ${number(quantity)}`,
    kind === "DEDUCTION" && "Shipped",
    kind !== "COUNT" && kind !== "DEDUCTION" && word(kind),
    orderId && " ", orderId && orderLink(orderId), reason && muted(" · ", name(reason)),
    isMoot && muted(` · ${signed(quantity)}, already in a later count`));
}

/** @param {View} view @param {string} sku */
function history(view, sku) {
  return pagedTable(view, {
    key: "history",
    load: (token, signal) =>
      listMovements(sku, { page_size: HISTORY_PAGE_SIZE, page_token: token }, signal),
    columns: [
      ["What", cause, "lead"],
      ["When", (movement) => dateTime(movement.happened_at_ms), "time"],
      ["Warehouse", (movement) => name(movement.warehouse)],
      ["Change", (movement) => signed(movement.delta), "number"],
      ["On hand", (movement) => number(movement.on_hand), "number"],
    ],
    whenEmpty: () => "Nothing has happened to this SKU yet.",
  });
}

/** @param {View} view @param {string} sku */
export function skuScreen(view, sku) {
  return group(
    heading(name(sku), "SKU"),
    warehouses(view, sku),
    card("Held by", holders(view, sku)),
    card("History", chart(view, sku), history(view, sku)));
}
