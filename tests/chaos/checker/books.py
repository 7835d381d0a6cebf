"""Works out every level from the clients' changes and the orders, without stock's own sums."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..records import Case, Change, Level, Movement, Place, Record, Violation
from .changes import MOVING, dated_rows
from .units import open_units


class Books:
    def __init__(self, applied: Sequence[Change], recorded: Mapping[str, Record]) -> None:
        self._counted_at_ms: dict[Place, int] = {}
        self._on_hand: Counter[Place] = Counter()
        self._locked: Counter[Place] = Counter()
        counts = [row for change in applied if change.method == "Count" for row in change.rows]
        for sku, warehouse, quantity, at_ms in sorted(counts, key=lambda row: row.happened_at_ms):
            self._counted_at_ms[sku, warehouse] = at_ms
            self._on_hand[sku, warehouse] = quantity
        for change in applied:
            if change.method in MOVING:
                for row in dated_rows(change, recorded[change.change_id]):
                    self._move(row)

    def enter(self, case: Case, movements: list[Movement]) -> None:
        for movement in movements:
            self._move(movement)
        self._locked.update(open_units(case.order))

    def check(self, levels: Mapping[Place, Level]) -> Iterator[Violation]:
        for place in sorted({*levels, *self._on_hand, *self._locked}):
            on_hand, locked = levels.get(place, Level(0, 0))[:2]
            if on_hand != self._on_hand[place]:
                yield Violation("wrong-on-hand", "@".join(place),
                                f"on_hand is {on_hand}, but the latest count and the movements "
                                f"since make {self._on_hand[place]}")
            if locked != self._locked[place]:
                yield Violation("wrong-locked", "@".join(place),
                                f"locked is {locked}, but {self._locked[place]} are open")

    def _move(self, movement: Movement) -> None:
        place = movement.sku, movement.warehouse
        if movement.happened_at_ms >= self._counted_at_ms.get(place, 0):
            self._on_hand[place] += movement.quantity
