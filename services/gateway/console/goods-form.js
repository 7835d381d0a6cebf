// The page on which a delivery note or a transfer is entered. It sends nothing: its review does.

import { getLevels } from "./api.js";
import { group, h } from "./dom.js";
import { draftOf, keepDraft, newDraft } from "./draft.js";
import { goodsInWords, lineEditor } from "./line-editor.js";
import { onScreen, screenLife } from "./screen.js";
import { failure, loading } from "./view.js";
import { knownWarehouses } from "./warehouse-choice.js";
import { muted } from "./widgets.js";

/** @typedef {object} GoodsForm
 * @property {string} kind
 * @property {(known: Warehouse[]) => Node[]} fields Their names are the keys of a draft's head.
 * @property {(draft: Draft) => void} review */

// A call's time runs while the browser queues it.
const CALLS_AT_ONCE = 24;

/** The levels of these goods, in every warehouse.
 * @param {Goods} lines */
export async function levelsOfGoods(lines) {
  const levels = [];
  for (let start = 0; start < lines.length; start += CALLS_AT_ONCE) {
    const some = lines.slice(start, start + CALLS_AT_ONCE);
    levels.push(...await Promise.all(some.map(({ sku }) => getLevels(sku))));
  }
  return levels.flat();
}

/** @param {Goods} lines */
export const goodsAsList = (lines) =>
  lines.map(({ sku, quantity }) => `${quantity} × ${sku}`).join("\n");

/** @param {GoodsForm} form @param {Warehouse[]} known */
function editor({ kind, fields, review }, known) {
  let draft = draftOf(kind);
  /** @type {Draft | undefined} What Clear has just thrown away. */
  let cleared;
  const head = h("div", { class: "card goods-head", oninput: keep, onchange: keep },
    ...fields(known));
  const controls = /** @type {HTMLInputElement[]} */ ([...head.querySelectorAll("[name]")]);
  const total = h("strong");
  const clear = h("button", { onclick: onclear });
  const lines = lineEditor(() => draft.lines, (changed) => {
    draft.lines = changed;
    cleared = undefined;
    keep();
  });

  function keep() {
    draft.head = Object.fromEntries(controls.map(({ name, value }) => [name, value.trim()]));
    keepDraft(kind, draft);
    total.textContent = goodsInWords(draft.lines);
    clear.textContent = cleared ? "Undo" : "Clear";
    clear.hidden = !cleared && !draft.lines.length;
  }

  /** @param {Draft} next */
  function show(next) {
    draft = next;
    for (const each of controls) each.value = draft.head[each.name] ?? each.value;
    lines.draw();
    keep();
  }

  function onclear() {
    const next = cleared ?? newDraft({ ...draft.head, note: "", reason: "" });
    cleared = cleared ? undefined : draft;
    show(next);
  }

  const focusNext = () => (controls.find(({ validity }) => !validity.valid) ?? lines.scan).focus();

  function onreview() {
    lines.add();
    for (const each of controls) each.value = each.value.trim();
    if (!controls.every((each) => each.reportValidity())) return;
    if (draft.lines.length) review(structuredClone(draft));
    else lines.scan.focus();
  }

  const page = group(head, lines.element, h("div", { class: "card bar goods-foot" },
    h("p", {}, total, muted(" · Tab to a quantity, Enter to return, Ctrl+Enter to review")),
    h("div", { class: "buttons" }, clear,
      h("button", { class: "primary", onclick: onreview }, "Review"))));
  page.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      onreview();
    } else if (controls.some((each) => each === event.target && each.type === "text")) focusNext();
  });
  onScreen("refresh", () => {
    if (draftOf(kind).begunAtMs === draft.begunAtMs) return;
    show(draftOf(kind));
    if (!document.querySelector("dialog")) focusNext();
  });
  show(draft);
  return { page, focusNext };
}

/** Not a region, which a refresh would replace under the person's hands.
 * @param {GoodsForm} form */
export function goodsForm(form) {
  const box = h("div", {}, loading());
  const { signal } = screenLife;
  async function load() {
    try {
      const known = await knownWarehouses();
      if (signal.aborted) return;
      const { page, focusNext } = editor(form, known);
      box.replaceChildren(page);
      focusNext();
    } catch (error) {
      box.replaceChildren(failure(error, load));
    }
  }
  load();
  return box;
}
