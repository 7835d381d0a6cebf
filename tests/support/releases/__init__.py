"""Databases and queues that a release's own programs filled, and what they said was in them.

Each release has a folder, made by `record.py`. Nothing in it is edited afterwards.
"""

import json
from pathlib import Path
from typing import Any

import pika  # type: ignore[import]

from ..broker import DELAY_QUEUE, PERSISTENT
from ..database import Database
from ..shop import Shop
from ..waiting import now_ms
from ..wire import Body

FOLDER = Path(__file__).parent
RELEASE = "0.2.0"
SCHEMA_VERSION = 1
MOMENT_SUFFIXES = ("_at_ms", "_until_ms")


def read_everything(shop: Shop) -> dict[str, list[Body]]:
    levels = shop.stock.rows("List", "levels")
    return {
        "orders": shop.order.rows("List", "orders"),
        "reservations": shop.stock.rows("ListReservations", "reservations"),
        "levels": levels,
        "movements": [movement for sku in sorted({level["sku"] for level in levels})
                      for movement in shop.history(sku)],
    }


def restore(shop: Shop, release: str, ago_ms: int = 0) -> dict[str, list[Body]]:
    """Fills empty databases, and returns what `read_everything` gave on that release.

    All moments move by one amount, as if the release had stopped `ago_ms` ago.
    """
    answers = json.loads((FOLDER / release / "answers.json").read_text())
    shift_ms = now_ms() - ago_ms - answers.pop("stopped_at_ms")
    for name, url in (("order", shop.order_db), ("stock", shop.stock_db)):
        with Database(url).connect() as connection, connection.cursor() as cursor:
            for statement in (FOLDER / release / f"{name}.sql").read_text().split(";\n")[:-1]:
                cursor.execute(statement)
            _shift_columns(cursor, shift_ms)
    return {kind: [_shifted(row, shift_ms) for row in rows] for kind, rows in answers.items()}


def restore_messages(shop: Shop, release: str) -> None:
    """The queues must have been declared. A delayed message has only a moment left to wait."""
    for message in map(json.loads, (FOLDER / release / "messages.jsonl").read_text().splitlines()):
        properties = pika.BasicProperties(
            delivery_mode=PERSISTENT, headers=message["headers"],
            expiration="100" if message["queue"] == DELAY_QUEUE else None)
        shop.broker.channel.basic_publish(
            "", message["queue"], bytes.fromhex(message["hex"]), properties, mandatory=True)


def _shift_columns(cursor: Any, shift_ms: int) -> None:
    cursor.execute("SELECT table_name, column_name FROM information_schema.columns"
                   " WHERE table_schema = DATABASE()")
    for table, column in cursor.fetchall():
        if column.endswith(MOMENT_SUFFIXES):
            cursor.execute(f"UPDATE {table} SET {column} = {column} + %s WHERE {column} > 0",
                           (shift_ms,))


def _shifted(row: Body, shift_ms: int) -> Body:
    return {key: value + shift_ms if key.endswith(MOMENT_SUFFIXES) and value else value
            for key, value in row.items()}
