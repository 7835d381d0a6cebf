"""When orders surely had goods, held or shipped.

A version is recorded after the lock that it needs, and before the release that it causes. So the
order has its goods for at least the span between two. A reservation that had one hold, and freed it
whole, had it until its own end; even if no order came of it. Its `locked_at_ms` proves nothing,
since a batch may date its locks before it waits for their rows.

Of the claims that stand when a new one is recorded, one was locked last, and that was after the new
one was first asked for. So at some moment of that span there was room for them all.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..records import VOID, Case, Place, Request, Snapshot
from .life import Step
from .units import rise, summed


class Claim(NamedTuple):
    """Units that an order took, or gave up if negative."""

    at_ms: int
    units: int
    place: Place
    order_id: str = ""
    customer_id: str = ""
    # Their lock is no older.
    asked_ms: int = 0


def first_asked_ms(case: Case, request: Request) -> int:
    """An earlier call under the same id may have locked the goods."""
    return min((each.sent_ms for each in case.attempts if each.request.key == request.key),
               default=0)


def claims_of(
    case: Case, steps: list[Step], skus: Collection[str], warehouses: Collection[str]
) -> Iterator[Claim]:
    """Only those on one of these SKUs, or in one of these warehouses."""
    def had(order: Snapshot) -> Counter[Place]:
        return summed((each[:2], each.quantity) for each in order.allocations
                      if order.state not in VOID and each[:2] in places)

    reservation = case.reservation
    stages = [*(step.after.allocations for step in steps),
              reservation.allocations if reservation else ()]
    places = {each[:2] for allocations in stages for each in allocations
              if each.sku in skus or each.warehouse in warehouses}
    if not places:
        return
    if reservation and reservation.state == "RELEASED" and (submit := _only_lock(case)):
        from_ms = min([reservation.settled_at_ms - 1,
                       *(step.entry.at_ms for step in steps if had(step.after))])
        for at_ms, sign in ((from_ms, 1), (reservation.settled_at_ms, -1)):
            yield from (Claim(at_ms, sign * each.quantity, each[:2], case.order_id,
                              submit.customer_id, first_asked_ms(case, submit))
                        for each in reservation.allocations if each[:2] in places)
        return
    for before, request, after, entry in steps:
        # A shipment from elsewhere moves an allocation, and locks nothing.
        if request.method != "Ship":
            for place, units in rise(had(before), had(after)).items():
                yield Claim(entry.at_ms, units, place, case.order_id, after.customer_id,
                            first_asked_ms(case, request))


def _only_lock(case: Case) -> Request | None:
    requests = {each.request for each in case.attempts
                if each.request.method in ("Submit", "Amend") or each.request.revive}
    return requests.pop() if len(requests) == 1 else None


def running_totals(claims: Iterable[Claim]) -> Iterator[tuple[Claim, int]]:
    """Within one millisecond, what is given up comes first."""
    total = 0
    for claim in sorted(claims):
        total += claim.units
        yield claim, total
