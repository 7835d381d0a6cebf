// Shows what an action would do: to the money on one side, and to the stock on the other.

import { ApiError, call, queryOf } from "./api.js";
import { group, h } from "./dom.js";
import { coverage } from "./effects.js";
import { number } from "./format.js";
import { facts, notice } from "./widgets.js";

const MAX_NAMED = 6;
// As many as always fit an address.
const SKUS_PER_READ = 48;

/** Stops a write before it is sent.
 * @param {string} message */
export const objection = (message) => new ApiError("INVALID_ARGUMENT", message);

/** Such as "2 × MUG, 1 × TEA", or "" for none.
 * @template {Units} Row @param {Row[]} rows @param {(row: Row) => string} [suffix] */
export const inWords = (rows, suffix = () => "") => rows.slice(0, MAX_NAMED)
  .map((row) => `${number(row.quantity)}\u00a0×\u00a0${row.sku}${suffix(row)}`).join(", ") +
  (rows.length > MAX_NAMED ? ` and ${number(rows.length - MAX_NAMED)} more` : "");

/** @param {Record<string, Child>} money @param {Record<string, Child>} stock
 * @param {Child[]} notes */
export const effects = (money, stock, ...notes) => group(
  h("div", { class: "effects" }, ...Object.entries({ Money: money, Stock: stock })
    .map(([title, values]) => Object.values(values).some(Boolean) &&
      h("section", { "aria-label": title }, h("h3", {}, title), facts(values)))),
  ...notes);

/** What locking these units would do, as far as stock can say now.
 * @param {Order} order @param {Units[]} wanted @param {string} ifShort */
export async function locking(order, wanted, ifShort) {
  /** @type {SkuAvailability[]} */
  const supply = [];
  let warning;
  try {
    for (let at = 0; at < wanted.length; at += SKUS_PER_READ) {
      const query = wanted.slice(at, at + SKUS_PER_READ).map(({ sku }) => queryOf({ skus: sku }));
      if (order.customer_id) query.push(queryOf({ customer_id: order.customer_id }));
      supply.push(...(await call(`availability?${query.join("&")}`)).skus);
    }
  } catch (error) {
    if (!(error instanceof ApiError && error.isRetryable)) throw error;
    warning = notice("warn", "Stock could not be checked", h("p", {}, error.message));
  }
  const rows = coverage(wanted, supply);
  const short = rows.filter((row) => row.short);
  if (short.length) {
    const has = (/** @type {typeof rows[0]} */ row) => row.short === row.quantity
      ? " (none for sale)" : ` (only ${number(row.quantity - row.short)} for sale)`;
    warning = notice("bad", "Not enough stock",
      h("p", {}, `It needs ${inWords(short, has)}. ${ifShort}`));
  }
  return {
    warning,
    stock: {
      Locks: inWords(rows.filter((row) => !row.short),
        ({ backordered }) => backordered ? ` (${number(backordered)} backordered)` : ""),
      Short: inWords(short.map(({ sku, short: quantity }) => ({ sku, quantity }))),
    },
  };
}
