// The small parts that screens share.

import { hrefWith, param } from "./address.js";
import { byId, h } from "./dom.js";
import { exactTime, fromNow, word } from "./format.js";
import { onScreen, refreshScreen } from "./screen.js";

const CLOCK_TICK_MS = 5000;
const TOAST_MS = 15_000;
/** @type {Record<string, Tone>} */
const TONES = {
  UNPAID: "warn", CONFIRMED: "info", PAID: "info", SHIPPED: "good",
  LOCKED: "info", DEDUCTED: "good",
};

/** A user's text, isolated so that right-to-left text cannot reorder what is around it.
 * @param {string} text */
export const name = (text) => h("bdi", {}, text);

/** @param {Child[]} children */
export const muted = (...children) => h("span", { class: "muted" }, ...children);

/** @param {Child[]} children */
export const empty = (...children) => h("p", { class: "empty" }, ...children);

/** @param {string} start Of the address, which the name ends. */
const linker = (start) => (/** @type {string} */ text) =>
  text && h("a", { href: start + encodeURIComponent(text) }, name(text));
export const skuLink = linker("#/stock/");
export const orderLink = linker("#/orders/");
export const customerLink = linker("#/orders?customer=");

/** @param {string} text @param {Tone} tone */
export const badge = (text, tone) => h("span", { class: `badge ${tone}` }, text);

/** @param {string} state */
export const stateBadge = (state) => badge(word(state), TONES[state] ?? "plain");

/** @param {number} atMs */
export const relativeTime = (atMs) =>
  h("time", { datetime: new Date(atMs).toISOString(), title: exactTime(atMs) }, fromNow(atMs));

setInterval(() => {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = fromNow(Date.parse(time.dateTime));
  }
}, CLOCK_TICK_MS);

/** @param {Child} title @param {Child} above @param {Child[]} beside */
export const heading = (title, above, ...beside) => h("header", { class: "heading" },
  h("div", {}, above && h("p", { class: "above" }, above), h("h1", { tabindex: -1 }, title)),
  ...beside);

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) =>
  h("section", { class: "card", "aria-label": title }, h("h2", {}, title), ...children);

/** @param {Tone} tone @param {string} title @param {Child[]} children */
export const notice = (tone, title, ...children) =>
  h("div", { class: `notice ${tone}` }, h("strong", {}, title), ...children);

/** @param {Record<string, Child>} values Those that are empty are left out. */
export const facts = (values) => h("dl", { class: "facts" },
  ...Object.entries(values).filter(([, value]) => value).map(([label, value]) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, value))));

/** @param {string} label @param {string} value @param {string} note */
export const tile = (label, value, note) => h("div", { class: "card tile" },
  h("span", { class: "muted" }, label), h("span", { class: "figure" }, value),
  h("small", { class: "muted" }, note));

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export const field = (label, control, hint) =>
  h("label", {}, h("span", {}, label), control, hint && h("small", { class: "muted" }, hint));

/** An input for ids, which a phone must not capitalise or correct.
 * @param {Attributes} attributes */
export const input = (attributes) =>
  h("input", { autocomplete: "off", autocapitalize: "none", spellcheck: "false", ...attributes });

/** A whole number, in the range that the services take for units.
 * @param {string} key @param {Attributes} attributes */
export const unitsInput = (key, attributes) =>
  input({ name: key, type: "number", min: 0, max: 1e9, required: true, ...attributes });

/** @param {string} key @param {[text: string, value: string | number][]} options */
export const select = (key, options) =>
  h("select", { name: key }, ...options.map(([text, value]) => h("option", { value }, text)));

/** @param {string} label @param {HTMLElement} control
 * @param {string} verb @param {() => void} onsubmit */
export const searchForm = (label, control, verb, onsubmit) =>
  h("form", { class: "search", role: "search", "aria-label": label, onsubmit },
    field(label, control), h("button", {}, verb));

/** A search whose text lives in the address's parameter `key`.
 * @param {string} key @param {string} label @param {string} verb */
export function filterForm(key, label, verb) {
  const control = input({ type: "search", name: key, value: param(key) });
  onScreen("hashchange", () => {
    if (control.defaultValue !== param(key)) control.value = control.defaultValue = param(key);
  });
  return searchForm(label, control, verb, () => {
    const before = location.href;
    location.hash = hrefWith({ [key]: control.value.trim(), page: "" });
    if (location.href === before) refreshScreen();
  });
}

/** @param {string} text */
export function toast(text) {
  const message = h("p", {}, text);
  byId("toast").replaceChildren(message);
  setTimeout(() => message.remove(), TOAST_MS);
}
