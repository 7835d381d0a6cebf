// The delivery note or the transfer that this tab is entering. It outlives a reload, and a look at
// another screen.

import { unfinished } from "./unfinished.js";

const PREFIX = "lockstock.draft ";

/** @param {Record<string, string>} head @returns {Draft} */
export const newDraft = (head) => ({ begunAtMs: Date.now(), head, lines: [] });

/** @param {string} kind @returns {Draft} */
export const draftOf = (kind) =>
  JSON.parse(sessionStorage.getItem(PREFIX + kind) ?? "null") ?? newDraft({});

/** @param {string} kind @param {Draft} draft */
export const keepDraft = (kind, draft) =>
  sessionStorage.setItem(PREFIX + kind, JSON.stringify(draft));

/** Takes what was booked off the draft. What was scanned while it was being sent stays.
 * @param {string} kind @param {string} title Of the write, which may be an earlier draft's. */
export function settleDraft(kind, title) {
  const sent = /** @type {Draft | undefined} */ (unfinished(title)?.args[0]);
  const { begunAtMs, head, lines } = draftOf(kind);
  if (begunAtMs !== sent?.begunAtMs) return;
  const booked = new Map(sent.lines.map(({ sku, quantity }) => [sku, quantity]));
  keepDraft(kind, {
    ...newDraft({ ...head, note: "", reason: "" }),
    lines: lines.map(({ sku, quantity }) => ({ sku, quantity: quantity - (booked.get(sku) ?? 0) }))
      .filter(({ quantity }) => quantity > 0),
  });
}
