"""List must give the orders that pass its filters, newest first, and no others."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ..records import Case, Filter, Finding, Snapshot, Violation
from .units import is_owing, open_units


def check_page(wanted: Filter, orders: Mapping[str, Snapshot]) -> Iterator[Violation]:
    """What can be said of a page while the orders keep changing."""
    for order_id, order in orders.items():
        if not _passes(wanted, order):
            yield Violation("wrong-list", order_id, f"{wanted} gave {order}")
    times = [order.created_at_ms for order in orders.values()]
    if times != sorted(times, reverse=True):
        yield Violation("wrong-list", str(wanted), f"the newest is not first: {list(orders)}")


def check_listed(
    case: Case, listings: Mapping[Filter, Counter[str]]
) -> Iterator[Finding]:
    """`listings` has the ids that each filter gave at the end, over all its pages."""
    for wanted, ids in listings.items():
        if ids[case.order_id] != bool(case.order.version and _passes(wanted, case.order)):
            yield "wrong-list", f"{wanted} gave it {ids[case.order_id]} times"


def _passes(wanted: Filter, order: Snapshot) -> bool:
    return (wanted.state in ("", order.state) and wanted.customer_id in ("", order.customer_id)
            and wanted.created_from_ms <= order.created_at_ms
            and (not wanted.created_before_ms or order.created_at_ms < wanted.created_before_ms)
            and (not wanted.owing or is_owing(order))
            and (not wanted.warehouse
                 or any(warehouse == wanted.warehouse for _, warehouse in open_units(order))))
