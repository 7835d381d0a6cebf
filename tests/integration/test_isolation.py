"""Trouble with one order, method, replica or queue stays with it."""

import re
from pathlib import Path

from support.broker import ORDER_EXCHANGE, PARKED_QUEUE, Inbox
from support.client import HEALTH_CHECK
from support.database import Database
from support.proxy import Proxy
from support.shop import line, new_order, unique
from support.waiting import wait_until


def test_a_full_queue_of_the_shops_holds_up_no_release_and_gets_its_events_later(lab):
    lab.start_all()
    queue = lab.broker.channel.queue_declare(
        "", exclusive=True, arguments={"x-max-length": 1, "x-overflow": "reject-publish"},
    ).method.queue
    lab.broker.channel.queue_bind(queue, ORDER_EXCHANGE, "order.created")
    sku = lab.new_sku(1000)
    # One at a time, so that the refused entries fill several rounds of the relay.
    ids = [lab.submit(sku) for _ in range(300)]
    lab.order.ok("Cancel", order_id=ids[-1])
    lab.wait_for_reservation(ids[-1], "RELEASED")

    inbox = Inbox(lab.broker, queue)
    wait_until(lambda: len({each.data for each in inbox.messages()}) >= 2, "a refused event")


def test_more_damaged_orders_than_a_worker_can_hold_are_parked_once_each(lab):
    lab.start_stock()
    lab.start_order()
    broken, sound = lab.new_sku(1000), lab.new_sku(1)
    orders = [new_order(broken) for _ in range(600)]
    lab.stock.ok("Lock", orders=orders)
    Database(lab.stock_db).query("UPDATE levels SET locked = 0")
    for order in orders:
        lab.broker.remind(order["order_id"])
    last = lab.orphan(sound)
    lab.broker.remind(last)

    lab.start_worker()
    lab.wait_for_reservation(last, "RELEASED")
    wait_until(lambda: lab.broker.depth(PARKED_QUEUE) == 600, "each to be parked")


def test_a_damaged_reservation_fails_only_its_own_submit(lab):
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url)
    sku = lab.new_sku(100)
    orders = [new_order(sku) for _ in range(20)]
    lab.lock(orders[10])
    Database(lab.stock_db).query("UPDATE reservations SET allocations = x'c1'")
    database.hold()
    calls = [lab.order.start("Submit", **order) for order in orders]
    lab.order.ok(HEALTH_CHECK, service="liveness")
    database.heal()
    assert [call.reply().code for call in calls] == ["OK"] * 10 + ["DATA_LOSS"] + ["OK"] * 9


def test_a_replica_that_cannot_work_is_passed_over(lab):
    database = lab.own(Proxy(lab.stock_db))
    lab.start_stock()
    crippled = lab.add_stock_replica(stock_db=database.url)
    lab.start_order(stock_url=f"{lab.stock.url},{crippled.url}")
    sku = lab.new_sku(1000)
    database.go_down()
    failures = []

    def ten_in_a_row():
        codes = [lab.order.call("Submit", **new_order(sku)).code for _ in range(10)]
        failures.extend(code for code in codes if code != "OK")
        return failures and set(codes) == {"OK"}

    wait_until(ten_in_a_row, "ten Submits to succeed in a row")
    assert set(failures) == {"UNAVAILABLE"}


def test_two_flooded_methods_leave_room_for_the_others(lab):
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url, max_in_flight="8")
    order_id = lab.submit(lab.new_sku(1))
    database.hold()
    flood = [lab.order.start(method, order_id=unique("order"), timeout_ms=30_000)
             for method in ("Get", "Cancel") for _ in range(8)]
    wait_until(lambda: all(
        lab.order.call(method, order_id="x", timeout_ms=100).code == "RESOURCE_EXHAUSTED"
        for method in ("Get", "Cancel")), "both methods to be full")
    assert lab.order.ok(HEALTH_CHECK, service="liveness")["status"] == "SERVING"
    pay = lab.order.start("Pay", order_id=order_id, payment_id="p")
    lab.order.ok(HEALTH_CHECK, service="liveness")
    database.heal()
    assert pay.reply().code == "OK"
    for call in flood:
        call.reply()


def test_small_requests_for_a_big_order_do_not_pile_up_its_replies(lab):
    def peak_mib():
        status = Path(f"/proc/{service.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024

    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    service = lab.start_order(order_db=database.url)
    sku = unique("sku").ljust(128, "x")
    lab.count(sku, 2000)
    order_id = lab.submit(sku, lines=[line(sku)] * 2000)
    before = peak_mib()
    database.hold()
    # Their replies come to 320 MiB, and each batch would hold half of that twice over.
    calls = [lab.order.start("Get", order_id=order_id, timeout_ms=60_000) for _ in range(1000)]
    lab.order.ok(HEALTH_CHECK, service="liveness")
    database.heal()
    assert "OK" in {call.reply().code for call in calls}
    assert peak_mib() - before < 150


def test_the_manuals_way_back_from_an_older_order_database(lab):
    lab.start_stock()
    service = lab.start_order()
    sku = lab.new_sku(10)
    kept, lost, shipped = (new_order(sku, quantity) for quantity in (1, 2, 3))
    for order in (kept, lost, shipped):
        lab.order.ok("Submit", **order)
    orders = Database(lab.order_db)
    orders.query("CREATE TABLE backup AS SELECT * FROM orders WHERE order_id = %s",
                 kept["order_id"])
    for order in (kept, lost, shipped):
        lab.pay(order["order_id"]).ok()
    lab.settle(shipped["order_id"], "DEDUCT")
    service.stop()
    for statement in ("DELETE FROM orders", "INSERT INTO orders SELECT * FROM backup",
                      "UPDATE orders SET expires_at_ms = 1"):
        orders.query(statement)

    orders.query("UPDATE orders SET expires_at_ms = (UNIX_TIMESTAMP() + 86400) * 1000"
                 " WHERE state = 1")
    lab.start_order()
    for order in (kept, lost):
        lab.order.ok("Submit", **order)
        assert lab.pay(order["order_id"]).ok()["state"] == "PAID"
    assert lab.order.call("Submit", **shipped).code == "ABORTED"
    assert lab.order_state(shipped["order_id"]) == "ABORTED"
    lab.start_worker()
    lab.run_check(*(order["order_id"] for order in (kept, lost, shipped)))
    assert lab.level(sku) == (7, 3)
