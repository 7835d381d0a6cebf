"""A customer who orders without pause, and retries on the other replica. Its waits are the gaps."""

import asyncio
import itertools
from collections.abc import Iterator, Sequence

from support.waiting import now_ms

from .. import bodies
from ..caller import Caller
from ..catalog import PLAIN
from ..logbook import Logbook
from ..records import UNKNOWN, Attempt, Line, Request, order_id

SUBMIT = Request("Submit", lines=(Line(PLAIN[-1], 1, 100),), customer_id="regular")
TIMEOUT_MS = 1500
REST_S = 0.05


class Regular:
    def __init__(self, replicas: Sequence[Caller], logbook: Logbook) -> None:
        self._replicas = itertools.cycle(replicas)
        self._logbook = logbook
        self._served_ms: list[int] = []
        self._has_left = False

    async def keep_ordering(self, numbers: Iterator[int]) -> None:
        wanted = ""
        while not self._has_left:
            await asyncio.sleep(REST_S)
            if not (replica := next(self._replicas)).is_connected:
                continue
            wanted = wanted or order_id(next(numbers))
            sent_ms, ended_ms, outcome, reply = await replica.call(
                "Submit", bodies.body_of(wanted, SUBMIT), TIMEOUT_MS)
            order = bodies.snapshot(reply) if reply else None
            self._logbook.attempts.add(wanted, Attempt(SUBMIT, sent_ms, ended_ms, outcome, order))
            if order:
                self._logbook.acknowledged_orders += 1
                self._served_ms.append(ended_ms)
            if outcome not in UNKNOWN:
                wanted = ""

    def leave(self) -> None:
        self._has_left = True

    @property
    def last_served_ms(self) -> int:
        return self._served_ms[-1] if self._served_ms else 0

    def orders_since(self, moment_ms: int) -> int:
        return sum(1 for _ in itertools.takewhile(moment_ms.__lt__, reversed(self._served_ms)))

    def longest_wait_ms(self, from_ms: int, to_ms: int) -> int:
        return longest_gap_ms([*self._served_ms, now_ms()], from_ms, to_ms)


def longest_gap_ms(moments_ms: Sequence[int], from_ms: int, to_ms: int) -> int:
    """Of those that reach into the span, each at its whole length."""
    return max((later - earlier for earlier, later in itertools.pairwise(moments_ms)
                if later > from_ms and earlier < to_ms), default=0)
