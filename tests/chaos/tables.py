"""Reads plain columns of the two databases in bulk, behind the services' backs."""

from collections import Counter
from collections.abc import Iterator

from pymysql.cursors import SSCursor  # type: ignore[import]

from support.database import Database, database_name

from .records import Booking, Movement, Purchase, Record

UNPAID, PAID, CONFIRMED = 1, 2, 7
LOCKED = 1
IS_OWED = "remind_at_ms IS NOT NULL"
# Deductions and returns.
IS_OF_AN_ORDER = "kind IN (3, 5)"
KIND = ("ELT(kind, 'COUNT', 'ADJUSTMENT', 'DEDUCTION', 'REPAIR', 'RETURN', 'RECEIPT', 'TRANSFER',"
        " 'REMOVAL', 'RULES', 'LIMIT')")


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
            "untold warehouses": f"{self._stock}.warehouses WHERE told_up_to IS NOT NULL",
            "order outbox": f"{self._order}.outbox",
            # Reminders about paid orders never stop, but they must not stick.
            "stock outbox":
                f"{self._stock}.outbox WHERE created_at_ms < UNIX_TIMESTAMP() * 1000 - 10000",
        }
        counts = ", ".join(f"(SELECT COUNT(*) FROM {rows})" for rows in questions.values())
        answers = zip(questions, self._database.query(f"SELECT {counts}")[0])
        return {question: count for question, count in answers if count}

    def purchases(self) -> dict[Purchase, int]:
        rows = self._rows(f"{self._stock}.purchases", "sku, customer_id, since_ms, units")
        return {Purchase(sku, customer_id, int(since_ms)): int(units)
                for sku, customer_id, since_ms, units in rows}

    def changes(self) -> dict[str, Record]:
        """Those that are recorded as done, or have left anything in the history."""
        done = {change_id: Record(int(at_ms), []) for change_id, at_ms in self._rows(
            f"{self._stock}.changes", "change_id, recorded_at_ms")}
        for change_id, kind, sku, warehouse, counterpart, *numbers in self._rows(
                f"{self._stock}.movements WHERE NOT {IS_OF_AN_ORDER}",
                f"change_id, {KIND}, sku, warehouse, counterpart, id, quantity, happened_at_ms,"
                " delta, on_hand, recorded_at_ms"):
            number, quantity, dated_ms, delta, on_hand, at_ms = map(int, numbers)
            done.setdefault(change_id, Record(at_ms, [])).bookings.append(Booking(
                number, kind, sku, warehouse, quantity, dated_ms, delta, on_hand, counterpart))
        return done

    def deadlocks(self) -> int:
        """Since the server started."""
        return int(self._database.query("SHOW GLOBAL STATUS LIKE 'Innodb_deadlocks'")[0][1])

    def was_last_deadlock_on_levels(self) -> bool:
        status = self._database.query("SHOW ENGINE INNODB STATUS")[0][2]
        return "`levels`" in status.partition("DETECTED DEADLOCK")[2].partition("\nTRANSACTIONS")[0]

    def owed_entries(self) -> Counter[str]:
        rows = self._rows(f"{self._order}.journal WHERE {IS_OWED}", "order_id")
        return Counter(order_id for order_id, in rows)

    def moving_orders(self) -> set[str]:
        rows = self._rows(f"{self._stock}.movements WHERE {IS_OF_AN_ORDER}", "order_id")
        return {order_id for order_id, in rows}

    def order_movements(self) -> Iterator[tuple[str, Movement]]:
        """By order id, and then as they arrived."""
        rows = self._rows(f"{self._stock}.movements WHERE {IS_OF_AN_ORDER} ORDER BY order_id, id",
                          "order_id, sku, warehouse, quantity, happened_at_ms")
        for order_id, sku, warehouse, quantity, happened_at_ms in rows:
            yield order_id, Movement(sku, warehouse, int(quantity), int(happened_at_ms))

    def _rows(self, source: str, columns: str) -> Iterator[list[str]]:
        """Streams rows as one column each, since the driver is slow for every column."""
        with self._database.connect() as connection:
            cursor = connection.cursor(SSCursor)
            cursor.execute("SET net_write_timeout = 3600")
            cursor.execute(f"SELECT CONCAT_WS('\\t', {columns}) FROM {source}")
            for row, in cursor:
                yield row.decode().split("\t")
