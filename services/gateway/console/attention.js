// The levels that need goods.

import { group, h } from "./dom.js";
import { follow } from "./feed.js";
import { levelList } from "./level-list.js";
import { card, heading } from "./widgets.js";

export function attentionScreen() {
  follow({ stock: () => true });
  return group(
    heading("Low or short", false),
    card("Short", h("p", { class: "muted" }, "Orders hold more than is on hand or allowed for."),
      levelList("short", { concern: "SHORT" }, "Nothing is short.")),
    card("Low", h("p", { class: "muted" }, "What is for sale has fallen to the level’s low mark."),
      levelList("low", { concern: "LOW" }, "Nothing is low. A SKU’s rules set its low mark.")));
}
