// A warehouse's pick list: the orders that may ship from it, oldest first.

import { hrefWith, param } from "./address.js";
import { list } from "./api.js";
import { group, h } from "./dom.js";
import { bySku, openParts, unitsIn } from "./effects.js";
import { follow } from "./feed.js";
import { dateTime, money, number, plural, sum } from "./format.js";
import { allWarehouses } from "./levels.js";
import { openAction } from "./order-actions.js";
import { onScreen } from "./screen.js";
import { balance, mayShip, openUnits } from "./standing.js";
import { table } from "./table.js";
import { region } from "./view.js";
import {
  badge, card, empty, heading, input, muted, name, notice, orderLink, searchForm,
} from "./widgets.js";

const BATCH = 100;

const pickAddress = (/** @type {string} */ warehouse) => `#/pick/${encodeURIComponent(warehouse)}`;

/** Up to `most` orders and one more, if there is one. Each state is read by itself, so that a rush
 * of unpaid orders costs nothing.
 * @param {string} warehouse @param {number} most */
async function oldest(warehouse, most) {
  /** @type {Order[]} */
  const orders = [];
  /** @type {string[]} */
  const damaged = [];
  await Promise.all(["PAID", "CONFIRMED"].map(async (state) => {
    const query = { state, warehouse, oldest_first: "true", page_size: BATCH + 1, page_token: "" };
    let ready = 0;
    do {
      /** @type {Page<Order>} */
      const page = await list("orders", "orders", query);
      orders.push(...page.rows);
      damaged.push(...page.damaged ?? []);
      ready += page.rows.filter(mayShip).length;
      query.page_token = page.next;
    } while (query.page_token && ready <= most);
  }));
  // One that was paid between the two reads is in both.
  const all = [...new Map(orders.map((order) => [order.order_id, order])).values()]
    .sort((a, b) => a.created_at_ms - b.created_at_ms || a.order_id.localeCompare(b.order_id));
  return { ready: all.filter(mayShip), owing: all.filter((order) => !mayShip(order)), damaged };
}

/** @param {string} sku */
const skuCell = (sku, backordered = 0) => h("span", {}, name(sku), " ",
  backordered > 0 && badge(`${number(backordered)} backordered`, "warn"));

/** @param {Order} order @param {string} warehouse */
function ticket(order, warehouse) {
  const id = order.order_id;
  const parts = openParts(order, warehouse);
  const elsewhere = sum(order.allocations, openUnits) - sum(parts, openUnits);
  const notes = [
    balance(order) > 0 && `Confirmed, with ${money(balance(order), order.currency)} to pay.`,
    elsewhere > 0 && `${plural(elsewhere, "more unit")} will ship from elsewhere.`,
  ].filter(Boolean).join(" ");
  return h("article", { class: "card ticket", "aria-label": id },
    h("h2", {}, orderLink(id)),
    muted(order.customer_id && name(order.customer_id), order.customer_id && " · ",
      h("span", { class: "time" }, dateTime(order.created_at_ms))),
    h("button", { "aria-label": `Ship ${id}`, onclick: () => openAction(id, "Ship", warehouse) },
      "Ship"),
    table([
      ["Units", (part) => number(openUnits(part)), "number"],
      ["SKU", (part) => skuCell(part.sku, part.backordered)],
    ], parts),
    notes && h("p", { class: "muted" }, notes),
    order.note && h("p", {}, muted("Note: "), name(order.note)));
}

/** @param {string} warehouse */
async function pickList(warehouse) {
  const most = Math.max(Math.trunc(Number(param("most"))) || BATCH, 1);
  const { ready, owing, damaged } = await oldest(warehouse, most);
  const orders = ready.slice(0, most);
  const parts = orders.flatMap((order) => openParts(order, warehouse));
  const awaited = new Map(bySku(parts, (part) => part.backordered)
    .map(({ sku, quantity }) => [sku, quantity]));
  const totals = bySku(parts, openUnits)
    .sort((a, b) => a.sku.localeCompare(b.sku, undefined, { numeric: true }));
  const size = `${plural(orders.length, "order")}, ${plural(unitsIn(totals), "unit")}`;
  const hasMore = ready.length > most;
  return group(
    orders.length === 0 ? h("div", { class: "card" }, empty("Nothing is waiting to ship."))
      : h("p", { class: "extent" }, h("strong", {}, size), hasMore
        ? ". These are only the oldest, and more are waiting. " : ". That is all, oldest first.",
      hasMore && h("a", { href: hrefWith({ most: String(most + BATCH) }) }, "Show more")),
    damaged.length > 0 && notice("bad", "Left out, because their stored rows are damaged",
      h("p", {}, damaged.join(", "))),
    orders.length > 0 && h("div", { class: "columns picking" },
      group(...orders.map((order) => ticket(order, warehouse))),
      group(card("To fetch", table([
        ["SKU", (row) => skuCell(row.sku, awaited.get(row.sku))],
        ["Units", (row) => number(row.quantity), "number"],
      ], totals)))),
    owing.length > 0 && h("p", { class: "muted held-up" }, "Not to ship until paid in full: ",
      ...owing.slice(0, BATCH).flatMap((order, index) =>
        [index > 0 && ", ", orderLink(order.order_id)])));
}

/** @param {string} current */
async function warehouseLinks(current) {
  const [first, ...others] = await allWarehouses();
  if (!first) return empty("There is no warehouse yet.");
  if (!others.length) {
    if (!current) location.replace(pickAddress(first.warehouse));
    return group();
  }
  return h("nav", { class: "chips", "aria-label": "Warehouses" }, ...[first, ...others]
    .map(({ warehouse }) => h("a", {
      href: pickAddress(warehouse), "aria-current": String(warehouse === current),
    }, name(warehouse))));
}

/** @param {string} warehouse */
export function pickScreen(warehouse) {
  const links = region([], () => warehouseLinks(warehouse));
  if (!warehouse) return group(heading("Pick list", false), muted("Choose a warehouse."), links);
  const id = input({ required: true, autofocus: !matchMedia("(pointer: coarse)").matches });
  function ship() {
    if (id.value.trim()) openAction(id.value.trim(), "Ship", warehouse);
    id.value = "";
  }
  const printed = h("p", { class: "printed" });
  onScreen("beforeprint", () => { printed.textContent = `Printed ${dateTime(Date.now())}`; });
  follow({ orders: ({ order }) => !["UNPAID", "EXPIRED", "ABORTED"].includes(order.state) });
  return h("div", { class: "group pick" },
    heading(name(warehouse), "Pick list", searchForm("Scan or type an order id", id, "Ship", ship),
      h("button", { onclick: () => print() }, "Print"), printed),
    links, region(["most"], () => pickList(warehouse)));
}
