// What happened to one SKU, as a chart and as a table.

import { list, pathOf } from "./api.js";
import { stepChart } from "./chart.js";
import { group, h } from "./dom.js";
import { dateTime, number, signed, word } from "./format.js";
import { pagedTable } from "./table.js";
import { region } from "./view.js";
import { muted, name, orderLink } from "./widgets.js";

const HISTORY_PAGE_SIZE = 15;
const CHARTED_MOVEMENTS = 200;

/** @type {(sku: string, fields: Fields) => Promise<Page<Movement>>} */
const listMovements = (sku, fields) =>
  list(`${pathOf("stock", sku)}/history`, "movements", fields);

/** A limit is the whole SKU's, so it has no warehouse and no balance.
 * @param {Movement} movement */
const hasLevel = ({ kind }) => kind !== "LIMIT";

/** @param {string} sku */
export function historyChart(sku) {
  return region([], async () => {
    const { rows, next } = await listMovements(sku, { page_size: CHARTED_MOVEMENTS });
    const balances = rows.filter(hasLevel).toReversed();
    const [oldest] = balances;
    if (!oldest) return group();
    /** @type {Map<string, [number, number][]>} */
    const series = new Map();
    for (const movement of balances) {
      const points = series.get(movement.warehouse) ??
        [[oldest.recorded_at_ms, movement.on_hand - movement.delta]];
      points.push([movement.recorded_at_ms, movement.on_hand]);
      series.set(movement.warehouse, points);
    }
    const title = next ? `On hand, over the latest ${rows.length} movements` : "On hand";
    return stepChart(title, series, dateTime);
  });
}

/** @param {Movement} movement */
function cause(movement) {
  const { kind, quantity, delta, order_id: orderId, reason, counterpart } = movement;
  const isMoot = delta === 0 && quantity !== 0 &&
    ["DEDUCTION", "ADJUSTMENT", "RETURN", "RECEIPT", "TRANSFER"].includes(kind);
  const verb = {
    COUNT: `Counted ${number(quantity)}`, DEDUCTION: "Shipped", RETURN: "Returned",
    RECEIPT: "Received", TRANSFER: quantity < 0 ? "Moved to" : "Moved from", REMOVAL: "Removed",
  }[kind] ?? word(kind);
  const subject = orderLink(orderId) || (counterpart && name(counterpart)) ||
    (kind === "RECEIPT" && name(movement.change_id));
  return h("span", {}, verb, subject && " ", subject, reason && muted(" · ", name(reason)),
    isMoot && muted(` · ${signed(quantity)}, already in a later count`));
}

/** @param {string} sku */
export function historyTable(sku) {
  return pagedTable({
    key: "history",
    load: (token) => listMovements(sku, { page_size: HISTORY_PAGE_SIZE, page_token: token }),
    columns: [
      ["What", cause, "lead"],
      ["When", (movement) => dateTime(movement.happened_at_ms), "time"],
      ["Warehouse", (movement) => hasLevel(movement) ? name(movement.warehouse) : muted("all")],
      ["Change", (movement) => hasLevel(movement) && signed(movement.delta), "number"],
      ["On hand", (movement) => hasLevel(movement) && number(movement.on_hand), "number"],
    ],
    whenEmpty: () => "Nothing has happened to this SKU yet.",
  });
}
