"""A read that begins after a change was acknowledged must show it, on any replica."""

from collections.abc import Iterator

from ..records import Finding, Snapshot


def check_read(
    method: str, acknowledged: Snapshot, outcome: str, version: int
) -> Iterator[Finding]:
    """`version` is the newest in the answer. A reservation has none, and need only exist."""
    told = f"{method} began after version {acknowledged.version} was acknowledged"
    if outcome == "NOT_FOUND":
        yield "stale-read", f"{told}, and was answered NOT_FOUND"
    elif outcome != "OK":
        yield "false-refusal", f"{method} was answered {outcome}"
    elif method != "GetReservation" and version < acknowledged.version:
        yield "stale-read", f"{told}, and gave version {version}"
