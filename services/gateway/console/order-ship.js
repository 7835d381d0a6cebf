// Ships some or all of an order's open units.

import { h } from "./dom.js";
import { bySku, openParts, shipment, unitsIn } from "./effects.js";
import { money, number, plural, sum } from "./format.js";
import { levelsOfGoods } from "./goods-form.js";
import { parcelScanner } from "./parcel-scanner.js";
import { warehouseChoice } from "./places.js";
import { effects, inWords, objection } from "./previews.js";
import { balance, mayShip, openUnits } from "./standing.js";
import { announce, tally } from "./tally.js";
import { field, input, notice } from "./widgets.js";

/** @param {Order} order @param {string} place @returns {TallyRow[]} */
const rowsOf = (order, place) => [...Map.groupBy(openParts(order, place), (part) => part.sku)]
  .map(([sku, parts]) => ({
    sku,
    most: sum(parts, openUnits),
    note: parts.map((part) => `${number(openUnits(part))} in ${part.warehouse}` +
      (part.backordered ? ` (${number(part.backordered)} backordered)` : "")).join(", "),
  }));

/** @param {Order} order @param {string} place @param {string} sku */
function whyUnknown(order, place, sku) {
  if (order.lines.some((line) => line.sku === sku)) {
    return `This order has no ${sku} to ship${place && ` from ${place}`}.`;
  }
  const like = order.lines.find((line) => line.sku.toLowerCase() === sku.toLowerCase());
  return `${sku} is not in this order${like ? `, but ${like.sku} is. Capitals count` : ""}.`;
}

/** Even held units may be missing: written off since, or a pre-order that has not arrived.
 * @param {PlacedUnits[]} leaves @param {Map<string, Level[]>} known Spares each scan the reads. */
async function shelfWarnings(leaves, known) {
  const unread = bySku(leaves, (each) => each.quantity).filter(({ sku }) => !known.has(sku));
  // Goods may ship while stock does not answer.
  const found = await levelsOfGoods(unread).catch(() => []);
  for (const [sku, levels] of Map.groupBy(found, (level) => level.sku)) known.set(sku, levels);
  return leaves.flatMap(({ sku, quantity, warehouse }) => {
    if (!known.has(sku)) return [];
    const level = known.get(sku)?.find((each) => each.warehouse === warehouse);
    if (!level) throw objection(`${sku} has never been stocked in ${warehouse}.`);
    const has = level.on_hand > 0 ? `only ${number(level.on_hand)}` : "no";
    return level.on_hand < quantity ? `${warehouse} has ${has} ${sku} on hand. ` : [];
  });
}

/** @param {Order} order @param {Values} values @param {Map<string, Level[]>} levels */
async function preview(order, { lines, warehouse: from }, levels) {
  if (!lines.length) return false;
  const { leaves, frees } = shipment(order, lines, from);
  const warnings = await shelfWarnings(leaves, levels);
  const rest = bySku([...bySku(order.allocations, openUnits),
    ...leaves.map(({ sku, quantity }) => ({ sku, quantity: -quantity }))], (row) => row.quantity);
  const due = balance(order);
  return effects({ "Still to collect": due > 0 && money(due, order.currency) }, {
    Leaves: inWords(leaves, ({ warehouse }) => ` from ${warehouse}`),
    Frees: inWords(frees, ({ warehouse }) => ` in ${warehouse}`),
    "Stays open": inWords(rest) || "Nothing: the order is complete",
  }, warnings.length > 0 && notice("warn", "Short on the shelf",
    h("p", {}, ...warnings, "If the goods are there, ship them and book their delivery.")));
}

/** @type {Action} */
export const Ship = {
  verb: "Mark as shipped",
  dialog: { isWide: true },
  isAllowed: mayShip,
  async form(order, typed, place) {
    const parcel = tally("Open", { quantity: "Packed" }, typed.lines);
    const from = await warehouseChoice(order, "Where each is held");
    from.value = place;
    const levels = new Map();
    function packAll() {
      for (const box of parcel.boxes().values()) box.value = box.max;
      announce(parcel.element);
    }
    return {
      effect: "This deducts what is packed, and cannot be undone. Ctrl+Enter confirms.",
      fields: [
        parcelScanner(parcel.boxes, (sku) => whyUnknown(order, place, sku),
          h("button", { type: "button", onclick: packAll }, "Pack all")),
        parcel.element,
        h("div", { class: "pair" }, field("Tracking (optional)", input({ name: "tracking" })),
          field("Leaves from", from)),
      ],
      update: (now) => parcel.show(rowsOf(now, place)),
      values: () => ({ lines: parcel.lines() }),
      preview: (values) => preview(order, values, levels),
      summary: ({ lines, tracking, warehouse }) => `Ship ${inWords(lines)}` +
        `${warehouse && ` from ${warehouse}`}${tracking && `\nTracking: ${tracking}`}`,
      body({ lines, tracking, warehouse }, id) {
        if (!lines.length) throw objection("Nothing is packed. Scan a SKU, or choose Pack all.");
        const placed = lines.map((/** @type {Units} */ line) => ({ ...line, warehouse }));
        return { change_id: id, tracking, lines: placed };
      },
    };
  },
  outcome(order, { lines }) {
    const open = sum(order.allocations, openUnits);
    return `Shipped ${plural(unitsIn(lines), "unit")} of order ${order.order_id}. ` +
      (open ? `It has ${plural(open, "unit")} still open.` : "It is complete.");
  },
};
