// What the screens say of a level: whether it sells, by which rules, and whether it is short.

import { listAll } from "./api.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { name } from "./widgets.js";

/** @type {() => Promise<Warehouse[]>} */
export const allWarehouses = () => listAll("warehouses", "warehouses");

/** Fills in `not_for_sale`, which only the warehouse knows.
 * @param {Level[]} levels @returns {Promise<Level[]>} */
export async function withSaleStatus(levels) {
  if (levels.every((level) => level.sellable > 0)) return levels;
  const unsold = new Set((await allWarehouses()).map((row) => row.not_for_sale && row.warehouse));
  return levels.map((level) => ({ ...level, not_for_sale: unsold.has(level.warehouse) }));
}

/** Held units that are not on the shelf, as its rules allow.
 * @param {Level} level */
export const awaited = (level) =>
  Math.min(Math.max(-level.available, 0), level.locked, level.backorder_limit + level.incoming);

/** Missing units that no rule accounts for, such as those that shipped before they were booked.
 * @param {Level} level */
export const shortfall = (level) => Math.max(-level.available, 0) - awaited(level);

/** Its warehouse, above whatever is unusual about it.
 * @param {Level} level */
export function warehouseCell(level) {
  const notes = [
    level.not_for_sale && "not for sale",
    level.keep_back && `keeps ${number(level.keep_back)} back`,
    level.backorder_limit && `backorders up to ${number(level.backorder_limit)}`,
    level.incoming && `expects ${number(level.incoming)}`,
    level.low_at && `low at ${number(level.low_at)}`,
  ].filter(Boolean);
  return h("span", {}, name(level.warehouse),
    notes.length > 0 && h("small", { class: "note muted" }, notes.join(", ")),
    shortfall(level) > 0 &&
      h("small", { class: "note short" }, `${number(shortfall(level))} short`));
}

/** @type {Column<Level>[]} */
export const UNIT_COLUMNS = [
  ["On hand", (level) => number(level.on_hand), "number"],
  ["Locked", (level) => number(level.locked), "number"],
  ["For sale", ({ sellable, not_for_sale: isUnsold }) =>
    h("strong", { class: isUnsold ? "muted" : !sellable && "short" }, number(sellable)), "number"],
];
