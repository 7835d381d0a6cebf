"""Replays what the clients asked of each level, in the order in which the history has it.

A change reads the clock while it has its levels, so no lock on them lies between its time and its
effect.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..records import Booking, Change, Level, Movement, Place, Record, Violation
from .changes import MOVING, flaw_of
from .timeline import Timeline

# These leave no entry on a level that they do not change.
MAY_PASS = ("Count", "SetRules", "Remove")


class Shelf(NamedTuple):
    exists: bool = False
    counted_at_ms: int = 0
    # What changes have added to `on_hand`; orders are left out.
    supplied: int = 0
    keep_back: int = 0
    backorder_limit: int = 0
    incoming: int = 0

    @property
    def capacity(self) -> int:
        """How many units orders may have."""
        return self.supplied - self.keep_back + self.backorder_limit + self.incoming


class Withdrawal(NamedTuple):
    """A transfer out or a removal, neither of which may take what orders hold."""

    at_ms: int
    change: Change
    supplied_after: int


class Shelves:
    def __init__(self, applied: Sequence[Change], recorded: Mapping[str, Record]) -> None:
        self.timelines: defaultdict[Place, Timeline[Shelf]] = defaultdict(lambda: Timeline(Shelf()))
        self.withdrawals: defaultdict[Place, list[Withdrawal]] = defaultdict(list)
        self._violations: list[Violation] = []
        entries = [(booking, change) for change in applied
                   for booking in recorded[change.change_id].bookings if booking.warehouse]
        for booking, change in sorted(entries, key=lambda entry: entry[0].number):
            self._enter(booking, change, recorded[change.change_id].at_ms)
        for change in applied:
            if change.method in MAY_PASS:
                self._check_passed_levels(change, recorded[change.change_id])

    def check(self, levels: Mapping[Place, Level]) -> Iterator[Violation]:
        yield from self._violations
        for place in sorted({*levels, *self.timelines}):
            shelf, level = self.timelines[place].last, levels.get(place)
            if shelf.exists != bool(level):
                yield Violation("wrong-removal", "@".join(place),
                                f"it should {'exist' if shelf.exists else 'be gone'}")
            elif level and (shelf.keep_back, shelf.backorder_limit, shelf.incoming) != (
                    level.keep_back, level.backorder_limit, level.incoming):
                yield Violation("wrong-rules", "@".join(place), f"it is {level}, after {shelf}")

    def _enter(self, booking: Booking, change: Change, at_ms: int) -> None:
        place = booking.sku, booking.warehouse
        before = self.timelines[place].last
        row = Movement(*place, booking.quantity, booking.happened_at_ms)
        after = _changed(before, change, row, booking.delta)
        self.timelines[place].add(after, at_ms, at_ms)
        delta = after.supplied - before.supplied
        if change.method == "Remove" or change.method == "Transfer" and delta < 0:
            self.withdrawals[place].append(Withdrawal(at_ms, change, after.supplied))
        if change.method == "Remove" and booking.on_hand:
            self._violations.append(Violation(
                "wrong-removal", change.change_id, f"{booking} was not empty", (at_ms,)))
        if delta != booking.delta:
            self._violations.append(Violation(
                flaw_of(change), change.change_id, f"{booking} should have changed on_hand by "
                f"{delta}, since the latest count was of {before.counted_at_ms}", (at_ms,)))

    def _check_passed_levels(self, change: Change, record: Record) -> None:
        entered = {(each.sku, each.warehouse) for each in record.bookings}
        for row in change.rows:
            if row[:2] not in entered and not any(
                    _changed(shelf, change, row, 1) == shelf
                    for shelf in self.timelines[row[:2]].between(record.at_ms, record.at_ms)):
                self._violations.append(Violation(
                    "wrong-movement", change.change_id,
                    f"{change.method} left {'@'.join(row[:2])} out", (record.at_ms,)))


def _changed(shelf: Shelf, change: Change, row: Movement, rise_by_count: int) -> Shelf:
    """What a count adds hangs on the orders, so `Books` checks that."""
    if change.method == "SetRules":
        return shelf._replace(exists=True, **change.settings)
    if change.method == "Remove":
        return Shelf(False, shelf.counted_at_ms, shelf.supplied)
    is_seen = row.happened_at_ms < shelf.counted_at_ms
    if change.method in MOVING:
        arrived, delta = row.quantity, 0 if is_seen else row.quantity
    elif is_seen:
        return shelf
    else:
        arrived = delta = rise_by_count
        shelf = shelf._replace(counted_at_ms=row.happened_at_ms)
    return shelf._replace(exists=True, supplied=shelf.supplied + delta,
                          incoming=max(shelf.incoming - max(arrived, 0), 0))
