// Writes whose outcome is unknown, or that were refused after their dialog had closed. Each is
// kept from before it is sent, and stands above every screen until it is settled or dropped.

import { byId, h } from "./dom.js";
import { name, toast } from "./widgets.js";

const PREFIX = "lockstock.write ";

/** The dialogs that are sending, open or not, by title.
 * @type {Map<string, HTMLDialogElement>} */
export const sending = new Map();

/** What opens each kind of dialog.
 * @type {Map<string, (...args: any) => void>} */
export const openers = new Map();

/** @type {(title: string) => Unfinished | undefined} */
export const unfinished = (title) =>
  JSON.parse(sessionStorage.getItem(PREFIX + title) ?? "null") ?? undefined;

export const unfinishedWrites = () => Object.keys(sessionStorage).sort()
  .flatMap((key) => key.startsWith(PREFIX) && unfinished(key.slice(PREFIX.length)) || []);

/** @param {Unfinished} request */
export function keep(request) {
  sessionStorage.setItem(PREFIX + request.title, JSON.stringify(request));
  showUnfinished();
}

/** @param {string} title */
export function forget(title) {
  sessionStorage.removeItem(PREFIX + title);
  showUnfinished();
}

/** @param {string} title */
export function drop(title) {
  if (!unfinished(title)?.refusal) {
    toast(`Dropped “${title}”. It may still have counted, so look at the history before you ` +
      "enter it again.");
  }
  forget(title);
}

/** @param {Unfinished} request */
const banner = ({ title, kind, args, refusal }) =>
  h("div", { class: `notice ${refusal ? "bad" : "warn"}` },
    h("p", {}, h("strong", {}, name(title)), " ",
      refusal ? `was refused. ${refusal}` : "was sent, but it is not known whether it counted."),
    h("button", { onclick: () => openers.get(kind)?.(...args) }, "Review"),
    h("button", { onclick: () => drop(title) }, "Drop it"));

export const showUnfinished = () => byId("unfinished").replaceChildren(
  ...unfinishedWrites().filter(({ title }) => !sending.has(title)).map(banner));
