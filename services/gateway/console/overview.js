// Health, the order rate, and whether releases keep up.

import { getHealth, getOrderStats, getStockStats } from "./api.js";
import { stepChart } from "./chart.js";
import { group, h } from "./dom.js";
import { clockTime, duration, number } from "./format.js";
import { judgeReleases } from "./releases.js";
import { loading } from "./view.js";
import { badge, card, empty, facts, heading, muted, notice, tile } from "./widgets.js";

/** @import {OrderStats, StockStats} from "./messages.js" */
/** @import {View} from "./view.js" */

const POLL_MS = 3000;
const CHARTED_MS = 15 * 60_000;

/** The services keep no past rates, so the chart has those that this tab has seen.
 * @type {[number, number][]} */
let rates = [];

/** @template T @param {Promise<T>} reply */
const orNothing = (reply) => reply.catch(() => undefined);

/** @param {{status: string} | undefined} health */
function serviceBadge(health) {
  if (!health) return badge("No answer", "bad");
  return health.status === "SERVING" ? badge("Serving", "good") : badge("No database", "bad");
}

/** @param {StockStats | undefined} stock */
function messagingBadges(stock) {
  const unknown = () => badge("Not known", "plain");
  if (!stock?.is_broker_reachable) {
    return { Broker: stock ? badge("No answer", "bad") : unknown(), "Release workers": unknown() };
  }
  return {
    Broker: badge("Reachable", "good"),
    "Release workers": badge(`${stock.workers} at work`, stock.workers ? "good" : "bad"),
  };
}

/** @param {OrderStats | undefined} order @param {StockStats | undefined} stock */
function tiles(order, stock) {
  const queues = stock?.is_broker_reachable ? stock : undefined;
  const lag = (/** @type {number} */ ms) => ms < 1000 ? "None" : duration(ms);
  return h("div", { class: "tiles" },
    tile("Orders", order ? number(order.orders_per_minute) : "–", "in the last minute"),
    tile("Waiting", queues ? number(queues.waiting_messages) : "–", "reminders for a worker"),
    tile("Expiry delay", order ? lag(order.expiry_lag_ms) : "–", "of unpaid orders"),
    tile("Parked", queues ? number(queues.parked_messages) : "–", "messages for a person"));
}

/** @param {View} view */
export function overviewScreen(view) {
  const updated = muted();
  const verdict = h("div", { role: "status" }, loading());
  const figures = group();

  view.poll(POLL_MS, async () => {
    const { signal } = view;
    const [orderHealth, stockHealth, order, stock] = await Promise.all([
      orNothing(getHealth("order", signal)), orNothing(getHealth("stock", signal)),
      orNothing(getOrderStats(signal)), orNothing(getStockStats(signal)),
    ]);
    if (signal.aborted) return;
    const now = Date.now();
    rates = rates.filter(([atMs]) => atMs > now - CHARTED_MS);
    if (order) rates.push([now, order.orders_per_minute]);

    const { tone, title, reasons } = judgeReleases(order, stock);
    const words = notice(tone, title, ...reasons.map((reason) => h("p", {}, reason)));
    // A screen reader announces every change here.
    if (words.textContent !== verdict.textContent) verdict.replaceChildren(words);
    updated.textContent = `Updated ${clockTime(now)}`;
    figures.replaceChildren(tiles(order, stock), h("div", { class: "columns" },
      card("Order rate", order
        ? stepChart("Orders a minute, while this page is open", new Map([["", rates]]), clockTime)
        : empty("The order service gives no figures.")),
      card("Health", facts({
        "Order service": serviceBadge(orderHealth),
        "Stock service": serviceBadge(stockHealth),
        ...messagingBadges(stock),
      }))));
  });
  return group(heading("Overview", false, updated), verdict, figures);
}
