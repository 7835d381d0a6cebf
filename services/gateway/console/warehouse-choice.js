// Chooses a warehouse. None is ever typed, since a misspelt one would come to exist, and sell.

import { h } from "./dom.js";
import { number } from "./format.js";
import { allWarehouses } from "./levels.js";

/** A shop that has none yet starts with the services' default. */
export async function knownWarehouses() {
  const known = await allWarehouses();
  return known.length ? known : [{ warehouse: "main", not_for_sale: false, priority: 0 }];
}

/** Those that have one of `levels` come first. It is filled in only where that is no guess.
 * @param {string} key @param {Warehouse[]} known @param {Level[]} levels */
export function warehouseSelect(key, known, levels = []) {
  const onHand = new Map(levels.map((level) => [level.warehouse, level.on_hand]));
  const stocked = known.filter(({ warehouse }) => onHand.has(warehouse));
  const isPlain = (stocked.length || known.length) === 1;
  /** @param {Warehouse} each */
  function option({ warehouse, not_for_sale: isUnsold }) {
    const units = onHand.get(warehouse);
    const notes = [units !== undefined && `${number(units)} on hand`, isUnsold && "not for sale"]
      .filter(Boolean).join(", ");
    return h("option", { value: warehouse }, warehouse + (notes && ` (${notes})`));
  }
  return h("select", { name: key, required: true },
    !isPlain && h("option", { value: "" }, "Choose…"),
    ...[...new Set([...stocked, ...known])].map(option));
}
