"""The ways that an order can go, each from the buyer's Submit to the final stock level."""

import pytest

from checks import AMPLE_MS, SOON, assert_nothing_stored
from support.broker import RELEASE_QUEUE
from support.client import RETRYABLE
from support.proxy import Fault, Proxy
from support.rpc_proxy import RpcProxy
from support.shop import line, new_order, unique
from support.waiting import wait_for_value


def test_submit_pay_ship_takes_the_goods(shop):
    sku = shop.new_sku(10)
    order_id = shop.submit(sku, 3)
    assert shop.level(sku) == (10, 3)
    assert shop.pay(order_id).ok()["state"] == "PAID"
    assert shop.level(sku) == (10, 3)
    assert shop.order.ok("Ship", order_id=order_id)["state"] == "SHIPPED"
    shop.wait_for_level(sku, on_hand=7, locked=0)
    assert shop.reservation_state(order_id) == "DEDUCTED"


def test_one_short_line_locks_nothing(shop):
    plenty, scarce = shop.new_sku(10), shop.new_sku(1)
    order_id = unique("order")
    reply = shop.order.call("Submit", order_id=order_id, lines=[line(plenty, 2), line(scarce, 2)])
    assert reply.outcome == "OUT_OF_STOCK"
    assert (shop.level(plenty), shop.level(scarce)) == ((10, 0), (1, 0))
    assert_nothing_stored(shop, order_id)


@pytest.mark.guards_expiry
def test_when_nobody_pays_the_stock_comes_back(shop):
    sku = shop.new_sku(10)
    order_id = shop.submit(sku, 3, pay_window_ms=200)
    # Only the stock is watched: the order must expire without anybody asking about it.
    shop.wait_for_reservation(order_id, "RELEASED")
    assert shop.level(sku) == (10, 0)
    assert shop.order_state(order_id) == "EXPIRED"
    assert shop.pay(order_id).outcome == "ORDER_EXPIRED"


@pytest.mark.guards_settle_cas
def test_a_message_delivered_twice_releases_once(shop):
    sku = shop.new_sku(10)
    shop.submit(sku, 4)
    orphan = shop.orphan(sku, 3)
    shop.broker.remind(orphan)
    shop.broker.remind(orphan)
    shop.wait_for_reservation(orphan, "RELEASED")
    shop.run_check(orphan, orphan)
    assert shop.level(sku) == (10, 4)


def test_with_the_order_database_down_nothing_is_locked(lab):
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url)
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    database.go_down()
    assert lab.order.call("Submit", timeout_ms=1000, **order).code in RETRYABLE
    assert lab.level(sku) == (10, 0)
    assert lab.reservation_state(order["order_id"]) == "NOT_FOUND"


def test_when_the_hook_refuses_the_stock_comes_back_at_once(lab, hook):
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    lab.start_worker()
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    hook.next_call(order["order_id"]).refuse()
    assert lab.order.call("Submit", **order).outcome == "HOOK_REFUSED"
    assert lab.order_state(order["order_id"]) == "ABORTED"
    lab.wait_for_reservation(order["order_id"], "RELEASED")
    assert lab.level(sku) == (10, 0)


@pytest.mark.parametrize("fault", [Fault.CUT_REPLY, Fault.HOLD_REPLY], ids=["cut", "dropped"])
def test_a_lock_whose_reply_is_lost_comes_back_through_the_delay_queue(lab, fault):
    to_stock = lab.own(RpcProxy(lab.stock.url))
    lab.start_stock(delay=SOON)
    lab.start_order(stock_url=to_stock.url)
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    trap = to_stock.trap(fault, "Lock")
    assert lab.order.call("Submit", timeout_ms=AMPLE_MS, **order).code in RETRYABLE
    trap.wait_until_sprung()
    assert lab.level(sku) == (10, 3)
    assert lab.order_state(order["order_id"]) == "NOT_FOUND"

    lab.start_worker()
    lab.wait_for_level(sku, on_hand=10, locked=0)
    assert lab.order_state(order["order_id"]) == "ABORTED"


def test_with_the_order_service_down_the_check_waits_for_it(lab):
    to_order = lab.own(RpcProxy(lab.order.url))
    lab.start_stock(delay=SOON)
    order_service = lab.start_order()
    worker = lab.start_worker(order_url=to_order.url)
    sku = lab.new_sku(10)
    trap = to_order.trap(Fault.CUT_REQUEST, "Resolve")
    orphan = lab.orphan(sku, 3)
    trap.wait_until_sprung(times=2)
    order_service.kill()
    trap.lift()
    worker.stop()
    wait_for_value(lambda: lab.broker.depth(RELEASE_QUEUE), 1, "the requeued messages")

    lab.start_worker()
    wait_for_value(lambda: lab.broker.depth(RELEASE_QUEUE), 0, "the messages not in hand")
    assert lab.level(sku) == (10, 3)
    lab.start_order()
    lab.wait_for_level(sku, on_hand=10, locked=0)
    assert lab.order_state(orphan) == "ABORTED"
