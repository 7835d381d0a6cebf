// What a write would do to levels: each before and after, and what a person should know of that.

import { call } from "./api.js";
import { group, h } from "./dom.js";
import { number, plural } from "./format.js";
import { shortfall } from "./levels.js";
import { table } from "./table.js";
import { muted, name, notice } from "./widgets.js";

/** @param {string} path @param {Values} body */
export const dryRun = (path, body) => call(path, { body: { ...body, dry_run: true } });

/** One of `levels`, or else the empty one that a write would create.
 * @param {Level[]} levels @param {string} sku @param {string} warehouse @returns {Level} */
export const levelOf = (levels, sku, warehouse) =>
  levels.find((level) => level.sku === sku && level.warehouse === warehouse) ?? {
    sku, warehouse, on_hand: 0, locked: 0, available: 0, counted_at_ms: 0, keep_back: 0,
    backorder_limit: 0, incoming: 0, low_at: 0, sellable: 0,
  };

/** @param {string} title @param {"on_hand" | "incoming" | "sellable"} key
 * @returns {Column<LevelChange>} */
const column = (title, key) => [title, ({ before, after }) => before[key] === after[key]
  ? muted(number(after[key]))
  : h("span", {}, muted(number(before[key]), " → "), h("strong", {}, number(after[key]))),
"number"];

/** @param {LevelChange[]} changes */
function changeTable(changes) {
  const element = table([
    ["Level", ({ after }) => h("span", {}, name(after.sku), " ", muted(name(after.warehouse)))],
    column("On hand", "on_hand"),
    ...changes.some(({ before, after }) => before.incoming || after.incoming)
      ? [column("Expects", "incoming")] : [],
    column("For sale", "sellable"),
  ], changes);
  // In a dialog, a phone has no room for a name beside even two of these.
  element.className = "wide";
  return element;
}

/** A notice with a sentence for each thing that it concerns, or nothing if there is none.
 * @param {Tone} tone @param {string} title @param {string[]} sentences @param {string} [advice] */
export const remarks = (tone, title, sentences, advice) => sentences.length > 0 &&
  notice(tone, title, h("ul", {}, ...sentences.map((text) => h("li", {}, name(text)))),
    advice && h("p", {}, advice));

/** Held units that go off the shelf, or that lose the rule which let them be sold.
 * @param {LevelChange} change */
function heldUnitsLost({ before, after }) {
  const missing = (/** @type {Level} */ level) =>
    Math.max(level.locked - Math.max(level.on_hand, 0), 0);
  return Math.max(missing(after) - missing(before), shortfall(after) - shortfall(before));
}

/** @param {LevelChange[]} changes @param {Child[]} warnings */
export function levelPreview(changes, ...warnings) {
  const arrivals = changes.filter(({ before, after }) =>
    after.on_hand > before.on_hand && after.incoming < before.incoming);
  return h("div", { class: "level-preview" }, group(
    ...warnings,
    remarks("warn", "Orders will go without", changes.filter((each) => heldUnitsLost(each) > 0)
      .map((each) => `This takes ${plural(heldUnitsLost(each), "unit")} that orders hold in ` +
        `${each.after.warehouse}.`),
    "The orders stay as they are, and cannot all be filled until more comes."),
    remarks("info", "Uses up a pre-order", arrivals.map(({ before, after }) =>
      `${after.sku}: ${number(before.incoming - after.incoming)} of the ` +
      `${number(before.incoming)} that ${after.warehouse} expects.`)),
    h("section", { "aria-label": "Before and after" }, changeTable(changes))));
}

/** How a level stands, for the message after a write.
 * @param {Level} level */
export const standingOf = (level) =>
  `It has ${number(level.on_hand)} on hand in ${level.warehouse}.` + (level.available < 0 &&
    level.locked ? ` Orders hold ${number(level.locked)}, which is ` +
    `${number(-level.available)} more than that.` : "");
