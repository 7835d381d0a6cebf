"""A proxy that understands MariaDB's transactions, so that it can count and fail commits."""

import re
import socket

from . import wire
from .proxy import Fault, Link, Proxy, Trap

# A COM_QUERY packet that begins or ends a transaction.
BOUNDARY = re.compile(rb"\x03\s*(BEGIN|START TRANSACTION|COMMIT|ROLLBACK)\b", re.IGNORECASE)


def read_packet(peer: socket.socket) -> tuple[bytes, bytes]:
    """Returns one packet's header and content."""
    header = wire.read_exactly(peer, 4)
    return header, wire.read_exactly(peer, int.from_bytes(header[:3], "little"))


class SqlProxy(Proxy):
    """A transaction is known by a text that it sends, such as an order id."""

    def __init__(self, url: str) -> None:
        self._commits: list[bytes] = []
        super().__init__(url)

    def trap_commit(self, fault: Fault, mentioning: str) -> Trap:
        assert mentioning, "the services also commit in the background"
        return self._set_trap(fault, lambda transaction: mentioning.encode() in transaction)

    def commits(self, mentioning: str) -> int:
        return sum(mentioning.encode() in transaction for transaction in self._commits)

    def _relay_requests(self, link: Link) -> None:
        transaction = bytearray()
        while True:
            header, packet = read_packet(link.client)
            committed = b""
            if boundary := BOUNDARY.match(packet):
                if boundary[1].upper() == b"COMMIT":
                    self._commits.append(committed := bytes(transaction))
                transaction.clear()
            else:
                transaction += packet
            self._pass_request(link, header + packet, committed)
