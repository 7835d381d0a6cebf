// Records goods that were found or written off.

import { getLevels } from "./api.js";
import { h } from "./dom.js";
import { number, signed } from "./format.js";
import { levelOf, levelPreview, standingOf } from "./level-preview.js";
import { knownWarehouses, warehouseSelect } from "./warehouse-choice.js";
import { field, select, unitsInput } from "./widgets.js";
import { defineWrite } from "./write.js";

/** @param {Values} values */
const deltaOf = ({ sign, units }) => Number(sign) * Number(units);

/** Adjust has no dry run, so this follows "What sells" in docs/api.md.
 * @param {Level} before @param {number} delta @param {boolean} isUnsold */
function preview(before, delta, isUnsold) {
  if (delta < 0 && before.on_hand + delta < 0) {
    return h("p", { class: "short" }, `That is more than the ${number(before.on_hand)} on hand.`);
  }
  const incoming = Math.max(before.incoming - Math.max(delta, 0), 0);
  const available = before.available + delta;
  const sellable = isUnsold ? 0
    : Math.max(available - before.keep_back + before.backorder_limit + incoming, 0);
  const after = { ...before, on_hand: before.on_hand + delta, available, incoming, sellable };
  return levelPreview([{ before, after }]);
}

export const adjust = defineWrite("adjust", (/** @type {string} */ sku) => ({
  path: "adjustments",
  title: `Adjust ${sku}`,
  verb: "Adjust stock",
  async read() {
    const [levels, known] = await Promise.all([getLevels(sku), knownWarehouses()]);
    return {
      effect: "For goods that were found, or are written off.",
      fields: [
        field("Warehouse", warehouseSelect("warehouse", known, levels)),
        h("div", { class: "pair" },
          // A phone's number pad has no minus sign.
          field("Change", select("sign", [["Add", 1], ["Remove", -1]])),
          field("Units", unitsInput("units", { min: 1 }))),
        field("Reason", h("input", { name: "reason", required: true })),
      ],
      preview: (values) => preview(levelOf(levels, sku, values.warehouse), deltaOf(values),
        known.some((each) => each.warehouse === values.warehouse && each.not_for_sale)),
      body: (values, id) => ({
        change_id: id, sku, warehouse: values.warehouse, delta: deltaOf(values),
        reason: values.reason,
      }),
    };
  },
  outcome: (/** @type {Level} */ level, { delta }) =>
    `Adjusted ${sku} by ${signed(delta)}. ${standingOf(level)}`,
}));
