"""A bystander: calls at a steady pace, and never lets one slow call delay the next."""

import itertools
import math
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from support.client import Client, Reply
from support.waiting import PATIENCE_S
from support.wire import Body

# The contract's default.
TIMEOUT_MS = 5000


@dataclass
class Sample:
    started_s: float
    ended_s: float = math.inf
    code: str = "NO_ANSWER"

    @property
    def latency_ms(self) -> float:
        return (self.ended_s - self.started_s) * 1000

    def end(self, payload: Future[bytes]) -> None:
        self.ended_s = time.time()
        if payload.exception() is None:
            self.code = Reply.decode(payload.result()).code


class Probe:
    """Has a connection of its own. Times are Unix seconds, like the database's."""

    def __init__(self, like: Client, method: str, bodies: Iterable[Body], period_s: float) -> None:
        self._client = Client(like.url, like.service, like.token)
        self._samples: list[Sample] = []
        self._is_over = threading.Event()
        self._thread = ThreadPoolExecutor(1)
        self._calling = self._thread.submit(self._call, method, bodies, period_s)

    def stop(self) -> list[Sample]:
        self.close()
        self._calling.result()
        return self._samples

    def close(self) -> None:
        self._is_over.set()
        self._thread.shutdown()
        self._client.close()

    def _call(self, method: str, bodies: Iterable[Body], period_s: float) -> None:
        payloads = []
        for body in bodies:
            if self._is_over.wait(period_s):
                break
            self._samples.append(sample := Sample(time.time()))
            payloads.append(self._client.start(method, TIMEOUT_MS, **body).payload)
            payloads[-1].add_done_callback(sample.end)
        wait(payloads, PATIENCE_S)


def latency_ms(samples: Iterable[Sample], fraction: float) -> float:
    latencies = sorted(sample.latency_ms for sample in samples)
    return latencies[math.ceil(fraction * len(latencies)) - 1] if latencies else math.nan


def longest_gap_s(moments_s: Iterable[float], start_s: float, end_s: float) -> float:
    within = sorted(moment for moment in moments_s if start_s < moment < end_s)
    return max(later - earlier for earlier, later in itertools.pairwise([start_s, *within, end_s]))
