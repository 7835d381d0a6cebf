// The types that modules share. They are global, and only tests/console/lint reads them.

// The fields that the console reads of the messages in proto/lockstock/v1.
type Line = { sku: string, quantity: number, unit_price: number, no_stock: boolean };
type Allocation = {
  sku: string, warehouse: string, quantity: number, shipped: number, returned: number,
  backordered: number,
};
type Order = {
  order_id: string, state: string, customer_id: string, lines: Line[], allocations: Allocation[],
  currency: string, total: number, note: string, payment_id: string, close_reason: string,
  close_change_id: string, paid_total: number, tracking: string, journal_length: number,
  created_at_ms: number, expires_at_ms: number, paid_at_ms: number, shipped_at_ms: number,
  closed_at_ms: number, confirmed_at_ms: number,
};
type Level = {
  sku: string, warehouse: string, on_hand: number, locked: number, available: number,
  counted_at_ms: number, keep_back: number, backorder_limit: number, incoming: number,
  low_at: number, sellable: number,
  /** Its warehouse's, once `withSaleStatus` has filled it in. */
  not_for_sale?: boolean,
};
type Warehouse = { warehouse: string, not_for_sale: boolean };
type Reservation = {
  order_id: string, state: string, allocations: Allocation[], locked_at_ms: number,
  settled_at_ms: number, applied: number, pending_holds: unknown[], pending_units: number[],
};
type Movement = {
  warehouse: string, kind: string, quantity: number, delta: number, on_hand: number,
  order_id: string, reason: string, happened_at_ms: number, recorded_at_ms: number,
  change_id: string, counterpart: string,
};
type Health = { status: string, cause: string };
type OrderStats = {
  orders_per_minute: number, expiry_lag_ms: number, outbox: { age_ms: number }, stock_fault: string,
  journal_lag_ms: number,
};
type StockStats = {
  sweep_lag_ms: number, outbox: { age_ms: number }, is_broker_reachable: boolean,
  waiting_messages: number, workers: number, parked_messages: number, is_worker_in_touch: boolean,
};

type Fields = Record<string, string | number>;
type Page<Row> = { rows: Row[], next: string, damaged?: string[] };
type Column<Row> = [title: string, cell: (row: Row) => Child, classes?: string];
type Child = Node | string | false | undefined;
/** `onNAME` adds a listener; false and undefined are left out. */
type Attributes = Record<string, string | number | boolean | undefined | EventListener>;
type Tone = "good" | "warn" | "bad" | "info" | "plain";

/** What a write would do to the state that was just read. It has no `body` if it is ruled out. */
type Form = { effect: string, fields?: Node[], body?: (values: Fields, id: string) => Fields };
type Action = {
  verb: string, isAllowed: (order: Order) => boolean,
  form: (order: Order) => Form, outcome: (reply: Order, sent: Fields) => string,
};
type Write = {
  path: string, title: string, verb: string, isDestructive?: boolean,
  read: () => Promise<Form>, outcome: (reply: any, sent: Fields) => string,
};
