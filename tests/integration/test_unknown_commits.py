"""A COMMIT that is cut off may or may not have happened. Sending the call again must be safe."""

import pytest

from checks import AMPLE_MS
from support.client import RETRYABLE
from support.proxy import Fault
from support.shop import call_until_known, line, new_order, unique
from support.sql_proxy import SqlProxy

pytestmark = pytest.mark.parametrize(
    "fault", [Fault.CUT_REQUEST, Fault.CUT_REPLY], ids=["never committed", "committed"])


def interrupt(database, fault, mentioning, client, method, **body):
    """Makes a call whose commit is cut off, and checks that it claims no outcome."""
    trap = database.trap_commit(fault, mentioning)
    reply = client.call(method, timeout_ms=AMPLE_MS, **body)
    trap.wait_until_sprung()
    trap.lift()
    assert reply.code in RETRYABLE


def test_order_writes(lab, fault):
    database = lab.own(SqlProxy(lab.order_db))
    lab.start_stock()
    lab.start_order()
    replica = lab.add_order_replica(order_db=database.url)
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    key = {"order_id": order["order_id"]}
    steps = [
        ("Submit", order, "NOT_FOUND", "UNPAID"),
        ("Pay", key | {"payment_id": "p"}, "UNPAID", "PAID"),
        ("Ship", key, "PAID", "SHIPPED"),
    ]
    for version, (method, body, before, after) in enumerate(steps, start=1):
        interrupt(database, fault, key["order_id"], replica, method, **body)
        assert lab.order_state(key["order_id"]) == (after if fault is Fault.CUT_REPLY else before)
        retried = call_until_known(replica, method, **body).ok()
        assert (retried["state"], retried["version"]) == (after, version)
        assert lab.level(sku) == (10, 3)
    lab.start_worker()
    lab.wait_for_level(sku, on_hand=7, locked=0)


def test_the_lock_under_a_submit(lab, fault):
    database = lab.own(SqlProxy(lab.stock_db))
    lab.start_stock()
    lab.start_order(stock_url=lab.add_stock_replica(stock_db=database.url).url)
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    interrupt(database, fault, order["order_id"], lab.order, "Submit", **order)
    assert lab.order_state(order["order_id"]) == "NOT_FOUND"
    assert lab.level(sku) == (10, 3 if fault is Fault.CUT_REPLY else 0)
    assert call_until_known(lab.order, "Submit", **order).ok()["state"] == "UNPAID"
    assert lab.level(sku) == (10, 3)


def test_stock_writes(lab, fault):
    database = lab.own(SqlProxy(lab.stock_db))
    lab.start_stock()
    replica = lab.add_stock_replica(stock_db=database.url)
    sku = lab.new_sku(10)
    verdict = {"order_id": lab.orphan(sku, 3), "verdict": "RELEASE"}
    lab.orphan(sku, 4)
    steps = [
        ("Count", {"change_id": unique("count"), "counts": [{"sku": sku, "on_hand": 20}]}, (20, 7)),
        ("Adjust", {"change_id": unique("adjust"), "sku": sku, "delta": -2}, (18, 7)),
        ("Settle", {"orders": [verdict]}, (18, 4)),
        ("Receive", {"change_id": unique("note"), "lines": [line(sku, 5)]}, (23, 4)),
        ("Transfer", {"change_id": unique("van"), "destination": "york", "lines": [line(sku, 6)]},
         (17, 4)),
    ]
    for method, body, after in steps:
        before = lab.level(sku)
        interrupt(database, fault, sku, replica, method, **body)
        assert lab.level(sku) == (after if fault is Fault.CUT_REPLY else before)
        call_until_known(replica, method, **body).ok()
        assert lab.level(sku) == after
    assert len(lab.history(sku)) == 6
