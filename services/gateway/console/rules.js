// Sets the rules by which a level sells.
//
// Only what the person changed is sent. Goods that arrive lower `incoming`, so writing back the
// number that the form opened with would sell them twice.

import { ApiError, getLevels } from "./api.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { dryRun, levelOf, levelPreview, remarks } from "./level-preview.js";
import { knownWarehouses, warehouseSelect } from "./warehouse-choice.js";
import { field, unitsInput } from "./widgets.js";
import { defineWrite } from "./write.js";

/** @type {[key: RuleName, label: string, hint: string][]} */
const RULES = [
  ["keep_back", "Keep back", "On the shelf, but not sold."],
  ["low_at", "Low at", "Listed as low at this many for sale."],
  ["backorder_limit", "Backorder up to", "Sold beyond the shelf, at any one time."],
  ["incoming", "Expects", "A pre-order. Goods that arrive use it up."],
];

/** @param {Values} values `opened` is the level that the form was filled in from. */
const edited = (values) => RULES.filter(([key]) => Number(values[key]) !== values.opened[key]);

/** @param {Values} values */
const ruleOf = (values) => ({
  sku: values.opened.sku,
  warehouse: values.warehouse,
  ...Object.fromEntries(edited(values).map(([key]) => [key, Number(values[key])])),
});

/** @param {Values} values */
async function preview(values) {
  const { opened } = values;
  const [{ levels }, now] =
    await Promise.all([dryRun("rules", { rules: [ruleOf(values)] }), getLevels(opened.sku)]);
  const before = levelOf(now, opened.sku, values.warehouse);
  return levelPreview([{ before, after: levels[0] }],
    remarks("warn", "Changed since you opened this", edited(values)
      .filter(([key]) => before[key] !== opened[key])
      .map(([key, label]) => `“${label}” was ${number(opened[key])}, and is now ` +
        `${number(before[key])}.`), "Saving replaces that with your number."));
}

export const setRules = defineWrite("rules", (/** @type {string} */ sku) => ({
  path: "rules",
  title: `Rules for ${sku}`,
  verb: "Save the rules",
  async read(earlier) {
    const [levels, known] = await Promise.all([getLevels(sku), knownWarehouses()]);
    const warehouse = warehouseSelect("warehouse", known, levels);
    /** @type {Level} */
    let opened = earlier?.opened ?? levelOf(levels, sku, warehouse.value);
    const controls = RULES.map(([key, label, hint]) =>
      ({ key, label, hint, control: unitsInput(key, { value: opened[key] }) }));
    warehouse.addEventListener("change", () => {
      opened = levelOf(levels, sku, warehouse.value);
      for (const { key, control } of controls) control.value = String(opened[key]);
    });
    return {
      effect: "Only the rules that you change are saved. 0 ends a rule.",
      fields: [field("Warehouse", warehouse), h("div", { class: "pair" },
        ...controls.map(({ label, control, hint }) => field(label, control, hint)))],
      values: () => ({ opened }),
      preview,
      summary: (values) => [`Warehouse: ${values.warehouse}`,
        ...edited(values).map(([key, label]) => `${label}: ${values[key]}`)].join("\n"),
      body(values, id) {
        if (!edited(values).length) throw new ApiError("ABORTED", "You have changed no rule.");
        return { change_id: id, rules: [ruleOf(values)] };
      },
    };
  },
  outcome(/** @type {ChangedLevels} */ { levels }, { rules: [{ warehouse }] }) {
    const { sellable } = levelOf(levels, sku, warehouse);
    return `Saved the rules for ${sku}. It has ${number(sellable)} for sale in ${warehouse}.`;
  },
}));
