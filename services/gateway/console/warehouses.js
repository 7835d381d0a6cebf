// The warehouses and the limits in force, and what is in one warehouse.

import { list } from "./api.js";
import { group, h } from "./dom.js";
import { follow } from "./feed.js";
import { dateTime, number } from "./format.js";
import { levelList } from "./level-list.js";
import { allWarehouses } from "./levels.js";
import { may } from "./session.js";
import { pagedTable, table } from "./table.js";
import { region } from "./view.js";
import { addWarehouse, editWarehouse } from "./warehouse-settings.js";
import { badge, card, empty, heading, name, skuLink } from "./widgets.js";

const PAGE_SIZE = 25;

const warehouseTable = () => region([], async () => {
  // In the order in which orders take from them.
  const rows = (await allWarehouses()).sort((a, b) =>
    Number(a.not_for_sale) - Number(b.not_for_sale) || b.priority - a.priority);
  return !rows.length ? empty("There is no warehouse yet.") : table([
    ["Warehouse", ({ warehouse, not_for_sale: isUnsold }) => h("span", { class: "badged" },
      h("a", { href: `#/warehouses/${encodeURIComponent(warehouse)}` }, name(warehouse)),
      isUnsold ? badge("Not for sale", "plain") : badge("For sale", "good"))],
    ["Priority", (row) => number(row.priority), "number"],
    ["", ({ warehouse }) => may("StockService/SetWarehouse") && h("button", {
      "aria-label": `Edit ${warehouse}`, onclick: () => editWarehouse(warehouse),
    }, "Edit"), "row-actions"],
  ], rows);
});

const limitTable = () => pagedTable({
  key: "limits",
  load: (token) => list("limits", "limits", { page_size: PAGE_SIZE, page_token: token }),
  /** @type {Column<Limit>[]} */
  columns: [
    ["SKU", (limit) => skuLink(limit.sku)],
    ["Limit", (limit) => number(limit.per_customer), "number"],
    ["Since", (limit) => dateTime(limit.since_ms), "number time since"],
  ],
  whenEmpty: () => "No SKU has a limit.",
});

/** @param {string} warehouse */
function contentsScreen(warehouse) {
  follow({ stock: ({ level }) => level.warehouse === warehouse });
  return group(heading(name(warehouse), "Warehouse"),
    h("section", { class: "card", "aria-label": "Levels" },
      levelList("page", { warehouse }, "Nothing is booked into this warehouse.")));
}

/** @param {string} warehouse */
export function warehousesScreen(warehouse) {
  if (warehouse) return contentsScreen(warehouse);
  // Settings and limits make no events.
  follow({});
  return group(
    heading("Warehouses", false, may("StockService/SetWarehouse") &&
      h("button", { onclick: () => addWarehouse() }, "Add a warehouse")),
    h("section", { class: "card", "aria-label": "Warehouses" }, warehouseTable()),
    card("Limits for each customer", limitTable()));
}
