"""A proxy that understands MariaDB's transactions, so that it can count and fail commits."""

import re
import socket
from queue import SimpleQueue

from . import wire
from .proxy import Fault, Link, Proxy, Trap
from .waiting import PATIENCE_S

# A COM_QUERY packet that begins or ends a transaction. The last INSERTs may come with the COMMIT.
BOUNDARY = re.compile(rb"\x03(?:INSERT .*;)?\s*(BEGIN|START TRANSACTION|COMMIT|ROLLBACK)\b",
                      re.IGNORECASE | re.DOTALL)
# By its first byte.
NUMBER_SIZES = {0xfc: 3, 0xfd: 4, 0xfe: 9}
MORE_RESULTS = 8


def read_packet(peer: socket.socket) -> tuple[bytes, bytes]:
    """Returns one packet's header and content."""
    header = wire.read_exactly(peer, 4)
    return header, wire.read_exactly(peer, int.from_bytes(header[:3], "little"))


def _header(packet: bytes) -> bytes:
    return len(packet).to_bytes(3, "little") + b"\0"


def _last_result(replies: bytes) -> bytes:
    """Each statement has a packet: an error, or OK with two numbers and then its flags.

    Empty if the last has not come yet.
    """
    while len(replies) >= (end := 4 + int.from_bytes(replies[:3], "little")):
        packet, replies = replies[4:end], replies[end:]
        flags_at = 1
        for _ in range(2):
            flags_at += NUMBER_SIZES.get(packet[flags_at], 1)
        if packet[0] != 0 or not packet[flags_at] & MORE_RESULTS:
            return packet
    return b""


class SqlProxy(Proxy):
    """A transaction is known by a text that it sends, such as an order id."""

    def __init__(self, url: str) -> None:
        self._commits: list[bytes] = []
        self._diverted: dict[Link, SimpleQueue[bytes]] = {}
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
                    self._commits.append(committed := bytes(transaction + packet))
                transaction.clear()
            else:
                transaction += packet
            if committed and packet.endswith(b";COMMIT") and self._will_hold(committed):
                if not self._run_inserts(link, packet.removesuffix(b";COMMIT")):
                    continue
                header, packet = _header(b"\x03COMMIT"), b"\x03COMMIT"
            self._pass_request(link, header + packet, committed)

    def _will_hold(self, transaction: bytes) -> bool:
        return any(trap.fault is Fault.HOLD_REQUEST and not trap.lifted.is_set()
                   and trap.matches(transaction) for trap in self._traps)

    def _run_inserts(self, link: Link, packet: bytes) -> bool:
        """Only the COMMIT is held, so that the transaction has its rows. A failure is passed on."""
        diverted = self._diverted[link] = SimpleQueue()
        link.send(link.server, _header(packet) + packet)
        replies = diverted.get(timeout=PATIENCE_S)
        if _last_result(replies)[0] == 0:
            return True
        link.send(link.client, replies)
        return False

    def _relay_replies(self, link: Link) -> None:
        while True:
            replies = wire.read_some(link.server)
            # A trap on the reply waits for that of the COMMIT itself.
            while (link.awaited or link in self._diverted) and not _last_result(replies):
                replies += wire.read_some(link.server)
            if diverted := self._diverted.pop(link, None):
                diverted.put(replies)
            else:
                self._pass_reply(link, replies)
