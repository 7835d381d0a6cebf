"""The RPC wire for asyncio, where a thousand calls in flight share each system call."""

import asyncio
import struct
from abc import abstractmethod

from support import wire

HEADER = struct.Struct(">QI")
SIZE_BYTES = 8
ID_BYTES = 4


class Channel(asyncio.Protocol):
    def __init__(self, greeting: bytes) -> None:
        self._greeting = greeting
        self._unread = b""
        self._to_skip = len(wire.REPLIER)
        self._unsent: list[bytes] = []
        self._transport: asyncio.Transport | None = None

    @abstractmethod
    def message_received(self, request_id: int, payload: bytes) -> None:
        ...

    @property
    def is_open(self) -> bool:
        return self._transport is not None and not self._transport.is_closing()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self._transport = transport
        transport.write(self._greeting)

    def data_received(self, data: bytes) -> None:
        data = self._unread + data
        at = min(self._to_skip, len(data))
        self._to_skip -= at
        while len(data) - at >= HEADER.size:
            size, request_id = HEADER.unpack_from(data, at)
            end = at + SIZE_BYTES + size
            if end > len(data):
                break
            self.message_received(request_id, data[at + HEADER.size:end])
            at = end
        self._unread = data[at:]

    def send(self, request_id: int, payload: bytes) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._flush)
        self._unsent += HEADER.pack(ID_BYTES + len(payload), request_id), payload

    def close(self) -> None:
        if self._transport:
            self._transport.abort()

    def _flush(self) -> None:
        if self._transport and self.is_open:
            self._transport.write(b"".join(self._unsent))
        self._unsent.clear()
