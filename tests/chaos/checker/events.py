"""An order's events must tell its whole life, and nothing else."""

from collections.abc import Iterator

from ..records import Case, Snapshot

# Check and detail.
Finding = tuple[str, str]

SUCCESSORS = {
    None: {"UNPAID", "ABORTED"},
    "UNPAID": {"UNPAID", "PAID", "CANCELLED", "EXPIRED"},
    "PAID": {"SHIPPED", "CANCELLED"},
}
# The fields that a change into each state may touch, besides the version and the state.
MAY_CHANGE = {
    "UNPAID": {"expires_at_ms"},
    "PAID": {"payment_id", "paid_at_ms"},
    "SHIPPED": {"shipped_at_ms", "closed_at_ms"},
    "CANCELLED": {"close_reason", "closed_at_ms"},
    "EXPIRED": {"closed_at_ms"},
}
KEPT = {state: [at for at, name in enumerate(Snapshot._fields) if at > 1 and name not in changing]
        for state, changing in MAY_CHANGE.items()}


def versions_of(case: Case) -> dict[int, Snapshot]:
    """Each committed version that is known, from its event or from the row."""
    if not case.row:
        return {}
    last = case.row.order
    versions = {order.version: order for _, order in case.events if order.version < last.version}
    versions[last.version] = last
    return versions


def check_events(case: Case, versions: dict[int, Snapshot]) -> Iterator[Finding]:
    for routing_key, order in case.events:
        if versions.get(order.version) != order:
            yield "phantom-event", f"an event's version {order.version} did not commit"
        if routing_key != _routing_key(order):
            yield "misrouted-event", f"version {order.version} came as {routing_key}"
    announced = {order.version for _, order in case.events}
    for version in range(1, max(versions, default=0) + 1):
        if version not in announced:
            yield "missing-event", f"version {version} had no event"


def check_life(versions: dict[int, Snapshot]) -> Iterator[Finding]:
    for version, order in versions.items():
        before = versions.get(version - 1)
        if version > 1 and not before:
            continue
        if order.state not in SUCCESSORS.get(before.state if before else None, ()):
            yield "illegal-change", f"version {version} may not become {order.state}"
        elif before and [at for at in KEPT[order.state] if before[at] != order[at]]:
            yield "illegal-change", f"version {version} changed a field that it must keep"
        elif before and order.state == "UNPAID" and order.expires_at_ms <= before.expires_at_ms:
            yield "illegal-change", f"version {version} did not lengthen the pay window"
        if order.state == "PAID" and order.paid_at_ms >= order.expires_at_ms:
            yield "pay-window", "it was paid after its window closed"
        if order.state == "EXPIRED" and order.closed_at_ms < order.expires_at_ms:
            yield "pay-window", "it expired before its window closed"


def _routing_key(order: Snapshot) -> str:
    if order.state == "UNPAID":
        return "order.created" if order.version == 1 else "order.extended"
    return f"order.{order.state.lower()}"
