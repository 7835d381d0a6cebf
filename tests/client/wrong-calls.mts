// Is compiled and never run. Each @ts-expect-error is itself an error unless its next line is one.

import createClient from "openapi-fetch";
import type { components, paths } from "./lockstock.js";

type Schemas = components["schemas"];

const api = createClient<paths>();
const params = { path: { id: "o-1" } };

// @ts-expect-error An order needs lines.
api.POST("/v1/orders", { body: {} });
// @ts-expect-error And so a body.
api.POST("/v1/orders", {});
// @ts-expect-error A line needs a quantity.
api.POST("/v1/orders", { body: { order_id: "o-1", lines: [{ sku: "MUG" }] } });
// @ts-expect-error Which is a number.
api.POST("/v1/orders", { body: { order_id: "o-1", lines: [{ sku: "MUG", quantity: "1" }] } });
// @ts-expect-error A payment needs its id.
api.POST("/v1/orders/{id}/pay", { params, body: { revive: true } });
// @ts-expect-error The path needs the order's.
api.POST("/v1/orders/{id}/pay", { body: { payment_id: "p" } });
// @ts-expect-error And the body does not take it.
({ payment_id: "p", order_id: "o-1" }) satisfies Schemas["PayRequest"];
// @ts-expect-error A count needs its number.
api.POST("/v1/counts", { body: { change_id: "c", counts: [{ sku: "MUG" }] } });
// @ts-expect-error A request takes only the states that exist.
api.GET("/v1/orders", { params: { query: { state: "LOST" } } });
// @ts-expect-error Pay is never refused for this.
"OUT_OF_STOCK" satisfies Schemas["PayOrderReason"];
// @ts-expect-error No such event is known.
"stock.gone" satisfies Schemas["StockEventKind"];

const { data: order, error } = await api.GET("/v1/orders/{id}", { params });
// @ts-expect-error The call may have failed.
order.total;
if (order) {
  // @ts-expect-error A reply may have a state that this client does not know.
  order.state satisfies Schemas["OrderState"];
} else {
  // @ts-expect-error Or a reason.
  error.reason satisfies Schemas["Reason"] | "";
  // @ts-expect-error Not every error has shortages.
  error.details.shortages.length;
}
