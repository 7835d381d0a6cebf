// Puts the services' errors, which are written for programmers, in the words of the screens.

import { number, sentence } from "./format.js";

const MAX_NAMED = 5;
const BROKEN = "Something went wrong in the service. Its log has the cause.";

/** @type {Record<string, string>} */
const BY_CODE = {
  UNAVAILABLE: "The service cannot be reached just now.",
  DEADLINE_EXCEEDED: "The service took too long to answer.",
  RESOURCE_EXHAUSTED: "The service is too busy just now.",
  PERMISSION_DENIED: "Your role does not allow this.",
  ALREADY_EXISTS: "This was already recorded, with other details. Look at the history.",
  ABORTED: "This took too long, and nothing was changed. Try again.",
  DATA_LOSS: "A stored record is damaged. Ask whoever runs Lockstock for an audit.",
  INTERNAL: BROKEN,
  UNKNOWN: BROKEN,
};

/** @type {Record<string, string>} */
const BY_REASON = {
  ORDER_CHANGED: "Someone else has just changed this order. Look at it again.",
  CUSTOMER_REQUIRED: "One of these SKUs has a limit for each customer, and this order names none.",
  NOT_PAID: "This order has to be paid in full, or confirmed, before it ships.",
  NOTHING_LEFT: "That would leave the order empty. Cancel it instead.",
};

/** What a shortage's `available` counts.
 * @type {Record<string, string>} */
const SHORTAGES = {
  OUT_OF_STOCK: "for sale", LIMIT_REACHED: "allowed to this customer",
  MORE_THAN_OPEN: "left to ship", MORE_THAN_SHIPPED: "shipped and not yet returned",
};

/** @type {Record<string, string>} */
const FIELDS = {
  sku: "the SKU", skus: "a SKU", prefix: "the search", order_id: "the order id",
  customer_id: "the customer", payment_id: "the payment id", change_id: "the reference",
  delta: "the number of units", on_hand: "the count", quantity: "the quantity",
  unit_price: "the price", keep_back: "the number kept back", low_at: "the low mark",
  backorder_limit: "the backorder limit", incoming: "the number expected",
  per_customer: "the limit for each customer", tracking: "the tracking number",
  expires_at_ms: "the new expiry", happened_at_ms: "the time", counted_at_ms: "the time",
  shipped_at_ms: "the time", returned_at_ms: "the time", no_stock: "“not stocked”",
  warehouse: "the warehouse", reason: "the reason", damaged: "the number damaged",
};

/** @param {string} text */
export const withoutAddresses = (text) =>
  text.replace(/\b[a-z+]+:\/\/[^\s;)]*[^\s;),.:]/g, "its address");

/** A message about bad input begins with its field, which may be in a list: `lines[2].sku`.
 * @param {string} message */
function badInput(message) {
  if (/^(page_token|state)\b/.test(message)) {
    return "This link is damaged or out of date. Start again from the menu.";
  }
  return message
    .replace(/^(?:\w+\[(\d+)\]\.)?(\w+)(?:\[\d+\])?/, (_, index, field) =>
      (index ? `line ${Number(index) + 1}: ` : "") + (FIELDS[field] ?? field.replaceAll("_", " ")))
    .replace(/\b(no_stock|on_hand|unit_price)\b/g, (field) => FIELDS[field] ?? field)
    .replace(/\w+\[(\d+)\]/g, (_, index) => `line ${Number(index) + 1}`)
    .replace(/must have \d+ to \d+ bytes, not 0$/, "is missing")
    .replace(/(must have (\d+ to|at most) \d+|has \d+) bytes.*/, "is too long")
    .replace(/must hold no control character.*/, "has a tab or another invisible character in it")
    .replace(/must be from (-?\d+) to (\d+), not .*/, (_, least, most) =>
      `must be from ${number(BigInt(least))} to ${number(BigInt(most))}`)
    .replace("the database's clock", "now");
}

/** @param {Shortage[]} shortages @param {string} what */
const tooFew = (shortages, what) => shortages.slice(0, MAX_NAMED)
  .map(({ sku, available, requested }) =>
    `Too few of ${sku}: ${number(requested)} wanted, ${number(available)} ${what}.`)
  .join(" ") + (shortages.length > MAX_NAMED ? " Other SKUs fall short too." : "");

/** @param {{code: string, reason: string, message: string, details: any}} error */
export function explain({ code, reason, message, details }) {
  const what = SHORTAGES[reason];
  if (what && details?.shortages?.length) return tooFew(details.shortages, what);
  return BY_REASON[reason] ?? BY_CODE[code] ??
    sentence(code === "INVALID_ARGUMENT" ? badInput(message) : message);
}
