"""Services start in any order, and find their servers and peers again by themselves."""

import itertools

import pytest

from support.broker import DELAY_QUEUE
from support.client import HEALTH_CHECK, RETRYABLE
from support.database import Database, database_name
from support.proxy import Proxy
from support.shop import call_until_known, new_order, unique
from support.stack import SERVICES
from support.waiting import wait_for_value, wait_until


def assert_recovers(lab):
    """Takes an order through every service, both databases and the broker."""
    for client in (lab.order, lab.stock):
        wait_for_value(client.health, "SERVING", f"the health of {client.service}")
    sku = unique("sku")
    call_until_known(lab.stock, "Adjust", change_id=sku, sku=sku, delta=10).ok()
    order = new_order(sku, 3)
    call_until_known(lab.order, "Submit", **order).ok()
    call_until_known(lab.order, "Pay", order_id=order["order_id"], payment_id="p").ok()
    call_until_known(lab.order, "Ship", order_id=order["order_id"]).ok()
    wait_for_value(
        lambda: [(level["on_hand"], level["locked"])
                 for level in call_until_known(lab.stock, "Get", skus=[sku]).ok()["levels"]],
        [(7, 0)], "(on_hand, locked)")


@pytest.mark.parametrize("names", list(itertools.permutations(SERVICES)), ids=",".join)
def test_the_services_start_in_any_order(lab, names):
    for name in names:
        lab.spawn(name).wait_for_log("started")
    assert_recovers(lab)


def test_the_services_start_before_their_servers(lab):
    urls = {"order_db": lab.order_db, "stock_db": lab.stock_db, "amqp_url": lab.amqp_url}
    proxies = {setting: lab.own(Proxy(url)) for setting, url in urls.items()}
    for proxy in proxies.values():
        proxy.go_down()
    for name in SERVICES:
        lab.spawn(name, **{setting: proxy.url for setting, proxy in proxies.items()}
                  ).wait_for_log("started")
    wait_until(lambda: all(proxy.refusals >= 2 for proxy in proxies.values()), "a second attempt")
    for client in (lab.order, lab.stock):
        wait_for_value(client.health, "NOT_SERVING", f"the health of {client.service}")
    assert lab.order.call("Get", order_id="any", timeout_ms=500).code in RETRYABLE
    assert lab.stock.call("Get", skus=["any"], timeout_ms=500).code in RETRYABLE

    for proxy in proxies.values():
        proxy.heal()
    assert_recovers(lab)


@pytest.mark.parametrize("name", SERVICES)
def test_a_killed_service_is_found_again_and_has_lost_nothing(lab, name):
    processes = {"stock": lab.start_stock(), "order": lab.start_order(),
                 "release-worker": lab.start_worker()}
    sku = lab.new_sku(10)
    lab.sell(sku, 1)
    order = lab.order.ok("Submit", **new_order(sku, 3))
    processes[name].kill()
    lab.spawn(name)
    assert_recovers(lab)
    assert lab.order.ok("Get", order_id=order["order_id"]) == order
    assert lab.level(sku) == (9, 3)


def test_a_killed_mariadb_is_found_again_and_has_lost_nothing(lab):
    lab.start_all()
    sku = lab.new_sku(10)
    order = lab.order.ok("Submit", **new_order(sku, 3))
    lab.stack.kill("mariadb")
    for client in (lab.order, lab.stock):
        wait_for_value(client.health, "NOT_SERVING", f"the health of {client.service}")
        assert client.ok(HEALTH_CHECK)["cause"]
        assert client.ok(HEALTH_CHECK, service="liveness")["status"] == "SERVING"

    lab.stack.start("mariadb")
    assert_recovers(lab)
    assert call_until_known(lab.order, "Get", order_id=order["order_id"]).ok() == order
    levels = call_until_known(lab.stock, "Get", skus=[sku]).ok()["levels"]
    assert levels[0]["locked"] == 3


@pytest.mark.guards_outbox
def test_a_restarted_rabbitmq_is_found_again_and_has_lost_nothing(lab):
    lab.start_stock(delay="2s")
    lab.start_order()
    lab.start_worker()
    sku = lab.new_sku(10)
    lab.orphan(sku, 1)
    wait_until(lambda: lab.broker.depth(DELAY_QUEUE), "the lock's message")
    lab.broker.close()
    lab.stack.stop("rabbitmq")
    lab.orphan(sku, 2)
    lab.order.ok("Cancel", order_id=lab.submit(sku, 3))
    assert lab.order.health() == lab.stock.health() == "SERVING"

    lab.stack.start("rabbitmq")
    lab.wait_for_level(sku, on_hand=10, locked=0)


def test_a_dead_endpoint_among_several_is_passed_over(lab):
    lab.start_stock()
    lab.start_order(stock_url=f"{lab.spare_url()},{lab.stock.url}")
    lab.start_worker(order_url=f"{lab.spare_url()},{lab.order.url}")
    assert_recovers(lab)
    sku = lab.new_sku(10)
    for _ in range(10):
        lab.submit(sku)
    assert lab.level(sku) == (10, 10)


def test_each_service_makes_its_tables_in_a_database_that_only_it_can_read(shop):
    for own, other in itertools.permutations([shop.order_db, shop.stock_db]):
        account = Database(own)
        assert account.query("SELECT * FROM schema_version")
        assert (database_name(other),) not in account.query("SHOW DATABASES")
