// What happened to one SKU, as a chart and as a table.

import { getLevels, list, pathOf } from "./api.js";
import { stepChart } from "./chart.js";
import { group, h } from "./dom.js";
import { dateTime, number, signed, word } from "./format.js";
import { pagedTable } from "./table.js";
import { region } from "./view.js";
import { muted, name, orderLink } from "./widgets.js";

const HISTORY_PAGE_SIZE = 15;
const CHARTED_MOVEMENTS = 200;
/** The service writes these movements' reasons, and names the rules by their fields.
 * @type {Record<string, string>} */
const RULE_NAMES = {
  keep_back: "kept back", backorder_limit: "backorder limit", incoming: "expected",
  low_at: "low at", per_customer: "for each customer",
};

/** @type {(sku: string, fields: Fields) => Promise<Page<Movement>>} */
const listMovements = (sku, fields) =>
  list(`${pathOf("stock", sku)}/history`, "movements", fields);

/** A limit is the whole SKU's, so it has no warehouse and no balance.
 * @param {Movement} movement */
const hasLevel = ({ kind }) => kind !== "LIMIT";

/** Each warehouse's balance by when things happened, which is not always when they were recorded.
 * @param {Movement[]} movements The latest recorded first.
 * @param {Level[]} levels @param {number} startMs */
function balances(movements, levels, startMs) {
  /** A warehouse with no movement in this time has stood still.
   * @type {Map<string, Point[]>} */
  const series = new Map(levels.map((level) => [level.warehouse, [[startMs, level.on_hand]]]));
  for (const { warehouse, on_hand: after, delta } of movements) {
    series.set(warehouse, [[startMs, after - delta]]);
  }
  const inTime = movements.toReversed().sort((a, b) => a.happened_at_ms - b.happened_at_ms);
  for (const { warehouse, delta, happened_at_ms: atMs } of inTime) {
    const points = series.get(warehouse) ?? [];
    const [lastMs, balance = 0] = points.at(-1) ?? [startMs];
    if (atMs <= lastMs) points.pop();
    points.push([Math.max(atMs, lastMs), balance + delta]);
  }
  return series;
}

/** @param {string} sku */
export function historyChart(sku) {
  return region([], async () => {
    const [{ rows, next }, levels] =
      await Promise.all([listMovements(sku, { page_size: CHARTED_MOVEMENTS }), getLevels(sku)]);
    const movements = rows.filter(hasLevel);
    if (!movements.length) return group();
    // Before the first of a part of the history was recorded, the balance is not known.
    const startMs = Math.min(...movements.map((movement) =>
      next ? movement.recorded_at_ms : movement.happened_at_ms));
    const title = next ? `On hand, over the latest ${rows.length} movements` : "On hand";
    return stepChart(title, balances(movements, levels, startMs), dateTime);
  });
}

/** @param {Movement} movement */
function cause(movement) {
  const { kind, quantity, delta, order_id: orderId, counterpart, actor } = movement;
  const reason = kind === "RULES" || kind === "LIMIT"
    ? movement.reason.replace(/\w+/g, (each) => RULE_NAMES[each] ?? each) : movement.reason;
  const isMoot = delta === 0 && quantity !== 0 &&
    ["DEDUCTION", "ADJUSTMENT", "RETURN", "RECEIPT", "TRANSFER"].includes(kind);
  const verb = {
    COUNT: `Counted ${number(quantity)}`, DEDUCTION: "Shipped", RETURN: "Returned",
    RECEIPT: "Received", TRANSFER: quantity < 0 ? "Moved to" : "Moved from", REMOVAL: "Removed",
  }[kind] ?? word(kind);
  const subject = orderLink(orderId) || (counterpart && name(counterpart)) ||
    (kind === "RECEIPT" && name(movement.change_id));
  return h("span", {}, verb, subject && " ", subject, reason && muted(" · ", name(reason)),
    isMoot && muted(` · ${signed(quantity)}, already in a later count`),
    actor && muted(" · by ", name(actor)));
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
