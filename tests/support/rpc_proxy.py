"""A proxy that understands RPC calls, so that it can record them and fail chosen ones."""

from . import wire
from .proxy import Fault, Link, Proxy, Trap
from .wire import Body


class RpcProxy(Proxy):
    def __init__(self, url: str) -> None:
        self._requests: list[bytes] = []
        self._answered: list[bytes] = []
        self._unanswered: dict[tuple[Link, bytes], bytes] = {}
        super().__init__(url)

    def trap(self, fault: Fault, method: str, mentioning: str = "") -> Trap:
        return self._set_trap(fault, lambda request: _matches(request, method, mentioning))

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
            self._requests.append(payload)
            self._unanswered[link, request_id] = payload
            self._pass_request(link, wire.frame(request_id, payload), payload, request_id)

    def _relay_replies(self, link: Link) -> None:
        link.send(link.client, wire.read_exactly(link.server, len(wire.REPLIER)))
        while True:
            request_id, payload = wire.read_frame(link.server)
            self._answered.append(self._unanswered.pop((link, request_id)))
            self._pass_reply(link, wire.frame(request_id, payload), request_id)


def _matches(request: bytes, method: str, mentioning: str) -> bool:
    if mentioning.encode() not in request:
        return False
    return bool(wire.unpack(request)["method"].endswith(f"/{method}"))
