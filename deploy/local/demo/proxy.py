"""A TCP proxy on loopback: the cable that the demo pulls, or listens in on."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from waiting import Failure

LOOPBACK = "127.0.0.1"
READ_BYTES = 1 << 16


class Tap:
    """Sees one connection's bytes and returns those to pass on. Raising OSError cuts it."""

    def from_client(self, data: bytes) -> bytes:
        return data

    def from_server(self, data: bytes) -> bytes:
        return data


class Proxy:
    """Stands in front of `server_url`, which clients replace with `url`."""

    def __init__(self, port: int, server_url: str, new_tap: Callable[[], Tap] = Tap) -> None:
        server = urlsplit(server_url)
        assert server.port is not None
        self.url = server_url.replace(f"{LOOPBACK}:{server.port}", f"{LOOPBACK}:{port}")
        self._server_address = (LOOPBACK, server.port)
        self._new_tap = new_tap
        self._is_down = False
        self._clients: set[socket.socket] = set()
        try:
            self._listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise Failure(f"cannot listen on port {port}: {error.strerror}") from error
        threading.Thread(target=self._accept, daemon=True).start()

    def go_down(self) -> None:
        self._is_down = True
        _hang_up(*self._clients.copy())

    def come_up(self) -> None:
        self._is_down = False

    def close(self) -> None:
        self.go_down()
        _hang_up(self._listener)

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        # Listed before the check, so that `go_down` cannot miss it.
        self._clients.add(client)
        with client, suppress(OSError):
            if not self._is_down:
                with socket.create_connection(self._server_address) as server:
                    _join(client, server, self._new_tap())
        self._clients.discard(client)


def _join(client: socket.socket, server: socket.socket, tap: Tap) -> None:
    replies = threading.Thread(target=_pump, args=(server, client, tap.from_server), daemon=True)
    replies.start()
    _pump(client, server, tap.from_client)
    replies.join()


def _pump(source: socket.socket, sink: socket.socket, tap: Callable[[bytes], bytes]) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(READ_BYTES):
            sink.sendall(tap(data))
    _hang_up(source, sink)


def _hang_up(*peers: socket.socket) -> None:
    """Unlike `close`, this wakes the threads that are blocked on them."""
    for peer in peers:
        with suppress(OSError):
            peer.shutdown(socket.SHUT_RDWR)
