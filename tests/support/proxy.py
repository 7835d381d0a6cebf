"""A TCP proxy that fails on command, and traps for the protocols that build on it."""

import enum
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from . import wire
from .listener import Listener
from .waiting import wait_until


class Fault(enum.Enum):
    CUT_REQUEST = "the connection ends before the server sees the request"
    CUT_REPLY = "the server does the work, and the connection ends in place of its reply"
    HOLD_REQUEST = "the request waits until the trap is lifted"
    HOLD_REPLY = "the server does the work, and its reply waits until the trap is lifted"


class Trap:
    """Inflicts a fault on each request that it matches, until it is lifted."""

    def __init__(self, fault: Fault, matches: Callable[[bytes], bool]) -> None:
        self.fault = fault
        self.matches = matches
        self.catches: list[bytes] = []
        self.lifted = threading.Event()

    def wait_until_sprung(self, times: int = 1) -> None:
        wait_until(lambda: len(self.catches) >= times, f"{self.fault.name} {times} time(s)")

    def lift(self) -> None:
        self.lifted.set()


class Link:
    """One client's connection and the matching one to the server."""

    def __init__(self, client: socket.socket, server: socket.socket) -> None:
        self.client = client
        self.server = server
        # Traps that wait for a reply, by whatever pairs a reply with its request.
        self.awaited: dict[bytes, Trap] = {}
        self._send_locks = {client: threading.Lock(), server: threading.Lock()}

    def send(self, peer: socket.socket, data: bytes) -> None:
        with self._send_locks[peer]:
            peer.sendall(data)

    def cut(self) -> None:
        wire.hang_up(self.client)
        wire.hang_up(self.server)


class Proxy(Listener):
    """Stands in front of the server at `url`. Its own `url` differs only in the port."""

    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        assert address.hostname and address.port, "the URL must name a host and a port"
        self._target = (address.hostname, address.port)
        self._traps: list[Trap] = []
        self._is_down = False
        self._flowing = threading.Event()
        self._flowing.set()
        self.delay_s = 0.0
        self.drops_replies = False
        self.refusals = 0
        # Everything that clients sent while traffic was held.
        self.held = bytearray()
        super().__init__()
        netloc = f"{address.netloc.rpartition(':')[0]}:{self.port}"
        self.url = address._replace(netloc=netloc).geturl()

    def lead_to(self, url: str) -> None:
        """Only new connections go there."""
        address = urlsplit(url)
        assert address.hostname and address.port
        self._target = (address.hostname, address.port)

    def go_down(self) -> None:
        """Ends every connection, and each new one at once."""
        self._is_down = True
        self.cut()

    def hold(self) -> None:
        """Passes nothing either way and keeps connections open, like a frozen server."""
        self._flowing.clear()

    def heal(self, delay_s: float = 0.0) -> None:
        self._is_down = False
        self.drops_replies = False
        self.delay_s = delay_s
        self._flowing.set()
        for trap in self._traps:
            trap.lift()

    def close(self) -> None:
        super().close()
        self.heal()

    def _relay_requests(self, link: Link) -> None:
        while True:
            self._pass_request(link, wire.read_some(link.client))

    def _relay_replies(self, link: Link) -> None:
        while True:
            self._pass_reply(link, wire.read_some(link.server))

    def _set_trap(self, fault: Fault, matches: Callable[[bytes], bool]) -> Trap:
        self._traps.append(trap := Trap(fault, matches))
        return trap

    def _pass_request(
        self, link: Link, data: bytes, subject: bytes = b"", pairing: bytes = b""
    ) -> None:
        """Forwards `data`, unless a trap matches `subject`."""
        if not self._flowing.is_set():
            self.held += data
            self._flowing.wait()
            if link.client not in self._peers:
                raise ConnectionResetError("cut while held")
        if self.delay_s:
            time.sleep(self.delay_s)
        armed = (trap for trap in self._traps if not trap.lifted.is_set())
        trap = next((trap for trap in armed if trap.matches(subject)), None)
        if trap and trap.fault in (Fault.CUT_REPLY, Fault.HOLD_REPLY):
            link.awaited[pairing] = trap
            trap = None
        self._deliver(link, link.server, data, trap)

    def _pass_reply(self, link: Link, data: bytes, pairing: bytes = b"") -> None:
        self._flowing.wait()
        if not self.drops_replies:
            self._deliver(link, link.client, data, link.awaited.pop(pairing, None))

    @staticmethod
    def _deliver(link: Link, peer: socket.socket, data: bytes, trap: Trap | None) -> None:
        def send_once_lifted(lifted: threading.Event) -> None:
            lifted.wait()
            with suppress(OSError):
                link.send(peer, data)

        if trap is None:
            link.send(peer, data)
            return
        if trap.fault in (Fault.CUT_REQUEST, Fault.CUT_REPLY):
            link.cut()
        else:
            # In a thread of its own, so that other calls on the connection overtake it.
            threading.Thread(target=send_once_lifted, args=(trap.lifted,), daemon=True).start()
        trap.catches.append(data)

    def _serve(self, peer: socket.socket) -> None:
        def relay(direction: Callable[[Link], None], link: Link) -> None:
            with suppress(OSError):
                direction(link)
            link.cut()

        if self._is_down:
            self.refusals += 1
            return
        with wire.connect(*self._target) as server:
            link = Link(peer, server)
            replies = threading.Thread(target=relay, args=(self._relay_replies, link), daemon=True)
            replies.start()
            relay(self._relay_requests, link)
            replies.join()
