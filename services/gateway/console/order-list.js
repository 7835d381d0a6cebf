// Orders, newest first: found by id, or filtered by state and customer.

import { hrefWith, orderHref, param } from "./address.js";
import { listOrders } from "./api.js";
import { group, h } from "./dom.js";
import { dateTime, money, number, word } from "./format.js";
import { pagedTable } from "./table.js";
import {
  customerLink, filterForm, heading, input, orderLink, searchForm, stateBadge,
} from "./widgets.js";

/** @import {View} from "./view.js" */

const PAGE_SIZE = 25;
const STATES = ["", "UNPAID", "PAID", "SHIPPED", "CANCELLED", "EXPIRED", "ABORTED"];

/** @param {View} view */
function stateFilter(view) {
  const links = new Map(STATES.map((state) => [state, h("a", {}, word(state) || "All")]));
  function update() {
    for (const [state, link] of links) {
      link.href = hrefWith({ state, page: "" });
      link.ariaCurrent = String(state === param("state"));
    }
  }
  view.addEventListener("address", update);
  update();
  return h("nav", { class: "chips", "aria-label": "State" }, ...links.values());
}

/** @param {View} view */
export function orderListScreen(view) {
  const id = input({ type: "search", name: "id", required: true });
  const open = () => { location.hash = orderHref(id.value.trim()); };
  return group(
    heading("Orders", false,
      searchForm("Order id", id, "Open", open), filterForm(view, "customer", "Customer", "Filter")),
    stateFilter(view),
    h("section", { class: "card", "aria-label": "Orders" }, pagedTable(view, {
      key: "page",
      filters: ["state", "customer"],
      load: (token, signal) => listOrders({
        state: param("state"), customer_id: param("customer"),
        page_size: PAGE_SIZE, page_token: token,
      }, signal),
      columns: [
        ["Order", (order) => orderLink(order.order_id), "lead"],
        ["State", (order) => stateBadge(order.state), "corner"],
        ["Created", (order) => dateTime(order.created_at_ms), "time"],
        ["Customer", (order) => customerLink(order.customer_id)],
        ["Lines", (order) => number(order.lines.length), "number"],
        ["Total", (order) => order.lines.length > 0 && money(order.total, order.currency),
          "number"],
      ],
      whenEmpty: () =>
        param("state") || param("customer") ? "No order matches." : "There are no orders yet.",
    })));
}
