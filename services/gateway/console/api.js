// Calls the gateway, with the token that this tab signed in with.

import { explain } from "./errors.js";
import { screenLife } from "./screen.js";
import { session } from "./session.js";

/** A body means POST. `waitMs` is how long the server may wait on purpose.
 * @typedef {{body?: Values, token?: string, signal?: AbortSignal, waitMs?: number}} Options */

// Longer than the gateway's own deadline, whose error is more precise.
const TIMEOUT_MS = 10_000;
const RETRY_PAUSES_MS = [300, 1000];
const RETRYABLE = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"];
const REFUSALS = [
  "INVALID_ARGUMENT", "NOT_FOUND", "ALREADY_EXISTS", "FAILED_PRECONDITION", "ABORTED",
];

export class ApiError extends Error {
  /** @param {string} code @param {string} message Whole sentences, in the user's words.
   * @param {string} [reason] @param {any} [details] */
  constructor(code, message, reason = "", details = undefined) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.details = details;
    this.isRetryable = RETRYABLE.includes(code);
    this.isRefusal = REFUSALS.includes(code);
  }
}

/** @param {unknown} error */
export const asApiError = (error) =>
  error instanceof ApiError ? error : new ApiError("INTERNAL", String(error));

/** @param {number} ms */
export const pause = (ms) => new Promise((resume) => { setTimeout(resume, ms); });

/** Tries again while the gateway is busy, and for a write also while its outcome is unknown.
 * @param {string} path @param {Options} options @returns {Promise<any>} */
export async function call(path, options = {}) {
  for (const pauseMs of RETRY_PAUSES_MS) {
    try {
      return await callOnce(path, options);
    } catch (error) {
      const { code, isRetryable } = asApiError(error);
      if (!(options.body ? isRetryable : code === "RESOURCE_EXHAUSTED")) throw error;
      await pause(pauseMs);
    }
  }
  return callOnce(path, options);
}

/** @param {string} path @param {Options} options */
async function callOnce(path, { body, token, signal, waitMs = 0 }) {
  const sentToken = token ?? session.token() ?? "";
  const timeout = AbortSignal.timeout(TIMEOUT_MS + waitMs);
  // Only a screen's own reads end with it.
  const ends = body || token ? [timeout] : [timeout, screenLife.signal, signal ?? timeout];
  let response, reply;
  try {
    response = await fetch(`v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: {
        // fetch takes one byte for each character of a header, so encode the token as UTF-8.
        Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(sentToken))}`,
        ...(body && { "Content-Type": "application/json" }),
      },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.any(ends),
    });
    reply = await response.json();
  } catch {
    throw new ApiError("UNAVAILABLE", "Lockstock does not answer. Check your connection.");
  }
  // A health route gives its usual body with 503.
  if (response.ok || reply?.status === "NOT_SERVING") return reply;
  // An error with no code comes from a proxy on the way, so a write may still have counted.
  const error = typeof reply?.code === "string"
    ? new ApiError(reply.code, explain(reply), reply.reason, reply.details)
    : new ApiError("UNAVAILABLE", `Lockstock cannot be reached (status ${response.status}).`);
  if (sentToken === session.token()) {
    if (error.code === "UNAUTHENTICATED") session.onRejected();
    if (error.code === "PERMISSION_DENIED" && !token) session.onDenied();
  }
  throw error;
}

/** @param {"orders" | "stock"} section @param {string} name */
export function pathOf(section, name) {
  // A browser takes these for this folder and its parent, however they are escaped.
  if (name === "." || name === "..") {
    throw new ApiError("INVALID_ARGUMENT",
      `A browser cannot ask for “${name}”. Use the command line.`);
  }
  return `${section}/${encodeURIComponent(name)}`;
}

/** Leaves out empty fields, and writes a space as %20, which no server can misread.
 * @param {Fields} fields */
export const queryOf = (fields) => Object.entries(fields)
  .filter(([, value]) => value !== "")
  .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
  .join("&");

/** @type {(path: string, key: string, fields: Fields) => Promise<Page<any>>} */
export async function list(path, key, fields) {
  for (;;) {
    const reply = await call(`${path}?${queryOf(fields)}`);
    const page = { rows: reply[key], next: reply.next_page_token, damaged: reply.damaged_ids };
    // A page may be empty and yet not be the last.
    if (page.rows.length || page.damaged?.length || !page.next) return page;
    fields = { ...fields, page_token: page.next };
  }
}

/** Every page of a list that is never long.
 * @param {string} path @param {string} key @returns {Promise<any[]>} */
export async function listAll(path, key) {
  const rows = [];
  let token = "";
  do {
    const page = await list(path, key, { page_size: 1000, page_token: token });
    rows.push(...page.rows);
    token = page.next;
  } while (token);
  return rows;
}

/** @param {unknown} error */
function unlessNotFound(error) {
  if (asApiError(error).code !== "NOT_FOUND") throw error;
  return undefined;
}

/** @type {(id: string) => Promise<Order | undefined>} */
export const getOrder = (id) => call(pathOf("orders", id)).catch(unlessNotFound);

/** @type {(id: string) => Promise<Reservation | undefined>} */
export const getReservation = (id) =>
  call(`${pathOf("orders", id)}/reservation`).catch(unlessNotFound);

/** @type {(sku: string) => Promise<Level[]>} */
export const getLevels = async (sku) =>
  (await call(pathOf("stock", sku)).catch(unlessNotFound))?.levels ?? [];
