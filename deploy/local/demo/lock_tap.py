"""Loses the stock service's replies to Lock, on their way to the order service."""

import struct
import threading

from proxy import Tap

# In NNG over TCP each side sends a greeting. A message is then a size, a request id and a payload.
GREETING_BYTES = 8
SIZE = struct.Struct(">Q")
REQUEST_ID = slice(SIZE.size, SIZE.size + 4)

LOCK_METHOD = b"lockstock.v1.StockService/Lock"


class LockTap(Tap):
    """Loses the reply to each Lock that is sent while `is_losing` is set."""

    def __init__(self, is_losing: threading.Event) -> None:
        self._is_losing = is_losing
        self._requests = _Splitter()
        self._replies = _Splitter()
        self._doomed: set[bytes] = set()

    def from_client(self, data: bytes) -> bytes:
        for request in self._requests.split(data):
            if self._is_losing.is_set() and LOCK_METHOD in request:
                self._doomed.add(request[REQUEST_ID])
        return data

    def from_server(self, data: bytes) -> bytes:
        replies = self._replies.split(data)
        return b"".join(reply for reply in replies if reply[REQUEST_ID] not in self._doomed)


class _Splitter:
    """Cuts one direction's bytes into its greeting and whole messages."""

    def __init__(self) -> None:
        self._pending = b""
        self._has_greeted = False

    def split(self, data: bytes) -> list[bytes]:
        self._pending += data
        parts = []
        while len(self._pending) >= (size := self._next_size()):
            parts.append(self._pending[:size])
            self._pending = self._pending[size:]
            self._has_greeted = True
        return parts

    def _next_size(self) -> int:
        if not self._has_greeted:
            return GREETING_BYTES
        if len(self._pending) < SIZE.size:
            return SIZE.size
        return SIZE.size + int(SIZE.unpack_from(self._pending)[0])
