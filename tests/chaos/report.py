"""Words for people: a failure with its history, and the summary."""

import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from .nemesis import Strike
from .records import Case, Snapshot, Violation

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
        lines += [f"  row          {_describe(case.row.order) if case.row else None}"]
        if case.row:
            lines += [f"  content      {case.row.content}",
                      f"  allocations  {case.row.allocations}"]
        lines += [f"  reservation  {case.reservation}", f"  deductions   {case.deductions}"]
    return "\n".join(lines)


def row(label: str, text: str) -> str:
    wrapped = textwrap.fill(text, WIDTH, initial_indent=f"{label:<14}", subsequent_indent=" " * 14,
                            break_on_hyphens=False)
    return wrapped.replace("~", " ")


def tally(counts: Mapping[str, int]) -> str:
    """For `row`, which breaks no line at a tilde."""
    return ", ".join(
        f"{name} {count:,}".replace(" ", "~") for name, count in Counter(counts).most_common())


def call_rows(calls: Mapping[tuple[str, str], int]) -> Iterator[str]:
    yield row("calls", f"{sum(calls.values()):,}")
    for method in ("Submit", "Pay", "Extend", "Cancel", "Ship", "Count", "Adjust"):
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
    for each in case.attempts:
        answer = f" {_describe(each.order)}" if each.order else ""
        yield each.sent_ms, (f"{each.method}({each.argument}) -> {each.outcome}{answer}, "
                             f"at {clock(each.ended_ms)}")
    if case.row and case.row.order.closed_at_ms:
        yield case.row.order.closed_at_ms, f"the order became {case.row.order.state}"
    if case.reservation:
        yield case.reservation.locked_at_ms, "its stock was locked"
        if case.reservation.settled_at_ms:
            yield case.reservation.settled_at_ms, f"its stock was {case.reservation.state}"


def _describe(order: Snapshot) -> str:
    details = (f"{name.removesuffix('_at_ms')}={clock(value) if name.endswith('_ms') else value}"
               for name, value in list(order._asdict().items())[2:] if value)
    return f"v{order.version} {order.state} {' '.join(details)}"
