"""A change must move an order's allocations by just what was asked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..records import Finding, Place, Request, Snapshot
from .units import (
    by_sku, open_units, returned, rise, shipped, stocked_units, summed, units_of, unshipped,
)


def departures(before: Snapshot, request: Request) -> Counter[Place]:
    """What a Ship takes off which shelf. Clients name one warehouse for a SKU, or none."""
    if not request.goods:
        return open_units(before)
    leaving = summed(((each.sku, each.warehouse), each.quantity)
                     for each in request.goods if each.warehouse)
    wanted = units_of(each for each in request.goods if not each.warehouse)
    backordered = summed(((each.sku, each.warehouse), each.backordered)
                         for each in before.allocations)
    for place, units in (*(open_units(before) - backordered).items(), *backordered.items()):
        if taken := min(wanted[place[0]], units):
            wanted[place[0]] -= taken
            leaving[place] += taken
    return leaving


def check_allocations(
    before: Snapshot, request: Request, after: Snapshot, allowed: Sequence[str]
) -> Iterator[Finding]:
    """Stock chooses among the `allowed` warehouses, and the order which of them to free."""
    was, now = before.allocations, after.allocations
    if request.method not in ("Submit", "Amend", "Ship", "Return") and not request.revive:
        if was != now:
            yield "wrong-allocation", f"{request.method} changed the allocations"
        return
    if before.state == "EXPIRED":
        was = ()
    leaving = departures(before, request) if request.method == "Ship" else Counter()
    coming_back = units_of(request.goods if request.method == "Return" else ())
    if rise(shipped(was), shipped(now)) != leaving:
        yield "wrong-allocation", f"what is shipped should rise by {dict(leaving)}"
    back = rise(returned(was), returned(now))
    if by_sku(back) != coming_back or -back:
        yield "wrong-allocation", f"what is returned should rise by {dict(coming_back)}"
    if (summed((each.sku, each.quantity) for each in now) != stocked_units(after.lines)
            or not all(0 <= each.returned <= each.shipped <= each.quantity - each.backordered
                       for each in now)):
        yield "wrong-allocation", "its allocations do not add up to its lines"
    held = unshipped(was)
    growth = rise(held, unshipped(now))
    net = by_sku(growth)
    if any(units * net[sku] <= 0 for (sku, _), units in growth.items()):
        yield "wrong-allocation", "units that it kept have changed their warehouse"
    if any(growth[place] != -min(units, held[place]) for place, units in leaving.items()):
        yield "wrong-allocation", "a shipment did not use what was held where it left"
    if allowed and any(warehouse not in allowed for _, warehouse in +growth):
        yield "wrong-allocation", "it took from a warehouse that its Submit did not allow"
