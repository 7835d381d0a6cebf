// One SKU: where it is, who holds it, and what happened to it.

import { getLevels, getOrder, list, pathOf } from "./api.js";
import { group, h } from "./dom.js";
import { follow, namesSku } from "./feed.js";
import { number, plural, sum } from "./format.js";
import { historyChart, historyTable } from "./history.js";
import { UNIT_COLUMNS, awaited, shortfall, warehouseCell, withSaleStatus } from "./levels.js";
import { levelButtons, limitBar } from "./sku-actions.js";
import { isLive, openUnits } from "./standing.js";
import { pagedTable, table } from "./table.js";
import { region } from "./view.js";
import {
  badge, card, customerLink, heading, muted, name, notice, orderLink, relativeTime, stateBadge,
} from "./widgets.js";

/** @typedef {{reservation: Reservation, order?: Order, isUnknown?: boolean}} Holder */

// Each holder costs one more call, for its order.
const HOLDERS_PAGE_SIZE = 10;

/** Answers "why can nobody buy this?".
 * @param {Level[]} levels */
function summary(levels) {
  const onHand = sum(levels, (level) => level.on_hand);
  const locked = sum(levels, (level) => level.locked);
  const forSale = sum(levels, (level) => level.sellable);
  const isShort = levels.some(shortfall);
  /** @type {(label: string, pick: (level: Level) => number) => Child} */
  const remark = (label, pick) => levels.some(pick) && ` ${label}: ${number(sum(levels, pick))}.`;
  const free = (/** @type {Level} */ level) => Math.max(level.available, 0);
  const overdrawn = levels.filter((level) => level.on_hand < 0).map((level) => h("p", {},
    name(level.warehouse), ` has sent out ${plural(-level.on_hand, "unit")} more than was ever ` +
    "booked in. Record the missing delivery, or count it."));
  const detail = h("p", {},
    `${number(onHand)} on hand, and orders hold ${locked ? number(locked) : "none"}.`,
    remark("Held but missing", (level) => Math.min(shortfall(level), level.locked)),
    remark("Pre-ordered or backordered", awaited),
    remark("Kept back", (level) => level.not_for_sale ? 0 : Math.min(level.keep_back, free(level))),
    remark("Not for sale", (level) => level.not_for_sale ? free(level) : 0));
  return forSale
    ? notice(isShort ? "warn" : "good", `${plural(forSale, "unit")} for sale`, detail, ...overdrawn)
    : notice(isShort ? "bad" : "warn", "Sold out", detail, ...overdrawn);
}

/** @param {string} sku */
function warehouses(sku) {
  return region([], async () => {
    const [levels, limit] = await Promise.all([getLevels(sku).then(withSaleStatus), limitBar(sku)]);
    if (!levels.length) {
      return group(notice("plain", "No warehouse has this SKU",
        h("p", {}, "Upper and lower case differ, so ",
          h("a", { href: `#/stock?prefix=${encodeURIComponent(sku)}` }, "search for it"),
          ". To add it, receive or count it."), levelButtons(sku)), limit);
    }
    return group(summary(levels), h("section", { class: "card", "aria-label": "Warehouses" },
      h("header", {}, h("h2", {}, "Warehouses"), levelButtons(sku)),
      table([
        ["Warehouse", warehouseCell, "lead"],
        ...UNIT_COLUMNS,
        ["Counted", (level) => level.counted_at_ms ? relativeTime(level.counted_at_ms) : "never",
          "number time"],
      ], levels)), limit);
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
export function skuScreen(sku) {
  follow({ orders: namesSku(sku), stock: ({ level }) => level.sku === sku });
  return group(
    heading(name(sku), "SKU"),
    warehouses(sku),
    card("Held by", holders(sku)),
    card("History", historyChart(sku), historyTable(sku)));
}
