// Orders, newest first: found by id, or filtered by state and customer.

import { hrefWith, param } from "./address.js";
import { getOrder, list } from "./api.js";
import { group, h } from "./dom.js";
import { follow } from "./feed.js";
import { dateTime, money, number, word } from "./format.js";
import { spellingOf } from "./letter-case.js";
import { onScreen } from "./screen.js";
import { balance } from "./standing.js";
import { pagedTable } from "./table.js";
import {
  customerLink, filterForm, heading, input, orderLink, searchForm, stateBadge,
} from "./widgets.js";

const PAGE_SIZE = 25;
const FILTERS = ["state", "customer", "owing"];
const STATES = ["", "UNPAID", "CONFIRMED", "PAID", "SHIPPED", "CANCELLED", "EXPIRED", "ABORTED"];

/** Each link also applies the customer that has been typed.
 * @param {HTMLFormElement} customerForm */
function chips(customerForm) {
  const states = new Map(STATES.map((state) => [state, h("a", {}, word(state) || "All")]));
  const owing = h("a", { class: "toggle" }, "Owing");
  function update() {
    const kept = { customer: String(new FormData(customerForm).get("customer")).trim(), page: "" };
    for (const [state, link] of states) {
      link.href = hrefWith({ ...kept, state });
      link.ariaCurrent = String(state === param("state"));
    }
    owing.href = hrefWith({ ...kept, owing: param("owing") ? "" : "yes" });
    owing.ariaCurrent = String(!!param("owing"));
  }
  onScreen("hashchange", update);
  customerForm.addEventListener("input", update);
  update();
  return h("nav", { class: "chips", "aria-label": "Filters" }, ...states.values(), owing);
}

/** @param {string} customer */
const hasOrders = async (customer) =>
  (await list("orders", "orders", { customer_id: customer, page_size: 1 })).rows.length;

/** @param {Order} order */
function total(order) {
  // All of an unpaid order is owed, as its state says.
  const due = order.state === "UNPAID" ? 0 : balance(order);
  return order.lines.length > 0 && h("span", {}, money(order.total, order.currency),
    due > 0 && h("small", { class: "note owing" }, `owes ${money(due, order.currency)}`));
}

export function orderListScreen() {
  const id = input({ type: "search", name: "id", required: true });
  async function open() {
    const typed = id.value.trim();
    const found = await spellingOf(typed, getOrder).catch(() => typed);
    if (id.isConnected) location.hash = `#/orders/${encodeURIComponent(found)}`;
  }
  const customerForm = filterForm("customer", "Customer", "Filter");
  follow({
    orders: ({ order }) => [order.customer_id.toLowerCase(), ""]
      .includes(param("customer").toLowerCase()),
  });
  return group(
    heading("Orders", false, searchForm("Order id", id, "Open", open), customerForm),
    chips(customerForm),
    h("section", { class: "card", "aria-label": "Orders" }, pagedTable({
      key: "page",
      filters: FILTERS,
      /** @returns {Promise<Page<Order>>} */
      load: async (token) => list("orders", "orders", {
        state: param("state"), owing: param("owing") && "true",
        customer_id: param("customer") && await spellingOf(param("customer"), hasOrders),
        page_size: PAGE_SIZE, page_token: token,
      }),
      columns: [
        ["Order", (order) => orderLink(order.order_id), "lead"],
        ["State", (order) => stateBadge(order.state), "corner"],
        ["Created", (order) => dateTime(order.created_at_ms), "time"],
        ["Customer", (order) => customerLink(order.customer_id)],
        ["Lines", (order) => number(order.lines.length), "number"],
        ["Total", total, "number"],
      ],
      whenEmpty: () => FILTERS.some(param) ? "No order matches." : "There are no orders yet.",
    })));
}
