// The types that modules share. They are global, and only tests/console/lint reads them.

// The fields that the console reads of the messages in proto/lockstock/v1. Another .ts file
// here may add to an interface by declaring it again.
interface Line { sku: string, quantity: number, unit_price: number, no_stock: boolean }
interface Allocation {
  sku: string, warehouse: string, quantity: number, shipped: number, returned: number,
  backordered: number,
}
interface Order {
  order_id: string, state: string, customer_id: string, lines: Line[], allocations: Allocation[],
  currency: string, total: number, note: string, payment_id: string, close_reason: string,
  close_change_id: string, paid_total: number, tracking: string, journal_length: number,
  created_at_ms: number, expires_at_ms: number, paid_at_ms: number, shipped_at_ms: number,
  closed_at_ms: number, confirmed_at_ms: number, version: number,
}
interface Level {
  sku: string, warehouse: string, on_hand: number, locked: number, available: number,
  counted_at_ms: number, keep_back: number, backorder_limit: number, incoming: number,
  low_at: number, sellable: number,
  /** Its warehouse's, once `withSaleStatus` has filled it in. */
  not_for_sale?: boolean,
}
interface Warehouse { warehouse: string, not_for_sale: boolean, priority: number }
interface Reservation {
  order_id: string, state: string, allocations: Allocation[], locked_at_ms: number,
  settled_at_ms: number, applied: number, pending_holds: unknown[], pending_units: number[],
}
interface Movement {
  warehouse: string, kind: string, quantity: number, delta: number, on_hand: number,
  order_id: string, reason: string, happened_at_ms: number, recorded_at_ms: number,
  change_id: string, counterpart: string, actor: string,
}
interface OrderEvent { kind: string, order: Order }
interface StockEvent { kind: string, level: Level }
interface Caller { name: string, role: string, methods: string[] }
interface Shortage { sku: string, requested: number, available: number }
interface Health { status: string, cause: string }
interface OrderStats {
  orders_per_minute: number, expiry_lag_ms: number, outbox: { age_ms: number }, stock_fault: string,
  journal_lag_ms: number, recovery: string,
}
interface StockStats {
  sweep_lag_ms: number, outbox: { age_ms: number }, is_broker_reachable: boolean,
  waiting_messages: number, workers: number, parked_messages: number, is_worker_in_touch: boolean,
}

type Fields = Record<string, string | number>;
type Page<Row> = { rows: Row[], next: string, damaged?: string[] };
type Column<Row> = [title: string, cell: (row: Row) => Child, classes?: string];
type Child = Node | string | false | undefined;
/** `onNAME` adds a listener; false and undefined are left out. */
type Attributes = Record<string, string | number | boolean | undefined | EventListener>;
/** A point without a value begins a gap. */
type Point = [atMs: number, value?: number];
type Tone = "good" | "warn" | "bad" | "info" | "plain";

type Method = `${"Order" | "Stock"}Service/${string}`;
/** A feed that is left out is not read. */
type Concerns = { orders?: (event: OrderEvent) => boolean, stock?: (event: StockEvent) => boolean };

/** Anything that JSON can hold. */
type Values = Record<string, any>;
/** What a write would do to the state that was just read. It has no `body` if it is ruled out. */
interface Form {
  /** What others have done since the dialog opened. */
  news?: string[],
  effect: string,
  /** Nothing is sent if this has changed since it was shown. It is `effect` by default. */
  basis?: string,
  /** Only those of the first read are shown, so the functions after `values` must not use them. */
  fields?: Node[],
  /** Values beyond those of the named controls, such as lines. */
  values?: () => Values,
  /** Runs as valid values are typed, and before sending. A `notice` in it that is "warn" or "bad"
   * must have been on show before the write goes. */
  preview?: (values: Values) => Promise<Child> | Child,
  /** What was sent, in words. It is each control's label and value by default. */
  summary?: (values: Values) => string,
  body?: (values: Values, id: string) => Values,
}
interface Write {
  /** The title tells it from every other write. */
  path: string, title: string, verb: string, isDestructive?: boolean, isWide?: boolean,
  /** The service repeats a refusal for its id, so a correction needs a new one. */
  isIdSpentByRefusal?: boolean,
  /** Words for a refusal that no later try can change. They take the preview's place. */
  finalRefusal?: (error: import("./api.js").ApiError, sent: Values) => string | undefined,
  /** Is given what has been typed, if anything has. */
  read: (values?: Values) => Promise<Form>,
  outcome: (reply: any, sent: Values) => string,
}
interface Unfinished {
  title: string, kind: string, args: unknown[], id: string, summary: string, values: Values,
  body: Values, refusal?: string,
}
