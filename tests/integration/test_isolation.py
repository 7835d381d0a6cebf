"""Trouble with one order, method, replica or queue stays with it."""

from checks import wait_for_empty_outboxes
from support.broker import ORDER_EXCHANGE, PARKED_QUEUE, RELEASE_QUEUE, Inbox
from support.caps import is_sanitized
from support.client import HEALTH_CHECK
from support.database import Database
from support.proxy import Proxy
from support.rpc_proxy import RpcProxy
from support.shop import line, new_order, unique
from support.usage import peak_resident_mib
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


def damaged_orders(lab, count):
    """Returns the ids of orders that cannot be settled, and have no reminder yet."""
    sku = lab.new_sku(count)
    orders = [new_order(sku) for _ in range(count)]
    ids = [order["order_id"] for order in orders]
    lab.stock.ok("Lock", orders=orders)
    Database(lab.stock_db).query("UPDATE levels SET locked = 0")
    # The fence sends a reminder of its own, and an id is parked once for each reminder.
    lab.order.ok("Resolve", order_ids=ids)
    wait_for_empty_outboxes(lab)
    lab.broker.purge(RELEASE_QUEUE)
    return ids


def assert_parked_once_each(lab, worker, ids):
    """Also that a sound order behind them is released."""
    sound = lab.orphan(lab.new_sku(1))
    lab.broker.remind(sound)
    # The search takes four calls for each id, so a busy machine needs patience for each step.
    for done in range(10, len(ids) + 1, 10):
        worker.wait_for_log("an order cannot be settled", done)
    wait_until(lambda: sum(each["messages"] for each in worker.records("parked")) >= len(ids),
               "each to be parked")
    lab.wait_for_reservation(sound, "RELEASED")
    worker.stop()
    assert worker.records("pausing") == []
    parked = [each for message in lab.broker.take(PARKED_QUEUE)
              for each in message.body["order_ids"]]
    assert sorted(parked) == sorted(ids)


def test_more_damaged_orders_than_a_worker_can_hold_are_parked_once_each(lab):
    lab.start_stock()
    lab.start_order()
    ids = damaged_orders(lab, 600)
    for order_id in ids:
        lab.broker.remind(order_id)
    assert_parked_once_each(lab, lab.start_worker(), ids)


def test_a_long_search_for_damaged_orders_keeps_the_broker(lab):
    to_stock = lab.own(RpcProxy(lab.stock.url))
    lab.start_stock()
    lab.start_order()
    ids = damaged_orders(lab, 20)
    lab.broker.remind(*ids)
    # One round of 39 calls, which outlasts the 15 s that the broker gives a silent consumer.
    to_stock.delay_s = 0.45
    assert_parked_once_each(lab, lab.start_worker(stock_url=to_stock.url), ids)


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
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    service = lab.start_order(order_db=database.url)
    sku = unique("sku").ljust(128, "x")
    lab.count(sku, 2000)
    order_id = lab.submit(sku, lines=[line(sku)] * 2000)
    before = peak_resident_mib(service)
    database.hold()
    # Their replies come to 96 MiB.
    calls = [lab.order.start("Get", order_id=order_id, timeout_ms=60_000) for _ in range(300)]
    lab.order.ok(HEALTH_CHECK, service="liveness")
    database.heal()
    assert "OK" in {call.reply().code for call in calls}
    # A sanitizer holds back freed memory, and shadows the rest.
    if not is_sanitized(service.program):
        assert peak_resident_mib(service) - before < 50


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
