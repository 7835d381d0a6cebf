// Pages through the levels that one of List's filters gives.

import { list } from "./api.js";
import { UNIT_COLUMNS, warehouseCell, withSaleStatus } from "./levels.js";
import { pagedTable } from "./table.js";
import { skuLink } from "./widgets.js";

const PAGE_SIZE = 25;

/** @type {Column<Level>[]} */
export const LEVEL_COLUMNS = [
  ["SKU", (level) => skuLink(level.sku), "lead"],
  ["Warehouse", warehouseCell, "corner"],
  ...UNIT_COLUMNS,
];

/** @param {string} key @param {Fields} filter @param {string} whenEmpty */
export const levelList = (key, filter, whenEmpty) => pagedTable({
  key,
  async load(token) {
    const page =
      await list("stock", "levels", { ...filter, page_size: PAGE_SIZE, page_token: token });
    return { ...page, rows: await withSaleStatus(page.rows) };
  },
  columns: LEVEL_COLUMNS,
  whenEmpty: () => whenEmpty,
});
