// Calls the gateway, with the token that this tab signed in with.

/** @import {Level, Movement, Order, OrderStats, Page} from "./messages.js" */
/** @import {Reservation, StockStats} from "./messages.js" */
/** @typedef {Record<string, string | number>} Fields */

const TOKEN_KEY = "lockstock.token";
// Longer than the gateway's own deadline, whose answer says more.
const TIMEOUT_MS = 10_000;
const RETRYABLE = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"];
const REFUSALS = [
  "INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION", "ABORTED",
];

export const session = {
  token: () => sessionStorage.getItem(TOKEN_KEY),
  open: (/** @type {string} */ token) => sessionStorage.setItem(TOKEN_KEY, token),
  close: () => sessionStorage.removeItem(TOKEN_KEY),
  onRejected: () => {},
};

export class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
    this.isRetryable = RETRYABLE.includes(code);
    this.isRefusal = REFUSALS.includes(code);
    this.isAboutToken = code === "UNAUTHENTICATED" || code === "PERMISSION_DENIED";
  }
}

/** @param {unknown} error */
export const asApiError = (error) =>
  error instanceof ApiError ? error : new ApiError("INTERNAL", String(error));

/**
 * @param {string} path
 * @param {{body?: Fields, signal?: AbortSignal, token?: string}} options A body makes it a POST.
 * @returns {Promise<any>}
 */
export async function call(path, { body, signal, token }) {
  const sentToken = token ?? session.token() ?? "";
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  let response, reply;
  try {
    response = await fetch(`v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: {
        // A header holds bytes, not text.
        Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(sentToken))}`,
        ...(body && { "Content-Type": "application/json" }),
      },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    reply = await response.json();
  } catch {
    throw new ApiError("UNAVAILABLE", "The gateway does not answer.");
  }
  if (response.ok) return reply;
  // An error with no code is some proxy's, and says nothing of the outcome.
  const error = typeof reply?.code === "string"
    ? new ApiError(reply.code, reply.message)
    : new ApiError("UNAVAILABLE", `The server answered with status ${response.status}.`);
  if (error.isAboutToken && sentToken === session.token()) session.onRejected();
  throw error;
}

/** @param {string} name */
function segment(name) {
  // Browsers resolve these as folders, however they are escaped.
  if (name === "." || name === "..") {
    throw new ApiError("INVALID_ARGUMENT",
      `A browser cannot ask for “${name}”. Use the command line.`);
  }
  return encodeURIComponent(name);
}

/** @param {string} id */
export const orderPath = (id) => `orders/${segment(id)}`;

/** Leaves out empty fields, and writes a space as %20, which no server can misread.
 * @param {Fields} fields */
export const queryOf = (fields) => Object.entries(fields)
  .filter(([, value]) => value !== "")
  .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
  .join("&");

/**
 * @param {string} path @param {string} key @param {Fields} fields @param {AbortSignal} signal
 * @returns {Promise<Page<any>>}
 */
async function list(path, key, fields, signal) {
  for (;;) {
    const reply = await call(`${path}?${queryOf(fields)}`, { signal });
    const page = { rows: reply[key], next: reply.next_page_token, damaged: reply.damaged_ids };
    // A page may be empty and yet not be the last.
    if (page.rows.length || page.damaged?.length || !page.next) return page;
    fields = { ...fields, page_token: page.next };
  }
}

/** @param {unknown} error */
function unlessNotFound(error) {
  if (asApiError(error).code !== "NOT_FOUND") throw error;
  return undefined;
}

/** @type {(id: string, signal: AbortSignal) => Promise<Order | undefined>} */
export const getOrder = (id, signal) => call(orderPath(id), { signal }).catch(unlessNotFound);

/** @type {(id: string, signal: AbortSignal) => Promise<Reservation | undefined>} */
export const getReservation = (id, signal) =>
  call(`${orderPath(id)}/reservation`, { signal }).catch(unlessNotFound);

/** @type {(sku: string, signal: AbortSignal) => Promise<Level[]>} */
export const getLevels = async (sku, signal) =>
  (await call(`stock/${segment(sku)}`, { signal }).catch(unlessNotFound))?.levels ?? [];

/** @type {(fields: Fields, signal: AbortSignal) => Promise<Page<Order>>} */
export const listOrders = (fields, signal) => list("orders", "orders", fields, signal);

/** @type {(fields: Fields, signal: AbortSignal) => Promise<Page<Level>>} */
export const listLevels = (fields, signal) => list("stock", "levels", fields, signal);

/** @type {(sku: string, fields: Fields, signal: AbortSignal) => Promise<Page<Reservation>>} */
export const listReservations = (sku, fields, signal) =>
  list(`stock/${segment(sku)}/reservations`, "reservations", fields, signal);

/** @type {(sku: string, fields: Fields, signal: AbortSignal) => Promise<Page<Movement>>} */
export const listMovements = (sku, fields, signal) =>
  list(`stock/${segment(sku)}/history`, "movements", fields, signal);

/** @type {(service: "order" | "stock", signal: AbortSignal) => Promise<{status: string}>} */
export const getHealth = (service, signal) => call(`health/${service}`, { signal });

/** @type {(signal: AbortSignal) => Promise<OrderStats>} */
export const getOrderStats = (signal) => call("stats/order", { signal });

/** @type {(signal: AbortSignal) => Promise<StockStats>} */
export const getStockStats = (signal) => call("stats/stock", { signal });
