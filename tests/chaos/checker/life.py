"""Each version of an order must be what one client's request makes of the version before.

History says which id made a version. What that id asked for comes from the clients alone.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..records import ABSENT, Case, Entry, Finding, Request, Ruling, Snapshot
from .allocations import check_allocations
from .history import check_entry
from .rules import consequence, objections

METHODS = {
    "order.created": "Submit", "order.extended": "Extend", "order.confirmed": "Confirm",
    "order.paid": "Pay", "order.amended": "Amend", "order.partly_shipped": "Ship",
    "order.shipped": "Ship", "order.returned": "Return", "order.cancelled": "Cancel",
}
# Stands for the request behind a version that needs none, or for which none was found.
UNASKED = Request("")
AMOUNTS = {"lines", "total", "paid_total"}


class Step(NamedTuple):
    before: Snapshot
    request: Request
    after: Snapshot
    entry: Entry


def retrace(case: Case, versions: dict[int, Snapshot]) -> tuple[list[Step], list[Finding]]:
    """Stops at a version that has no event or no entry, which other checks report."""
    steps: list[Step] = []
    findings: list[Finding] = []
    for version, entry in enumerate(case.history, 1):
        if entry.version != version or version not in versions:
            break
        step = Step(versions.get(version - 1, ABSENT), UNASKED, versions[version], entry)
        if entry.kind not in METHODS:
            found = list(_check_ending(case, step))
        elif suspects := [step._replace(request=each) for each in _requests_behind(case, entry)]:
            # An id may have been sent with several contents.
            found, step = min(((list(_check_step(case, each, steps)), each) for each in suspects),
                              key=lambda pair: len(pair[0]))
        else:
            found = [("refused-write", f"{entry.kind} was refused or unasked")]
        findings += [(check, f"version {version}: {detail}") for check, detail in found]
        steps.append(step)
    for key, count in Counter(each.change_id or each.payment_id for each in case.history).items():
        if key and count > 1:
            findings.append(("applied-twice", f"{key} made {count} versions"))
    return steps, findings


def _requests_behind(case: Case, entry: Entry) -> dict[Request, None]:
    """Those that were acknowledged come first."""
    return dict.fromkeys(
        each.request for each in sorted(case.attempts, key=lambda each: each.outcome != "OK")
        if each.may_have_applied and each.sent_ms <= entry.at_ms
        and each.request.method == METHODS[entry.kind]
        and each.request.key == (entry.change_id or entry.payment_id))


def _check_step(case: Case, step: Step, earlier: list[Step]) -> Iterator[Finding]:
    before, request, after, entry = step
    if reasons := list(objections(before, request)):
        yield "illegal-change", f"{request.method} should have been refused with {reasons}"
    expected = consequence(before, request, after)
    for name, due, found in zip(Snapshot._fields, expected, after) if expected != after else ():
        if due != found and name in AMOUNTS:
            yield "wrong-amount", f"{name} should be {due}"
        elif due != found:
            yield "illegal-change", f"{name} should be {due!r}"
    if request.method != "Amend" and before[1:] == after[1:]:
        yield "illegal-change", "nothing changed"
    if before.state == "UNPAID" and entry.at_ms >= before.expires_at_ms:
        yield "pay-window", f"{request.method} was taken after its window closed"
    needs_hook = request.method in ("Submit", "Amend") or before.state == "EXPIRED"
    if needs_hook and Ruling(after.version, after.lines, True) not in case.rulings:
        yield "unapproved", "the hook did not approve these lines as this version"
    submit = earlier[0].request if earlier else request
    yield from check_allocations(before, request, after, submit.warehouses)
    yield from check_entry(entry, before, request, after)


def _check_ending(case: Case, step: Step) -> Iterator[Finding]:
    before, _, after, entry = step
    if entry.kind == "order.aborted":
        if before != ABSENT or after.state != "ABORTED":
            yield "illegal-change", f"{before.state} may not be aborted"
        if not case.attempts:
            yield "refused-write", "no client has used this id"
    elif before.state != "UNPAID" or after != before._replace(
            version=after.version, state="EXPIRED", closed_at_ms=after.closed_at_ms):
        yield "illegal-change", f"this is no expiry of an order that is {before.state}"
    elif after.closed_at_ms < after.expires_at_ms:
        yield "pay-window", "it expired before its window closed"
