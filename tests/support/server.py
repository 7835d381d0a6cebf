"""An RPC server that stands in for a peer, with answers that a test chooses."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue

from . import wire
from .listener import Listener
from .wire import Body


@dataclass
class Bundle:
    unsent: int
    answers: SimpleQueue[list[object]] = field(default_factory=SimpleQueue)


class Server(Listener):
    """`answer` maps a request's envelope to a reply's. It may block: each call has a thread."""

    def __init__(self, answer: Callable[[Body], Body]) -> None:
        self.answer = answer
        self.requests: list[Body] = []
        super().__init__()
        self.url = f"tcp://127.0.0.1:{self.port}"

    def _serve(self, peer: socket.socket) -> None:
        send_lock = threading.Lock()

        def send(request_id: bytes, reply: object) -> None:
            with send_lock, suppress(OSError):
                peer.sendall(wire.frame(request_id, wire.pack(reply)))

        def respond(request_id: bytes, request: Body) -> None:
            send(request_id, self.answer(request))

        def answer_in_bundle(bundle: Bundle, index: int, request: Body) -> None:
            bundle.answers.put([index, wire.pack(self.answer(request))])

        def send_next_answer(request_id: bytes, number: int) -> None:
            bundle = bundles[number]
            answer = bundle.answers.get()
            bundle.unsent -= 1
            send(request_id, {"answers": [answer], "rest": number if bundle.unsent else 0})

        bundles: dict[int, Bundle] = {}
        wire.shake_hands(peer, wire.REPLIER, wire.REQUESTER)
        while True:
            request_id, payload = wire.read_frame(peer)
            message = wire.unpack(payload)
            if "method" in message:
                self.requests.append(message)
                _start(respond, request_id, message)
                continue
            number = message.get("rest") or len(bundles) + 1
            calls = [wire.unpack(each) for each in message.get("calls", [])]
            self.requests += calls
            bundle = bundles.setdefault(number, Bundle(len(calls)))
            for index, request in enumerate(calls):
                _start(answer_in_bundle, bundle, index, request)
            _start(send_next_answer, request_id, number)


def _start(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
