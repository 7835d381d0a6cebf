"""Reads plain columns of the two databases in bulk, behind the services' backs."""

from collections import Counter
from collections.abc import Iterator

from pymysql.cursors import SSCursor  # type: ignore[import]

from support.database import Database, database_name

from .records import Level, Movement, Place

UNPAID, PAID, CONFIRMED = 1, 2, 7
LOCKED = 1
IS_OWED = "remind_at_ms IS NOT NULL"
# Deductions and returns.
IS_OF_AN_ORDER = "kind IN (3, 5)"


class Tables:
    def __init__(self, settings: dict[str, str]) -> None:
        self._database = Database(settings["ADMIN_DB"])
        self._order = database_name(settings["ORDER_DB"])
        self._stock = database_name(settings["STOCK_DB"])

    def backlog(self) -> dict[str, int]:
        """The work that the services still owe, from one snapshot."""
        questions = {
            "unpaid orders": f"{self._order}.orders WHERE state = {UNPAID}",
            "locks with no paid or confirmed order":
                f"{self._stock}.reservations r LEFT JOIN {self._order}.orders o USING (order_id)"
                f" WHERE r.state = {LOCKED} AND IFNULL(o.state, 0) NOT IN ({PAID}, {CONFIRMED})",
            "owed entries": f"{self._order}.journal WHERE {IS_OWED}",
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
        for change_id, movement in self._movements("change_id", f"NOT {IS_OF_AN_ORDER}"):
            done.setdefault(change_id, []).append(movement)
        return done

    def owed_entries(self) -> Counter[str]:
        rows = self._rows(f"{self._order}.journal WHERE {IS_OWED}", "order_id")
        return Counter(order_id for order_id, in rows)

    def moving_orders(self) -> set[str]:
        rows = self._rows(f"{self._stock}.movements WHERE {IS_OF_AN_ORDER}", "order_id")
        return {order_id for order_id, in rows}

    def order_movements(self) -> Iterator[tuple[str, Movement]]:
        """By order id, and then as they arrived."""
        return self._movements("order_id", IS_OF_AN_ORDER)

    def _movements(self, cause: str, condition: str) -> Iterator[tuple[str, Movement]]:
        rows = self._rows(f"{self._stock}.movements WHERE {condition} ORDER BY {cause}, id",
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
