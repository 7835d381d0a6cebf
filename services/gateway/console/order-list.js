// Orders, newest first: found by id, or filtered by state and customer.

import { hrefWith, param } from "./address.js";
import { list } from "./api.js";
import { group, h } from "./dom.js";
import { dateTime, money, number, word } from "./format.js";
import { onScreen } from "./screen.js";
import { pagedTable } from "./table.js";
import {
  customerLink, filterForm, heading, input, orderLink, searchForm, stateBadge,
} from "./widgets.js";

const PAGE_SIZE = 25;
const STATES = ["", "UNPAID", "CONFIRMED", "PAID", "SHIPPED", "CANCELLED", "EXPIRED", "ABORTED"];

function stateFilter() {
  const links = new Map(STATES.map((state) => [state, h("a", {}, word(state) || "All")]));
  function update() {
    for (const [state, link] of links) {
      link.href = hrefWith({ state, page: "" });
      link.ariaCurrent = String(state === param("state"));
    }
  }
  onScreen("hashchange", update);
  update();
  return h("nav", { class: "chips", "aria-label": "State" }, ...links.values());
}

export function orderListScreen() {
  const id = input({ type: "search", name: "id", required: true });
  const open = () => { location.hash = `#/orders/${encodeURIComponent(id.value.trim())}`; };
  return group(
    heading("Orders", false,
      searchForm("Order id", id, "Open", open), filterForm("customer", "Customer", "Filter")),
    stateFilter(),
    h("section", { class: "card", "aria-label": "Orders" }, pagedTable({
      key: "page",
      filters: ["state", "customer"],
      /** @returns {Promise<Page<Order>>} */
      load: (token) => list("orders", "orders", {
        state: param("state"), customer_id: param("customer"),
        page_size: PAGE_SIZE, page_token: token,
      }),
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
