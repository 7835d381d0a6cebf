"""A committed change is announced, whatever happens to the broker or the service meanwhile."""

import pytest

from checks import SOON, wait_for_empty_outboxes
from support.broker import DELAY_QUEUE, ORDER_EXCHANGE, STOCK_EXCHANGE
from support.proxy import Proxy
from support.shop import new_order
from support.waiting import wait_for_value

pytestmark = pytest.mark.guards_outbox


@pytest.mark.parametrize("crashes", [False, True], ids=["running", "after a crash"])
def test_orders_go_on_without_the_broker_and_are_announced_later(lab, crashes):
    broker = lab.own(Proxy(lab.amqp_url))
    services = [lab.start_stock(amqp_url=broker.url, delay=SOON),
                lab.start_order(amqp_url=broker.url)]
    lab.start_worker()
    events = lab.broker.tap(ORDER_EXCHANGE)
    broker.go_down()

    sku = lab.new_sku(100)
    replies = lab.order.call_all("Submit", [new_order(sku) for _ in range(50)])
    ids = [reply.ok()["order_id"] for reply in replies]
    lab.pay(ids[0]).ok()
    lab.order.ok("Ship", order_id=ids[0])
    lab.orphan(sku, 5)
    assert lab.level(sku) == (100, 55)

    if crashes:
        for service in services:
            service.kill()
        lab.start_stock(delay=SOON)
        lab.start_order()
    else:
        broker.heal()
    lab.wait_for_level(sku, on_hand=99, locked=49)
    wait_for_value(
        lambda: {(order["order_id"], order["version"])
                 for message in events.messages() for order in message.body["orders"]
                 if order["order_id"] in ids},
        {(each, 1) for each in ids} | {(ids[0], 2), (ids[0], 3)}, "the announced versions")


def test_a_message_that_was_sent_but_never_confirmed_is_sent_again(lab):
    broker = lab.own(Proxy(lab.amqp_url))
    lab.start_stock(amqp_url=broker.url)
    locks = lab.broker.tap(STOCK_EXCHANGE, "stock.locked")
    sku = lab.new_sku(10)
    locks.wait_for(lab.orphan(sku))
    # Were its confirm the one to be lost, the relay would never get to the next message.
    wait_for_value(lambda: lab.outbox_size(lab.stock_db), 0, "the entries in the outbox")

    broker.drops_replies = True
    order_id = lab.orphan(sku)
    locks.wait_for(order_id)
    broker.cut()
    broker.heal()
    assert len(locks.wait_for(order_id, count=2)) >= 2


def test_a_message_that_the_broker_returns_is_kept(lab):
    lab.start_stock(delay=SOON)
    lab.start_order()
    lab.start_worker()
    sku = lab.new_sku(10)
    lab.wait_for_reservation(lab.orphan(sku), "RELEASED")
    lab.broker.channel.queue_unbind(DELAY_QUEUE, STOCK_EXCHANGE, "stock.locked")
    # The return must also make the service declare its topology again.
    lab.wait_for_reservation(lab.orphan(sku), "RELEASED")
    assert lab.level(sku) == (10, 0)


def test_the_outboxes_empty_though_nobody_listens_to_order_events(shop):
    shop.sell(shop.new_sku(1), 1)
    wait_for_empty_outboxes(shop)
