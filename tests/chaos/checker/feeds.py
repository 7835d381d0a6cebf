"""A reader that follows a cursor sees every event once, and each order's or level's in order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..records import Case, Ending, Finding, Snapshot, Violation

# Whether the level sells after it.
SELLS = {"stock.back": True, "stock.sold_out": False}


def check_feed(case: Case, versions: dict[int, Snapshot]) -> Iterator[Finding]:
    told = [order.version for _, order in case.feed]
    if told != list(range(1, case.order.version + 1)):
        yield "wrong-feed", f"it gave the versions {told} of {case.order.version}"
    kinds = {entry.version: entry.kind for entry in case.history}
    for kind, order in case.feed:
        if versions.get(order.version, order) != order or kinds.get(order.version, kind) != kind:
            yield "wrong-feed", f"its {kind} is not version {order.version}"


def check_crossings(ending: Ending) -> Iterator[Violation]:
    for place in sorted({*ending.levels, *ending.crossings}):
        subject, sells = " in ".join(place), False
        for number, (kind, level) in enumerate(ending.crossings.get(place, ()), 1):
            if kind not in SELLS:
                continue
            if SELLS[kind] == sells:
                yield Violation("wrong-crossing", subject, f"event {number}, {kind}, is no news")
            sells = SELLS[kind]
            if sells != (level.sellable > 0):
                yield Violation("wrong-crossing", subject, f"event {number}, {kind}, has {level}")
        sellable = ending.levels[place].sellable if place in ending.levels else 0
        if sells != (sellable > 0):
            yield Violation("wrong-crossing", subject,
                            f"it sells {sellable}, and its events leave it "
                            f"{'on sale' if sells else 'sold out'}")


def check_event_ids(ids: Sequence[int]) -> Iterator[Violation]:
    if repeats := sum(a == b for a, b in pairwise(sorted(ids))):
        yield Violation("repeated-id", "the feeds", f"{repeats} event(s) had an earlier one's id")
