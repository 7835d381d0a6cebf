"""Makes any calls at a rate that `Client`, with its threads and futures, would not reach."""

import struct
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

from support import wire
from support.client import Client, Reply
from support.waiting import PATIENCE_S
from support.wire import Body

from .watch import BrokenRun

FIRST_ID = 1 << 31
SIZE = struct.Struct(">Q")
ID_SIZE = 4


def pump(like: Client, method: str, bodies: Iterable[Body], in_flight: int,
         code: str = "OK") -> list[float]:
    """A closed loop. Returns the seconds from its start to each reply, all of which had `code`.

    Requests are encoded beforehand and replies decoded afterwards, to leave the cores to others.
    """
    frames = [wire.frame(number.to_bytes(ID_SIZE, "big"), wire.pack(like.envelope(method, body)))
              for number, body in enumerate(bodies, FIRST_ID)]
    address = urlsplit(like.url)
    assert address.hostname and address.port
    replies: list[bytearray] = []
    moments_s: list[float] = []
    with wire.connect(address.hostname, address.port) as peer:
        peer.settimeout(PATIENCE_S)
        wire.shake_hands(peer, wire.REQUESTER, wire.REPLIER)
        unread, sent = bytearray(), 0
        start_s = time.monotonic()
        while len(replies) < len(frames):
            due = frames[sent:len(replies) + in_flight]
            peer.sendall(b"".join(due))
            sent += len(due)
            unread += wire.read_some(peer, 1 << 18)
            while (len(unread) >= SIZE.size
                   and len(unread) >= (end := SIZE.size + SIZE.unpack_from(unread)[0])):
                replies.append(unread[SIZE.size + ID_SIZE:end])
                del unread[:end]
            moments_s += [time.monotonic() - start_s] * (len(replies) - len(moments_s))
    for reply in map(Reply.decode, replies):
        if reply.code != code:
            raise BrokenRun(f"{method} gave {reply}")
    return moments_s
