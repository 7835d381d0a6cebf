"""Once all has settled, an order's reservation must hold just what is open, and owe nothing."""

from collections.abc import Iterator

from ..records import Case, Finding
from .life import Step
from .units import open_units, shipped, unshipped


def check_reservation(case: Case, steps: list[Step]) -> Iterator[Finding]:
    order, reservation = case.order, case.reservation
    if order.state == "UNPAID":
        yield "never-expired", "it is still unpaid"
    if case.owed_entries:
        yield "owed-entry", f"{case.owed_entries} of its journal's entries are still owed"
    if not reservation:
        if any(step.after.allocations for step in steps):
            yield "wrong-verdict", f"the order is {order.state}, and has no reservation"
        return
    if reservation.pending_holds:
        yield "pending-hold", f"{reservation.pending_holds} neither joined nor were freed"
    if reservation.applied != case.journal_length:
        yield "owed-entry", f"stock has applied {reservation.applied} of {case.journal_length}"
    held, left = open_units(order), shipped(order.allocations)
    due = "LOCKED" if held else "DEDUCTED" if left else "RELEASED"
    emptied_ms = max((step.entry.at_ms for step in steps if open_units(step.before)), default=0)
    if reservation.state == "LOCKED" and not held:
        yield "leaked-lock", "the order has nothing open, and its stock is still locked"
    elif reservation.state != due or not order.version:
        yield "wrong-verdict", (f"the order is {order.state or 'absent'}, and its reservation "
                                f"{reservation.state}")
    elif not held and reservation.settled_at_ms < emptied_ms:
        yield "wrong-verdict", "its reservation ended while the order had open units"
    elif due != "RELEASED" and (
            unshipped(reservation.allocations) != held or shipped(reservation.allocations) != left):
        yield "wrong-allocation", "the order and its reservation differ"
