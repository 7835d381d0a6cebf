"""Two ends that events arrive at. Neither decodes them, to leave the cores to the services."""

import re
import socket
import threading
from array import array
from collections.abc import Iterable

import msgpack  # type: ignore[import]

from support.client import Client, Reply
from support.listener import Listener
from support.waiting import PATIENCE_S, now_ms

from .measurement import Measurement
from .watch import BrokenRun

WAIT_MS = 250
PACKED_TIME = re.compile(rb"\xa5at_ms\xcf(.{8})", re.DOTALL)
PACKED_CURSOR = msgpack.packb("cursor")
JSON_TIME = re.compile(rb'"at_ms": ?(\d+)')


class Arrivals:
    """For each event, its `at_ms` and how much later it came."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._times_ms, self._delays_ms = array("q"), array("q")
        self._newest_ms = 0
        self.fault = ""

    def __len__(self) -> int:
        return len(self._times_ms)

    def add(self, times_ms: Iterable[int]) -> None:
        arrived_ms, times = now_ms(), list(times_ms)
        with self._lock:
            self._times_ms.extend(times)
            self._delays_ms.extend(arrived_ms - each for each in times)
            self._newest_ms = max([self._newest_ms, *times])

    def has_reached(self, moment_ms: int) -> bool:
        if self.fault:
            raise BrokenRun(self.fault)
        return self._newest_ms >= moment_ms

    def delays_ms(self, run: Measurement) -> list[int]:
        """Of the events of the measured time, as they came."""
        start_ms = run.summary["started_at_ms"]
        end_ms = start_ms + run.summary["seconds"] * 1000
        with self._lock:
            return [delay_ms for at_ms, delay_ms in zip(self._times_ms, self._delays_ms)
                    if start_ms <= at_ms <= end_ms]


class LongPoll:
    """Follows a feed from now on, with one call at a time."""

    def __init__(self, like: Client, page_size: int) -> None:
        self.arrivals = Arrivals()
        self._client = Client(like.url, like.service, like.token)
        self._cursor = self._client.ok("Events", from_now=True)["cursor"]
        self._page_size = page_size
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._client.close()

    def _follow(self) -> None:
        try:
            while not self._closing.is_set():
                self._read_page()
        except (BrokenRun, OSError) as error:
            self.arrivals.fault = f"the reader failed: {error!r}"

    def _read_page(self) -> None:
        reply = self._client.start("Events", after=self._cursor, page_size=self._page_size,
                                   wait_ms=WAIT_MS).payload.result(PATIENCE_S)
        self.arrivals.add(int.from_bytes(each, "big") for each in PACKED_TIME.findall(reply))
        _, key, rest = reply.rpartition(PACKED_CURSOR)
        if not key:
            raise BrokenRun(Reply.decode(reply))
        unpacker = msgpack.Unpacker()
        unpacker.feed(rest)
        self._cursor = unpacker.unpack()


class Receiver(Listener):
    """Accepts every webhook."""

    def __init__(self) -> None:
        self.arrivals = Arrivals()
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}/events"

    def _serve(self, peer: socket.socket) -> None:
        with peer.makefile("rb") as stream:
            size = 0
            for line in stream:
                if line.lower().startswith(b"content-length:"):
                    size = int(line.partition(b":")[2])
                elif line == b"\r\n":
                    body = stream.read(size)
                    peer.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
                    self.arrivals.add(map(int, JSON_TIME.findall(body)))
