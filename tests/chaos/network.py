"""Lays a named route through the proxies for each kind of connection, and commands them."""

import asyncio
import itertools
import json
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit


class Network:
    def __init__(self, spare_ports: Iterator[int]) -> None:
        self._spare_ports = spare_ports
        self.ports: dict[str, int] = {}
        self._targets: dict[int, int] = {}
        self._ids = itertools.count()
        self._pending: dict[int, asyncio.Future[int]] = {}

    def route(self, name: str, url: str) -> str:
        """Returns the URL that reaches the loopback server at `url` by this route."""
        address = urlsplit(url)
        assert address.hostname == "127.0.0.1" and address.port, "faults stay on loopback"
        if name not in self.ports:
            self.ports[name] = next(self._spare_ports)
            self._targets[self.ports[name]] = address.port
        netloc = f"{address.netloc.rpartition(':')[0]}:{self.ports[name]}"
        return address._replace(netloc=netloc).geturl()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        proxies = await asyncio.create_subprocess_exec(
            sys.executable, "-Bs", "-m", "chaos.proxies", json.dumps(self._targets),
            stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE, start_new_session=True)
        assert proxies.stdin and proxies.stdout
        self._commands, self._answers = proxies.stdin, proxies.stdout
        try:
            if not await self._answers.readline():
                raise RuntimeError("the proxies did not start")
            yield
        finally:
            self._commands.close()
            await proxies.wait()

    async def attend(self) -> None:
        async for line in self._answers:
            command_id, hits = json.loads(line)
            if not (future := self._pending.pop(command_id)).done():
                future.set_result(hits)
        raise RuntimeError("the proxies have died")

    async def inflict(self, route: str, action: str, *arguments: object) -> bool:
        """Runs a method of `proxies.Route`, and tells whether it hit a connection."""
        command_id = next(self._ids)
        self._pending[command_id] = asyncio.get_running_loop().create_future()
        command = json.dumps([command_id, self.ports[route], action, arguments])
        self._commands.write(f"{command}\n".encode())
        return await self._pending[command_id] > 0
