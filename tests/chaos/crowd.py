"""Admits as many shoppers as the machine can serve.

A fixed crowd would idle a fast machine. On a slow one every Submit would outlast the delay and be
fenced, and the run would test nothing else.
"""

import asyncio
from statistics import median

TICK_S = 1.0


class Crowd:
    def __init__(self, least: int, most: int, wanted_latency_ms: int) -> None:
        self.size = self._least = least
        self.most = most
        self._wanted_latency_ms = wanted_latency_ms
        self._latencies_ms: list[int] = []
        self._resized = asyncio.Event()
        self.is_dismissed = False

    def note_submit(self, latency_ms: int) -> None:
        self._latencies_ms.append(latency_ms)

    async def admits(self, number: int) -> bool:
        """Waits until there is room for the shopper with this number, or the run is over."""
        while number >= self.size and not self.is_dismissed:
            await self._resized.wait()
        return not self.is_dismissed

    def dismiss(self) -> None:
        self.is_dismissed = True
        self._resized.set()

    async def regulate(self) -> None:
        while not self.is_dismissed:
            await asyncio.sleep(TICK_S)
            if not self._latencies_ms:
                continue
            factor = 1.2 if median(self._latencies_ms) < self._wanted_latency_ms else 0.85
            self.size = min(max(round(self.size * factor), self._least), self.most)
            self._latencies_ms.clear()
            self._resized.set()
            self._resized.clear()
