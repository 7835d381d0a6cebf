// The dialog that confirms a write and sees it through.
//
// A request is kept in sessionStorage from before it is sent until its outcome is known. Until
// then its dialog can only send that same request, even after a reload, so nothing is done twice.

import { asApiError, call } from "./api.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";
import { pause } from "./view.js";
import { toast } from "./widgets.js";

/** @import {Fields} from "./api.js" */
/** @import {Child} from "./dom.js" */
/** @import {View} from "./view.js" */
/**
 * @typedef {object} Write
 * @property {string} path
 * @property {string} subject With the path, this tells one unfinished write from another.
 * @property {string} title
 * @property {string} effect What will happen, in a sentence or two.
 * @property {Child[]} fields
 * @property {(value: (name: string) => string) => Fields} body Called once for all of its tries.
 * @property {string} verb
 * @property {boolean} [isDestructive]
 * @property {string} done
 */
/** @typedef {{body: Fields, values: Record<string, string>}} Request */

const RETRY_PAUSES_MS = [300, 1000];
const UNKNOWN = "It is not known whether this went through. Send it again: it cannot count twice.";

/** @param {string} path @param {Fields} body */
async function send(path, body) {
  for (const pauseMs of RETRY_PAUSES_MS) {
    try {
      return await call(path, { body });
    } catch (error) {
      if (!asApiError(error).isRetryable) throw error;
      await pause(pauseMs);
    }
  }
  return call(path, { body });
}

/** @param {View} view @param {Write} write */
export function openWrite(view, write) {
  const key = `lockstock.write ${write.path} ${write.subject}`;
  /** @returns {Request | null} */
  const unfinished = () => JSON.parse(sessionStorage.getItem(key) ?? "null");
  let isSending = false;
  let hasFailed = false;

  const fields = h("fieldset", {}, ...write.fields);
  const controls = /** @type {HTMLInputElement[]} */ ([...fields.elements]);
  const problem = h("p", { class: "notice bad", role: "alert" });
  const confirm = h("button", { class: write.isDestructive ? "danger" : "primary" });
  const dismiss = h("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const dialog = h("dialog", { "aria-labelledby": "write-title", "aria-describedby": "effect" },
    h("form", { onsubmit },
      h("h2", { id: "write-title" }, write.title), h("p", { id: "effect" }, write.effect),
      fields, problem, h("div", { class: "buttons" }, dismiss, confirm)));

  /** @param {string} message */
  function show(message) {
    fields.disabled = unfinished() !== null;
    problem.textContent = message;
    // Not `disabled`, which would drop the focus.
    confirm.ariaDisabled = String(isSending);
    if (isSending) confirm.textContent = "Sending…";
    else confirm.textContent = fields.disabled ? "Send again" : write.verb;
  }

  /** @returns {Request} */
  function readForm() {
    const values = Object.fromEntries(controls.map(({ name, value }) => [name, value]));
    return { values, body: write.body((name) => values[name]?.trim() ?? "") };
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (isSending) return;
    const request = unfinished() ?? readForm();
    const stored = JSON.stringify(request);
    sessionStorage.setItem(key, stored);
    isSending = true;
    confirm.focus();
    show("");
    const error = await send(write.path, request.body).then(() => undefined, asApiError);
    isSending = false;
    hasFailed = error !== undefined;
    // Any other error, a refused token included, says nothing of the earlier tries.
    const isUnknown = error !== undefined && !error.isRefusal;
    if (!isUnknown && sessionStorage.getItem(key) === stored) sessionStorage.removeItem(key);
    if (!error) {
      dialog.close();
      toast(write.done);
      view.refresh();
    } else if (dialog.open) {
      show(isUnknown ? `${sentence(error.message)} ${UNKNOWN}` : sentence(error.message));
    } else {
      toast(`${write.title}: ${isUnknown ? UNKNOWN : sentence(error.message)}`);
    }
  }

  dialog.addEventListener("close", () => {
    dialog.remove();
    // A refusal often means that the screen is out of date.
    if (hasFailed) view.refresh();
  });
  view.signal.addEventListener("abort", () => dialog.close());

  const earlier = unfinished();
  if (earlier) for (const control of controls) control.value = earlier.values[control.name] ?? "";
  show(earlier ? `You sent this earlier. ${UNKNOWN}` : "");
  document.body.append(dialog);
  dialog.showModal();
}
