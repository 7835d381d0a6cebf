// The life of one screen, and of the parts of it that load.

import { param } from "./address.js";
import { asApiError } from "./api.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";

/** Hears "address" when the screen's parameters change, and "refresh" when its data may have. */
export class View extends EventTarget {
  #life = new AbortController();
  signal = this.#life.signal;

  refresh() { this.dispatchEvent(new Event("refresh")); }
  close() { this.#life.abort(); }

  /** Runs `task` now, and `pauseMs` after each run ends, but never while the tab is hidden.
   * @param {number} pauseMs @param {() => Promise<void>} task */
  async poll(pauseMs, task) {
    const { signal } = this;
    while (!signal.aborted) {
      if (document.hidden) {
        await new Promise((resume) => {
          document.addEventListener("visibilitychange", resume, { once: true, signal });
        });
      } else {
        await task().catch(reportError);
        await pause(pauseMs);
      }
    }
  }
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resume) => { setTimeout(resume, ms); });

/** Replaces what `box` shows. Focus inside it moves to the same control, or else to the box.
 * @param {HTMLElement} box @param {Node} content */
export function replace(box, content) {
  const focused = document.activeElement;
  const hadFocus = focused !== box && box.contains(focused);
  box.replaceChildren(content);
  if (!hadFocus) return;
  const twin = [...box.querySelectorAll("a, button")]
    .find((control) => control.textContent === focused?.textContent);
  (twin instanceof HTMLElement ? twin : box).focus({ preventScroll: true });
}

export const loading = () => h("p", { class: "empty loading", role: "status" }, "Loading…");

/** @param {unknown} error @param {() => void} retry */
function failure(error, retry) {
  const { message, isRetryable } = asApiError(error);
  return h("div", { class: "empty failure" },
    h("p", { role: "alert" }, h("strong", {}, "This could not be loaded. "), sentence(message)),
    isRetryable && h("button", { type: "button", onclick: retry }, "Try again"));
}

/**
 * A box that shows what `load` gives. It loads again on a refresh, and when one of the address's
 * `params` changes. Only its latest load is ever shown.
 * @param {View} view @param {string[]} params @param {(signal: AbortSignal) => Promise<Node>} load
 */
export function region(view, params, load) {
  const box = h("div", { class: "region", tabindex: -1 }, loading());
  const wanted = () => JSON.stringify(params.map(param));
  let asked = "";
  let latest = new AbortController();

  async function run() {
    latest.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([latest.signal, view.signal]);
    asked = wanted();
    box.ariaBusy = "true";
    const content = await load(signal).catch((error) => failure(error, run));
    if (signal.aborted) return;
    box.ariaBusy = "false";
    replace(box, content);
  }

  view.addEventListener("refresh", () => box.isConnected && run());
  view.addEventListener("address", async () => {
    if (!box.isConnected || wanted() === asked) return;
    await run();
    if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
  });
  run();
  return box;
}
