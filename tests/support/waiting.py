"""Waits on conditions."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Only a failing test waits this long. It outlasts two rounds of the longest back-off.
PATIENCE_S = float(os.environ.get("TEST_PATIENCE_S", 40))


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def wait_until(probe: Callable[[], T | None], what: str, timeout_s: float = PATIENCE_S) -> T:
    """Returns the first true value that `probe` gives."""
    deadline = time.monotonic() + timeout_s
    pause_s = 0.002
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s:g} s for {what}")
        time.sleep(pause_s)
        pause_s = min(pause_s * 1.5, 0.05)
    return value


def wait_for_value(probe: Callable[[], T], wanted: T, what: str,
                   timeout_s: float = PATIENCE_S) -> None:
    """Like `wait_until`, but a failure shows the value that was there instead."""
    try:
        wait_until(lambda: probe() == wanted, f"{what} to be {wanted!r}", timeout_s)
    except TimeoutError as error:
        raise TimeoutError(f"{error}; it is {probe()!r}") from None


def wait_for_clock(moment_ms: int) -> None:
    """Returns once the clock, which the private database shares, has reached `moment_ms`."""
    while (left_ms := moment_ms - now_ms()) > 0:
        time.sleep(left_ms / 1000)
