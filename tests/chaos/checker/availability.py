"""At rest, Availability is what the levels and limits leave, and just what a Submit can take."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..records import Ending, Level, Offer, Place, Probe, Purchase, Violation
from .policies import Limit
from .timeline import Timeline


def check_sellable(ending: Ending) -> Iterator[Violation]:
    for place, level in ending.levels.items():
        if level.sellable != (due := _units(ending, place, level, 0)[0]):
            yield Violation("wrong-availability", "@".join(place), f"{level} should sell {due}")


def check_probes(
    probes: Sequence[Probe], ending: Ending, limits: Mapping[str, Timeline[Limit]]
) -> Iterator[Violation]:
    """Each probe finds what the earlier ones have left."""
    taken: Counter[Place] = Counter()
    bought = Counter(ending.purchases)
    for probe in probes:
        sku = probe.sku
        limit = limits[sku].last if sku in limits else Limit()
        purchase = Purchase(sku, probe.customer_id, limit.since_ms)
        levels = {place: level for place, level in ending.levels.items() if place[0] == sku}
        units = [_units(ending, place, level, taken[place]) for place, level in levels.items()
                 if not probe.warehouses or place[1] in probe.warehouses]
        sellable, on_shelf = sum(each[0] for each in units), sum(each[1] for each in units)
        refusal = "OUT_OF_STOCK" if levels else "UNKNOWN_SKU"
        room = max(limit.per_customer - bought[purchase], 0)
        if levels and limit.per_customer and room <= sellable:
            sellable, refusal = room, "LIMIT_REACHED"
        due = Offer(sku, sellable, min(on_shelf, sellable), limit.per_customer)
        if (probe.offer, probe.one_more, probe.exact) != (due, refusal, "OK"):
            yield Violation("wrong-availability", sku, f"{probe} should have had {due}, with "
                            f"{refusal} for one more and OK for that many")
        for each in probe.taken:
            taken[each[:2]] += each.quantity
            bought[purchase] += each.quantity


def _units(ending: Ending, place: Place, level: Level, taken: int) -> tuple[int, int]:
    """Those that it can sell, and those of them that are on the shelf."""
    if (warehouse := ending.warehouses.get(place[1])) and warehouse.not_for_sale:
        return 0, 0
    spare = level.on_hand - level.locked - taken - level.keep_back
    return max(spare + level.backorder_limit + level.incoming, 0), max(spare, 0)
