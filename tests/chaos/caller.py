"""Calls the replicas of one service, with one connection to each."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgpack  # type: ignore[import]

from support import wire
from support.waiting import now_ms
from support.wire import Body

from .channel import Channel

TICK_S = 0.05
# Lets the server's own DEADLINE_EXCEEDED arrive first.
GRACE_MS = 100
SILENCE_MS = 4000
CONNECT_TIMEOUT_S = 2


class Answer(NamedTuple):
    sent_ms: int
    ended_ms: int
    outcome: str
    body: Body | None


class Connection(Channel):
    def __init__(self) -> None:
        super().__init__(wire.REQUESTER)
        # Each with its deadline.
        self.calls: dict[int, tuple[asyncio.Future[Body], int]] = {}
        self._heard_ms = now_ms()

    @property
    def is_ready(self) -> bool:
        return self.is_open and not self._to_skip

    def data_received(self, data: bytes) -> None:
        self._heard_ms = now_ms()
        super().data_received(data)

    def message_received(self, request_id: int, payload: bytes) -> None:
        self._end(request_id, msgpack.unpackb(payload))

    def connection_lost(self, error: Exception | None) -> None:
        for request_id in list(self.calls):
            self._end(request_id, {"code": "CONNECTION_LOST"})

    def expire(self) -> None:
        now = now_ms()
        overdue = [key for key, (_, deadline_ms) in self.calls.items() if deadline_ms < now]
        for request_id in overdue:
            self._end(request_id, {"code": "NO_REPLY"})
        if (overdue or not self.is_ready) and now - self._heard_ms > SILENCE_MS:
            self.close()

    def _end(self, request_id: int, reply: Body) -> None:
        call = self.calls.pop(request_id, None)
        if call and not call[0].done():
            call[0].set_result(reply)


class Caller:
    def __init__(
        self, service: str, ports: Sequence[int], token: str, tally: Counter[tuple[str, str]]
    ) -> None:
        self._service = service
        self._metadata = {"token": token}
        self._tally = tally
        self._connections = {port: Connection() for port in ports}
        self._ids = itertools.count(1 << 31)
        self._pack = msgpack.Packer().pack
        self._may_call = asyncio.Event()

    async def keep_connected(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for port in self._connections:
                tasks.create_task(self._keep_connected_to(port))

    @property
    def is_connected(self) -> bool:
        return self._choose() is not None

    async def call(self, method: str, body: Body, timeout_ms: int) -> Answer:
        """Tries once, as soon as a replica is connected."""
        while not (connection := self._choose()):
            self._may_call.clear()
            await self._may_call.wait()
        request_id, sent_ms = next(self._ids), now_ms()
        future: asyncio.Future[Body] = asyncio.get_running_loop().create_future()
        connection.calls[request_id] = future, sent_ms + timeout_ms + GRACE_MS
        connection.send(request_id, self._pack({
            "method": f"{self._service}/{method}", "timeout_ms": timeout_ms,
            "metadata": self._metadata, "body": body}))
        reply = await future
        outcome = reply["reason"] if reply["code"] == "FAILED_PRECONDITION" else reply["code"]
        self._tally[method, outcome] += 1
        return Answer(sent_ms, now_ms(), outcome, reply.get("body"))

    async def _keep_connected_to(self, port: int) -> None:
        loop = asyncio.get_running_loop()
        try:
            while True:
                self._connections[port].expire()
                if not self._connections[port].is_open:
                    # A replica behind a partition does not refuse; it stays silent.
                    with suppress(OSError):
                        async with asyncio.timeout(CONNECT_TIMEOUT_S):
                            _, self._connections[port] = await loop.create_connection(
                                Connection, "127.0.0.1", port)
                if self.is_connected:
                    self._may_call.set()
                await asyncio.sleep(TICK_S)
        finally:
            self._connections[port].close()

    def _choose(self) -> Connection | None:
        best = None
        for connection in self._connections.values():
            if connection.is_ready and (not best or len(connection.calls) < len(best.calls)):
                best = connection
        return best
