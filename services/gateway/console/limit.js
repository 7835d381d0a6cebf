// Sets and lifts how many of a SKU one customer may have.

import { call, queryOf } from "./api.js";
import { h } from "./dom.js";
import { number, plural } from "./format.js";
import { may } from "./session.js";
import { field, unitsInput } from "./widgets.js";
import { defineWrite } from "./write.js";

/** @param {string} sku @returns {Promise<{sellable: number, per_customer: number}>} */
export const getAvailability = async (sku) =>
  (await call(`availability?${queryOf({ skus: sku })}`)).skus[0];

/** @param {Limit} limit */
const outcome = ({ sku, per_customer: most }) =>
  most ? `Each customer may have ${number(most)} of ${sku}.` : `${sku} has no limit now.`;

const setLimit = defineWrite("limit", (/** @type {string} */ sku) => ({
  path: "limits",
  title: `Limit ${sku}`,
  verb: "Save the limit",
  async read() {
    const { sellable, per_customer: most } = await getAvailability(sku);
    return {
      effect: most
        ? `The limit is ${number(most)}. What customers have had since it began still counts.`
        : "It counts orders from now on, in all warehouses. An order that names no customer " +
          "will be refused.",
      fields: [field("Units for each customer", unitsInput("most", { min: 1, value: most || "" }))],
      preview: (values) => h("p", { class: "notice plain" }, "A new customer can then buy " +
        `${number(Math.min(Number(values.most), sellable))} of the ${number(sellable)} for sale.`),
      body: (values, id) => ({ change_id: id, sku, per_customer: Number(values.most) }),
    };
  },
  outcome,
}));

const liftLimit = defineWrite("lift", (/** @type {string} */ sku) => ({
  path: "limits",
  title: `Lift the limit on ${sku}`,
  verb: "Lift the limit",
  isDestructive: true,
  async read() {
    const { sellable, per_customer: most } = await getAvailability(sku);
    if (!most) return { effect: "It has no limit." };
    return {
      effect: `This ends the limit of ${number(most)}, and forgets what each customer has had. ` +
        "A later limit counts from nothing.",
      preview: () => h("p", { class: "notice plain" },
        `One customer can then buy all that is for sale: ${plural(sellable, "unit")}.`),
      body: (_, id) => ({ change_id: id, sku, per_customer: 0 }),
    };
  },
  outcome,
}));

/** @param {string} sku @param {boolean} isLimited */
export const limitButtons = (sku, isLimited) => may("StockService/SetLimit") &&
  h("div", { class: "buttons" },
    h("button", { onclick: () => setLimit(sku) }, isLimited ? "Change limit" : "Set a limit"),
    isLimited && h("button", { onclick: () => liftLimit(sku) }, "Lift limit"));
