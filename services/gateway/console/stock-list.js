// Levels, searched by the start of their SKU.

import { param } from "./address.js";
import { list } from "./api.js";
import { group, h } from "./dom.js";
import { follow } from "./feed.js";
import { prefixSpellings } from "./letter-case.js";
import { LEVEL_COLUMNS } from "./level-list.js";
import { withSaleStatus } from "./levels.js";
import { pagedTable } from "./table.js";
import { filterForm, heading } from "./widgets.js";

const PAGE_SIZE = 25;

/** @param {string} prefix */
const hasLevels = async (prefix) =>
  (await list("stock", "levels", { prefix, page_size: 1 })).rows.length;

/** Pages through each spelling in turn. Its token is the service's, "~" and the spelling.
 * @param {string} prefix @param {string} place @returns {Promise<Page<Level>>} */
async function search(prefix, place) {
  const [, token = "", from = ""] = /^([^~]*)~?(.*)$/s.exec(place) ?? [];
  const rows = [];
  for (const form of await prefixSpellings(prefix, hasLevels)) {
    if (form < from) continue;
    if (rows.length >= PAGE_SIZE) return { rows, next: `~${form}` };
    const page = await list("stock", "levels",
      { prefix: form, page_size: PAGE_SIZE - rows.length, page_token: form === from ? token : "" });
    rows.push(...page.rows);
    if (page.next) return { rows, next: `${page.next}~${form}` };
  }
  return { rows, next: "" };
}

export function stockListScreen() {
  /** @param {{sku: string}} subject */
  const isListed = ({ sku }) => sku.toLowerCase().startsWith(param("prefix").toLowerCase());
  follow({
    orders: ({ order }) => order.lines.some(isListed), stock: ({ level }) => isListed(level),
  });
  return group(
    heading("Stock", false, filterForm("prefix", "SKU starts with", "Search")),
    h("section", { class: "card", "aria-label": "Levels" }, pagedTable({
      key: "page",
      filters: ["prefix"],
      async load(token) {
        const page = await search(param("prefix"), token);
        return { ...page, rows: await withSaleStatus(page.rows) };
      },
      columns: LEVEL_COLUMNS,
      whenEmpty: () => param("prefix")
        ? `No SKU starts with “${param("prefix")}”. If it has capitals inside a word, type those.`
        : "There is no stock yet. Load a warehouse’s file with “lockstock stock import”.",
    })));
}
