"""A proxy that fails chosen SQL statements, for work outside transactions such as a migration."""

from .proxy import Fault, Link, Proxy, Trap
from .sql_proxy import read_packet


class StatementProxy(Proxy):
    def trap(self, fault: Fault, mentioning: str) -> Trap:
        return self._set_trap(fault, lambda statement: mentioning.encode() in statement)

    def _relay_requests(self, link: Link) -> None:
        while True:
            header, packet = read_packet(link.client)
            self._pass_request(link, header + packet, packet)
