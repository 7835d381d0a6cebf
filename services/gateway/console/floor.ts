// The types of the screens and dialogs that change stock.

interface Limit { sku: string, per_customer: number, since_ms: number }
interface ChangedLevels { levels: Level[], recorded_at_ms: number }
interface CountResult { outcome: string, level: Level, previous_on_hand: number }

type RuleName = "keep_back" | "backorder_limit" | "incoming" | "low_at";
type LevelChange = { before: Level, after: Level };
type Goods = Pick<Line, "sku" | "quantity">[];
/** A delivery note or a transfer that is being entered. `begunAtMs` tells it from the next one. */
interface Draft { begunAtMs: number, head: Record<string, string>, lines: Goods }
