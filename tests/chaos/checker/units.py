"""Sums over an order or a request."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from ..records import VOID, Allocation, Goods, Line, Place, Request, Snapshot

Key = TypeVar("Key")


def summed(pairs: Iterable[tuple[Key, int]]) -> Counter[Key]:
    """Leaves out the sums that are 0."""
    sums: dict[Key, int] = {}
    for key, units in pairs:
        sums[key] = sums.get(key, 0) + units
    return Counter({key: units for key, units in sums.items() if units})


def rise(before: Mapping[Key, int], after: Mapping[Key, int]) -> Counter[Key]:
    return summed([*after.items(), *((key, -units) for key, units in before.items())])


def by_sku(units: Mapping[Place, int]) -> Counter[str]:
    return summed((sku, count) for (sku, _), count in units.items())


def units_of(items: Iterable[Line | Goods]) -> Counter[str]:
    return summed((each.sku, each.quantity) for each in items)


def stocked_units(lines: Iterable[Line]) -> Counter[str]:
    return units_of(line for line in lines if not line.no_stock)


def total_of(lines: Iterable[Line]) -> int:
    return sum(line.quantity * line.unit_price for line in lines)


def unshipped(allocations: Iterable[Allocation]) -> Counter[Place]:
    return summed((each[:2], each.quantity - each.shipped) for each in allocations)


def shipped(allocations: Iterable[Allocation]) -> Counter[Place]:
    return summed((each[:2], each.shipped) for each in allocations)


def returned(allocations: Iterable[Allocation]) -> Counter[Place]:
    return summed((each[:2], each.returned) for each in allocations)


def open_units(order: Snapshot) -> Counter[Place]:
    """What stock must hold for it."""
    return unshipped(() if order.state in VOID else order.allocations)


def removable_units(order: Snapshot) -> Counter[str]:
    return by_sku(open_units(order)) + units_of(line for line in order.lines if line.no_stock)


def returnable_units(order: Snapshot) -> Counter[str]:
    return summed((each.sku, each.shipped - each.returned) for each in order.allocations)


def may_grow(request: Request) -> bool:
    """Whether it needs stock."""
    return request.revive or bool(stocked_units(request.lines) - units_of(request.goods))


def is_owing(order: Snapshot) -> bool:
    if order.state in ("CONFIRMED", "SHIPPED") and not order.payment_id:
        return True
    return order.state not in VOID and order.total > order.paid_total
