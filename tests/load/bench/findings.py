"""What a part of the benchmark hands back, and how that is printed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from .measurement import Measurement, Spread, latencies, rates


@dataclass(frozen=True)
class Target:
    what: str
    wanted: str
    found: str
    is_met: bool


@dataclass(frozen=True)
class Curve:
    name: str
    # By the number of clients.
    rates: dict[int, Spread]
    p99s_ms: dict[int, Spread]

    @classmethod
    def of(cls, name: str, runs: Mapping[int, list[Measurement]]) -> "Curve":
        return cls(name, {clients: rates(each) for clients, each in runs.items()},
                   {clients: latencies(each, "p99") for clients, each in runs.items()})


@dataclass(frozen=True)
class Findings:
    title: str
    # The first row is the header.
    table: list[list[str]]
    targets: list[Target]
    # By their titles.
    more_tables: dict[str, list[list[str]]] = field(default_factory=dict)
    curves: list[Curve] = field(default_factory=list)


def at_least(what: str, found: float, least: float, of: str) -> Target:
    return Target(what, f"at least {least:g} times {of}", f"{found:.2f} times", found >= least)


def at_most(what: str, found: float, most: float, of: str) -> Target:
    return Target(what, f"at most {most:g} times {of}", f"{found:.2f} times", found <= most)


def steady_backlogs(what: str, runs: Sequence[Measurement]) -> Target:
    if not all(run.backlogs for run in runs):
        return Target(f"{what}: backlogs", "none grows", "too few samples", False)
    grown = [f"{name} {backlog.early:.1f} to {backlog.late:.1f}"
             for run in runs for name, backlog in run.backlogs.items() if backlog.grew]
    return Target(f"{what}: backlogs", "none grows", "; ".join(grown) or "none grew", not grown)


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """Aligned, so that it reads well on a terminal too."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        f"| {' | '.join(cell.ljust(width) for cell, width in zip(row, widths))} |" for row in ruled)


def target_table(targets: Iterable[Target]) -> list[list[str]]:
    return [["", "what", "target", "found"]] + [
        ["met" if each.is_met else "MISSED", each.what, each.wanted, each.found]
        for each in targets]
