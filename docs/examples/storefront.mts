// A storefront to copy, which speaks only HTTP. It retries rightly, takes or refunds a late payment,
// hears webhooks, and serves a hook. docs/shop-guide.md says how to run it.

import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";
import { Webhook, WebhookVerificationError } from "standardwebhooks";
import type { components, paths } from "./lockstock.js";

type Schemas = components["schemas"];
type Answer = [status: number, body: object];

const TRIES = 5;
const MUST_REFUND: Schemas["PayOrderReason"][] = ["ALREADY_PAID", "ORDER_EXPIRED", "ORDER_CLOSED"];

const { LOCKSTOCK_GATEWAY_URL, LOCKSTOCK_SHOP_TOKEN, LOCKSTOCK_WEBHOOK_SECRET } = process.env;
const signatures = new Webhook(LOCKSTOCK_WEBHOOK_SECRET ?? "");
const lockstock = createClient<paths>({
  baseUrl: LOCKSTOCK_GATEWAY_URL,
  headers: { Authorization: `Bearer ${LOCKSTOCK_SHOP_TOKEN}` },
  fetch: (request) => fetch(request, { signal: AbortSignal.timeout(10_000) }),
});

// A real shop keeps these in its database, and adds an id in the transaction that acts on its event.
const seenEvents = new Set<string>();
const soldOut = new Set<string>();

/** Makes the very same call until its outcome is known. Without a result, it may have worked. */
async function insist<T extends { response: Response }>(call: () => Promise<T>) {
  for (let attempt = 1; ; attempt++) {
    const result = await call().catch(() => undefined);
    const status = result?.response.status ?? 503;
    if (status < 500 && status !== 408 && status !== 429) return result;
    if (attempt === TRIES) return undefined;
    // The jitter keeps a crowd of buyers from all coming back at once.
    const pauseMs = (1 + Math.random()) * 20 * 2 ** attempt;
    await sleep(pauseMs + 1000 * Number(result?.response.headers.get("Retry-After") ?? 0));
  }
}

async function buy(id: string, sku: string, quantity: number) {
  const params = { path: { id } };
  const placed = await insist(() => lockstock.POST("/v1/orders", {
    body: { order_id: id, lines: [{ sku, quantity, unit_price: 850 }] },
  }));
  if (!placed) {
    // An earlier try may still commit. Should this fail too, the order expires unpaid.
    await insist(() => lockstock.POST("/v1/orders/{id}/cancel", { params }));
    return "withdrawn";
  }
  if (placed.error) return `refused: ${placed.error.message}`;

  const payment_id = `charge-${id}`; // Charge the buyer here.
  // If the order has expired meanwhile, it revives as long as the goods are still there.
  const paid = await insist(() => lockstock.POST("/v1/orders/{id}/pay", {
    params, body: { payment_id, revive: true },
  }));
  // The order may be paid, so do not refund. Queue the same call for later.
  if (!paid) return "payment pending";
  if (!paid.error) return "paid";
  const { reason, message } = paid.error;
  if (!MUST_REFUND.some((each) => each === reason)) throw new Error(message);
  return `refunded: ${reason}`; // Refund the buyer here.
}

async function hear(event: Schemas["WebhookBody"]["events"][number]) {
  if ("order" in event) {
    console.log(`${event.order.order_id} is ${event.order.state}`); // Write to the buyer here.
  } else if (event.kind === "stock.sold_out" || event.kind === "stock.back") {
    // The event is about one warehouse, and another may have the SKU. So ask about them all.
    const { sku } = event.level;
    const { data, error } = await lockstock.GET("/v1/availability", {
      params: { query: { skus: [sku] } },
    });
    if (!data) throw new Error(error.message);
    if (data.skus[0]?.sellable) soldOut.delete(sku);
    else soldOut.add(sku);
  }
}

/** Is asked before each order is saved, amended or revived. */
function check(order: Schemas["Order"]): Answer {
  if (order.total <= 100_000) return [200, {}];
  const refusal: Schemas["HookRefusal"] = { message: "Please call us about an order this large." };
  return [409, refusal];
}

async function answer(request: IncomingMessage): Promise<Answer> {
  const url = new URL(request.url ?? "", "http://storefront");
  // The signature is of the bytes as they came, so never parse them first.
  const signedBody = async () =>
    signatures.verify(await buffer(request), request.headers as Record<string, string>);
  switch (`${request.method} ${url.pathname}`) {
    case "POST /webhook":
      for (const event of (await signedBody() as Schemas["WebhookBody"]).events) {
        if (!seenEvents.has(event.id)) await hear(event);
        seenEvents.add(event.id);
      }
      return [200, {}];
    case "POST /hook":
      return check(await signedBody() as Schemas["Order"]);
    case "POST /buy": {
      // A real shop stores the id with the basket first, so that a second click sends the same one.
      const id = randomUUID();
      const quantity = Number(url.searchParams.get("quantity") ?? 1);
      return [200, { id, outcome: await buy(id, url.searchParams.get("sku") ?? "", quantity) }];
    }
    case "GET /sold-out":
      return [200, [...soldOut]];
    default:
      return [404, {}];
  }
}

createServer(async (request, response) => {
  // After a failure, Lockstock sends the events again.
  const [status, body] = await answer(request).catch((error): Answer => {
    console.error(String(error));
    return [error instanceof WebhookVerificationError ? 401 : 500, {}];
  });
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT ?? 8080), "127.0.0.1", () => console.log("listening"));
