// An order's whole life, on a client whose types come from /openapi.json.

import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { components, paths } from "./lockstock.js";

type Schemas = components["schemas"];

const api = createClient<paths>({
  baseUrl: process.env.LOCKSTOCK_GATEWAY_URL,
  headers: { Authorization: `Bearer ${process.env.LOCKSTOCK_TOKEN}` },
});

async function ok<T>(call: Promise<{ data?: T, error?: unknown }>): Promise<T> {
  const { data, error } = await call;
  assert(data, JSON.stringify(error));
  return data;
}

const sku = "MUG/BLUE & 茶";
const id = "typed/1";
const params = { path: { id } };
const start = await ok(api.GET("/v1/events/orders", { params: { query: { from_now: true } } }));

const counted = await ok(api.POST("/v1/counts", {
  body: { change_id: "opening", counts: [{ sku, on_hand: 10 }] },
}));
assert.deepEqual(counted.results.map(({ level }) => level.available + level.locked), [10]);
const { skus } = await ok(api.GET("/v1/availability", { params: { query: { skus: [sku, "JUG"] } } }));
assert.deepEqual(skus.map((each) => each.sellable), [10, 0]);

const refused = await api.POST("/v1/orders", {
  body: { order_id: id, lines: [{ sku, quantity: 11 }] },
});
assert(refused.error);
assert.equal(refused.error.code, "FAILED_PRECONDITION" satisfies Schemas["Code"]);
assert.equal(refused.error.reason, "OUT_OF_STOCK" satisfies Schemas["SubmitOrderReason"]);
assert.deepEqual(refused.error.details.shortages?.map((each) => each.requested - each.available), [1]);

const placed = await ok(api.POST("/v1/orders", {
  params: { header: { "Idempotency-Key": id } },
  body: { lines: [{ sku, quantity: 2, unit_price: 800 }] },
}));
assert.equal(placed.state, "UNPAID" satisfies Schemas["OrderState"]);
// A reply's lines serve as a request's.
const amended = await ok(api.POST("/v1/orders/{id}/amend", {
  params, body: { change_id: "again", add: placed.lines, if_version: placed.version },
}));
assert.equal(amended.lines.reduce((sum, line) => sum + line.quantity * line.unit_price, 0), 3200);
await ok(api.POST("/v1/orders/{id}/pay", { params, body: { payment_id: "card" } }));
await ok(api.POST("/v1/orders/{id}/ship", {
  params, body: { change_id: "parcel", lines: [{ sku, quantity: 1 }] },
}));
assert.equal((await ok(api.POST("/v1/orders/{id}/ship", { params }))).state, "SHIPPED");
const returned = await ok(api.POST("/v1/orders/{id}/return", {
  params, body: { change_id: "credit", lines: [{ sku, quantity: 2, damaged: 1 }] },
}));
assert.deepEqual(returned.allocations.map((each) => each.shipped - each.returned), [2]);

const kinds: Schemas["OrderEventKind"][] = [
  "order.created", "order.amended", "order.paid", "order.partly_shipped", "order.shipped",
  "order.returned",
];
const { entries } = await ok(api.GET("/v1/orders/{id}/history", { params }));
assert.deepEqual(entries.map((entry) => entry.kind), kinds);

const heard: string[] = [];
for (let after = start.cursor; heard.length < kinds.length;) {
  const page = await ok(api.GET("/v1/events/orders", {
    params: { query: { after, page_size: 4, wait_ms: 10_000 } },
  }));
  heard.push(...page.events.filter(({ order }) => order.order_id === id).map(({ kind }) => kind));
  after = page.cursor;
}
assert.deepEqual(heard, kinds);
console.log(sku);
