"""Keeps the records of millions of calls and events as a few hundred bytes an order."""

from collections import Counter
from typing import Any

import msgpack  # type: ignore[import]

from support.wire import Body

from .records import Attempt, Change, Event, Snapshot, digest


def snapshot(order: Body) -> Snapshot:
    lines = tuple([(each["sku"], each["quantity"], each["unit_price"]) for each in order["lines"]])
    allocations = tuple(
        [(each["sku"], each["warehouse"], each["quantity"]) for each in order["allocations"]])
    return Snapshot(
        order["version"], order["state"], digest((lines, order["customer_id"], order["note"])),
        digest(allocations), order["payment_id"], order["close_reason"], order["created_at_ms"],
        order["expires_at_ms"], order["paid_at_ms"], order["shipped_at_ms"], order["closed_at_ms"])


class Shelf:
    """Lists of tuples by order id. One thread may add to it."""

    def __init__(self) -> None:
        self._pack = msgpack.Packer().pack
        self._unpacker = msgpack.Unpacker(use_list=False)
        self._packed: dict[str, bytes] = {}

    def add(self, order_id: str, record: tuple[object, ...]) -> None:
        self._packed[order_id] = self._packed.get(order_id, b"") + self._pack(record)

    def ids(self) -> set[str]:
        return set(self._packed)

    def read(self, order_id: str) -> list[Any]:
        self._unpacker.feed(self._packed.get(order_id, b""))
        return list(self._unpacker)


class Journal:
    def __init__(self) -> None:
        self._attempts = Shelf()
        self._events = Shelf()
        self.changes: list[Change] = []
        # By method and outcome.
        self.calls: Counter[tuple[str, str]] = Counter()
        self.acknowledged_orders = 0
        self.event_count = 0

    def add_attempt(self, order_id: str, attempt: Attempt) -> None:
        self._attempts.add(order_id, attempt)

    def add_event(self, routing_key: str, order: Body) -> None:
        self._events.add(order["order_id"], (routing_key, snapshot(order)))
        self.event_count += 1

    def order_ids(self) -> list[str]:
        return sorted(self._attempts.ids() | self._events.ids())

    def attempts(self, order_id: str) -> list[Attempt]:
        return [Attempt(method, argument, sent, ended, outcome, order and Snapshot._make(order))
                for method, argument, sent, ended, outcome, order in self._attempts.read(order_id)]

    def events(self, order_id: str) -> list[Event]:
        return [Event(key, Snapshot._make(order)) for key, order in self._events.read(order_id)]
