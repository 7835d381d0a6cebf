"""A deployment as a shop uses it: the steps and questions that most tests share."""

import secrets
from typing import Any

from .client import RETRYABLE, Client, Reply
from .database import Database
from .deployment import Deployment
from .waiting import wait_for_value, wait_until
from .wire import Body


def unique(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(6)}"


def line(sku: str, quantity: int = 1, unit_price: int = 0) -> Body:
    return {"sku": sku, "quantity": quantity, "unit_price": unit_price}


def new_order(sku: str, quantity: int = 1, **fields: Any) -> Body:
    """A Submit's body, or one order of a Lock, with a new id."""
    return {"order_id": unique("order"), "lines": [line(sku, quantity)], **fields}


def call_until_known(client: Client, method: str, /, **body: Any) -> Reply:
    """Sends the same request again while its outcome is unknown, as the contract asks."""
    def attempt() -> Reply | None:
        reply = client.call(method, **body)
        return None if reply.code in RETRYABLE else reply

    return wait_until(attempt, f"an answer to {method}")


class Shop(Deployment):
    def new_sku(self, on_hand: int, **fields: Any) -> str:
        sku = unique("sku")
        self.count(sku, on_hand, **fields)
        return sku

    def count(self, sku: str, on_hand: int, warehouse: str = "main", **fields: Any) -> Body:
        row = {"sku": sku, "warehouse": warehouse, "on_hand": on_hand}
        reply = self.stock.ok("Count", change_id=unique("count"), counts=[row], **fields)
        return dict(reply["results"][0])

    def adjust(self, sku: str, delta: int, **fields: Any) -> Reply:
        return self.write("Adjust", sku=sku, delta=delta, **fields)

    def write(self, method: str, /, **body: Any) -> Reply:
        """One of stock's writes, under a new `change_id` unless it names one."""
        return self.stock.call(method, **{"change_id": unique("change")} | body)

    def receive(self, sku: str, quantity: int, **fields: Any) -> Reply:
        return self.write("Receive", lines=[line(sku, quantity)], **fields)

    def transfer(self, sku: str, quantity: int, source: str, destination: str,
                 **fields: Any) -> Reply:
        return self.write("Transfer", source=source, destination=destination,
                          lines=[line(sku, quantity)], **fields)

    def remove(self, sku: str, warehouse: str = "main") -> Reply:
        return self.write("Remove", levels=[{"sku": sku, "warehouse": warehouse}])

    def set_rules(self, sku: str, warehouse: str = "main", **rules: int) -> Body:
        """Returns the level."""
        reply = self.write("SetRules", rules=[{"sku": sku, "warehouse": warehouse, **rules}])
        return dict(reply.ok()["levels"][0])

    def set_limit(self, sku: str, per_customer: int) -> Body:
        return self.write("SetLimit", sku=sku, per_customer=per_customer).ok()

    def set_warehouse(self, warehouse: str, **fields: Any) -> Body:
        return self.write("SetWarehouse", warehouse=warehouse, **fields).ok()

    def warehouses(self) -> dict[str, Body]:
        rows = self.stock.rows("ListWarehouses", "warehouses", page_size=1000)
        return {row["warehouse"]: row for row in rows}

    def availability(self, sku: str, **fields: Any) -> Body:
        return dict(self.stock.ok("Availability", skus=[sku], **fields)["skus"][0])

    def sellable(self, sku: str, **fields: Any) -> int:
        return int(self.availability(sku, **fields)["sellable"])

    def levels(self, sku: str) -> dict[str, Body]:
        """By warehouse."""
        return {level["warehouse"]: level for level in self.stock.ok("Get", skus=[sku])["levels"]}

    def level(self, sku: str, warehouse: str = "main") -> tuple[int, int]:
        """Returns `on_hand` and `locked`."""
        level = self.levels(sku)[warehouse]
        assert level["available"] == level["on_hand"] - level["locked"], level
        return level["on_hand"], level["locked"]

    def wait_for_level(self, sku: str, on_hand: int, locked: int, warehouse: str = "main") -> None:
        wait_for_value(lambda: self.level(sku, warehouse), (on_hand, locked), "(on_hand, locked)")

    def history(self, sku: str) -> list[Body]:
        return self.stock.rows("History", "movements", sku=sku)

    def submit(self, sku: str, quantity: int = 1, **fields: Any) -> str:
        return str(self.order.ok("Submit", **new_order(sku, quantity, **fields))["order_id"])

    def pay(self, order_id: str) -> Reply:
        """Pays an order, always with the same payment."""
        return self.order.call("Pay", order_id=order_id, payment_id=f"pay-{order_id}")

    def backdate_lock(self, order_id: str, locked_at_ms: int) -> None:
        """Makes it look as if the order had locked its stock at that time."""
        for table in ("reservations", "allocations"):
            Database(self.stock_db).query(
                f"UPDATE {table} SET locked_at_ms = %s WHERE order_id = %s", locked_at_ms, order_id)

    def end_pay_window(self, order_id: str) -> None:
        """Makes it look as if the order's time to pay had just run out."""
        Database(self.order_db).query(
            "UPDATE orders SET expires_at_ms = created_at_ms WHERE order_id = %s", order_id)

    def sell(self, sku: str, quantity: int, locked_at_ms: int = 0, **shipment: Any) -> str:
        """Submits, pays and ships an order, and waits for its deduction."""
        order_id = self.submit(sku, quantity)
        if locked_at_ms:
            self.backdate_lock(order_id, locked_at_ms)
        self.pay(order_id).ok()
        self.order.ok("Ship", order_id=order_id, **shipment)
        self.wait_for_reservation(order_id, "DEDUCTED")
        return order_id

    def order_state(self, order_id: str) -> str:
        """The order's state, or NOT_FOUND."""
        return _state(self.order.call("Get", order_id=order_id))

    def wait_for_order(self, order_id: str, state: str) -> None:
        wait_for_value(lambda: self.order_state(order_id), state, f"order {order_id}")

    def reservation_state(self, order_id: str) -> str:
        """The reservation's state, or NOT_FOUND."""
        return _state(self.stock.call("GetReservation", order_id=order_id))

    def wait_for_reservation(self, order_id: str, state: str) -> None:
        wait_for_value(lambda: self.reservation_state(order_id), state, f"reservation {order_id}")

    def lock(self, order: Body) -> Body:
        """Locks stock behind the order service's back."""
        return dict(self.stock.ok("Lock", orders=[order])["results"][0])

    def orphan(self, sku: str, quantity: int = 1) -> str:
        """Leaves a lock with no order, as a Submit that died halfway does."""
        result = self.lock(new_order(sku, quantity))
        assert result["outcome"] == "HELD", result
        return str(result["order_id"])

    def settle(self, order_id: str, verdict: str, **fields: Any) -> str:
        orders = [{"order_id": order_id, "verdict": verdict, **fields}]
        return str(self.stock.ok("Settle", orders=orders)["results"][0]["outcome"])

    def run_check(self, *order_ids: str) -> None:
        """Has the worker check these orders, and waits until it has, even if nothing changes."""
        # An orphan at the end of the same message shows when the message is done.
        marker = self.orphan(self.new_sku(1))
        self.broker.remind(*order_ids, marker)
        self.wait_for_reservation(marker, "RELEASED")


def _state(reply: Reply) -> str:
    return reply.code if reply.code == "NOT_FOUND" else str(reply.ok()["state"])
