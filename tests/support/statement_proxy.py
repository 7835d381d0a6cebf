"""A proxy that fails chosen SQL statements, for work outside transactions such as a migration."""

from collections.abc import Callable

from .proxy import Fault, Link, Proxy, Trap
from .sql_proxy import read_packet


class StatementProxy(Proxy):
    def trap(self, fault: Fault, mentioning: str) -> Trap:
        return self.trap_if(fault, lambda statement: mentioning.encode() in statement)

    def trap_if(self, fault: Fault, matches: Callable[[bytes], bool]) -> Trap:
        """`matches` gets each packet, which begins with its command's byte."""
        return self._set_trap(fault, matches)

    def _relay_requests(self, link: Link) -> None:
        while True:
            header, packet = read_packet(link.client)
            self._pass_request(link, header + packet, packet)
