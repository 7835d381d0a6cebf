"""A change of stock is applied once and whole if it was acknowledged, and never if refused."""

from collections import Counter
from collections.abc import Iterator

from ..records import MISSPELT, UNKNOWN, Change, Finding, Movement, Record

MOVING = ("Adjust", "Receive", "Transfer")
# Of their entries in the history.
KINDS = {"Count": "COUNT", "Adjust": "ADJUSTMENT", "Receive": "RECEIPT", "Transfer": "TRANSFER",
         "Remove": "REMOVAL", "SetRules": "RULES", "SetLimit": "LIMIT", "SetWarehouse": ""}


def dated_rows(change: Change, record: Record) -> list[Movement]:
    return [row._replace(happened_at_ms=row.happened_at_ms or record.at_ms) for row in change.rows]


def check_change(change: Change, record: Record | None) -> Iterator[Finding]:
    """`record` is None if the database does not know its id."""
    for attempt in change.attempts:
        if not attempt.may_have_applied and attempt.outcome != _refusal_of(change):
            yield "false-refusal", f"{change.method} was answered {attempt.outcome}"
    for attempt in change.impostors:
        if attempt.outcome != "ALREADY_EXISTS" and attempt.outcome not in UNKNOWN:
            yield "refused-write", f"other content under its id was answered {attempt.outcome}"
    if record is None:
        if any(attempt.outcome == "OK" for attempt in change.attempts):
            yield "lost-write", f"{change.method} was answered OK and is not recorded"
        return
    if not any(attempt.may_have_applied for attempt in change.attempts):
        yield "refused-write", f"{change.method} was refused and is recorded"
    if _refusal_of(change) == "SIMILAR_WAREHOUSE":
        yield "refused-write", f"it has made the warehouse {MISSPELT}"
    if not _is_as_asked(change, record):
        yield flaw_of(change), f"{change.method} {change.rows} is recorded as {record.bookings}"


def flaw_of(change: Change) -> str:
    """The check that fails if it is recorded wrongly."""
    return "broken-transfer" if change.method == "Transfer" else "wrong-movement"


def _refusal_of(change: Change) -> str:
    """The one that it may meet, if any."""
    first = change.rows[0]
    if first.warehouse == MISSPELT:
        return "SIMILAR_WAREHOUSE"
    if change.method == "Adjust" and first.quantity < 0:
        return "BELOW_ZERO"
    return {"Transfer": "NOT_AVAILABLE", "Remove": "NOT_EMPTY"}.get(change.method, "")


def _is_as_asked(change: Change, record: Record) -> bool:
    """Only goods that move always leave an entry. `Shelves` judges the others that left none."""
    source, destination = change.rows[0].warehouse, change.rows[-1].warehouse
    others = {source: destination, destination: source} if change.method == "Transfer" else {}
    due = Counter((KINDS[change.method], *row, others.get(row.warehouse, ""))
                  for row in dated_rows(change, record))
    found = Counter((each.kind, each.sku, each.warehouse, each.quantity, each.happened_at_ms,
                     each.counterpart) for each in record.bookings)
    return found == due if change.method in MOVING else found <= due
