"""An RPC client that keeps many calls in flight on one connection."""

import itertools
import struct
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from . import wire
from .waiting import PATIENCE_S
from .wire import Body

ORDER_SERVICE = "lockstock.v1.OrderService"
STOCK_SERVICE = "lockstock.v1.StockService"
HEALTH_CHECK = "grpc.health.v1.Health/Check"

RETRYABLE = frozenset({"UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"})

# Long enough that a busy machine never decides a test.
TIMEOUT_MS = 30_000


@dataclass(frozen=True)
class Reply:
    code: str
    reason: str = ""
    message: str = ""
    details: Body = field(default_factory=dict)
    body: Body = field(default_factory=dict)

    @classmethod
    def decode(cls, payload: bytes) -> "Reply":
        envelope = wire.unpack(payload)
        return cls(**{key: envelope[key] for key in cls.__annotations__ if key in envelope})

    @property
    def outcome(self) -> str:
        """The contract's name for this answer: FAILED_PRECONDITION's reason, else the code."""
        return self.reason if self.code == "FAILED_PRECONDITION" else self.code

    def ok(self) -> Body:
        assert self.code == "OK", f"expected OK, got {self}"
        return self.body


class Call:
    """A request in flight."""

    def __init__(self) -> None:
        self.payload: Future[bytes] = Future()

    def reply(self) -> Reply:
        """Waits for the reply. Raises ConnectionError if the connection ended without one."""
        return Reply.decode(self.payload.result(PATIENCE_S))


class Connection:
    """One TCP connection. Any thread may send on it."""

    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        assert address.hostname and address.port, url
        self._socket = wire.connect(address.hostname, address.port)
        try:
            wire.shake_hands(self._socket, wire.REQUESTER, wire.REPLIER)
        except OSError:
            self._socket.close()
            raise
        self._ids = itertools.count(1 << 31)
        self._calls: dict[bytes, Call] = {}
        self._calls_lock = threading.Lock()
        self._send_lock = threading.Lock()
        self.is_open = True
        threading.Thread(target=self._read_replies, daemon=True).start()

    def send(self, payload: bytes) -> Call:
        call = Call()
        with self._calls_lock:
            if not self.is_open:
                raise ConnectionResetError("the connection has ended")
            request_id = struct.pack(">I", next(self._ids))
            self._calls[request_id] = call
        with self._send_lock:
            self._socket.sendall(wire.frame(request_id, payload))
        return call

    def close(self) -> None:
        self.is_open = False
        wire.hang_up(self._socket)

    def _read_replies(self) -> None:
        try:
            while True:
                request_id, payload = wire.read_frame(self._socket)
                self._calls.pop(request_id).payload.set_result(payload)
        except OSError as error:
            with self._calls_lock:
                self.is_open = False
            for call in self._calls.values():
                call.payload.set_exception(ConnectionResetError(f"no reply: {error}"))
        finally:
            with self._send_lock:
                self._socket.close()


class Client:
    """Calls one service, and dials again after a connection ends. It never retries a call.

    A method is a bare name in `service`, or a full name with a slash. Keywords are the body.
    """

    def __init__(self, url: str, service: str, token: str | None) -> None:
        self.url = url
        self.service = service
        self.token = token
        self._connection: Connection | None = None
        self._dial_lock = threading.Lock()

    def envelope(self, method: str, body: object, timeout_ms: int = TIMEOUT_MS) -> Body:
        return {
            "method": method if "/" in method else f"{self.service}/{method}",
            "timeout_ms": timeout_ms,
            "metadata": {} if self.token is None else {"token": self.token},
            "body": body,
        }

    def send(self, payload: bytes) -> Call:
        """Sends any bytes as one request."""
        with self._dial_lock:
            if self._connection is None or not self._connection.is_open:
                self._connection = Connection(self.url)
            connection = self._connection
        return connection.send(payload)

    def start(self, method: str, /, timeout_ms: int = TIMEOUT_MS, **body: Any) -> Call:
        return self.send(wire.pack(self.envelope(method, body, timeout_ms)))

    def call(self, method: str, /, **body: Any) -> Reply:
        return self.start(method, **body).reply()

    def ok(self, method: str, /, **body: Any) -> Body:
        return self.call(method, **body).ok()

    def call_all(self, method: str, bodies: Iterable[Body]) -> list[Reply]:
        """Sends every request before it waits for any reply."""
        calls = [self.start(method, **body) for body in bodies]
        return [call.reply() for call in calls]

    def pages(self, method: str, rows: str, /, **body: Any) -> Iterator[list[Body]]:
        while True:
            page = self.ok(method, **body)
            yield page[rows]
            if not page["next_page_token"]:
                return
            body["page_token"] = page["next_page_token"]

    def rows(self, method: str, rows: str, /, **body: Any) -> list[Body]:
        return [row for page in self.pages(method, rows, **body) for row in page]

    def health(self) -> str:
        """The server's serving status, or UNREACHABLE."""
        try:
            return str(self.ok(HEALTH_CHECK)["status"])
        except ConnectionError:
            return "UNREACHABLE"

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
