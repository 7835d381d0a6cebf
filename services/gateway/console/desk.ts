// The types of an order's screen, its actions and the pick list.

interface Units { sku: string, quantity: number }
interface PlacedUnits extends Units { warehouse: string, damaged?: number }
interface OrderChange {
  version: number, kind: string, at_ms: number, total: number, added: Line[], removed: Line[],
  lines: PlacedUnits[], happened_at_ms: number, tracking: string, payment_id: string,
  revived: boolean, expires_at_ms: number, reason: string, actor: string,
}
interface SkuAvailability { sku: string, sellable: number, on_shelf: number }

/** How many of a SKU an action can take. */
interface TallyRow { sku: string, most: number, note?: string }
/** A line that an amendment adds, as it was typed. */
interface DraftLine { kind: string, sku: string, quantity: string, price: string }

interface OrderForm extends Form {
  /** Brings the fields up to date. A form that has it is confirmed again after any change. */
  update?: (order: Order) => void,
}
interface Action {
  verb: string,
  /** Of the order service. It is the action's label by default. */
  method?: string,
  isAllowed: (order: Order) => boolean,
  /** `place` is the warehouse whose pick list it was opened from, if any. */
  form: (order: Order, typed: Values, place: string) => OrderForm | Promise<OrderForm>,
  outcome: (reply: Order, sent: Values) => string,
  dialog?: Partial<Write>,
}
