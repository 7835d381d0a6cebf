// Tables, and paging through them.

import { hrefWith, param } from "./address.js";
import { group, h } from "./dom.js";
import { sum } from "./format.js";
import { region } from "./view.js";
import { empty } from "./widgets.js";

const LOCAL_PAGE_SIZE = 50;
const PREVIOUS_KEY = "lockstock.previous";
const REMEMBERED_PAGES = 200;
// What a phone has room for beside a name.
const MAX_DIGITS_IN_ROW = 20;

/** Page tokens only lead forward, so the tab remembers each page's address, by the next one's.
 * @returns {Map<string, string>} */
const previousPages = () => new Map(JSON.parse(sessionStorage.getItem(PREVIOUS_KEY) ?? "[]"));

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
export function table(columns, rows) {
  const titles = columns.map(([title, , classes]) =>
    h("th", { scope: "col", class: classes }, title));
  const body = rows.map((row) => h("tr", {}, ...columns.map(([title, cell, classes], index) =>
    h("td", { class: classes ?? (!index && "lead"), "data-title": title }, cell(row)))));
  const long = body.filter((row) => MAX_DIGITS_IN_ROW <
    sum([...row.querySelectorAll(".number:not(.time)")], (cell) => cell.textContent?.length ?? 0));
  for (const row of long) row.className = "long";
  return h("table", { class: (columns.length > 4 || long.length > 0) && "wide" },
    h("thead", {}, h("tr", {}, ...titles)), h("tbody", {}, ...body));
}

/** `shownToken` is the page's own, since the address may have moved on while it loaded.
 * @param {string} key @param {string} shownToken @param {string} nextToken */
function pager(key, shownToken, nextToken) {
  const hrefOf = (/** @type {string} */ token) => hrefWith({ [key]: token });
  const here = hrefOf(shownToken);
  const first = shownToken && hrefOf("");
  const next = nextToken && hrefOf(nextToken);
  const previous = previousPages();
  if (next) {
    previous.delete(next);
    const latest = [...previous.set(next, here)].slice(-REMEMBERED_PAGES);
    sessionStorage.setItem(PREVIOUS_KEY, JSON.stringify(latest));
  }
  /** @param {string} text @param {string | undefined} href */
  const link = (text, href) => href && h("a", { class: "button", href }, text);
  return (first || next) && h("nav", { class: "pager", "aria-label": "Pages" },
    link("First", first), link("Previous", previous.get(here)), link("Next", next));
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
    const token = param(key);
    const { rows, next, damaged = [] } = await load(token);
    return group(
      rows.length ? table(columns, rows) : empty(token ? "There is no more." : whenEmpty()),
      damaged.length > 0 &&
        empty(`Left out, because their stored rows are damaged: ${damaged.join(", ")}`),
      pager(key, token, next));
  });
}

/** Pages through rows that are already here, such as an order's 2,000 lines.
 * @template Row
 * @param {string} key @param {Column<Row>[]} columns @param {Row[]} rows */
export const localTable = (key, columns, rows) => region([key], () => {
  const start = Number(param(key)) || 0;
  const end = start + LOCAL_PAGE_SIZE;
  return group(table(columns, rows.slice(start, end)),
    pager(key, param(key), rows[end] ? String(end) : ""));
});
