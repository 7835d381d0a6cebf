// Moves goods between two warehouses.

import { asApiError } from "./api.js";
import { group, h } from "./dom.js";
import { settleDraft } from "./draft.js";
import { number } from "./format.js";
import { goodsAsList, goodsForm, levelsOfGoods } from "./goods-form.js";
import { dryRun, levelOf, levelPreview } from "./level-preview.js";
import { goodsInWords } from "./line-editor.js";
import { warehouseSelect } from "./warehouse-choice.js";
import { field, heading } from "./widgets.js";
import { defineWrite } from "./write.js";

/** @param {unknown} error @param {string} source @returns {Form} */
function ruledOut(error, source) {
  const { reason, details } = asApiError(error);
  if (reason !== "NOT_AVAILABLE") throw error;
  const lacks = details.shortages.map((/** @type {Shortage} */ { sku, requested, available }) =>
    `${sku}: ${number(requested)} wanted, ${number(available)} free.`);
  return { effect: `Too few in ${source}, and what orders hold cannot move. ${lacks.join(" ")}` };
}

const review = defineWrite("transfer", (/** @type {Draft} */ draft) => {
  const { lines, head: { source = "", destination = "", reason = "" } } = draft;
  const body = { source, destination, reason, lines };
  const route = `from ${source} to ${destination}`;
  const title = `Transfer ${route}`;
  return {
    path: "transfers",
    title,
    verb: "Move the goods",
    isWide: true,
    async read() {
      if (source === destination) return { effect: "Choose two different warehouses." };
      try {
        /** @type {[ChangedLevels, Level[]]} */
        const [trial, now] = await Promise.all([dryRun("transfers", body), levelsOfGoods(lines)]);
        const changes = lines.flatMap(({ sku }) => [source, destination].map((side) =>
          ({ before: levelOf(now, sku, side), after: levelOf(trial.levels, sku, side) })));
        return {
          effect: `This moves ${goodsInWords(lines)} ${route}.`,
          preview: () => levelPreview(changes),
          summary: () => goodsAsList(lines),
          body: (_, id) => ({ change_id: id, ...body }),
        };
      } catch (error) {
        return ruledOut(error, source);
      }
    },
    outcome(_, sent) {
      settleDraft("transfer", title);
      return `Moved ${goodsInWords(sent.lines)} ${route}.`;
    },
  };
});

export const transferScreen = () => group(heading("Transfer", false), goodsForm({
  kind: "transfer",
  fields: (known) => [
    field("From", warehouseSelect("source", known)),
    field("To", warehouseSelect("destination", known)),
    field("Reason (optional)", h("input", { name: "reason" })),
  ],
  review,
}));
