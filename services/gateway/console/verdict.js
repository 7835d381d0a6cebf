// Says in plain words whether orders are taken, and whether closed orders' stock is coming back.

import { withoutAddresses } from "./errors.js";
import { duration, plural, sentence } from "./format.js";

// A healthy system is seconds behind at most, even in a rush.
const MAX_LAG_MS = 30_000;
// An entry whose first reminder was lost waits for the next, which may take a minute.
const MAX_JOURNAL_LAG_MS = 120_000;
const MAX_WAITING = 1000;

/** @param {(string | false | undefined)[]} reasons */
const those = (...reasons) => reasons.filter((reason) => typeof reason === "string");

/** @param {string} service @param {Health} [health] */
const unfitness = (service, health) => health && health.status !== "SERVING" &&
  sentence(`The ${service} service is not serving: ${health.cause}`);

/** An argument is undefined when its service gave no answer.
 * @param {Health} [orderHealth] @param {Health} [stockHealth]
 * @param {OrderStats} [order] @param {StockStats} [stock]
 * @returns {{tone: Tone, title: string, reasons: string[]}} */
export function judge(orderHealth, stockHealth, order, stock) {
  const outages = those(unfitness("order", orderHealth), unfitness("stock", stockHealth),
    !!order?.recovery && "The shop is closed while lost data is recovered.",
    !!order?.stock_fault && sentence(`The order service cannot use stock: ${order.stock_fault}`))
    .map(withoutAddresses);
  if (outages.length) return { tone: "bad", title: "Orders cannot be taken", reasons: outages };
  if (!order && !stock) {
    const reasons = ["Neither service answers. Look at them, their databases and the gateway."];
    return { tone: "bad", title: "The state of releases is not known", reasons };
  }
  const stops = those(
    !order && "The order service cannot say which orders are closed.",
    !stock && "The stock service cannot give stock back.",
    stock && !stock.is_broker_reachable && "The broker cannot be reached. Orders are still taken.",
    stock?.is_broker_reachable && !stock.workers && "No release worker is at work.",
    stock && !stock.is_worker_in_touch && "No release worker reaches both services.");
  if (!order || !stock || stops.length) {
    const reasons = [...stops, "Closed orders keep their stock until that is put right."];
    return { tone: "bad", title: "Releases have stopped", reasons };
  }

  const outboxAgeMs = Math.max(order.outbox.age_ms, stock.outbox.age_ms);
  const delays = those(
    stock.waiting_messages > MAX_WAITING &&
      `${plural(stock.waiting_messages, "reminder")} are waiting. More release workers would help.`,
    order.expiry_lag_ms > MAX_LAG_MS &&
      `Unpaid orders are expiring ${duration(order.expiry_lag_ms)} late.`,
    order.journal_lag_ms > MAX_JOURNAL_LAG_MS &&
      `An order’s change has waited ${duration(order.journal_lag_ms)} to reach stock.`,
    outboxAgeMs > MAX_LAG_MS && `A message has waited ${duration(outboxAgeMs)} for the broker.`,
    stock.sweep_lag_ms > MAX_LAG_MS &&
      `Old locks are being checked ${duration(stock.sweep_lag_ms)} late.`);
  const parked = those(stock.parked_messages > 0 &&
    `${plural(stock.parked_messages, "message")} could not be processed. ` +
    "See why with “lockstock parked list”.");
  if (delays.length) {
    return { tone: "warn", title: "Releases are falling behind", reasons: [...delays, ...parked] };
  }
  if (parked.length) return { tone: "warn", title: "Some releases need a person", reasons: parked };
  const reasons = ["Stock from cancelled and expired orders goes back on sale promptly."];
  return { tone: "good", title: "Releases are keeping up", reasons };
}
