// Records a receipt or a write-off.

import { getLevels, list } from "./api.js";
import { h } from "./dom.js";
import { number, signed } from "./format.js";
import { withSaleStatus } from "./levels.js";
import { field, input, select } from "./widgets.js";
import { defineWrite } from "./write.js";

const knownWarehouses = async () =>
  (await list("warehouses", "warehouses", { page_size: 1000 })).rows.map((row) => row.warehouse);

/** @param {Level[]} levels @param {string[]} known */
const fields = (levels, known) => [
  field("Warehouse", levels.length
    ? select("warehouse", levels.map(({ warehouse, on_hand: units, not_for_sale: isUnsold }) =>
      [`${warehouse} (${number(units)} on hand${isUnsold ? ", not for sale" : ""})`, warehouse]))
    // A guess could put the goods in a second warehouse, beside the one that gets counted.
    : input({ name: "warehouse", list: "known", required: true,
      value: known.length < 2 && (known[0] ?? "main") })),
  h("datalist", { id: "known" }, ...known.map((value) => h("option", { value }))),
  // A phone's number pad has no minus sign.
  field("Change", select("sign",
    [["Add: a receipt or a find", 1], ["Remove: a loss or a write-off", -1]])),
  field("Units", input({ name: "units", type: "number", min: 1, required: true })),
  field("Reason", h("input", { name: "reason", required: true })),
];

export const adjust = defineWrite("adjust", (/** @type {string} */ sku) => ({
  path: "adjustments",
  title: `Adjust ${sku}`,
  verb: "Adjust stock",
  read: async () => ({
    effect: "This changes what is on hand, and stays in the history with its reason.",
    fields: fields(await withSaleStatus(await getLevels(sku)), await knownWarehouses()),
    body: ({ sign, units, ...rest }, id) =>
      ({ change_id: id, sku, delta: Number(sign) * Number(units), ...rest }),
  }),
  outcome: (/** @type {Level} */ level, { delta }) =>
    `Adjusted ${sku} by ${signed(Number(delta))}. ` +
    `It has ${number(level.on_hand)} on hand in ${level.warehouse}.`,
}));
