"""Works out every level from the clients' changes and the orders, without stock's own sums."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..records import VOID, Case, Change, Level, Movement, Place, Violation
from .holdings import deductions_due


class Books:
    """`rising` names the SKUs that are counted once, and from then on only receive goods."""

    def __init__(self, applied: Sequence[Change], rising: Collection[str]) -> None:
        self._rising = frozenset(rising)
        self._counted_at_ms: dict[Place, int] = {}
        self._on_hand: Counter[Place] = Counter()
        self._locked: Counter[Place] = Counter()
        # For rising SKUs: how the units that no order has change at each millisecond.
        self._spare: defaultdict[Place, Counter[int]] = defaultdict(Counter)
        self._takers: dict[tuple[Place, int], str] = {}
        counts = [row for change in applied if change.method == "Count" for row in change.rows]
        for sku, warehouse, quantity, at_ms in sorted(counts, key=lambda row: row.happened_at_ms):
            self._counted_at_ms[sku, warehouse] = at_ms
            self._on_hand[sku, warehouse] = quantity
        for change in applied:
            # Goods cannot be sold before the first call that told of them was sent.
            sent_ms = min((attempt.sent_ms for attempt in change.attempts), default=0)
            for row in change.rows:
                if change.method == "Adjust":
                    self._move(row)
                if row.sku in self._rising:
                    self._spare[row.sku, row.warehouse][sent_ms] += row.quantity

    def enter(self, case: Case) -> None:
        for deduction in deductions_due(case):
            self._move(deduction)
        if case.reservation and case.reservation.state == "LOCKED":
            for sku, warehouse, quantity in case.reservation.allocations:
                self._locked[sku, warehouse] += quantity
        if not case.row or case.row.order.state == "ABORTED":
            return
        # An order is created after its lock and closed before its release, so it holds its goods
        # for at least this span.
        order = case.row.order
        for sku, warehouse, quantity in case.row.allocations:
            if sku in self._rising:
                self._spare[sku, warehouse][order.created_at_ms] -= quantity
                self._takers[(sku, warehouse), order.created_at_ms] = case.order_id
                if order.state in VOID:
                    self._spare[sku, warehouse][order.closed_at_ms] += quantity

    def check(self, levels: Mapping[Place, Level]) -> Iterator[Violation]:
        for place in sorted({*levels, *self._on_hand, *self._locked}):
            on_hand, locked = levels.get(place, Level(0, 0))
            if on_hand != self._on_hand[place]:
                yield Violation("wrong-on-hand", "@".join(place),
                                f"on_hand is {on_hand}, but the latest count and the movements "
                                f"since make {self._on_hand[place]}")
            if locked != self._locked[place]:
                yield Violation("wrong-locked", "@".join(place),
                                f"locked is {locked}, but reservations hold {self._locked[place]}")
        for place, steps in self._spare.items():
            spare = 0
            for at_ms in sorted(steps):
                spare += steps[at_ms]
                if spare < 0:
                    yield Violation("oversold", self._takers[place, at_ms],
                                    f"with it, orders had {-spare} more of {'@'.join(place)} than "
                                    "was ever supplied", (at_ms,))
                    break

    def _move(self, movement: Movement) -> None:
        place = movement.sku, movement.warehouse
        if movement.happened_at_ms >= self._counted_at_ms.get(place, 0):
            self._on_hand[place] += movement.quantity
