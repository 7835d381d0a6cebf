// The fields that the console reads of the messages in proto/lockstock/v1.

/**
 * @typedef {{sku: string, quantity: number, unit_price: number}} Line
 * @typedef {{sku: string, warehouse: string, quantity: number}} Allocation
 * @typedef {{
 *   order_id: string, state: string, customer_id: string, lines: Line[],
 *   allocations: Allocation[], currency: string, total: number, note: string, payment_id: string,
 *   created_at_ms: number, expires_at_ms: number, paid_at_ms: number, shipped_at_ms: number,
 *   closed_at_ms: number, close_reason: string,
 * }} Order
 * @typedef {{
 *   sku: string, warehouse: string, on_hand: number, locked: number, available: number,
 *   counted_at_ms: number,
 * }} Level
 * @typedef {{
 *   order_id: string, state: string, allocations: Allocation[], locked_at_ms: number,
 *   settled_at_ms: number,
 * }} Reservation
 * @typedef {{
 *   warehouse: string, kind: string, quantity: number, delta: number, on_hand: number,
 *   order_id: string, change_id: string, reason: string, happened_at_ms: number,
 *   recorded_at_ms: number,
 * }} Movement
 * @typedef {{depth: number, age_ms: number}} OutboxStats
 * @typedef {{orders_per_minute: number, expiry_lag_ms: number, outbox: OutboxStats}} OrderStats
 * @typedef {{
 *   sweep_lag_ms: number, outbox: OutboxStats, is_broker_reachable: boolean,
 *   waiting_messages: number, workers: number, parked_messages: number,
 * }} StockStats
 */
/**
 * @template Row
 * @typedef {{rows: Row[], next: string, damaged?: string[]}} Page
 */

export {};
