// Records what is on one shelf.

import { getLevels } from "./api.js";
import { number, signed } from "./format.js";
import { dryRun, levelOf, levelPreview, standingOf } from "./level-preview.js";
import { knownWarehouses, warehouseSelect } from "./warehouse-choice.js";
import { field, unitsInput } from "./widgets.js";
import { defineWrite } from "./write.js";

export const count = defineWrite("count", (/** @type {string} */ sku) => ({
  path: "counts",
  title: `Count ${sku}`,
  verb: "Record the count",
  async read() {
    const [levels, known] = await Promise.all([getLevels(sku), knownWarehouses()]);
    /** @param {Values} values */
    const counts = ({ warehouse, units }) => [{ sku, warehouse, on_hand: Number(units) }];
    return {
      effect: "This replaces what is on hand with what you see now.",
      fields: [
        field("Warehouse", warehouseSelect("warehouse", known, levels)),
        field("Units counted", unitsInput("units", { autofocus: levels.length === 1 }),
          "Include those that are picked or packed, but not yet marked as shipped."),
      ],
      async preview(values) {
        const [{ results }, now] =
          await Promise.all([dryRun("counts", { counts: counts(values) }), getLevels(sku)]);
        const before = levelOf(now, sku, values.warehouse);
        return levelPreview([{ before, after: results[0].level }]);
      },
      body: (values, id) => ({ change_id: id, counts: counts(values) }),
    };
  },
  outcome({ results }, { counts }) {
    /** @type {CountResult} */
    const { outcome, level, previous_on_hand: previous } = results[0];
    const difference = level.on_hand - previous;
    const effect = outcome === "REPEATED" ? "which was already recorded"
      : outcome === "STALE" ? "but a later count stands"
        : difference ? `a change of ${signed(difference)}` : "as expected";
    return `Counted ${number(counts[0].on_hand)} of ${sku}, ${effect}. ${standingOf(level)}`;
  },
}));
