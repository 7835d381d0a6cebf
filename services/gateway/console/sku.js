// One SKU: where it is, who holds it, and what happened to it.

import { getLevels, getOrder, list, pathOf } from "./api.js";
import { adjust } from "./adjust.js";
import { stepChart } from "./chart.js";
import { group, h } from "./dom.js";
import { dateTime, number, plural, signed, sum, word } from "./format.js";
import { isLive, openUnits } from "./standing.js";
import { UNIT_COLUMNS } from "./stock-list.js";
import { pagedTable, table } from "./table.js";
import { region } from "./view.js";
import {
  badge, card, customerLink, heading, muted, name, notice, orderLink, relativeTime, stateBadge,
} from "./widgets.js";

/** @typedef {{reservation: Reservation, order?: Order, isUnknown?: boolean}} Holder */

// Each holder costs one more call, for its order.
const HOLDERS_PAGE_SIZE = 10;
const HISTORY_PAGE_SIZE = 15;
const CHARTED_MOVEMENTS = 200;

/** @type {(sku: string, fields: Fields) => Promise<Page<Movement>>} */
const listMovements = (sku, fields) =>
  list(`${pathOf("stock", sku)}/history`, "movements", fields);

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

/** @param {string} sku */
function warehouses(sku) {
  return region([], async () => {
    const levels = await getLevels(sku);
    const button = h("button", { onclick: () => adjust(sku) }, "Adjust stock");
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
function holderExpiry({ order, isUnknown }) {
  if (isUnknown) return muted("the order cannot be read");
  if (!order) return muted("at its check");
  if (order.state === "UNPAID") return relativeTime(order.expires_at_ms);
  return muted(isLive(order) ? "held until shipped" : "being settled");
}

/** @param {string} sku */
function holders(sku) {
  /** @param {Holder} holder */
  const held = ({ reservation }) =>
    reservation.allocations.filter((part) => part.sku === sku && openUnits(part) > 0);
  return pagedTable({
    key: "holders",
    async load(token) {
      const fields = { state: "LOCKED", page_size: HOLDERS_PAGE_SIZE, page_token: token };
      const page = await list(`${pathOf("stock", sku)}/reservations`, "reservations", fields);
      /** @type {(reservation: Reservation) => Promise<Holder>} */
      const withOrder = (reservation) => getOrder(reservation.order_id).then(
        (order) => ({ reservation, order }), () => ({ reservation, isUnknown: true }));
      // One that has shipped all of this SKU stays locked for its others.
      const rows = page.rows.filter((reservation) => held({ reservation }).length > 0);
      return { ...page, rows: await Promise.all(rows.map(withOrder)) };
    },
    columns: [
      ["Order", ({ reservation }) => orderLink(reservation.order_id), "lead"],
      ["State", ({ order, isUnknown }) => order
        ? stateBadge(order.state) : badge(isUnknown ? "Not known" : "No order", "plain"), "corner"],
      ["Customer", ({ order }) => order && customerLink(order.customer_id)],
      ["From", (holder) => name(held(holder).map((part) => part.warehouse).join(", "))],
      ["Units", (holder) => number(sum(held(holder), openUnits)), "number"],
      ["Expires", holderExpiry, "number time"],
    ],
    whenEmpty: () => "No order holds this SKU.",
  });
}

/** @param {string} sku */
function chart(sku) {
  return region([], async () => {
    const { rows, next } = await listMovements(sku, { page_size: CHARTED_MOVEMENTS });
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
  const isMoot = delta === 0 && quantity !== 0 &&
    ["DEDUCTION", "ADJUSTMENT", "RETURN"].includes(kind);
  return h("span", {},
    { COUNT: `Counted ${number(quantity)}`, DEDUCTION: "Shipped", RETURN: "Returned" }[kind] ??
      word(kind),
    orderId && " ", orderId && orderLink(orderId), reason && muted(" · ", name(reason)),
    isMoot && muted(` · ${signed(quantity)}, already in a later count`));
}

/** @param {string} sku */
function history(sku) {
  return pagedTable({
    key: "history",
    load: (token) => listMovements(sku, { page_size: HISTORY_PAGE_SIZE, page_token: token }),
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

/** @param {string} sku */
export function skuScreen(sku) {
  return group(
    heading(name(sku), "SKU"),
    warehouses(sku),
    card("Held by", holders(sku)),
    card("History", chart(sku), history(sku)));
}
