"""SIGTERM: finish the calls in hand, refuse new ones as retryable, and exit 0."""

import signal

import pytest

from support.client import RETRYABLE
from support.proxy import Fault, Proxy
from support.rpc_proxy import RpcProxy
from support.shop import new_order
from support.sql_proxy import SqlProxy
from support.stack import SERVICES
from support.waiting import wait_for_value, wait_until


def test_the_order_service_finishes_a_submit_that_waits_in_the_hook(lab, hook):
    lab.start_stock()
    service = lab.start_order(hook_url=hook.url)
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    answer = hook.next_call(order["order_id"])
    submit = lab.order.start("Submit", **order)
    answer.wait_until_asked()

    service.terminate()
    wait_for_value(lab.order.health, "NOT_SERVING", "the draining service's health")
    assert lab.order.call("Submit", **new_order(sku)).code == "UNAVAILABLE"
    answer.approve()
    assert submit.reply().ok()["state"] == "UNPAID"
    assert service.wait() == 0
    assert lab.level(sku) == (10, 3)


def test_the_stock_service_finishes_a_lock_that_waits_for_its_commit(lab):
    database = lab.own(SqlProxy(lab.stock_db))
    service = lab.start_stock(stock_db=database.url)
    order = new_order(lab.new_sku(10))
    commit = database.trap_commit(Fault.HOLD_REPLY, order["order_id"])
    lock = lab.stock.start("Lock", orders=[order])
    commit.wait_until_sprung()

    service.terminate()
    wait_for_value(lab.stock.health, "NOT_SERVING", "the draining service's health")
    commit.lift()
    assert lock.reply().ok()["results"][0]["outcome"] == "HELD"
    assert service.wait() == 0


def test_a_service_stopped_under_load_has_saved_exactly_what_it_confirmed(lab):
    lab.start_stock()
    service = lab.start_order()
    sku = lab.new_sku(500)
    calls = [lab.order.start("Submit", **new_order(sku)) for _ in range(500)]
    calls[0].reply().ok()
    service.stop()
    replies = [call.reply() for call in calls]
    assert {reply.code for reply in replies} <= {"OK", *RETRYABLE}

    lab.start_order()
    confirmed = {reply.body["order_id"] for reply in replies if reply.code == "OK"}
    assert {order["order_id"] for order in lab.order.rows("List", "orders")} == confirmed
    assert lab.level(sku) == (500, len(confirmed))


def test_a_worker_stopped_in_the_middle_of_a_check_loses_nothing(lab):
    to_order = lab.own(RpcProxy(lab.order.url))
    lab.start_stock()
    lab.start_order()
    worker = lab.start_worker(order_url=to_order.url)
    sku = lab.new_sku(10)
    resolve = to_order.trap(Fault.HOLD_REPLY, "Resolve")
    lab.order.ok("Cancel", order_id=lab.submit(sku, 3))
    resolve.wait_until_sprung()
    worker.terminate()
    resolve.lift()
    assert worker.wait() == 0

    lab.start_worker()
    lab.wait_for_level(sku, on_hand=10, locked=0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda each: each.name)
def test_services_that_never_reached_their_servers_exit_cleanly(lab, number):
    urls = {"order_db": lab.order_db, "stock_db": lab.stock_db, "amqp_url": lab.amqp_url}
    proxies = {setting: lab.own(Proxy(url)) for setting, url in urls.items()}
    for proxy in proxies.values():
        proxy.go_down()
    settings = {setting: proxy.url for setting, proxy in proxies.items()}
    services = [lab.spawn(name, **settings) for name in SERVICES]
    wait_until(lambda: all(proxy.refusals for proxy in proxies.values()), "a failed attempt")
    for service in services:
        service.wait_for_log("started")
        service.signal(number)
    assert [service.wait() for service in services] == [0, 0, 0]
