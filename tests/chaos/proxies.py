"""The process that carries every connection, and breaks them on command.

It is apart from the clients so that their work adds no latency to SQL. Its argument maps each port
to the one behind it. It reads `[id, port, action, arguments]` lines, and answers `[id, hits]` when
that fault is over. It ends with its input.
"""

import asyncio
import json
import selectors
import socket
import struct
import sys
import time
from collections import deque
from contextlib import suppress
from functools import partial

# By itself, or behind the last INSERTs.
COMMITS = (b"\x07\0\0\0\x03COMMIT", b";COMMIT")
COMMIT_PATIENCE_S = 3.0
RESET_ON_CLOSE = struct.pack("ii", 1, 0)
LATENCY_S = 0.001


class UnhurriedSelector(selectors.EpollSelector):
    """A real network's latency. Bytes and batches gather in it, which makes everything cheaper."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        time.sleep(LATENCY_S)
        return super().select(timeout)


class End(asyncio.Protocol):
    """One of a connection's two sockets. What it receives goes to `other`."""

    other: "End"

    def __init__(self, route: "Route") -> None:
        self.route = route
        self.transport: asyncio.Transport | None = None
        self.is_stranded = False
        self.has_mentioned = False
        self.loses_next_data = False
        # With the time when each is due. No bytes stand for the end of the stream.
        self._delayed: deque[tuple[float, bytes]] = deque()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        if self.loses_next_data:
            self.route.commit_lost.set()
            self.reset()
            self.other.reset()
            return
        if self.route.marker:
            self._watch_for_commit(data)
        self._forward(data)

    def connection_lost(self, error: Exception | None) -> None:
        self.route.clients.discard(self)
        self._forward(b"")

    def reset(self) -> None:
        if self.transport and not self.transport.is_closing():
            self.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            self.transport.abort()

    def _watch_for_commit(self, data: bytes) -> None:
        self.has_mentioned |= self.route.marker in data
        if data.endswith(COMMITS) and self.has_mentioned:
            self.other.loses_next_data = True

    def _forward(self, data: bytes) -> None:
        if not self.route.delay_s and not self._delayed:
            self._deliver(data)
            return
        loop = asyncio.get_running_loop()
        self.route.delayed_chunks += 1
        self._delayed.append((loop.time() + self.route.delay_s, data))
        if len(self._delayed) == 1:
            loop.call_at(self._delayed[0][0], self._deliver_delayed)

    def _deliver_delayed(self) -> None:
        self._deliver(self._delayed.popleft()[1])
        if self._delayed:
            asyncio.get_running_loop().call_at(self._delayed[0][0], self._deliver_delayed)

    def _deliver(self, data: bytes) -> None:
        transport = self.other.transport
        if not transport or transport.is_closing() or self.other.is_stranded:
            return
        if data:
            transport.write(data)
        else:
            transport.close()


class Route:
    def __init__(self, target_port: int) -> None:
        self._target_port = target_port
        self._is_down = False
        self._openings: set[asyncio.Task[None]] = set()
        self.clients: set[End] = set()
        self.delay_s = 0.0
        self.delayed_chunks = 0
        self.marker = b""
        self.commit_lost = asyncio.Event()

    async def serve(self, listener: socket.socket) -> None:
        while True:
            peer, _ = await asyncio.get_running_loop().sock_accept(listener)
            opening = asyncio.create_task(self._open(peer))
            self._openings.add(opening)
            opening.add_done_callback(self._openings.discard)

    async def cut(self, length_s: float) -> int:
        """Resets every connection, and refuses new ones."""
        victims = list(self.clients)
        for client in victims:
            client.reset()
            client.other.reset()
        self._is_down = True
        await asyncio.sleep(length_s)
        self._is_down = False
        return len(victims)

    async def delay(self, length_s: float, delay_s: float) -> int:
        """Bytes keep their order, and arrive even if their sender has gone."""
        self.delayed_chunks = 0
        self.delay_s = delay_s
        await asyncio.sleep(length_s)
        self.delay_s = 0.0
        return self.delayed_chunks

    async def half_open(self, length_s: float, strands_client: bool) -> int:
        """One side of each connection is reset, and the other hears nothing until the end."""
        victims = [client if strands_client else client.other for client in self.clients]
        for end in victims:
            end.is_stranded = True
            end.other.reset()
        await asyncio.sleep(length_s)
        for end in victims:
            end.reset()
        return len(victims)

    async def lose_commit(self, marker: str) -> int:
        """Cuts a connection that has sent `marker`, in place of the reply to its COMMIT."""
        self.commit_lost.clear()
        for client in self.clients:
            client.has_mentioned = False
        self.marker = marker.encode()
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self.commit_lost.wait(), COMMIT_PATIENCE_S)
        self.marker = b""
        return int(self.commit_lost.is_set())

    async def _open(self, peer: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        behind = socket.socket()
        try:
            if self._is_down:
                raise ConnectionRefusedError
            behind.setblocking(False)
            await loop.sock_connect(behind, ("127.0.0.1", self._target_port))
            for each in (peer, behind):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        except OSError:
            behind.close()
            peer.close()
            return
        client, server = End(self), End(self)
        client.other, server.other = server, client
        # Together, so that both are attached before either reads.
        await asyncio.gather(loop.connect_accepted_socket(lambda: client, peer),
                             loop.connect_accepted_socket(lambda: server, behind))
        if client.transport and not client.transport.is_closing():
            self.clients.add(client)


async def main(targets: dict[str, int]) -> None:
    def answer(command_id: int, fault: asyncio.Task[int]) -> None:
        if not fault.cancelled():
            print(json.dumps([command_id, fault.result()]), flush=True)

    routes = {int(port): Route(target) for port, target in targets.items()}
    tasks: list[asyncio.Task[object]] = []
    for port, route in routes.items():
        listener = socket.create_server(("127.0.0.1", port), backlog=256)
        listener.setblocking(False)
        tasks.append(asyncio.create_task(route.serve(listener)))
    commands = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(commands), sys.stdin)
    print("ready", flush=True)
    async for line in commands:
        command_id, port, action, arguments = json.loads(line)
        tasks.append(fault := asyncio.create_task(getattr(routes[port], action)(*arguments)))
        fault.add_done_callback(partial(answer, command_id))


if __name__ == "__main__":
    with asyncio.Runner(
            loop_factory=lambda: asyncio.SelectorEventLoop(UnhurriedSelector())) as runner:
        runner.run(main(json.loads(sys.argv[1])))
