// Health, the order rate, and whether releases keep up.

import { call } from "./api.js";
import { stepChart } from "./chart.js";
import { group, h } from "./dom.js";
import { clockTime, duration, number } from "./format.js";
import { screenLife } from "./screen.js";
import { judge } from "./verdict.js";
import { loading, poll } from "./view.js";
import { badge, card, empty, facts, heading, muted, notice, tile } from "./widgets.js";

const POLL_MS = 3000;
// A longer silence is a gap: the tab was hidden or elsewhere, or the service gave no answer.
const MAX_SILENCE_MS = 3 * POLL_MS;
const CHARTED_MS = 15 * 60_000;

/** The services keep no past rates, so the chart has those that this tab has seen.
 * @type {Point[]} */
let rates = [];

/** @param {Health} [health] */
function serviceBadge(health, stockFault = "") {
  if (health?.status !== "SERVING") return badge(health ? "Not serving" : "No answer", "bad");
  return stockFault ? badge("Cut off from stock", "bad") : badge("Serving", "good");
}

/** @param {StockStats} stock */
const messagingBadges = (stock) => stock.is_broker_reachable ? {
  Broker: badge("Reachable", "good"),
  "Release workers": stock.workers && stock.is_worker_in_touch
    ? badge(`${stock.workers} at work`, "good") : badge("None at work", "bad"),
} : { Broker: badge("No answer", "bad") };

/** @param {OrderStats} [order] @param {StockStats} [stock] */
function tiles(order, stock) {
  const queues = stock?.is_broker_reachable ? stock : undefined;
  const lag = (/** @type {number} */ ms) => ms < 1000 ? "None" : duration(ms);
  return h("div", { class: "tiles" },
    tile("Orders", order ? number(order.orders_per_minute) : "–", "in the last minute"),
    tile("Waiting", queues ? number(queues.waiting_messages) : "–", "reminders for a worker"),
    tile("Expiry delay", order ? lag(order.expiry_lag_ms) : "–", "of unpaid orders"),
    tile("Parked", queues ? number(queues.parked_messages) : "–", "messages for a person"));
}

export function overviewScreen() {
  const { signal } = screenLife;
  const updated = muted();
  const verdict = h("div", { role: "status" }, loading());
  const figures = group();

  poll(POLL_MS, async () => {
    const [orderHealth, stockHealth, order, stock] = await Promise.all(
      ["health/order", "health/stock", "stats/order", "stats/stock"]
        .map((path) => call(path).catch(() => undefined)));
    if (signal.aborted) return;
    const now = Date.now();
    rates = rates.filter(([atMs]) => atMs > now - CHARTED_MS);
    const [lastMs = now, lastRate] = rates.at(-1) ?? [];
    if (lastRate !== undefined && now - lastMs > MAX_SILENCE_MS) rates.push([lastMs + POLL_MS]);
    if (order) rates.push([now, order.orders_per_minute]);

    const { tone, title, reasons } = judge(orderHealth, stockHealth, order, stock);
    const words = notice(tone, title, ...reasons.map((reason) => h("p", {}, reason)));
    // A screen reader announces every change here.
    if (words.textContent !== verdict.textContent) verdict.replaceChildren(words);
    updated.textContent = `Updated ${clockTime(now)}`;
    figures.replaceChildren(tiles(order, stock), h("div", { class: "columns" },
      card("Order rate", order
        ? stepChart("Orders a minute, while this page is open", new Map([["", rates]]), clockTime)
        : empty("The order service gives no figures.")),
      card("Health", facts({
        "Order service": serviceBadge(orderHealth, order?.stock_fault),
        "Stock service": serviceBadge(stockHealth),
        ...(stock && messagingBadges(stock)),
      }))));
  });
  return group(heading("Overview", false, updated), verdict, figures);
}
