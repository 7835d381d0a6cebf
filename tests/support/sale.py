"""One order, as a test follows it through its changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .client import Call, Reply
from .shop import Shop, unique
from .waiting import wait_for_value
from .wire import Body


def units(sku: str, quantity: int, **fields: Any) -> Body:
    """A line of a Ship or a Return, or one of an Amend's removals."""
    return {"sku": sku, "quantity": quantity, **fields}


def postage(unit_price: int = 350, quantity: int = 1, sku: str = "POST") -> Body:
    return {"sku": sku, "quantity": quantity, "unit_price": unit_price, "no_stock": True}


class Sale:
    """A change gets a new `change_id`, and a payment a new `payment_id`, unless it names one."""

    def __init__(self, shop: Shop, *lines: Body, **fields: Any) -> None:
        self.shop = shop
        self.request = {"order_id": unique("order"), "lines": lines, **fields}
        self.submitted = shop.order.ok("Submit", **self.request)
        self.id: str = self.submitted["order_id"]

    @classmethod
    def paid(cls, shop: Shop, *lines: Body, **fields: Any) -> "Sale":
        sale = cls(shop, *lines, **fields)
        sale.pay().ok()
        return sale

    @classmethod
    def shipped(cls, shop: Shop, *lines: Body, **fields: Any) -> "Sale":
        sale = cls.paid(shop, *lines, **fields)
        sale.ship().ok()
        sale.wait_for_stock()
        return sale

    @classmethod
    def expired(cls, shop: Shop, *lines: Body, **fields: Any) -> "Sale":
        """Stock may not have freed its goods yet."""
        sale = cls(shop, *lines, pay_window_ms=100, **fields)
        shop.wait_for_order(sale.id, "EXPIRED")
        return sale

    def start(self, method: str, /, **body: Any) -> Call:
        if method in ("Amend", "Return") or "lines" in body:
            body.setdefault("change_id", unique("change"))
        if method == "Pay":
            body.setdefault("payment_id", unique("pay"))
        return self.shop.order.start(method, order_id=self.id, **body)

    def call(self, method: str, /, **body: Any) -> Reply:
        return self.start(method, **body).reply()

    def get(self) -> Body:
        return self.call("Get").ok()

    def pay(self, **fields: Any) -> Reply:
        return self.call("Pay", **fields)

    def revive(self, **fields: Any) -> Reply:
        return self.call("Pay", revive=True, **fields)

    def amend(self, **fields: Any) -> Reply:
        return self.call("Amend", **fields)

    def ship(self, *lines: Body, **fields: Any) -> Reply:
        return self.call("Ship", **({"lines": lines} if lines else {}), **fields)

    def take_back(self, *lines: Body, **fields: Any) -> Reply:
        return self.call("Return", lines=lines, **fields)

    def history(self, **fields: Any) -> list[Body]:
        return self.shop.order.rows("History", "entries", order_id=self.id, **fields)

    def reservation(self) -> Body:
        return self.shop.stock.ok("GetReservation", order_id=self.id)

    def wait_for_stock(self) -> None:
        """Waits until stock has applied the whole journal, and has no pending hold."""
        def progress() -> tuple[int, list[Body]]:
            reservation = self.reservation()
            return reservation["applied"], reservation["pending_holds"]

        wait_for_value(progress, (self.get()["journal_length"], []), "(applied, pending holds)")

    def level(self, sku: str, warehouse: str = "main") -> tuple[int, int]:
        """`on_hand` and `locked`, once stock has caught up with this order."""
        self.wait_for_stock()
        return self.shop.level(sku, warehouse)

    @contextmanager
    def unchanged(self, *skus: str) -> Iterator[None]:
        """What happens inside leaves the order, its history and these SKUs as they were."""
        def look() -> tuple[object, ...]:
            self.wait_for_stock()
            return (self.get(), self.history(), self.shop.stock.ok("Get", skus=skus),
                    [self.shop.history(sku) for sku in skus])

        before = look()
        yield
        assert look() == before
