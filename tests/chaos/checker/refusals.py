"""A refusal must have been true at some moment of its call, and a lasting one must last."""

from collections.abc import Collection, Iterator

from ..records import ABSENT, Attempt, Case, Finding, Snapshot
from .answers import is_same_change
from .events import newest_acknowledged
from .life import Step
from .rules import objections
from .units import may_grow

# After these a client refunds the payment, or gives the change up.
LASTING = {
    "Submit": {"HOOK_REFUSED", "ABORTED"},
    "Amend": {"HOOK_REFUSED", "ABORTED"},
    "Pay": {"ALREADY_PAID", "ORDER_EXPIRED", "ORDER_CLOSED"},
}


def check_refusals(case: Case, steps: list[Step], limited: Collection[str]) -> Iterator[Finding]:
    for attempt in case.attempts:
        if attempt.may_have_applied:
            continue
        request, outcome = attempt.request, attempt.outcome
        told = f"{request.method} {request.key} was answered {outcome}"
        taken = next((step for step in steps if is_same_change(request, step.request)), None)
        if taken and outcome in LASTING.get(request.method, ()):
            may_revive = outcome == "ORDER_EXPIRED" and not request.revive
            if not (may_revive and taken.before.state == "EXPIRED"):
                yield "refused-write", f"{told}, and made version {taken.after.version}"
        is_repeat = taken and taken.after.version <= newest_acknowledged(case, attempt.sent_ms)
        if is_repeat and (request.key or request.method == "Submit"):
            yield "false-refusal", f"{told}, although it had been applied"
        elif not _is_justified(attempt, case, steps, limited):
            yield "false-refusal", told


def _is_justified(
    attempt: Attempt, case: Case, steps: list[Step], limited: Collection[str]
) -> bool:
    request, outcome = attempt.request, attempt.outcome
    namesakes = [each for each in case.attempts if each.request.key == request.key
                 and (request.key or each.request.method == request.method)]
    match request.method, outcome:
        case "Submit" | "Amend" | "Ship" | "Return", "ALREADY_EXISTS":
            return any(each.request != request for each in namesakes)
        case "Submit", "OUT_OF_STOCK" | "UNKNOWN_SKU":
            return may_grow(request) and not newest_acknowledged(case, attempt.sent_ms)
        case "Submit" | "Amend", "LIMIT_REACHED" | "CUSTOMER_REQUIRED":
            customer_id = request.customer_id if request.method == "Submit" else (
                case.order.customer_id)
            return (bool(customer_id) == (outcome == "LIMIT_REACHED") and may_grow(request)
                    and any(each.sku in limited for each in request.lines))
        case "Submit", "HOOK_REFUSED":
            return case.order.state == "ABORTED" and not all(
                each.is_approved for each in case.rulings)
        case "Amend", "OUT_OF_STOCK" | "UNKNOWN_SKU":
            return may_grow(request)
        case "Amend", "ABORTED":
            return any(may_grow(each.request) for each in namesakes)
        case "Amend", "HOOK_REFUSED":
            return any(each.version > 1 and not each.is_approved for each in case.rulings)
    # The refusal of an Amend or a payment may be on record since its id was first sent.
    is_recorded = request.method in ("Amend", "Pay")
    since_ms = min(each.sent_ms for each in namesakes) if is_recorded else attempt.sent_ms
    # A revival may fail for any reason, and is then refused like a plain payment.
    return any(outcome in objections(order, request._replace(revive=False))
               for order in _versions_between(since_ms, attempt.ended_ms, case, steps))


def _versions_between(from_ms: int, to_ms: int, case: Case, steps: list[Step]) -> list[Snapshot]:
    """Those that may have been the newest at some moment of that span."""
    begun = [step.after for step in steps if to_ms >= (
        step.after.expires_at_ms if step.after.state == "EXPIRED" else step.entry.at_ms)]
    return [ABSENT, *begun][newest_acknowledged(case, from_ms):]
