// Records a receipt, a return or a write-off.

import { h } from "./dom.js";
import { field, input } from "./widgets.js";
import { openWrite } from "./write.js";

/** @import {Level} from "./messages.js" */
/** @import {View} from "./view.js" */

const MAX_UNITS = 1_000_000_000;

// crypto.randomUUID is missing on a page that is served over plain HTTP.
const newChangeId = () => `console-${[...crypto.getRandomValues(new Uint32Array(4))]
  .map((part) => part.toString(16).padStart(8, "0")).join("")}`;

/** @param {View} view @param {string} sku @param {Level[]} levels */
export function adjust(view, sku, levels) {
  const warehouse = levels.length
    ? h("select", { name: "warehouse" },
      ...levels.map((level) => h("option", { value: level.warehouse }, level.warehouse)))
    : input({ name: "warehouse", value: "main", required: true });
  openWrite(view, {
    path: "adjustments",
    subject: sku,
    title: `Adjust ${sku}`,
    effect: "This changes what is on hand, and stays in the history with its reason.",
    fields: [
      field("Warehouse", warehouse),
      // A phone's number pad has no minus sign.
      field("Change", h("select", { name: "sign" },
        h("option", { value: 1 }, "Add: a receipt or a return"),
        h("option", { value: -1 }, "Remove: a loss or a write-off"))),
      field("Units",
        input({ name: "units", type: "number", min: 1, max: MAX_UNITS, required: true })),
      field("Reason", h("input", { name: "reason", required: true })),
    ],
    body: (value) => ({
      change_id: newChangeId(),
      sku,
      warehouse: value("warehouse"),
      delta: Number(value("sign")) * Number(value("units")),
      reason: value("reason"),
    }),
    verb: "Adjust stock",
    done: `Adjusted ${sku}.`,
  });
}
