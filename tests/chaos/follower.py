"""Reads one service's feed by its cursor, from whichever replica answers."""

import asyncio

from support.waiting import now_ms
from support.wire import Body

from .caller import Answer, Caller
from .final_state import ask
from .logbook import Logbook
from .records import UNKNOWN, Violation

PAGE_SIZE = 1000
WAIT_MS = 500
TIMEOUT_MS = 3000
PAUSE_S = 0.05


class Follower:
    def __init__(self, logbook: Logbook) -> None:
        self._logbook = logbook
        self._cursor = ""
        self._refusals: list[Violation] = []

    async def follow(self, service: Caller) -> None:
        """Until it is cancelled."""
        while True:
            answer = await service.call("Events", self._request(WAIT_MS), TIMEOUT_MS)
            if answer.outcome in UNKNOWN or not self._take(answer):
                await asyncio.sleep(PAUSE_S)

    async def finish(self, service: Caller) -> list[Violation]:
        """Reads all that has committed."""
        while self._take(await ask(service, "Events", self._request(0))):
            pass
        return self._refusals

    def _request(self, wait_ms: int) -> Body:
        return {"after": self._cursor, "page_size": PAGE_SIZE, "wait_ms": wait_ms}

    def _take(self, answer: Answer) -> bool:
        """Says whether there were events."""
        if not answer.body:
            self._refusals = self._refusals or [
                Violation("refused-cursor", self._cursor, answer.outcome, (now_ms(),))]
            return False
        self._cursor = answer.body["cursor"]
        for event in answer.body["events"]:
            self._logbook.add_from_feed(event)
        return bool(answer.body["events"])
