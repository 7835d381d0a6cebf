// Levels, searched by the start of their SKU.

import { param } from "./address.js";
import { list } from "./api.js";
import { group, h } from "./dom.js";
import { UNIT_COLUMNS, warehouseCell, withSaleStatus } from "./levels.js";
import { pagedTable } from "./table.js";
import { filterForm, heading, skuLink } from "./widgets.js";

const PAGE_SIZE = 25;

export function stockListScreen() {
  return group(
    heading("Stock", false, filterForm("prefix", "SKU starts with", "Search")),
    h("section", { class: "card", "aria-label": "Levels" }, pagedTable({
      key: "page",
      filters: ["prefix"],
      async load(token) {
        const page = await list("stock", "levels",
          { prefix: param("prefix"), page_size: PAGE_SIZE, page_token: token });
        return { ...page, rows: await withSaleStatus(page.rows) };
      },
      columns: [
        ["SKU", (level) => skuLink(level.sku), "lead"],
        ["Warehouse", warehouseCell, "corner"],
        ...UNIT_COLUMNS,
      ],
      whenEmpty: () => param("prefix")
        ? `No SKU starts with “${param("prefix")}”. Upper and lower case differ.`
        : "There is no stock yet. Load a warehouse’s file with “lockstock stock import”.",
    })));
}
