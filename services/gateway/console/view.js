// The parts of a screen that load.

import { param } from "./address.js";
import { asApiError, pause } from "./api.js";
import { h } from "./dom.js";
import { screenLife } from "./screen.js";

// What is under a moving pointer stays put, so that a click lands on the row it was aimed at.
const AIM_MS = 1000;

/** @type {WeakMap<Element, Record<"run" | "turn" | "freshen", () => Promise<unknown>>>} */
const regions = new WeakMap();
const shownRegions = () =>
  [...document.querySelectorAll(".region")].flatMap((box) => regions.get(box) ?? []);

let aimedUntilMs = 0;
for (const type of ["pointermove", "pointerdown"]) {
  addEventListener(type, () => { aimedUntilMs = performance.now() + AIM_MS; });
}
addEventListener("refresh", () => shownRegions().forEach(({ run }) => run()));
addEventListener("turn", () => shownRegions().forEach(({ turn }) => turn()));

/** Loads every region again, unnoticed unless it has changed. False if one has to wait. */
export const freshenRegions = async () =>
  (await Promise.all(shownRegions().map(({ freshen }) => freshen()))).every(Boolean);

/** Runs `task` now, and `pauseMs` after each run ends, but never while the tab is hidden.
 * @param {number} pauseMs @param {() => Promise<void>} task */
export async function poll(pauseMs, task) {
  const { signal } = screenLife;
  while (!signal.aborted) {
    if (!document.hidden) await task().catch(reportError);
    await pause(pauseMs);
  }
}

/** @param {Element | null} control */
const identity = (control) => JSON.stringify([control?.tagName, control?.textContent,
  control?.ariaLabel, control?.closest("tr, li, article")?.firstChild?.textContent]);

/** Replaces what `box` shows. Focus inside it moves to the same control, or else to the box.
 * @param {HTMLElement} box @param {Node} content */
function replace(box, content) {
  const focused = document.activeElement;
  const hadFocus = focused !== box && box.contains(focused);
  const wanted = identity(focused);
  box.replaceChildren(content);
  if (!hadFocus) return;
  const twin = [...box.querySelectorAll("a, button")].find((each) => identity(each) === wanted);
  (twin instanceof HTMLElement ? twin : box).focus({ preventScroll: true });
}

/** @param {HTMLElement} box */
const isBeingFilledIn = (box) => box.querySelector(":is(input, select, textarea):focus") ||
  [...box.querySelectorAll("input")].some((each) => each.value !== each.defaultValue);

export const loading = () => h("p", { class: "empty loading", role: "status" }, "Loading…");

/** @param {unknown} error @param {() => void} retry */
export function failure(error, retry) {
  const { message, isRetryable } = asApiError(error);
  return h("div", { class: "empty failure" },
    h("p", { role: "alert" }, h("strong", {}, "This could not be loaded. "), message),
    isRetryable && h("button", { onclick: retry }, "Try again"));
}

/** A box that shows what `load` gives. It loads again on a refresh, when one of the address's
 * `params` changes, and as `follow` asks. Only its latest load is ever shown.
 * @param {string[]} params @param {() => Promise<Node> | Node} load */
export function region(params, load) {
  const box = h("div", { class: "region", tabindex: -1 }, loading());
  const wanted = () => JSON.stringify(params.map(param));
  let asked = "";
  let latest = 0;

  async function run() {
    const mine = ++latest;
    asked = wanted();
    box.ariaBusy = "true";
    let content;
    try {
      content = load();
      if (content instanceof Promise) content = await content;
    } catch (error) {
      content = failure(error, run);
    }
    if (mine !== latest) return;
    box.ariaBusy = "false";
    replace(box, content);
  }

  async function turn() {
    if (wanted() === asked) return;
    const wasPaging = box.querySelector(".pager :focus");
    await run();
    if (!wasPaging) return;
    // The new page is read from its top, and the focus is never left off screen.
    if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
    const { bottom = 0 } = document.activeElement?.getBoundingClientRect() ?? {};
    if (bottom > innerHeight) box.focus({ preventScroll: true });
  }

  async function freshen() {
    if (box.ariaBusy === "true") return false;
    const mine = latest;
    // After a failure, what is shown is still the best that is known.
    const content = await Promise.resolve().then(load).catch(() => undefined);
    if (!content || mine !== latest || content.isEqualNode(box.firstChild)) return true;
    if (isBeingFilledIn(box)) return true;
    if (performance.now() < aimedUntilMs && box.querySelector("tbody:hover")) return false;
    replace(box, content);
    return true;
  }

  regions.set(box, { run, turn, freshen });
  run();
  return box;
}
