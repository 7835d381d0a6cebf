"""A proxy that understands RPC calls, so that it can record them and fail chosen ones."""

from . import wire
from .proxy import Fault, Link, Proxy, Trap
from .wire import Body

# How the messages of a bundle begin.
CALLS, REST, ANSWERS = b"\x81\xa5calls", b"\x81\xa4rest", b"\x82\xa7answers"


class RpcProxy(Proxy):
    """A trap that matches one call of a bundle takes the whole message, and its first reply."""

    def __init__(self, url: str) -> None:
        self._requests: list[bytes] = []
        self._answered: list[bytes] = []
        self._unanswered: dict[tuple[Link, bytes], list[bytes]] = {}
        self._rests: dict[int, list[bytes]] = {}
        # How many calls each message had.
        self.call_counts: list[int] = []
        super().__init__(url)

    def trap(self, fault: Fault, method: str, mentioning: str = "") -> Trap:
        return self._set_trap(fault, lambda message: any(
            _matches(each, method, mentioning) for each in _calls_in(message)))

    def requests(self, method: str, mentioning: str = "") -> list[Body]:
        """The envelopes that clients have sent."""
        return [wire.unpack(each) for each in self._requests if _matches(each, method, mentioning)]

    def answered(self, method: str, mentioning: str = "") -> int:
        """How many such calls the server has replied to."""
        return sum(_matches(each, method, mentioning) for each in self._answered)

    def _relay_requests(self, link: Link) -> None:
        link.send(link.server, wire.read_exactly(link.client, len(wire.REQUESTER)))
        while True:
            request_id, payload = wire.read_frame(link.client)
            calls = _calls_in(payload)
            self._requests += calls
            self.call_counts.append(len(calls))
            self._unanswered[link, request_id] = calls or self._rests[wire.unpack(payload)["rest"]]
            self._pass_request(link, wire.frame(request_id, payload), payload, request_id)

    def _relay_replies(self, link: Link) -> None:
        link.send(link.client, wire.read_exactly(link.server, len(wire.REPLIER)))
        while True:
            request_id, payload = wire.read_frame(link.server)
            calls = self._unanswered.pop((link, request_id))
            if payload.startswith(ANSWERS):
                reply = wire.unpack(payload)
                self._rests[reply["rest"]] = calls
                calls = [calls[index] for index, _ in reply["answers"]]
            self._answered += calls
            self._pass_reply(link, wire.frame(request_id, payload), request_id)


def _calls_in(message: bytes) -> list[bytes]:
    if message.startswith(REST):
        return []
    return list(wire.unpack(message)["calls"]) if message.startswith(CALLS) else [message]


def _matches(request: bytes, method: str, mentioning: str) -> bool:
    if mentioning.encode() not in request:
        return False
    return bool(wire.unpack(request)["method"].endswith(f"/{method}"))
