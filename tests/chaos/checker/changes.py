"""A count or an adjustment is applied once if it was acknowledged, and never if it was refused."""

from collections.abc import Iterator

from ..records import UNKNOWN, Change, Finding, Movement


def check_change(change: Change, recorded: list[Movement] | None) -> Iterator[Finding]:
    """`recorded` is its movements, or None if the database does not know its id."""
    for attempt in change.attempts:
        may_be_short = change.method == "Adjust" and change.rows[0].quantity < 0
        if not attempt.may_have_applied and not (attempt.outcome == "BELOW_ZERO" and may_be_short):
            yield "false-refusal", f"{change.method} was answered {attempt.outcome}"
    for attempt in change.impostors:
        if attempt.outcome != "ALREADY_EXISTS" and attempt.outcome not in UNKNOWN:
            yield "refused-write", f"other content under its id was answered {attempt.outcome}"
    if recorded is None:
        if any(attempt.outcome == "OK" for attempt in change.attempts):
            yield "lost-write", f"{change.method} was answered OK and is not recorded"
        return
    if not any(attempt.may_have_applied for attempt in change.attempts):
        yield "refused-write", f"{change.method} was refused and is recorded"
    # A count that is older than a level's latest leaves no movement.
    is_complete = change.method == "Count" or bool(recorded)
    if not is_complete or len(set(recorded)) < len(recorded) or set(recorded) - set(change.rows):
        yield "wrong-movement", f"{change.rows} is recorded as {recorded}"
