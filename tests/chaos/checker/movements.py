"""Works out, unit by unit, what an order's shipments and returns must do to the shelves."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..records import Case, Finding, Movement, Place
from .allocations import departures
from .claims import first_asked_ms
from .life import Step
from .units import open_units, rise

OUT, IN = -1, 1


class Unit(NamedTuple):
    """One unit that left or came back. Its date may hang on a lock's, which no client knows."""

    place: Place
    sign: int
    earliest_ms: int
    latest_ms: int
    # When the order recorded it.
    at_ms: int


def units_moved(case: Case, steps: list[Step]) -> Iterator[Unit]:
    # For each level, the earliest date of each unit that was locked there.
    locked: defaultdict[Place, list[int]] = defaultdict(list)
    left_from: dict[str, str] = {}
    # Nothing is put off beyond the newest lock, or the newest shipment.
    locked_ms = left_ms = 0
    first_lock_ms = case.reservation.locked_at_ms if case.reservation else 0
    for before, request, after, entry in steps:
        told_ms = request.at_ms or entry.happened_at_ms
        # Stock dates nothing in its own future.
        least_ms = min(told_ms, entry.at_ms)
        if request.method == "Ship":
            leaving = departures(before, request)
            left_ms = max(left_ms, told_ms, locked_ms)
            # They may leave from another warehouse than held them.
            taken: defaultdict[str, list[int]] = defaultdict(list)
            for place, count in (+rise(open_units(after), open_units(before))).items():
                taken[place[0]] += [_oldest(locked[place]) for _ in range(count)]
            for (sku, warehouse), count in leaving.items():
                # If the order shows fewer leaving than were asked, the rest are any that it holds.
                others = [at for place in locked if place[0] == sku for at in locked[place]]
                for _ in range(count):
                    earliest_ms = max(least_ms, _oldest(taken[sku] or others), first_lock_ms)
                    yield Unit((sku, warehouse), OUT, earliest_ms, max(told_ms, locked_ms),
                               entry.at_ms)
            left_from |= {each.sku: each.warehouse
                          for each in after.allocations if each[:2] in leaving}
        elif request.method == "Return":
            for sku, quantity, warehouse, damaged in request.goods:
                for _ in range(quantity - damaged):
                    yield Unit((sku, warehouse or left_from.get(sku, "")), IN, least_ms,
                               max(told_ms, left_ms), entry.at_ms)
        elif growth := +rise(open_units(before), open_units(after)):
            if before.state == "EXPIRED":
                locked.clear()
            sent_ms = first_asked_ms(case, request)
            locked_ms = entry.at_ms
            for place, count in growth.items():
                locked[place] += [sent_ms] * count


def reconcile(units: list[Unit], recorded: list[Movement]) -> tuple[list[Movement], list[Finding]]:
    """Gives each unit its recorded date, if that is a possible one."""
    dates: defaultdict[tuple[Place, int], list[int]] = defaultdict(list)
    for sku, warehouse, quantity, at_ms in recorded:
        dates[(sku, warehouse), IN if quantity > 0 else OUT] += [at_ms] * abs(quantity)
    movements, faults = [], []
    for unit in units:
        at_ms = dates[unit[:2]].pop(0) if dates[unit[:2]] else 0
        if not unit.earliest_ms <= at_ms <= unit.latest_ms:
            faults.append((unit.sign, f"{unit} is {f'dated {at_ms}' if at_ms else 'missing'}"))
            at_ms = unit.earliest_ms
        movements.append(Movement(*unit.place, unit.sign, at_ms))
    faults += [(sign, f"{len(extra)} more of {'@'.join(place)} moved than was asked")
               for (place, sign), extra in dates.items() if extra]
    faults += [(IN, f"by their dates, more of {sku} came back than had left")
               for sku in _returned_early(recorded)]
    return movements, [*_first_of_each_kind(faults)]


def _returned_early(recorded: list[Movement]) -> Iterator[str]:
    away: Counter[str] = Counter()
    for each in sorted(recorded, key=lambda each: (each.happened_at_ms, each.quantity)):
        away[each.sku] -= each.quantity
        if away[each.sku] < 0:
            yield each.sku


def _first_of_each_kind(faults: list[tuple[int, str]]) -> Iterator[Finding]:
    first = dict(reversed(faults))
    if OUT in first:
        yield "wrong-deduction", first[OUT]
    if IN in first:
        yield "wrong-return", first[IN]


def _oldest(dates_ms: list[int]) -> int:
    """Takes it out. Whichever units really moved, they were no older."""
    dates_ms.sort()
    return dates_ms.pop(0) if dates_ms else 0
