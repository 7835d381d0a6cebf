"""The contract: when an order must refuse a new request, and what the request makes of it."""

from collections.abc import Iterator

from ..records import LIVE, NOWHERE, VOID, Line, Request, Snapshot
from .units import (
    by_sku, is_owing, open_units, removable_units, returnable_units, shipped, stocked_units,
    total_of, units_of,
)


def objections(order: Snapshot, request: Request) -> Iterator[str]:
    """Each reason to refuse. The contract does not say which of several is given."""
    method, state, asked = request.method, order.state, units_of(request.goods)
    if any(each.warehouse == NOWHERE for each in request.goods):
        yield "UNKNOWN_LEVEL" if method == "Ship" else "UNKNOWN_WAREHOUSE"
    if not state and method not in ("Submit", "Cancel"):
        yield "NOT_FOUND"
    if state in VOID and method not in ("Submit", "Cancel", "Return"):
        if state != "EXPIRED" or method == "Ship":
            yield "ORDER_CLOSED"
        elif not request.revive:
            yield "ORDER_EXPIRED"
    match method:
        case "Submit" if state == "ABORTED":
            yield "ABORTED"
        case "Pay" if order.payment_id and not is_owing(order):
            yield "ALREADY_PAID"
        case "Extend" if order.payment_id or state == "SHIPPED":
            yield "ALREADY_PAID"
        case "Cancel" if state == "SHIPPED" or shipped(order.allocations):
            yield "ALREADY_SHIPPED"
        case "Return" if asked - returnable_units(order):
            yield "MORE_THAN_SHIPPED"
        case "Ship":
            is_short = state in LIVE and order.total > order.paid_total
            if state == "UNPAID" or is_short and not order.confirmed_at_ms:
                yield "NOT_PAID"
            if asked - by_sku(open_units(order)):
                yield "MORE_THAN_OPEN"
        case "Amend":
            yield from _objections_to_amending(order, request)


def consequence(before: Snapshot, request: Request, seen: Snapshot) -> Snapshot:
    """`seen` gives what no client can know: the clock's times, and the allocations."""
    order = before._replace(version=before.version + 1, allocations=seen.allocations)
    match request.method:
        case "Submit":
            return order._replace(
                state="UNPAID", lines=request.lines, total=total_of(request.lines),
                customer_id=request.customer_id, note=request.text,
                created_at_ms=seen.created_at_ms,
                expires_at_ms=seen.created_at_ms + request.pay_window_ms
                if request.pay_window_ms else seen.expires_at_ms)
        case "Extend" if before.state == "UNPAID":
            return order._replace(expires_at_ms=max(request.at_ms, before.expires_at_ms))
        case "Confirm" if before.state in LIVE and not before.confirmed_at_ms:
            return order._replace(state="PAID" if before.payment_id else "CONFIRMED",
                                  confirmed_at_ms=seen.confirmed_at_ms)
        case "Pay":
            order = order._replace(
                payment_id=request.key, paid_total=before.total, paid_at_ms=seen.paid_at_ms)
            if before.state == "SHIPPED":
                return order
            return order._replace(state="PAID", closed_at_ms=0)
        case "Cancel" if before.state in LIVE:
            return order._replace(
                state="CANCELLED", close_reason=request.text, closed_at_ms=seen.closed_at_ms)
        case "Ship" if before.state in LIVE:
            order = order._replace(
                tracking=request.text, shipped_at_ms=request.at_ms or seen.shipped_at_ms)
            is_last = not request.goods or units_of(request.goods) == by_sku(open_units(before))
        case "Amend":
            lines = amended_lines(before, request)
            order = order._replace(lines=lines, total=total_of(lines))
            left = by_sku(shipped(before.allocations))
            is_last = bool(left) and stocked_units(lines) == left
        case _:
            return order
    return order._replace(state="SHIPPED", closed_at_ms=seen.closed_at_ms) if is_last else order


def amended_lines(order: Snapshot, request: Request) -> tuple[Line, ...]:
    to_remove, kept = units_of(request.goods), []
    for line in reversed(order.lines):
        taken = min(to_remove[line.sku], line.quantity)
        to_remove[line.sku] -= taken
        if taken < line.quantity:
            kept.append(line._replace(quantity=line.quantity - taken))
    return (*reversed(kept), *request.lines)


def _objections_to_amending(order: Snapshot, request: Request) -> Iterator[str]:
    if order.state == "SHIPPED":
        yield "ALREADY_SHIPPED"
    if request.if_version not in (0, order.version):
        yield "ORDER_CHANGED"
    if units_of(request.goods) - removable_units(order):
        yield "MORE_THAN_OPEN"
    elif not (lines := amended_lines(order, request)):
        yield "NOTHING_LEFT"
    elif total_of(lines) < 0:
        yield "INVALID_ARGUMENT"
