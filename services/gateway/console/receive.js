// Books a delivery note. Its number is the write's id, so it counts once, whoever enters it.

import { asApiError } from "./api.js";
import { group } from "./dom.js";
import { settleDraft } from "./draft.js";
import { dateTime, number } from "./format.js";
import { goodsAsList, goodsForm, levelsOfGoods } from "./goods-form.js";
import { spellingOf } from "./letter-case.js";
import { dryRun, levelOf, levelPreview, remarks } from "./level-preview.js";
import { goodsInWords } from "./line-editor.js";
import { warehouseSelect } from "./warehouse-choice.js";
import { field, heading, input } from "./widgets.js";
import { defineWrite } from "./write.js";

/** @param {Values} body @returns {Promise<ChangedLevels | undefined>} Nothing if its id is used. */
const tryOut = (body) => dryRun("receipts", body).catch((error) => {
  if (asApiError(error).code !== "ALREADY_EXISTS") throw error;
});

/** @param {Level[]} now @param {LevelChange[]} changes */
function preview(now, changes) {
  const knownSkus = new Set(now.map(({ sku }) => sku));
  const waiting = changes
    .filter(({ before, after }) => after.on_hand - before.on_hand > before.incoming)
    .flatMap(({ after }) => now.filter(({ sku, warehouse, incoming }) =>
      sku === after.sku && warehouse !== after.warehouse && incoming > 0));
  return levelPreview(changes,
    remarks("warn", "New to the shop",
      changes.map(({ after }) => after.sku).filter((sku) => !knownSkus.has(sku)),
      "Check the spelling and the capitals: each becomes a new SKU."),
    remarks("warn", "Another warehouse is waiting", waiting.map(({ sku, warehouse, incoming }) =>
      `${sku}: ${warehouse} expects ${number(incoming)}.`),
    "If these are those goods, receive them there, or they can sell twice."));
}

const review = defineWrite("receive", (/** @type {Draft} */ draft) => {
  const { note = "", warehouse = "" } = draft.head;
  // So that the same note is the same request, in whatever order it was scanned.
  const lines = draft.lines.toSorted((a, b) => a.sku < b.sku ? -1 : 1);
  const title = `Receive ${note}`;
  const body = { change_id: note, warehouse, lines };
  /** @param {string} id */
  const isUsed = async (id) =>
    (await tryOut({ ...body, change_id: id, lines: lines.slice(0, 1) }))?.recorded_at_ms !== 0;
  return {
    path: "receipts",
    title,
    verb: "Book the delivery",
    isWide: true,
    async read() {
      const [trial, spelling, now] =
        await Promise.all([tryOut(body), spellingOf(note, isUsed), levelsOfGoods(lines)]);
      if (trial?.recorded_at_ms) {
        return { effect: `This note is already booked, since ${dateTime(trial.recorded_at_ms)}.` };
      }
      if (!trial || spelling !== note) {
        return {
          effect: `“${spelling}” is already booked${trial ? "" : ", with other details"}. ` +
            "Another delivery needs its own number. To correct this one, adjust its SKUs.",
        };
      }
      const changes = trial.levels.map((after) =>
        ({ before: levelOf(now, after.sku, warehouse), after }));
      return {
        effect: `This adds ${goodsInWords(lines)} to ${warehouse}.`,
        preview: () => preview(now, changes),
        summary: () => `Into ${warehouse}:\n${goodsAsList(lines)}`,
        body: () => body,
      };
    },
    outcome(_, sent) {
      settleDraft("receive", title);
      return `Booked ${note}: ${goodsInWords(sent.lines)} into ${sent.warehouse}.`;
    },
  };
});

export const receiveScreen = () => group(heading("Receive", false), goodsForm({
  kind: "receive",
  fields: (known) => [
    field("Delivery note", input({ name: "note", required: true, maxlength: 64 }),
      "The supplier and its number, such as acme-1042."),
    field("Into", warehouseSelect("warehouse", known)),
  ],
  review,
}));
