"""Watches what the release worker does with RabbitMQ's messages, and can lose an ack."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from proxy import Tap

# In AMQP 0-9-1 the client sends a greeting. A frame is then a header, a payload and an end byte.
GREETING_BYTES = 8
FRAME_HEADER = struct.Struct(">BHI")
METHOD_FRAME, BODY_FRAME = 1, 3
DELIVER, ACK, REJECT, NACK = (struct.pack(">HH", 60, method) for method in (60, 80, 90, 120))
TAG_AND_FLAGS = struct.Struct(">QB")


class Fate(Enum):
    IN_HAND = auto()
    ACKED = auto()
    ACK_LOST = auto()
    REQUEUED = auto()
    DROPPED = auto()


@dataclass
class Delivery:
    channel: int
    tag: int
    is_repeat: bool
    body: bytes = b""
    fate: Fate = Fate.IN_HAND


@dataclass
class Deliveries:
    """What the worker has been given, over all of its connections."""

    seen: list[Delivery] = field(default_factory=list)
    # The order id whose next ack is to be lost.
    lose_ack_of: str | None = None

    def about(self, order_id: str, fate: Fate) -> list[Delivery]:
        return [each for each in self.seen if each.fate is fate and order_id.encode() in each.body]


class BrokerTap(Tap):
    def __init__(self, deliveries: Deliveries) -> None:
        self._deliveries = deliveries
        self._own: list[Delivery] = []
        self._from_broker = _Splitter(skip=0)
        self._from_worker = _Splitter(skip=GREETING_BYTES)

    def from_server(self, data: bytes) -> bytes:
        for kind, channel, payload in self._from_broker.split(data):
            if kind == METHOD_FRAME and payload.startswith(DELIVER):
                consumer_name_bytes = 1 + payload[len(DELIVER)]
                tag, flags = TAG_AND_FLAGS.unpack_from(payload, len(DELIVER) + consumer_name_bytes)
                self._own.append(Delivery(channel, tag, is_repeat=bool(flags)))
                self._deliveries.seen.append(self._own[-1])
            elif kind == BODY_FRAME and self._own:
                self._own[-1].body += payload
        return data

    def from_client(self, data: bytes) -> bytes:
        for kind, channel, payload in self._from_worker.split(data):
            if kind == METHOD_FRAME and payload.startswith((ACK, REJECT, NACK)):
                self._answer(channel, *_read_answer(payload))
        return data

    def _answer(self, channel: int, tags: range, fate: Fate) -> None:
        for delivery in self._own:
            if delivery.fate is not Fate.IN_HAND or delivery.channel != channel:
                continue
            if delivery.tag not in tags:
                continue
            doomed = self._deliveries.lose_ack_of
            if fate is Fate.ACKED and doomed and doomed.encode() in delivery.body:
                self._deliveries.lose_ack_of = None
                delivery.fate = Fate.ACK_LOST
                raise ConnectionAbortedError
            delivery.fate = fate


def _read_answer(payload: bytes) -> tuple[range, Fate]:
    """Returns the delivery tags that an ack, a reject or a nack covers, and what it does."""
    tag, flags = TAG_AND_FLAGS.unpack_from(payload, len(ACK))
    if payload.startswith(REJECT):
        is_multiple, is_requeue = False, flags & 1
    else:
        is_multiple, is_requeue = flags & 1, flags & 2
    tags = range(1 if is_multiple else tag, tag + 1)
    if payload.startswith(ACK):
        return tags, Fate.ACKED
    return tags, Fate.REQUEUED if is_requeue else Fate.DROPPED


class _Splitter:
    """Cuts one direction's bytes into frames: a kind, a channel and a payload."""

    def __init__(self, skip: int) -> None:
        self._pending = b""
        self._skip = skip

    def split(self, data: bytes) -> Iterator[tuple[int, int, bytes]]:
        self._pending += data
        while len(self._pending) >= (start := self._skip + FRAME_HEADER.size):
            kind, channel, size = FRAME_HEADER.unpack_from(self._pending, self._skip)
            if len(self._pending) <= start + size:
                return
            payload = self._pending[start:start + size]
            self._pending = self._pending[start + size + 1:]
            self._skip = 0
            yield kind, channel, payload
