"""Words for people: a failure with its history, and the summary."""

import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .bodies import FIELDS
from .checker.changes import KINDS as STOCK_METHODS
from .nemesis import Strike
from .records import Case, Violation

WIDTH = 100
AROUND_MS = 3000
MOST_STRIKES = 30


def clock(moment_ms: int) -> str:
    """In UTC, like the services' logs."""
    return f"{time.strftime('%H:%M:%S', time.gmtime(moment_ms // 1000))}.{moment_ms % 1000:03}"


def describe_strike(strike: Strike) -> str:
    end = f"until {clock(strike.ended_ms)}" if strike.ended_ms else "not healed"
    return (f"FAULT {strike.fault.action} {strike.fault.target}, {end}"
            f"{'' if strike.has_hit else ', hit nothing'}")


def explain(violation: Violation, case: Case | None, strikes: Sequence[Strike]) -> str:
    timeline = list(_history(case)) if case else []
    moments = [*violation.moments_ms, *(moment for moment, _ in timeline)]
    near = [strike for strike in strikes if any(
        strike.began_ms - AROUND_MS <= moment <= (strike.ended_ms or moment) + AROUND_MS
        for moment in moments)]
    timeline += [(strike.began_ms, describe_strike(strike)) for strike in near[:MOST_STRIKES]]
    lines = [f"{violation.check}: {violation.subject}: {violation.detail}"]
    lines += [f"  {clock(moment)}  {text}" for moment, text in sorted(timeline)]
    if case:
        lines += [f"  event        {key}: {_describe(order)}" for key, order in case.events]
        lines += [f"  feed         {key}: version {order.version}" for key, order in case.feed]
        lines += [f"  hook         {_describe(each)}" for each in case.rulings]
        lines += [f"  order        {_describe(case.order)}",
                  f"  journal      {case.journal_length} entries, {case.owed_entries} owed",
                  f"  reservation  {_describe(case.reservation)}"]
        lines += [f"  movement     {_describe(each)}" for each in case.movements]
    return "\n".join(lines)


def row(label: str, text: str) -> str:
    wrapped = textwrap.fill(text, WIDTH, initial_indent=f"{label:<17}", subsequent_indent=" " * 17,
                            break_on_hyphens=False)
    return wrapped.replace("~", " ")


def tally(counts: Mapping[str, int]) -> str:
    """For `row`, which breaks no line at a tilde."""
    return ", ".join(
        f"{name} {count:,}".replace(" ", "~") for name, count in Counter(counts).most_common())


def call_rows(calls: Mapping[tuple[str, str], int]) -> Iterator[str]:
    yield row("calls", f"{sum(calls.values()):,}")
    for method in (*FIELDS, "Get", "History", "List", *STOCK_METHODS, "Availability",
                   "GetReservation"):
        yield row(f"  {method}", tally(
            {outcome: count for (called, outcome), count in calls.items() if called == method})
            or "none")


def fault_rows(strikes: Sequence[Strike]) -> Iterator[str]:
    hits = [strike.fault for strike in strikes if strike.has_hit]
    yield row("faults", f"{len(hits):,}, and {len(strikes) - len(hits)} more that hit nothing")
    for action in sorted({fault.action for fault in hits}):
        aims = Counter(fault.aim for fault in hits if fault.action == action)
        yield row(f"  {action}", tally(aims))


def _history(case: Case) -> Iterator[tuple[int, str]]:
    events = {order for _, order in case.events}
    for each in case.attempts:
        answer = f" v{each.order.version}" if each.order else ""
        if each.order and each.order not in events:
            answer = f" {_describe(each.order)}"
        yield each.sent_ms, (f"{each.request.method}({_describe(each.request, 'method')}) -> "
                             f"{each.outcome}{answer}, at {clock(each.ended_ms)}")
    for entry in case.history:
        yield entry.at_ms, f"History: {_describe(entry, 'at_ms')}"
    if case.reservation:
        yield case.reservation.locked_at_ms, "its stock was first locked"
        if case.reservation.settled_at_ms:
            yield case.reservation.settled_at_ms, f"its stock was {case.reservation.state}"


def _describe(record: Any, but: str = "") -> str:
    """Of a named tuple. It leaves out the fields that are empty."""
    if record is None:
        return "none"
    return " ".join(f"{name}={_value(name, value)}"
                    for name, value in record._asdict().items() if value and name != but)


def _value(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        return str([each if isinstance(each, str) else tuple(each) for each in value])
    return clock(value) if name.endswith("at_ms") else str(value)
