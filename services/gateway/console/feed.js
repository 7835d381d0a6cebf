// Keeps a screen up to date. An event is only a reason to read again, so any may be skipped.

import { asApiError, call, pause, queryOf } from "./api.js";
import { byId } from "./dom.js";
import { screenLife } from "./screen.js";
import { freshenRegions } from "./view.js";

const WAIT_MS = 25_000;
const PAGE_SIZE = 50;
// Between two reads of a feed, and between two of the screen.
const REST_MS = 1000;
const OUTAGE_PAUSE_MS = 3000;
// Most changes of a level make no event.
const UNPROMPTED_MS = 10_000;

/** Ends a long poll when its window is left. A browser has six connections for all its tabs. */
let attention = new AbortController();
for (const type of ["blur", "visibilitychange"]) {
  addEventListener(type, () => {
    attention.abort();
    attention = new AbortController();
  });
}

/** @param {"orders" | "stock"} feed @param {(event: any) => boolean} concerns
 * @param {() => void} onChange @param {(isDown: boolean) => void} onState */
async function read(feed, concerns, onChange, onState) {
  const life = screenLife.signal;
  let after = "";
  while (!life.aborted) {
    if (document.hidden) {
      after = "";
      await pause(REST_MS);
      continue;
    }
    const { signal } = attention;
    const waitMs = after && document.hasFocus() ? WAIT_MS : 0;
    /** @type {Fields} */
    const query = after
      ? { after, wait_ms: waitMs, page_size: PAGE_SIZE } : { from_now: "true", page_size: 1 };
    try {
      const { events, cursor } = await call(`events/${feed}?${queryOf(query)}`, { signal, waitMs });
      onState(false);
      const isStart = !after;
      // In a rush it is cheaper to skip to the end, and read the screen again.
      after = events.length < PAGE_SIZE ? cursor : "";
      if (isStart || events.some(concerns)) onChange();
      if (!isStart) await pause(REST_MS);
    } catch (error) {
      if (signal.aborted || life.aborted) continue;
      after = "";
      const isExpired = asApiError(error).reason === "CURSOR_EXPIRED";
      onState(!isExpired);
      await pause(isExpired ? REST_MS : OUTAGE_PAUSE_MS);
    }
  }
}

/** Loads the screen's regions again after the events that concern it, and now and then anyway.
 * @param {Concerns} concerns */
export async function follow(concerns) {
  const { signal } = screenLife;
  const down = new Set();
  let owed = 0;
  let wake = () => {};
  for (const feed of /** @type {const} */ (["orders", "stock"])) {
    if (!concerns[feed]) continue;
    read(feed, concerns[feed], () => {
      // Stock moves a moment after its order does, so look twice.
      owed = 2;
      wake();
    }, (isDown) => {
      if (isDown) down.add(feed);
      else down.delete(feed);
      byId("stale").hidden = down.size === 0;
    });
  }
  signal.addEventListener("abort", () => { byId("stale").hidden = true; });

  for (;;) {
    if (!owed) {
      await new Promise((resume) => {
        wake = () => resume(undefined);
        setTimeout(resume, UNPROMPTED_MS);
      });
    }
    if (signal.aborted) return;
    owed = Math.max(owed - 1, 0);
    if (!document.hidden && !await freshenRegions()) owed ||= 1;
    await pause(REST_MS);
  }
}

/** @param {string} sku @returns {(event: OrderEvent) => boolean} */
export const namesSku = (sku) => ({ kind, order }) =>
  // An amendment may have removed it.
  kind === "order.amended" || order.lines.some((line) => line.sku === sku);
