"""History must tell each version as it was asked for, and tell the same to everyone."""

from collections.abc import Iterator

from ..records import Case, Entry, Finding, Request, Snapshot
from .allocations import departures
from .events import newest_acknowledged
from .units import summed, total_of, units_of


def check_history(case: Case, versions: dict[int, Snapshot]) -> Iterator[Finding]:
    if [each.version for each in case.history] != list(range(1, case.order.version + 1)):
        yield "wrong-history", "it has not exactly one entry for each version"
    for entry in case.history:
        order = versions.get(entry.version)
        if order and (entry.state, entry.total) != (order.state, order.total):
            yield "wrong-history", f"version {entry.version} has another state or total"
    for reading in case.readings:
        # A read may show a later version just before a crash undoes it.
        known = newest_acknowledged(case, reading.sent_ms)
        if list(reading.entries[:known]) != case.history[:known]:
            yield "wrong-history", f"a client read other entries: {reading.entries}"


def check_entry(
    entry: Entry, before: Snapshot, request: Request, after: Snapshot
) -> Iterator[Finding]:
    is_true = entry.revived == (before.state == "EXPIRED")
    match request.method:
        case "Submit":
            is_true &= entry.added == request.lines
        case "Pay":
            is_true &= request.revive or not entry.revived
        case "Amend":
            is_true &= (
                (entry.added, entry.reason) == (request.lines, request.text)
                and units_of(entry.removed) == units_of(request.goods)
                and total_of(entry.added) - total_of(entry.removed) == after.total - before.total)
        case "Ship":
            left = summed(((each.sku, each.warehouse), each.quantity) for each in entry.lines)
            is_true &= (
                entry.tracking == request.text and left == departures(before, request)
                and entry.happened_at_ms == after.shipped_at_ms
                and (entry.kind == "order.shipped") == (after.state == "SHIPPED"))
        case "Return":
            is_true &= (
                entry.reason == request.text and units_of(entry.lines) == units_of(request.goods)
                and summed((each.sku, each.damaged) for each in entry.lines)
                == summed((each.sku, each.damaged) for each in request.goods))
    if not is_true:
        yield "wrong-history", f"its entry does not tell of {request}"
