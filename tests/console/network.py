"""The network between the browser and the gateway, which can lose or delay chosen requests."""

from support import wire
from support.proxy import Fault, Link, Proxy, Trap


class Network(Proxy):
    def __init__(self, url: str) -> None:
        self.sent = bytearray()
        super().__init__(url)

    def trap(self, fault: Fault, request_start: str) -> Trap:
        return self._set_trap(fault, lambda data: data.startswith(request_start.encode()))

    def trap_write(self, fault: Fault) -> Trap:
        """Lets a dry run through, unless it has an id."""
        return self._set_trap(fault, lambda data: b'"change_id"' in data)

    def _relay_requests(self, link: Link) -> None:
        while True:
            data = wire.read_some(link.client)
            self.sent += data
            self._pass_request(link, data, data)
