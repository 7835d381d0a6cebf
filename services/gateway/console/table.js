// Tables, and paging through them.

import { hrefWith, param } from "./address.js";
import { group, h } from "./dom.js";
import { region } from "./view.js";
import { empty } from "./widgets.js";

const LOCAL_PAGE_SIZE = 50;

/** Page tokens only lead forward, so this remembers each page's address, by the next one's.
 * @type {Map<string, string>} */
const previousPages = new Map();

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
export function table(columns, rows) {
  const titles = columns.map(([title, , classes]) =>
    h("th", { scope: "col", class: classes }, title));
  const cells = (/** @type {Row} */ row) => columns.map(([title, cell, classes]) =>
    h("td", { class: classes, "data-title": title }, cell(row)));
  return h("table", { class: columns.length > 4 && "wide" },
    h("thead", {}, h("tr", {}, ...titles)),
    h("tbody", {}, ...rows.map((row) => h("tr", {}, ...cells(row)))));
}

/** @param {string} key @param {string} nextToken */
function pager(key, nextToken) {
  const hrefOf = (/** @type {string} */ token) => hrefWith({ [key]: token });
  const here = hrefOf(param(key));
  const first = param(key) && hrefOf("");
  const next = nextToken && hrefOf(nextToken);
  if (next) previousPages.set(next, here);
  /** @param {string} text @param {string | undefined} href */
  const link = (text, href) => href && h("a", { class: "button", href }, text);
  return (first || next) && h("nav", { class: "pager", "aria-label": "Pages" },
    link("First", first), link("Previous", previousPages.get(here)), link("Next", next));
}

/** @template Row @param {object} list
 * @param {string} list.key The address's parameter that holds the page token.
 * @param {string[]} [list.filters] The other parameters that `load` reads.
 * @param {(token: string) => Promise<Page<Row>>} list.load
 * @param {Column<Row>[]} list.columns
 * @param {() => string} list.whenEmpty
 */
export function pagedTable({ key, filters = [], load, columns, whenEmpty }) {
  return region([key, ...filters], async () => {
    const { rows, next, damaged = [] } = await load(param(key));
    return group(
      rows.length ? table(columns, rows) : empty(param(key) ? "There is no more." : whenEmpty()),
      damaged.length > 0 &&
        empty(`Left out, because their stored rows are damaged: ${damaged.join(", ")}`),
      pager(key, next));
  });
}

/** Pages through rows that are already here, such as an order's 2,000 lines.
 * @template Row
 * @param {string} key @param {Column<Row>[]} columns @param {Row[]} rows */
export const localTable = (key, columns, rows) => region([key], () => {
  const start = Number(param(key)) || 0;
  const end = start + LOCAL_PAGE_SIZE;
  return group(table(columns, rows.slice(start, end)), pager(key, rows[end] ? String(end) : ""));
});
