"""Works out every level from the clients' changes and the orders, without stock's own sums."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..records import VOID, Case, Change, Level, Movement, Place, Snapshot, Violation
from .life import Step
from .movements import IN, Unit
from .units import open_units, rise, summed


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

    def enter(
        self, case: Case, steps: list[Step], units: list[Unit], movements: list[Movement]
    ) -> None:
        for movement in movements:
            self._move(movement)
        self._locked.update(open_units(case.order))
        # A version is recorded after the lock that it needs, and before the release or the return
        # that it causes. So the order has its goods for at least the span between two.
        for before, _, after, entry in steps:
            for place, taken in rise(self._claims(before), self._claims(after)).items():
                self._spare[place][entry.at_ms] -= taken
                if taken > 0:
                    self._takers[place, entry.at_ms] = case.order_id
        for unit in units:
            if unit.sign == IN and unit.place[0] in self._rising:
                self._spare[unit.place][unit.at_ms] += 1

    def check(self, levels: Mapping[Place, Level]) -> Iterator[Violation]:
        for place in sorted({*levels, *self._on_hand, *self._locked}):
            on_hand, locked = levels.get(place, Level(0, 0))
            if on_hand != self._on_hand[place]:
                yield Violation("wrong-on-hand", "@".join(place),
                                f"on_hand is {on_hand}, but the latest count and the movements "
                                f"since make {self._on_hand[place]}")
            if locked != self._locked[place]:
                yield Violation("wrong-locked", "@".join(place),
                                f"locked is {locked}, but {self._locked[place]} are open")
        for place, steps in self._spare.items():
            spare = 0
            for at_ms in sorted(steps):
                spare += steps[at_ms]
                if spare < 0:
                    yield Violation("oversold", self._takers.get((place, at_ms), "@".join(place)),
                                    f"with it, orders had {-spare} more of {'@'.join(place)} than "
                                    "was ever supplied", (at_ms,))
                    break

    def _claims(self, order: Snapshot) -> Counter[Place]:
        """The units of rising SKUs that it holds or has shipped."""
        return summed((each[:2], each.quantity) for each in order.allocations
                      if each.sku in self._rising and order.state not in VOID)

    def _move(self, movement: Movement) -> None:
        place = movement.sku, movement.warehouse
        if movement.happened_at_ms >= self._counted_at_ms.get(place, 0):
            self._on_hand[place] += movement.quantity
