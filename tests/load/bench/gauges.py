"""Reads how far the background work is behind."""

import time
from collections import deque

from support.broker import RELEASE_QUEUE
from support.database import database_name
from support.shop import Shop, call_until_known, new_order

from .measurement import LAG

UNPAID = 1


class Gauges:
    """A queue's depth leaves out what the worker has prefetched, which can be seconds of work. So
    each reading also leaves a lock with no order, and sees how late such locks are released."""

    def __init__(self, shop: Shop, delay_s: float) -> None:
        self._shop = shop
        self._delay_s = delay_s
        self._sku = shop.new_sku(1_000_000)
        # When each is due for release, and its id.
        self._probes: deque[tuple[float, str]] = deque()
        self._connection = shop.own(shop.database.connect())

    def read(self) -> dict[str, float]:
        self._leave_probe()
        return self._backlogs()

    def is_drained(self) -> bool:
        """True once all the checks that were due up to the latest reading are done."""
        return not any(self._backlogs().values()) and not self._probes

    def _backlogs(self) -> dict[str, float]:
        orders, stock = database_name(self._shop.order_db), database_name(self._shop.stock_db)
        first_expiry_ms = self._number(
            f"SELECT MIN(expires_at_ms) FROM {orders}.orders WHERE state = {UNPAID}")
        return {
            "order outbox": self._number(f"SELECT COUNT(*) FROM {orders}.outbox"),
            "stock outbox": self._number(f"SELECT COUNT(*) FROM {stock}.outbox"),
            "release queue": self._shop.broker.depth(RELEASE_QUEUE) or 0,
            f"check {LAG}": self._check_lag_s(),
            f"expiry {LAG}": max(time.time() - first_expiry_ms / 1000, 0) if first_expiry_ms else 0,
        }

    def _number(self, statement: str) -> float:
        with self._connection.cursor() as cursor:
            cursor.execute(statement)
            return float(cursor.fetchone()[0] or 0)

    def _leave_probe(self) -> None:
        order = new_order(self._sku)
        call_until_known(self._shop.stock, "Lock", orders=[order]).ok()
        self._probes.append((time.monotonic() + self._delay_s, order["order_id"]))

    def _check_lag_s(self) -> float:
        while self._probes:
            due, order_id = self._probes[0]
            lag_s = time.monotonic() - due
            if lag_s < 0 or self._shop.reservation_state(order_id) != "RELEASED":
                return max(lag_s, 0)
            self._probes.popleft()
        return 0
