"""Waiting for a condition, and the two ways in which the demo ends early."""

import signal
import time
from collections.abc import Callable

PATIENCE_S = 30
POLL_S = 0.1

_signals: list[int] = []


class Failure(Exception):
    """Something did not happen as it should."""


class Interrupted(Exception):
    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


def defer_signals() -> None:
    """Makes signals wait for `check_signals`, so that none can cut a start or a clean-up short."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: _signals.append(received))


def check_signals() -> None:
    if _signals:
        raise Interrupted(_signals[0])


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        check_signals()
        if time.monotonic() > deadline:
            raise Failure(f"waited {PATIENCE_S} s for {what}")
        time.sleep(POLL_S)


def expect(actual: object, wanted: object, what: str) -> None:
    if actual != wanted:
        raise Failure(f"{what} should be {wanted}, but is {actual}")
