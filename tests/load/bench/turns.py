"""Measures things side by side in short turns, since the machine's speed drifts in seconds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from support.wire import Body

from .measurement import ratio
from .pace import IN_FLIGHT
from .pump import pump
from .rig import Site

K = TypeVar("K")
T = TypeVar("T")


@dataclass(frozen=True)
class Phase:
    rate: float
    # For each order, with the checks and deductions that the call causes.
    cpu_us: float


def order_phase(site: Site, method: str, bodies: list[Body]) -> Phase:
    cpu_before_s = site.cpu_s()
    moments_s = pump(site.order, method, bodies, IN_FLIGHT)
    site.drain()
    return Phase(ratio(len(moments_s), moments_s[-1]),
                 (site.cpu_s() - cpu_before_s) * 1e6 / len(bodies))


def interleave(rounds: int, entrants: Mapping[K, Callable[[], T]]) -> dict[K, list[T]]:
    """Every other round runs backwards, so that a drift hits all alike."""
    results: dict[K, list[T]] = {name: [] for name in entrants}
    for number in range(rounds):
        for name in list(entrants)[::-1 if number % 2 else 1]:
            results[name].append(entrants[name]())
    return results


def take_turns(rounds: int, entrants: Mapping[str, Callable[[int], T]]) -> dict[str, list[T]]:
    """Each is given the round's number. Round 0 warms up, and is left out."""
    results: dict[str, list[T]] = {name: [] for name in entrants}
    for number in range(1 + rounds):
        for name in list(entrants)[::1 if number % 2 else -1]:
            results[name].append(entrants[name](number))
    return {name: turns[1:] for name, turns in results.items()}
