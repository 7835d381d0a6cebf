"""What something may have been at each moment."""

from bisect import bisect_left, bisect_right
from typing import Generic, TypeVar

State = TypeVar("State")


class Timeline(Generic[State]):
    def __init__(self, first: State) -> None:
        self._states = [first]
        # For each later state, the span in which it began.
        self._earliest_ms: list[int] = []
        self._latest_ms: list[float] = []

    @property
    def last(self) -> State:
        return self._states[-1]

    def add(self, state: State, earliest_ms: int, latest_ms: float) -> None:
        """Each comes after the last."""
        self._states.append(state)
        self._earliest_ms.append(earliest_ms)
        self._latest_ms.append(latest_ms)

    def between(self, from_ms: int, to_ms: int) -> list[State]:
        """Those that may have held at some moment of that span, its ends included."""
        first = bisect_left(self._latest_ms, from_ms)
        return self._states[first:max(bisect_right(self._earliest_ms, to_ms), first) + 1]
