// Brings what a scanner types, a SKU and then Enter, to the scan field, wherever the focus is.

import { announce } from "./tally.js";
import { input } from "./widgets.js";

// No scanner pauses this long between two keys.
const PAUSE_MS = 400;

let isMidScan = false;
/** The latest run of keys in a list, and what was chosen before it. */
let run = { text: "", before: "", atMs: 0 };

/** The scan field in sight: a dialog's own, or the screen's behind one that only confirms. */
function currentBox() {
  const dialog = document.querySelector("dialog[open]");
  const box = (dialog?.querySelector("input, select") ? dialog : document)
    .querySelector(".scan-box");
  return box instanceof HTMLInputElement ? box : undefined;
}

/** Letters choose in a list, as anywhere. Only Enter shows whether they were a scan: then they are
 * no part of the name that they chose, and the choice is undone.
 * @param {KeyboardEvent} event @param {HTMLSelectElement} list @param {HTMLInputElement} box
 * @param {boolean} isText */
function typeInList(event, list, box, isText) {
  if (!isMidScan || event.timeStamp - run.atMs > PAUSE_MS) {
    run = { text: "", before: list.value, atMs: 0 };
  }
  run.atMs = event.timeStamp;
  if (isText) run.text += event.key;
  if (event.key !== "Enter" || !isMidScan) return;
  event.preventDefault();
  box.focus();
  if (list.value.toLowerCase().includes(run.text.toLowerCase())) return;
  list.value = run.before;
  announce(list);
  box.value = run.text;
  box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
}

addEventListener("pointerdown", () => { isMidScan = false; });
addEventListener("keydown", (event) => {
  const box = currentBox();
  // Autofill sends this event with no key.
  if (!box || !event.key || event.key === "Shift") return;
  const { target, key } = event;
  const isInField = target instanceof HTMLInputElement;
  const isCount = isInField && target.type === "number";
  const isCommand = event.ctrlKey || event.metaKey;
  const isText = key.length === 1 && !isCommand && !event.altKey && (key !== " " || isMidScan);
  if (target instanceof HTMLSelectElement && !isCommand) {
    typeInList(event, target, box, isText);
  } else if (key === "Enter" && box.form && (isCommand || isInField || isMidScan)) {
    // In a form, a scan's Enter would send it.
    event.preventDefault();
    if (!isCommand) box.focus();
    // A scan that still lacks its Enter has not been counted.
    else if (!event.repeat && !box.value.trim()) box.form.requestSubmit();
  } else if (isText && (!isInField || (isCount && /\D/.test(key)))) {
    // On a button the scan would end by pressing it, and in a count it would change the number.
    if (!box.form) document.querySelector("dialog")?.close();
    box.focus();
  }
  isMidScan = isText;
});

/** @param {(sku: string) => void} onscan */
export function scanBox(onscan) {
  const box = input({ class: "scan-box", enterkeyhint: "enter", onkeydown });
  /** @param {Event} event */
  function onkeydown(event) {
    const sku = box.value.trim();
    if (!(event instanceof KeyboardEvent) || event.key !== "Enter" || !sku) return;
    // Nothing is sent in the same breath as a scan, whose result nobody has seen yet.
    event.preventDefault();
    if (box.form) event.stopPropagation();
    isMidScan = false;
    box.value = "";
    onscan(sku);
  }
  return box;
}
