"""A call that was answered OK must have taken effect, for good."""

from collections.abc import Iterator

from ..records import VOID, Case, Finding, Request, Snapshot
from .events import newest_acknowledged
from .life import Step


def check_answers(
    case: Case, versions: dict[int, Snapshot], steps: list[Step]
) -> Iterator[Finding]:
    for request, sent_ms, _, _, order in case.attempts:
        if not order:
            continue
        method, version = request.method, order.version
        # A version in the middle with no event is reported as that.
        if versions.get(version, order) != order or version > case.order.version:
            yield "lost-write", f"{method} was answered with a version {version} that is gone"
        elif version <= len(steps) and not _has_applied(request, order, steps):
            yield "lost-write", f"{method} {request.key} was answered OK and did not take effect"
        if newest_acknowledged(case, sent_ms) > version:
            yield "stale-answer", f"{method} was answered with an older version than a call before"


def is_same_change(one: Request, other: Request) -> bool:
    """A payment may come again with or without `revive`."""
    return one == other or one.method == other.method == "Pay" and one.key == other.key


def _has_applied(request: Request, order: Snapshot, steps: list[Step]) -> bool:
    match request.method:
        case "Extend":
            return order.state == "CONFIRMED" or (
                order.state == "UNPAID" and order.expires_at_ms >= request.at_ms)
        case "Confirm":
            return order.state == "SHIPPED" or bool(order.confirmed_at_ms)
        case "Cancel":
            # Not even an expired order revives after it.
            return order.state in VOID and order.version == len(steps)
        case "Ship" if not request.goods:
            return order.state == "SHIPPED"
    return any(is_same_change(request, step.request) for step in steps[:order.version])
