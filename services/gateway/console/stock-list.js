// Levels, searched by the start of their SKU.

import { param } from "./address.js";
import { listLevels } from "./api.js";
import { group, h } from "./dom.js";
import { number } from "./format.js";
import { pagedTable } from "./table.js";
import { availability, filterForm, heading, name, skuLink } from "./widgets.js";

/** @import {Level} from "./messages.js" */
/** @import {Column} from "./table.js" */
/** @import {View} from "./view.js" */

const PAGE_SIZE = 25;

/** @type {Column<Level>[]} */
export const UNIT_COLUMNS = [
  ["On hand", (level) => number(level.on_hand), "number"],
  ["Locked", (level) => number(level.locked), "number"],
  ["Available", (level) => availability(level.available), "number"],
];

/** @param {View} view */
export function stockListScreen(view) {
  return group(
    heading("Stock", false, filterForm(view, "prefix", "SKU starts with", "Search")),
    h("section", { class: "card", "aria-label": "Levels" }, pagedTable(view, {
      key: "page",
      filters: ["prefix"],
      load: (token, signal) =>
        listLevels({ prefix: param("prefix"), page_size: PAGE_SIZE, page_token: token }, signal),
      columns: [
        ["SKU", (level) => skuLink(level.sku), "lead"],
        ["Warehouse", (level) => name(level.warehouse), "corner"],
        ...UNIT_COLUMNS,
      ],
      whenEmpty: () => param("prefix")
        ? `No SKU starts with “${param("prefix")}”. Upper and lower case differ.`
        : "There is no stock yet. Load a warehouse’s file with “lockstock stock import”.",
    })));
}
