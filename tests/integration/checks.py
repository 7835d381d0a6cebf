"""Assertions and test data that several topics share."""

import re
from contextlib import contextmanager

from support.shop import line, new_order
from support.waiting import now_ms, wait_for_clock, wait_for_value

SECOND_MS = 1000
MINUTE_MS = 60 * SECOND_MS
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
MIB = 1 << 20
BILLION = 10**9
RULES = ("keep_back", "backorder_limit", "incoming", "low_at")

# A delay or a recheck that a test waits out.
SOON = "200ms"
# A deadline that a test may wait out, but before which a busy machine must finish a few calls.
AMPLE_MS = 5000


def ago(span_ms):
    return now_ms() - span_ms


def moment():
    """A time after all that has happened, and before all that will."""
    time_ms = now_ms() + 1
    wait_for_clock(time_ms + 1)
    return time_ms


def pick(body, *fields):
    return tuple(body[field] for field in fields)


def given(body):
    """Without the fields that are at their default."""
    if isinstance(body, list):
        return [given(each) for each in body]
    if isinstance(body, dict):
        return {field: given(value) for field, value in body.items() if value}
    return body


def as_saved(lines):
    """Lines as a reply has them, with every field."""
    return [{"no_stock": False, "reference": ""} | each for each in lines]


def open_allocation(sku, quantity, warehouse="main"):
    return {"sku": sku, "warehouse": warehouse, "quantity": quantity, "shipped": 0, "returned": 0,
            "backordered": 0}


def plain_level(sku, on_hand, warehouse="main", **fields):
    """A level with no rules and nothing locked, as a reply has it."""
    return {"sku": sku, "warehouse": warehouse, "on_hand": on_hand, "locked": 0,
            "available": on_hand, "counted_at_ms": 0, "sellable": on_hand,
            **dict.fromkeys(RULES, 0), **fields}


def taken(order):
    """How many units it has from each warehouse."""
    return {each["warehouse"]: each["quantity"] for each in order["allocations"]}


def places(order):
    """Each allocation's warehouse, with its `quantity`, `shipped` and `returned`."""
    return {each["warehouse"]: pick(each, "quantity", "shipped", "returned")
            for each in order["allocations"]}


def movement_times(shop, sku, kind):
    """When each movement of that kind happened, the first to arrive first."""
    return [each["happened_at_ms"] for each in reversed(shop.history(sku)) if each["kind"] == kind]


def assert_short(reply, reason, sku, requested, left):
    """The refusal names the SKU and what is left, to a program and to a person."""
    assert reply.outcome == reason, reply
    assert reply.details["shortages"] == [{"sku": sku, "requested": requested, "available": left}]
    assert sku in reply.message
    assert re.search(rf"\b{left}\b", reply.message.replace(sku, "")), reply.message


def assert_invalid(reply, field, limit=None):
    """The refusal names the field and, if one is given, the limit in any of its spellings."""
    assert reply.code == "INVALID_ARGUMENT", reply
    assert field in reply.message
    if limit is not None:
        assert re.search(limit, reply.message.replace(",", "")), reply.message


def assert_nothing_stored(shop, order_id):
    assert shop.order_state(order_id) == "NOT_FOUND"
    assert shop.reservation_state(order_id) == "NOT_FOUND"


def assert_sells(shop, sku, units, **fields):
    """Availability says so, and a Submit gets that many and no more. Returns the order, if any."""
    sellable = shop.sellable(sku, **fields)
    assert sellable == units, f"{sku} sells {sellable}, not {units}"
    refusal = shop.order.call("Submit", **new_order(sku, units + 1, **fields))
    assert refusal.details.get("shortages") == [
        {"sku": sku, "requested": units + 1, "available": units}], refusal
    return shop.order.ok("Submit", **new_order(sku, units, **fields)) if units else None


def assert_verified(shop):
    assert shop.stock.rows("Verify", "faults", page_size=1000) == []


@contextmanager
def stock_unchanged(shop, *skus):
    """What happens inside leaves these SKUs, their history and the warehouses as they were."""
    def look():
        return (shop.stock.ok("Get", skus=skus), shop.stock.ok("Availability", skus=skus),
                [shop.history(sku) for sku in skus], shop.warehouses())

    before = look()
    yield
    assert look() == before


def wait_for_empty_outboxes(shop):
    wait_for_value(lambda: shop.outbox_size(shop.order_db) + shop.outbox_size(shop.stock_db), 0,
                   "the entries in the outboxes")


def order_in_state(shop, state, sku, quantity=1):
    """Returns the id of an order in that state, whose stock has finished moving."""
    if state == "SHIPPED":
        return shop.sell(sku, quantity)
    if state == "ABORTED":
        order_id = shop.orphan(sku, quantity)
    else:
        order_id = shop.submit(sku, quantity, pay_window_ms=100 if state == "EXPIRED" else HOUR_MS)
    if state == "PAID":
        shop.pay(order_id).ok()
    if state in ("CANCELLED", "ABORTED"):
        shop.order.ok("Cancel", order_id=order_id)
    if state in ("CANCELLED", "ABORTED", "EXPIRED"):
        shop.wait_for_reservation(order_id, "RELEASED")
    assert shop.order_state(order_id) == state
    return order_id


def tls_settings(authority, name="localhost"):
    """A program's settings, to show a new certificate for `name` and to trust its authority."""
    cert, key = authority.issue(name)
    return {"tls_cert": str(cert), "tls_key": str(key), "tls_ca": str(authority.cert_path)}


def largest_order(sku):
    """About 300 KiB for a SKU of the longest kind, which is many TLS records."""
    return new_order(sku, lines=[line(sku)] * 2000)
