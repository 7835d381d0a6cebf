"""An RPC server that stands in for a peer, with answers that a test chooses."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from . import wire
from .listener import Listener
from .wire import Body


class Server(Listener):
    """`answer` maps a request's envelope to a reply's. It may block: each call has a thread."""

    def __init__(self, answer: Callable[[Body], Body]) -> None:
        self.answer = answer
        self.requests: list[Body] = []
        super().__init__()
        self.url = f"tcp://127.0.0.1:{self.port}"

    def _serve(self, peer: socket.socket) -> None:
        send_lock = threading.Lock()

        def respond(request_id: bytes, request: Body) -> None:
            reply = wire.frame(request_id, wire.pack(self.answer(request)))
            with send_lock, suppress(OSError):
                peer.sendall(reply)

        wire.shake_hands(peer, wire.REPLIER, wire.REQUESTER)
        while True:
            request_id, payload = wire.read_frame(peer)
            request = wire.unpack(payload)
            self.requests.append(request)
            threading.Thread(target=respond, args=(request_id, request), daemon=True).start()
