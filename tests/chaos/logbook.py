"""Keeps the records of millions of calls and events, packed, until they are judged."""

from array import array
from collections import Counter, defaultdict
from typing import Generic, TypeVar

import msgpack  # type: ignore[import]

from support.wire import Body

from .bodies import level, snapshot
from .records import (
    ABSENT, Allocation, Attempt, Case, Change, Crossing, Entry, Event, Goods, Line, Place, Reading,
    Request, Reservation, Ruling, Snapshot,
)

Record = TypeVar("Record")

# A record is packed as an array that begins with its place here.
KINDS = (tuple, Allocation, Attempt, Entry, Event, Goods, Line, Reading, Request, Reservation,
         Ruling, Snapshot)
NUMBERS = {kind: number for number, kind in enumerate(KINDS)}


class Shelf(Generic[Record]):
    """Lists of records by order id. One thread may add to it."""

    def __init__(self) -> None:
        self._pack = msgpack.Packer(
            strict_types=True, default=lambda record: [NUMBERS[type(record)], *record]).pack
        self._unpacker = msgpack.Unpacker(
            list_hook=lambda values: tuple.__new__(KINDS[values[0]], values[1:]))
        self._packed: dict[str, bytes] = {}

    def add(self, order_id: str, record: Record) -> None:
        self._packed[order_id] = self._packed.get(order_id, b"") + self._pack(record)

    def ids(self) -> set[str]:
        return set(self._packed)

    def read(self, order_id: str) -> list[Record]:
        self._unpacker.feed(self._packed.get(order_id, b""))
        return list(self._unpacker)


class Logbook:
    def __init__(self) -> None:
        self.attempts: Shelf[Attempt] = Shelf()
        self.rulings: Shelf[Ruling] = Shelf()
        self.readings: Shelf[Reading] = Shelf()
        self._events: Shelf[Event] = Shelf()
        self._feed: Shelf[Event] = Shelf()
        self.crossings: dict[Place, list[Crossing]] = defaultdict(list)
        self.event_ids = array("q")
        self.changes: list[Change] = []
        # By method and outcome.
        self.calls: Counter[tuple[str, str]] = Counter()
        # What the clients have seen succeed, of `variety.SIGHTS`.
        self.sights: Counter[str] = Counter()
        self.acknowledged_orders = 0
        # The id and the order in the newest acknowledgement.
        self.latest = "", ABSENT
        self.event_count = 0

    def add_event(self, routing_key: str, order: Body) -> None:
        self._events.add(order["order_id"], Event(routing_key, snapshot(order)))
        self.event_count += 1

    def add_from_feed(self, event: Body) -> None:
        self.event_ids.append(hash(event["id"]))
        if order := event.get("order"):
            self._feed.add(order["order_id"], Event(event["kind"], snapshot(order)))
        else:
            place = event["level"]["sku"], event["level"]["warehouse"]
            self.crossings[place].append(Crossing(event["kind"], level(event["level"])))

    def order_ids(self) -> set[str]:
        return self.attempts.ids() | self._events.ids() | self._feed.ids()

    def case(self, order_id: str) -> Case:
        return Case(order_id, self.attempts.read(order_id), self._events.read(order_id),
                    self.rulings.read(order_id), self.readings.read(order_id),
                    self._feed.read(order_id))
