"""Several addresses for the broker, and its refusals. tests/cluster has real clusters."""

import pytest

from checks import SOON
from support.broker import ORDER_EXCHANGE, Inbox
from support.database import Database
from support.monitored import Monitored
from support.proxy import Proxy
from support.waiting import now_ms, wait_for_value, wait_until


def test_silent_and_dead_nodes_do_not_hide_the_one_that_works(lab):
    silent, dead = lab.own(Proxy(lab.amqp_url)), lab.own(Proxy(lab.amqp_url))
    silent.hold()
    dead.go_down()
    nodes = f"{silent.url},{dead.url}, {lab.amqp_url}"
    lab.start_stock(amqp_url=nodes, delay=SOON)
    lab.start_order(amqp_url=nodes)
    lab.start_worker(amqp_url=nodes)
    lab.wait_for_reservation(lab.orphan(lab.new_sku(1)), "RELEASED")


def test_a_node_that_is_down_does_not_hide_a_wrong_password(lab):
    dead = lab.spare_url().replace("tcp", "amqp")
    worker = lab.spawn("release-worker", amqp_url=f"{lab.amqp_url.replace('@', 'x@')},{dead}")
    wait_until(lambda: worker.records("pausing"), "the worker to pause")
    cause = worker.records("pausing")[0]["cause"]
    assert "logging in" in cause and "cannot connect" in cause


@pytest.mark.parametrize("scheme, has_management_url, cause", [
    ("amqp", False, "has no LOCKSTOCK_AMQP_MANAGEMENT_URL"), ("amqp", True, "127.0.0.1"),
    ("amqps", True, "must be https")])
def test_a_cluster_whose_queues_cannot_be_counted_has_no_spare(lab, scheme, has_management_url,
                                                               cause):
    node = lab.amqp_url.replace("amqp", scheme, 1)
    nobody = lab.spare_url().replace("tcp", "http")
    stock = Monitored(lab, "stock", amqp_url=f"{node},{node}",
                      **({"amqp_management_url": nobody} if has_management_url else {}))
    stock.wait_until_ready()
    stock.wait_for("lockstock_broker_spare_nodes", 0)
    wait_until(lambda: cause in lab.stock.ok("Stats")["broker_cluster"]["fault"], "the cause")


def test_single_servers_are_not_said_to_lack_a_spare(lab):
    stock = Monitored(lab, "stock")
    stock.wait_until_ready()
    stats = lab.stock.ok("Stats")
    assert stats["database_cluster"] == stats["broker_cluster"] == {
        "nodes": 0, "spare_nodes": 0, "fault": ""}
    assert "spare_nodes" not in stock.get("/metrics")[1]


def test_one_refusal_does_not_hold_back_an_event_that_has_waited_long(lab):
    broker = lab.own(Proxy(lab.amqp_url))
    broker.go_down()
    lab.start_stock()
    lab.start_order(amqp_url=broker.url)
    lab.broker.tap(ORDER_EXCHANGE)
    queue = lab.broker.channel.queue_declare(
        "", exclusive=True, arguments={"x-max-length": 1, "x-overflow": "reject-publish"},
    ).method.queue
    lab.broker.channel.basic_publish("", queue, b"fills it")
    lab.broker.channel.queue_bind(queue, ORDER_EXCHANGE, "order.created")
    order_id = lab.submit(lab.new_sku(1))
    outbox = Database(lab.order_db)
    outbox.query("UPDATE outbox SET created_at_ms = created_at_ms - 3600000")

    broker.heal()
    wait_for_value(lambda: outbox.query("SELECT MAX(refusals) > 0 FROM outbox"), [(1,)], "a nack")
    assert outbox.query("SELECT leased_until_ms FROM outbox")[0][0] < now_ms() + 60_000
    Inbox(lab.broker, queue).wait_for(order_id)
