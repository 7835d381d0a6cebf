"""Holds rows in an open transaction, as a forgotten SQL prompt does."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from .database import Database
from .deployment import Deployment


@contextmanager
def _held(url: str, table: str, condition: str, *keys: tuple[str, ...]) -> Iterator[None]:
    with Database(url).connect() as connection, connection.cursor() as cursor:
        # So that it takes these rows, and no gap beside them.
        cursor.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.begin()
        for key in keys:
            found = cursor.execute(f"SELECT * FROM {table} WHERE {condition} FOR UPDATE", key)
            assert found == 1, f"{table} has no row {key}"
        yield
        connection.rollback()


def held_level(shop: Deployment, sku: str, warehouse: str = "main") -> AbstractContextManager[None]:
    return _held(shop.stock_db, "levels", "sku = %s AND warehouse = %s", (sku, warehouse))


def held_limit(shop: Deployment, sku: str) -> AbstractContextManager[None]:
    return held_level(shop, sku, warehouse="")


def held_orders(shop: Deployment, *order_ids: str) -> AbstractContextManager[None]:
    return _held(shop.order_db, "orders", "order_id = %s", *zip(order_ids))


def held_reservation(shop: Deployment, order_id: str) -> AbstractContextManager[None]:
    return _held(shop.stock_db, "reservations", "order_id = %s", (order_id,))


def held_allocation(shop: Deployment, sku: str) -> AbstractContextManager[None]:
    return _held(shop.stock_db, "allocations", "sku = %s", (sku,))


@contextmanager
def held_gap(url: str, table: str, order_id: str) -> Iterator[None]:
    """What asking for a mistyped id does, at the client's default isolation."""
    with Database(url).connect() as connection, connection.cursor() as cursor:
        connection.begin()
        assert not cursor.execute(f"SELECT 1 FROM {table} WHERE order_id = %s FOR UPDATE", order_id)
        yield
        connection.rollback()
