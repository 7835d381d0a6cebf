"""A loopback TCP server with a thread for each connection."""

import socket
import threading
from abc import ABC, abstractmethod

from . import wire


class Listener(ABC):
    def __init__(self) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port: int = self._socket.getsockname()[1]
        self._peers: set[socket.socket] = set()
        threading.Thread(target=self._accept, daemon=True).start()

    @abstractmethod
    def _serve(self, peer: socket.socket) -> None:
        """Talks to one peer until the connection ends, which it may report as OSError."""

    def cut(self) -> None:
        """Ends every connection that is open now."""
        for peer in self._peers.copy():
            self._peers.discard(peer)
            wire.hang_up(peer)

    def close(self) -> None:
        wire.hang_up(self._socket)
        self.cut()

    def _accept(self) -> None:
        with self._socket:
            while True:
                try:
                    peer, _ = self._socket.accept()
                except OSError:
                    return
                self._peers.add(peer)
                threading.Thread(target=self._run, args=(peer,), daemon=True).start()

    def _run(self, peer: socket.socket) -> None:
        with peer:
            try:
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._serve(peer)
            except OSError:
                pass  # Peers come and go; that is what the tests are about.
            finally:
                self._peers.discard(peer)
                wire.hang_up(peer)
