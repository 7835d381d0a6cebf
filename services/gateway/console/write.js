// The dialog that every write goes through.
//
// It reads the state when it opens, and again before it sends, so that nobody confirms what is no
// longer true. Until a request's outcome is known, the dialog can only send it again or drop it.

import { ApiError, asApiError, call } from "./api.js";
import { h } from "./dom.js";
import { guardAgainstDoublePress } from "./double-press.js";
import { refreshScreen } from "./screen.js";
import { session } from "./session.js";
import { drop, forget, keep, openers, sending, unfinished } from "./unfinished.js";
import { notice, toast } from "./widgets.js";

const UNKNOWN = "It is not known whether this went through. Send it again: it cannot count twice.";
const CHANGED = "Nothing was sent, because this changed while the dialog was open.";
const UNSEEN = "Nothing was sent yet. Read the warning, and confirm again.";
const TYPING_MS = 200;

// crypto.randomUUID is missing on a page that is served over plain HTTP.
const newId = () => `console-${[...crypto.getRandomValues(new Uint32Array(4))]
  .map((part) => part.toString(16).padStart(8, "0")).join("")}`;

/** Returns the function that opens a kind of dialog. Its arguments are stored as JSON, so that an
 * unfinished write can be opened again from any screen.
 * @template {unknown[]} Args
 * @param {string} kind @param {(...args: Args) => Write} describe */
export function defineWrite(kind, describe) {
  /** @param {Args} args */
  function open(...args) {
    const write = describe(...args);
    const dialog = sending.get(write.title) ?? newDialog(write, kind, args);
    document.body.append(dialog);
    dialog.showModal();
    guardAgainstDoublePress();
  }
  openers.set(kind, open);
  return open;
}

/** @param {HTMLInputElement} control */
const valueOf = ({ type, checked, value }) => type === "checkbox" ? checked : value.trim();

/** @param {HTMLInputElement} control */
function inWords(control) {
  const label = control.labels?.[0]?.querySelector("span")?.textContent ?? control.ariaLabel;
  const value = control.querySelector(":checked")?.textContent ?? valueOf(control);
  return label && value && (value === true ? label : `${label}: ${value}`);
}

/** Without their numbers, which on a busy SKU never stand still.
 * @param {Element} preview */
const warningsIn = (preview) => [...preview.querySelectorAll(".notice:is(.warn, .bad)")]
  .map((each) => each.textContent?.replace(/\d/g, "")).join();

/** @param {Write} write @param {string} kind @param {unknown[]} args */
function newDialog(write, kind, args) {
  const { path, title, verb, read, outcome } = write;
  const token = session.token();
  const earlier = unfinished(title);
  // A correction after a refusal has the same id too, so at most one try can count.
  let id = earlier?.id ?? newId();
  /** @type {Form} The latest that was read. */
  let form = { effect: "Loading…" };
  /** @type {Form} The one whose fields are shown. */
  let shown = form;
  let typing = 0;

  const effect = h("p", { id: "effect", "aria-live": "polite" });
  const fields = h("fieldset", { oninput, onchange: oninput });
  const preview = h("div", { class: "group preview", "aria-live": "polite" });
  const sent = h("p", { class: "notice plain sent" });
  const problem = h("p", { class: "notice bad", role: "alert" });
  const confirm = h("button", { class: write.isDestructive ? "danger" : "primary" });
  const dismiss = h("button", { type: "button", onclick: close }, "Close");
  const discard = h("button", { type: "button", class: "apart", onclick: ondrop }, "Drop it");
  const dialog = h("dialog", {
    class: write.isWide && "broad", "aria-label": title, "aria-describedby": "effect",
    onclose: close,
  }, h("form", { onsubmit }, h("h2", {}, title), effect, fields, preview, sent, problem,
    h("div", { class: "buttons" }, discard, dismiss, confirm)));

  const controls = () =>
    /** @type {HTMLInputElement[]} */ ([...fields.querySelectorAll("input, select, textarea")]);
  /** @returns {Values} */
  const values = () => ({
    ...Object.fromEntries(controls().filter(({ name }) => name)
      .map((each) => [each.name, valueOf(each)])),
    ...shown.values?.(),
  });
  function doubtful() {
    const request = unfinished(title);
    return request?.refusal ? undefined : request;
  }

  function show(message = "") {
    const isSending = sending.has(title);
    const doubt = isSending ? undefined : doubtful();
    effect.textContent = form.effect;
    problem.textContent = message;
    sent.textContent = doubt?.summary ?? "";
    sent.hidden = !doubt?.summary;
    effect.hidden = !!doubt;
    fields.disabled = isSending || !!doubt;
    fields.hidden = preview.hidden = !form.body || !!doubt;
    discard.hidden = isSending || !unfinished(title);
    confirm.hidden = !form.body && !fields.disabled;
    if (confirm.hidden) dismiss.focus();
    // Not `disabled`, which would drop the focus.
    confirm.ariaDisabled = String(isSending);
    confirm.textContent = isSending ? "Sending…" : doubt ? "Send again" : verb;
    problem.scrollIntoView({ block: "nearest" });
    if (dialog.open) guardAgainstDoublePress();
  }

  async function load() {
    if (doubtful()) show(`You sent this earlier. ${UNKNOWN}`);
    form = shown = await read(earlier?.values)
      .catch((error) => ({ effect: asApiError(error).message }));
    fields.append(...form.fields ?? []);
    for (const each of controls()) {
      const value = earlier?.values[each.name];
      if (typeof value === "boolean") each.checked = value;
      else if (typeof value === "string") each.value = value;
    }
    if (sending.has(title)) return;
    show(doubtful() ? `You sent this earlier. ${UNKNOWN}` : earlier?.refusal);
    (controls().find((each) => each.autofocus) ?? controls()[0])?.focus();
    showPreview();
  }

  /** @param {Event} event */
  function oninput(event) {
    // It was about the values that have just changed.
    if (event.type === "input") problem.textContent = "";
    clearTimeout(typing);
    typing = setTimeout(showPreview, TYPING_MS);
  }

  /** The news stays, even when it has left nothing valid to preview.
   * @param {Child} [content] */
  function setPreview(content) {
    const news = form.news?.map((text) => h("p", {}, text));
    preview.replaceChildren(news ? notice("warn", "Changed since you opened this", ...news) : "",
      content || "");
  }

  async function showPreview() {
    if (!form.preview || fields.disabled) return;
    const mine = typing;
    let content;
    try {
      const isValid = controls().every(({ validity }) => validity.valid);
      content = isValid && await form.preview(values());
    } catch (error) {
      const { message } = asApiError(error);
      content = message !== problem.textContent && h("p", { class: "notice bad" }, message);
    }
    if (mine === typing && !fields.disabled) setPreview(content);
  }

  /** @returns {Promise<Unfinished>} */
  async function newRequest() {
    const confirmed = form.basis ?? form.effect;
    const typed = values();
    const warned = warningsIn(preview);
    form = await read(typed);
    setPreview();
    if (form.body) setPreview(await form.preview?.(typed));
    if (!form.body || (form.basis ?? form.effect) !== confirmed) {
      throw new ApiError("ABORTED", CHANGED);
    }
    if (![warned, ""].includes(warningsIn(preview))) throw new ApiError("ABORTED", UNSEEN);
    const summary = form.summary?.(typed) ?? controls().map(inWords).filter(Boolean).join("\n");
    return { title, kind, args, id, summary, values: typed, body: form.body(typed, id) };
  }

  async function onsubmit() {
    if (sending.has(title) || confirm.hidden) return;
    let request = doubtful();
    const isRepeat = !!request;
    sending.set(title, dialog);
    confirm.focus();
    show();
    let result;
    try {
      request ??= await newRequest();
      if (session.token() !== token) return;
      keep(request);
      result = outcome(await call(path, { body: request.body }), request.body);
    } catch (error) {
      result = asApiError(error);
    } finally {
      if (sending.get(title) === dialog) sending.delete(title);
    }
    if (session.token() !== token) return;
    if (typeof result !== "string") return fail(result, request, isRepeat);
    forget(title);
    toast(result);
    if (dialog.open) close();
    else refreshScreen();
  }

  /** @param {ApiError} error @param {Unfinished | undefined} request @param {boolean} isRepeat */
  function fail(error, request, isRepeat) {
    // A token that is refused now says nothing of an earlier try.
    const isRefused = error.isRefusal || (error.code === "PERMISSION_DENIED" && !isRepeat);
    const final = request && write.finalRefusal?.(error, request.body);
    if (final) {
      clearTimeout(typing);
      typing = 0;
      setPreview();
    }
    const message = isRefused ? final ?? error.message
      : `${error.message} ${request ? UNKNOWN : "Nothing was sent."}`;
    if (isRefused && write.isIdSpentByRefusal) id = newId();
    if (request && !isRefused) keep(request);
    else if (request && !dialog.open) keep({ ...request, id, refusal: message });
    else if (request) forget(title);
    if (dialog.open) return show(message);
    toast(`${title}: ${message}`);
    refreshScreen();
  }

  function ondrop() {
    drop(title);
    close();
  }

  function close() {
    if (!dialog.isConnected) return;
    dialog.close();
    dialog.remove();
    guardAgainstDoublePress();
    refreshScreen();
  }

  show();
  confirm.hidden = true;
  load();
  return dialog;
}
