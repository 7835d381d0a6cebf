// Choosing the warehouse that an order's goods leave from, or come back to.

import { allWarehouses } from "./levels.js";
import { select } from "./widgets.js";

/** An order ships while stock is down too, and then only its own warehouses are on offer.
 * @param {Order} order @param {string} byDefault What the empty choice means. */
export async function warehouseChoice(order, byDefault) {
  const known = await allWarehouses().catch(() => []);
  const titles = new Map([["", byDefault]]);
  for (const { warehouse } of order.allocations) titles.set(warehouse, warehouse);
  for (const { warehouse, not_for_sale: isUnsold } of known) {
    titles.set(warehouse, isUnsold ? `${warehouse} (not for sale)` : warehouse);
  }
  return select("warehouse", [...titles].map(([value, title]) => [title, value]));
}
