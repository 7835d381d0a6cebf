"""An order's events must tell its whole life, and nothing else."""

from collections.abc import Iterator

from ..records import Case, Finding, Snapshot


def versions_of(case: Case) -> dict[int, Snapshot]:
    """Each committed version that is known, from its event or from the order at the end."""
    last = case.order
    versions = {order.version: order for _, order in case.events if order.version < last.version}
    return versions | {last.version: last} if last.version else {}


def newest_acknowledged(case: Case, before_ms: int) -> int:
    return max((each.order.version for each in case.attempts
                if each.order and each.ended_ms < before_ms), default=0)


def check_events(case: Case, versions: dict[int, Snapshot]) -> Iterator[Finding]:
    kinds = {entry.version: entry.kind for entry in case.history}
    for routing_key, order in case.events:
        if versions.get(order.version) != order:
            yield "phantom-event", f"an event's version {order.version} did not commit"
        if routing_key != kinds.get(order.version, routing_key):
            yield "misrouted-event", f"version {order.version} came as {routing_key}"
    announced = {order.version for _, order in case.events}
    for version in range(1, case.order.version + 1):
        if version not in announced:
            yield "missing-event", f"version {version} had no event"
