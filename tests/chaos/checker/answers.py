"""What clients were told about an order must be true, and each change must have been asked for."""

from collections.abc import Iterator

from ..records import ALWAYS_REFUSED, UNKNOWN, VOID, Attempt, Case, Snapshot
from .events import Finding


def check_answers(case: Case, versions: dict[int, Snapshot]) -> Iterator[Finding]:
    for attempt in case.attempts:
        method, outcome, order = attempt.method, attempt.outcome, attempt.order
        if outcome in UNKNOWN:
            continue
        earlier = [each.order for each in case.attempts
                   if each.order and each.ended_ms < attempt.sent_ms]
        if not order:
            if not _is_justified(attempt, case, earlier):
                yield "false-refusal", f"{method} was answered {outcome}"
            continue
        # A version in the middle with no event is reported as that.
        is_unannounced = order.version not in versions and order.version < max(versions, default=0)
        if versions.get(order.version) != order and not is_unannounced:
            yield "lost-write", f"{method} was answered with a version {order.version} that is gone"
        if not _shows_effect(attempt, order):
            yield "lost-write", f"{method} was answered OK and did not take effect"
        if earlier and max(earlier).version > order.version:
            yield "stale-answer", f"{method} was answered with an older version than a call before"


def check_causes(case: Case, versions: dict[int, Snapshot]) -> Iterator[Finding]:
    asked = {(each.method, each.argument) for each in case.attempts if each.may_have_applied}
    for version, order in versions.items():
        match order.state:
            case "UNPAID" if version == 1:
                has_cause = ("Submit", order.content) in asked
            case "UNPAID":
                has_cause = ("Extend", order.expires_at_ms) in asked
            case "PAID":
                has_cause = ("Pay", order.payment_id) in asked
            case "SHIPPED":
                has_cause = ("Ship", order.shipped_at_ms) in asked or ("Ship", 0) in asked
            case "CANCELLED":
                has_cause = ("Cancel", order.close_reason) in asked
            case _:
                has_cause = bool(case.attempts)
        if not has_cause:
            yield "refused-write", f"version {version} ({order.state}) was refused or unasked"
    if case.row and case.row.content.note == ALWAYS_REFUSED and case.row.order.state != "ABORTED":
        yield "refused-write", "it was saved without the hook's approval"


def _shows_effect(attempt: Attempt, order: Snapshot) -> bool:
    match attempt.method:
        case "Submit":
            return order.content == attempt.argument and order.state != "ABORTED"
        case "Pay":
            return order.payment_id == attempt.argument
        case "Extend":
            return order.state == "UNPAID" and order.expires_at_ms >= int(attempt.argument)
        case "Cancel":
            return order.state in VOID
    return order.state == "SHIPPED"


def _is_justified(attempt: Attempt, case: Case, earlier: list[Snapshot]) -> bool:
    """A refusal for a lasting cause must hold at the end; others must fit what was known before."""
    state = case.row.order.state if case.row else None
    payment_id = case.row.order.payment_id if case.row else ""
    match attempt.method, attempt.outcome:
        case "Submit", "OUT_OF_STOCK" | "UNKNOWN_SKU":
            return not earlier
        case "Submit", "ABORTED" | "HOOK_REFUSED":
            return state == "ABORTED"
        case "Submit", "ALREADY_EXISTS":
            return any(each.method == "Submit" and each.argument != attempt.argument
                       for each in case.attempts)
        case "Pay" | "Extend" | "Ship", "NOT_FOUND":
            return not earlier
        case "Pay" | "Extend", "ALREADY_PAID":
            return payment_id not in ("", attempt.argument)
        case "Pay" | "Extend", "ORDER_EXPIRED":
            return state == "EXPIRED"
        case "Pay" | "Extend" | "Ship", "ORDER_CLOSED":
            return state in VOID and payment_id != attempt.argument
        case "Ship", "NOT_PAID":
            return all(order.state == "UNPAID" for order in earlier)
        case "Cancel", "ALREADY_SHIPPED":
            return state == "SHIPPED"
    return False
