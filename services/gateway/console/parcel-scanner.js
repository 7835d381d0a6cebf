// Counts scans into a parcel, and raises the alarm at one that does not belong there.

import { h } from "./dom.js";
import { number } from "./format.js";
import { inWords } from "./previews.js";
import { scanBox } from "./scanner.js";
import { announce } from "./tally.js";
import { field } from "./widgets.js";

const BUZZ_HZ = 220;
const BUZZ_MS = 400;

/** @type {AudioContext | undefined} */
let audio;

function buzz() {
  navigator.vibrate?.(BUZZ_MS);
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, { type: "square", frequency: BUZZ_HZ });
  tone.connect(new GainNode(audio, { gain: 0.25 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + BUZZ_MS / 1000);
}

/** @param {() => Map<string, HTMLInputElement>} boxes Each SKU's count, with its `max`.
 * @param {(sku: string) => string} whyUnknown @param {Node} button Stands beside the field. */
export function parcelScanner(boxes, whyUnknown, button) {
  const box = scanBox(onscan);
  box.autofocus = true;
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

  /** @param {string} sku */
  function onscan(sku) {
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
