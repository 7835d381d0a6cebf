// Counts the scans of a device that types a SKU and then Enter, wherever in a dialog it types.

import { h } from "./dom.js";
import { number } from "./format.js";
import { inWords } from "./previews.js";
import { announce } from "./tally.js";
import { field, input } from "./widgets.js";

const BUZZ_HZ = 220;
const BUZZ_MS = 400;

/** @type {AudioContext | undefined} */
let audio;
let isMidScan = false;

function buzz() {
  navigator.vibrate?.(BUZZ_MS);
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, { type: "square", frequency: BUZZ_HZ });
  tone.connect(new GainNode(audio, { gain: 0.25 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + BUZZ_MS / 1000);
}

addEventListener("pointerdown", () => { isMidScan = false; });
addEventListener("keydown", (event) => {
  const box = document.querySelector("dialog[open] .scan-box");
  if (!(box instanceof HTMLInputElement)) return;
  const { target } = event;
  const isInField = target instanceof HTMLInputElement;
  const isCount = isInField && target.type === "number";
  const isCommand = event.ctrlKey || event.metaKey;
  const isText = event.key.length === 1 && !isCommand && (event.key !== " " || isMidScan);
  if (event.key === "Enter" && (isCommand || isInField || isMidScan)) {
    event.preventDefault();
    if (!isCommand) box.focus();
    // A scan that still lacks its Enter has not been counted.
    else if (!event.repeat && !box.value.trim()) box.form?.requestSubmit();
  } else if (isText && (!isInField || (isCount && /\D/.test(event.key)))) {
    // On a button the scan would end by pressing it, and elsewhere it would change a value.
    box.focus();
  }
  if (event.key !== "Shift") isMidScan = isText;
});

/** @param {() => Map<string, HTMLInputElement>} boxes Each SKU's count, with its `max`.
 * @param {(sku: string) => string} whyUnknown @param {Node} button Stands beside the field. */
export function scanner(boxes, whyUnknown, button) {
  const box = input({ class: "scan-box", autofocus: true, enterkeyhint: "enter", onkeydown });
  const said = h("p", { class: "scanned", "aria-live": "assertive" },
    "Each scan adds one, and never ships.");
  const aside = h("p", { class: "short", hidden: true });
  /** @type {Map<string, number>} */
  const refused = new Map();

  /** The next scan replaces the alarm, so a list of what was refused stays.
   * @param {string} sku @param {string} why */
  function refuse(sku, why) {
    refused.set(sku, (refused.get(sku) ?? 0) + 1);
    aside.hidden = false;
    aside.textContent = "Not counted, so keep out of the parcel: " +
      inWords([...refused].map(([each, quantity]) => ({ sku: each, quantity })));
    said.className = "scanned refused";
    said.textContent = why;
    said.scrollIntoView({ block: "nearest" });
    buzz();
  }

  /** @param {Event} event */
  function onkeydown(event) {
    const sku = box.value.trim();
    if (!(event instanceof KeyboardEvent) || event.key !== "Enter" || !sku) return;
    // Nothing is sent in the same breath as a scan, whose result nobody has seen yet.
    event.preventDefault();
    event.stopPropagation();
    isMidScan = false;
    box.value = "";
    const count = boxes().get(sku);
    if (!count) return refuse(sku, whyUnknown(sku));
    const [next, most] = [Number(count.value) + 1, Number(count.max)];
    if (next > most) return refuse(sku, `One too many: ${sku} needs only ${number(most)}.`);
    count.value = String(next);
    said.className = "scanned counted";
    said.textContent = `${sku}: ${number(next)} of ${number(most)}`;
    announce(count);
  }

  return h("div", { class: "group scanner" },
    h("div", { class: "search" }, field("Scan or type a SKU", box), button), said, aside);
}
