// What an action would do to an order's money and stock, by the order service's rules. It is all
// arithmetic: nothing here reads or shows anything.

import { sum } from "./format.js";
import { openUnits } from "./standing.js";

/** Each SKU's sum, in the order of their first rows. A sum of zero is left out.
 * @template {{sku: string}} Row
 * @param {Row[]} rows @param {(row: Row) => number} pick @returns {Units[]} */
export const bySku = (rows, pick) => [...Map.groupBy(rows, (row) => row.sku)]
  .map(([sku, own]) => ({ sku, quantity: sum(own, pick) })).filter(({ quantity }) => quantity);

/** @param {Units[]} rows */
export const unitsIn = (rows) => sum(rows, (row) => row.quantity);

/** @param {Line[]} lines */
const worth = (lines) => sum(lines, (line) => line.quantity * line.unit_price);

/** @param {Line[]} lines */
export const goodsOf = (lines) => bySku(lines, (line) => line.no_stock ? 0 : line.quantity);

/** @param {Order} order @param {string} warehouse Or "" for all. */
export const openParts = (order, warehouse) => order.allocations
  .filter((part) => openUnits(part) > 0 && [part.warehouse, ""].includes(warehouse));

/** The parts of `lines` that make up `wanted`, from the first line on.
 * @param {Line[]} lines @param {Units[]} wanted */
function take(lines, wanted) {
  const left = new Map(wanted.map(({ sku, quantity }) => [sku, quantity]));
  return lines.map((line) => {
    const rest = left.get(line.sku) ?? 0;
    left.set(line.sku, Math.max(rest - line.quantity, 0));
    return { ...line, quantity: Math.min(rest, line.quantity) };
  });
}

/** Removals take a SKU's last line first, and only its net change moves stock.
 * @param {Order} order @param {{add: Line[], remove: Units[]}} change */
export function amendment(order, { add, remove }) {
  const removed = take(order.lines.toReversed(), remove)
    .map((line) => ({ ...line, quantity: -line.quantity }));
  const net = goodsOf([...add, ...removed]);
  const open = sum(order.allocations, openUnits) + unitsIn(net);
  return {
    total: order.total + worth(add) + worth(removed),
    locks: net.filter(({ quantity }) => quantity > 0),
    frees: net.flatMap(({ sku, quantity }) => quantity < 0 ? { sku, quantity: -quantity } : []),
    isEmpty: unitsIn([...order.lines, ...add, ...removed]) === 0,
    isFinished: open === 0 && order.allocations.some((part) => part.shipped > 0),
  };
}

/** What a new total leaves to settle. Refunds are not recorded, so one that was `dueBefore` may
 * have been made already.
 * @param {Order} order @param {number} total */
export const settlement = (order, total) => ({
  collect: Math.max(total - order.paid_total, 0),
  refund: Math.max(order.paid_total - total, 0),
  dueBefore: Math.max(order.paid_total - order.total, 0),
});

/** @param {Units[]} wanted @param {SkuAvailability[]} supply In the same order. */
export const coverage = (wanted, supply) => wanted.map(({ sku, quantity }, index) => {
  const { sellable = quantity, on_shelf: onShelf = quantity } = supply[index] ?? {};
  const short = Math.max(quantity - sellable, 0);
  return { sku, quantity, short, backordered: short ? 0 : Math.max(quantity - onShelf, 0) };
});

/** Where a parcel's units leave from, and the holds elsewhere that this frees.
 * @param {Order} order @param {Units[]} parcel @param {string} from Or "" for where they are held.
 * @returns {{leaves: PlacedUnits[], frees: PlacedUnits[]}} */
export function shipment(order, parcel, from) {
  const held = Map.groupBy(openParts(order, ""), (part) => part.sku);
  const taken = parcel.flatMap(({ sku, quantity: left }) => {
    const own = (held.get(sku) ?? []).map((part) => ({ part, quantity: 0 }));
    /** @type {((part: Allocation) => number)[]} */
    const passes = [(part) => part.warehouse === from ? openUnits(part) : 0,
      (part) => openUnits(part) - part.backordered, openUnits];
    for (const most of passes) {
      for (const each of own) {
        const more = Math.max(Math.min(left, most(each.part) - each.quantity), 0);
        each.quantity += more;
        left -= more;
      }
    }
    return own.filter(({ quantity }) => quantity)
      .map(({ part, quantity }) => ({ sku, quantity, warehouse: part.warehouse }));
  });
  if (!from) return { leaves: taken, frees: [] };
  const frees = taken.filter(({ warehouse }) => warehouse !== from);
  return { leaves: parcel.map((each) => ({ ...each, warehouse: from })), frees };
}

/** A SKU at several prices comes back from its first line on, after its earlier returns.
 * @param {Order} order @param {(Units & {damaged: number})[]} lines */
export function homecoming(order, lines) {
  const earlier = bySku(order.allocations, (part) => part.returned);
  const all = bySku([...earlier, ...lines], (line) => line.quantity);
  return {
    worth: worth(take(order.lines, all)) - worth(take(order.lines, earlier)),
    onHand: bySku(lines, (line) => line.quantity - line.damaged),
    damaged: bySku(lines, (line) => line.damaged),
  };
}
