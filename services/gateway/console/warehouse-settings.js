// Adds a warehouse, and sets whether it sells and how soon.

import { ApiError } from "./api.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { allWarehouses } from "./levels.js";
import { field, input, notice, select, unitsInput } from "./widgets.js";
import { defineWrite } from "./write.js";

/** @param {Warehouse} shown */
function fields({ not_for_sale: isUnsold, priority }) {
  const sale = select("sale", [["For sale", "yes"], ["Not for sale", "no"]]);
  sale.value = isUnsold ? "no" : "yes";
  return [
    field("Its goods are", sale, "Keep damaged goods, and goods in transit, off sale."),
    field("Priority", unitsInput("priority", { min: -1e9, value: priority }),
      "Orders take from the highest first, and from equal ones by name."),
  ];
}

/** @param {Values} values */
const settingsOf = ({ sale, priority }) =>
  ({ not_for_sale: sale === "no", priority: Number(priority) });

/** @param {Warehouse} saved */
const outcome = ({ warehouse, not_for_sale: isUnsold, priority }) =>
  `${warehouse} is ${isUnsold ? "not " : ""}for sale, with priority ${number(priority)}.`;

export const addWarehouse = defineWrite("add warehouse", () => ({
  path: "warehouses",
  title: "Add a warehouse",
  verb: "Add the warehouse",
  async read() {
    const known = await allWarehouses();
    return {
      effect: "It can then be chosen wherever goods are booked. Its name cannot be changed.",
      fields: [
        field("Name", input({ name: "warehouse", required: true, pattern: ".*\\S.*" })),
        ...fields({ warehouse: "", not_for_sale: false, priority: 0 }),
      ],
      body(values, id) {
        if (known.some(({ warehouse }) => warehouse === values.warehouse)) {
          throw new ApiError("ALREADY_EXISTS", `${values.warehouse} exists already.`);
        }
        return { change_id: id, warehouse: values.warehouse, ...settingsOf(values) };
      },
    };
  },
  outcome,
}));

export const editWarehouse = defineWrite("warehouse", (/** @type {string} */ warehouse) => ({
  path: "warehouses",
  title: `Settings of ${warehouse}`,
  verb: "Save the settings",
  async read() {
    const now = (await allWarehouses()).find((each) => each.warehouse === warehouse);
    if (!now) return { effect: "This warehouse no longer exists." };
    return {
      effect: "This applies to new orders. Those that hold goods here keep them.",
      fields: fields(now),
      values: () => ({ opened: now }),
      preview: ({ sale, opened }) => (sale === "no") !== opened.not_for_sale && (sale === "no"
        ? notice("warn", "Everything here goes off sale",
          h("p", {}, "A SKU that no other warehouse has will be sold out."))
        : notice("warn", "Everything here goes on sale",
          h("p", {}, "Move out first what is damaged or still on its way."))),
      // What this person left alone may have been changed by another.
      body: (values, id) => ({
        change_id: id, warehouse, ...Object.fromEntries(Object.entries(settingsOf(values))
          .filter(([key, value]) => value !== values.opened[key])),
      }),
    };
  },
  outcome,
}));
