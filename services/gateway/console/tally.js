// A table in which to say how many of each SKU an action is for.

import { h } from "./dom.js";
import { number } from "./format.js";
import { input, name } from "./widgets.js";

/** Tells the dialog that a script has changed its fields.
 * @param {Element} element */
export const announce = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/** @param {string} mostTitle
 * @param {Record<string, string>} columns The title of each number to fill in, by its key.
 * @param {Values[]} typed What an earlier `lines()` gave. */
export function tally(mostTitle, columns, typed = []) {
  const earlier = new Map(typed.map((line) => [line.sku, line]));
  /** @type {Map<string, ReturnType<typeof newRow>>} */
  const rows = new Map();
  const body = h("tbody");
  const titles = [mostTitle, ...Object.values(columns)]
    .map((title) => h("th", { scope: "col", class: "number" }, title));

  /** @param {string} sku */
  function newRow(sku) {
    const boxes = Object.entries(columns).map(([key, title]) => input({
      type: "number", inputmode: "numeric", min: 0, placeholder: "0", "data-key": key,
      "aria-label": `${title} ${sku}`, value: earlier.get(sku)?.[key] || undefined,
    }));
    const note = h("small", { class: "note muted" });
    const most = h("td", { class: "number" });
    body.append(h("tr", {}, h("td", {}, name(sku), note), most,
      ...boxes.map((box) => h("td", { class: "number" }, box))));
    return { boxes, note, most };
  }

  return {
    element: h("div", { class: "tally" }, h("table", {},
      h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "SKU"), ...titles)), body)),

    /** What has been typed stays, and is invalid if it is now too many.
     * @param {TallyRow[]} current */
    show(current) {
      const known = new Map(current.map((row) => [row.sku, row]));
      for (const sku of new Set([...known.keys(), ...earlier.keys(), ...rows.keys()])) {
        const { most = 0, note = "" } = known.get(sku) ?? {};
        const row = rows.get(sku) ?? newRow(sku);
        rows.set(sku, row);
        row.note.textContent = note;
        row.most.textContent = number(most);
        for (const box of row.boxes) box.max = String(most);
      }
    },

    /** Each SKU's first box. */
    boxes: () => new Map([...rows].flatMap(([sku, { boxes: [box] }]) => box ? [[sku, box]] : [])),

    /** @returns {Values[]} */
    lines: () => [...rows].filter(([, { boxes }]) => boxes.some((box) => Number(box.value)))
      .map(([sku, { boxes }]) => ({
        sku, ...Object.fromEntries(boxes.map((box) => [box.dataset.key, Number(box.value)])),
      })),
  };
}
