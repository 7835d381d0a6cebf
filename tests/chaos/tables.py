"""Reads the two databases in bulk, behind the services' backs."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from pymysql.cursors import SSCursor  # type: ignore[import]

from support.database import Database, database_name

from .journal import Journal
from .records import (
    Allocations, Case, Content, Level, Movement, Place, Reservation, Row, Snapshot, digest,
)

ORDER_STATES = ("", "UNPAID", "PAID", "SHIPPED", "CANCELLED", "EXPIRED", "ABORTED")
RESERVATION_STATES = ("", "LOCKED", "DEDUCTED", "RELEASED")
UNPAID, PAID, LOCKED, DEDUCTION = 1, 2, 1, 3


class Tables:
    def __init__(self, settings: dict[str, str]) -> None:
        self._database = Database(settings["ADMIN_DB"])
        self._order = database_name(settings["ORDER_DB"])
        self._stock = database_name(settings["STOCK_DB"])

    def backlog(self) -> dict[str, int]:
        """The work that the services still owe, from one snapshot."""
        questions = {
            "unpaid orders": f"{self._order}.orders WHERE state = {UNPAID}",
            "locks with no paid order":
                f"{self._stock}.reservations r LEFT JOIN {self._order}.orders o USING (order_id)"
                f" WHERE r.state = {LOCKED} AND NOT o.state <=> {PAID}",
            "order outbox": f"{self._order}.outbox",
            # Reminders about paid orders never stop, but they must not stick.
            "stock outbox":
                f"{self._stock}.outbox WHERE created_at_ms < UNIX_TIMESTAMP() * 1000 - 10000",
        }
        counts = ", ".join(f"(SELECT COUNT(*) FROM {rows})" for rows in questions.values())
        answers = zip(questions, self._database.query(f"SELECT {counts}")[0])
        return {question: count for question, count in answers if count}

    def levels(self) -> dict[Place, Level]:
        rows = self._rows(f"{self._stock}.levels", "sku, warehouse, on_hand, locked")
        return {(sku, warehouse): Level(int(on_hand), int(locked))
                for sku, warehouse, on_hand, locked in rows}

    def changes(self) -> dict[str, list[Movement]]:
        """The counts and adjustments that are recorded as done, with their movements."""
        done: dict[str, list[Movement]] = {
            change_id: [] for change_id, in self._rows(f"{self._stock}.changes", "change_id")}
        for change_id, movement in self._movements("change_id", f"kind <> {DEDUCTION}"):
            done.setdefault(change_id, []).append(movement)
        return done

    def cases(self, journal: Journal) -> Iterator[Case]:
        """Merges every source, so that an id which only one of them knows is also judged."""
        sources: list[Iterator[tuple[str, Any]]] = [
            ((order_id, None) for order_id in journal.order_ids()), self._orders(),
            self._reservations(), self._movements("order_id", f"kind = {DEDUCTION}")]
        for order_id, facts in groupby(heapq.merge(*sources, key=itemgetter(0)), itemgetter(0)):
            case = Case(
                order_id, journal.attempts(order_id), journal.events(order_id), None, None, [])
            for _, fact in facts:
                if isinstance(fact, Row):
                    case.row = fact
                elif isinstance(fact, Reservation):
                    case.reservation = fact
                elif fact:
                    case.deductions.append(fact)
            yield case

    def _orders(self) -> Iterator[tuple[str, Row]]:
        # The content begins with the id. Without it, contents repeat and are decoded once.
        rows = self._rows(
            f"{self._order}.orders ORDER BY order_id",
            "order_id, state, version, payment_id, close_reason,"
            " HEX(SUBSTR(content, LENGTH(order_id) + 3)), HEX(allocations),"
            " created_at_ms, expires_at_ms, paid_at_ms, shipped_at_ms, closed_at_ms")
        for order_id, state, version, payment_id, reason, content_hex, held_hex, *times in rows:
            content, allocations = _content(content_hex), _allocations(held_hex)
            order = Snapshot._make((
                int(version), ORDER_STATES[int(state)], content.digest, digest(allocations),
                payment_id, reason, *map(int, times)))
            yield order_id, Row(order, content, allocations)

    def _reservations(self) -> Iterator[tuple[str, Reservation]]:
        rows = self._rows(f"{self._stock}.reservations ORDER BY order_id",
                          "order_id, state, HEX(allocations), locked_at_ms, settled_at_ms")
        for order_id, state, held_hex, locked_at_ms, settled_at_ms in rows:
            yield order_id, Reservation(RESERVATION_STATES[int(state)], _allocations(held_hex),
                                        int(locked_at_ms), int(settled_at_ms))

    def _movements(self, cause: str, condition: str) -> Iterator[tuple[str, Movement]]:
        rows = self._rows(f"{self._stock}.movements WHERE {condition} ORDER BY {cause}",
                          f"{cause}, sku, warehouse, quantity, happened_at_ms")
        for cause_id, sku, warehouse, quantity, happened_at_ms in rows:
            yield cause_id, Movement(sku, warehouse, int(quantity), int(happened_at_ms))

    def _rows(self, source: str, columns: str) -> Iterator[list[str]]:
        """Streams rows as one column each, since the driver is slow for every column."""
        with self._database.connect() as connection:
            cursor = connection.cursor(SSCursor)
            cursor.execute("SET net_write_timeout = 3600")
            cursor.execute(f"SELECT CONCAT_WS('\\t', {columns}) FROM {source}")
            for row, in cursor:
                yield row.decode().split("\t")


def _fields(data: bytes) -> defaultdict[int, list[Any]]:
    """Decodes a protobuf message whose fields are varints or have a length."""
    at = 0

    def varint() -> int:
        nonlocal at
        value = shift = 0
        while True:
            value |= (data[at] & 0x7F) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 0x80:
                return value

    fields: defaultdict[int, list[Any]] = defaultdict(list)
    while at < len(data):
        key, value = varint(), varint()
        has_length = key & 7 == 2
        fields[key >> 3].append(data[at:at + value] if has_length else value)
        at += value if has_length else 0
    return fields


@lru_cache(maxsize=1 << 16)
def _content(hexadecimal: str) -> Content:
    fields = _fields(bytes.fromhex(hexadecimal))
    return Content(
        lines=tuple((line[1][0].decode(), sum(line[2]), sum(line[3]))
                    for line in map(_fields, fields[2])),
        customer_id=b"".join(fields[3]).decode(), note=b"".join(fields[5]).decode(),
        warehouses=tuple(name.decode() for name in fields[7]), pay_window_ms=sum(fields[6]))


@lru_cache(maxsize=1 << 16)
def _allocations(hexadecimal: str) -> Allocations:
    return tuple((each[1][0].decode(), each[2][0].decode(), sum(each[3]))
                 for each in map(_fields, _fields(bytes.fromhex(hexadecimal))[1]))
