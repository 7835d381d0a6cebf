"""One run's figures, and the arithmetic on several."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

# A backlog whose name ends so is in seconds; the others count entries.
LAG = "lag (s)"


@dataclass(frozen=True)
class Sample:
    at_s: float
    cpu_s: dict[str, float]
    backlogs: dict[str, float]


@dataclass(frozen=True)
class Backlog:
    """Its mean in the first third of a run and in the last, and its peak."""

    early: float
    late: float
    peak: float
    grew: bool


@dataclass(frozen=True)
class Measurement:
    label: str
    # What the program printed.
    summary: dict[str, Any]
    cores: dict[str, float]
    backlogs: dict[str, Backlog]
    peak_mib: dict[str, float] = field(default_factory=dict)

    @property
    def rate(self) -> float:
        return float(self.summary["orders_per_second"])

    @property
    def clients(self) -> int:
        return int(self.summary["concurrency"])

    def latency_ms(self, percentile: str) -> float:
        return float(self.summary["latency_ms"][percentile])

    def cpu_us(self, *processes: str) -> float:
        """For each order."""
        return ratio(sum(self.cores.get(name, 0) for name in processes) * 1e6, self.rate)


@dataclass(frozen=True)
class Spread:
    median: float
    least: float
    most: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        ordered = sorted(values)
        return cls(statistics.median(ordered), ordered[0], ordered[-1])

    def __format__(self, style: str) -> str:
        if self.least == self.most:
            return f"{self.median:{style}}"
        return f"{self.median:{style}} ({self.least:{style}} to {self.most:{style}})"


def ratio(a: float, b: float) -> float:
    """NaN, which meets no target, if there is nothing to divide by."""
    return a / b if b else float("nan")


def rates(runs: Iterable[Measurement]) -> Spread:
    return Spread.of(run.rate for run in runs)


def latencies(runs: Iterable[Measurement], percentile: str) -> Spread:
    return Spread.of(run.latency_ms(percentile) for run in runs)


def fastest(entrants: Iterable[list[Measurement]]) -> list[Measurement]:
    return max(entrants, key=lambda runs: rates(runs).median)


def trend(name: str, values: Sequence[float]) -> Backlog:
    third = max(len(values) // 3, 1)
    early, late = statistics.mean(values[:third]), statistics.mean(values[-third:])
    # Work is done in batches, so a backlog that keeps up still swings by this much.
    swing = 0.5 if name.endswith(LAG) else 64
    return Backlog(early, late, max(values), late > 1.25 * early + swing)


def digest(label: str, summary: dict[str, Any], samples: Sequence[Sample]) -> Measurement:
    """Leaves out the samples from before and after the measured time."""
    start_s = summary["started_at_ms"] / 1000
    inside = [each for each in samples if start_s <= each.at_s <= start_s + summary["seconds"]]
    if len(inside) < 2:
        return Measurement(label, summary, {}, {})
    first, last = inside[0], inside[-1]
    cores = {name: (used - first.cpu_s[name]) / (last.at_s - first.at_s)
             for name, used in last.cpu_s.items()}
    backlogs = {name: trend(name, [each.backlogs[name] for each in inside])
                for name in first.backlogs}
    return Measurement(label, summary, cores, backlogs)
