"""The messages that the services publish, and the broker's objects that carry them."""

import pytest

from checks import DAY_MS, order_in_state
from support.broker import DELAY_QUEUE, ORDER_EXCHANGE, RELEASE_QUEUE, STOCK_EXCHANGE
from support.shop import new_order, unique
from support.waiting import now_ms, wait_until


@pytest.fixture
def events(shop):
    yield shop.broker.tap(ORDER_EXCHANGE)
    shop.broker.close()


def events_of(inbox, order_id, count):
    """Waits for `count` versions of an order, and returns (routing key, Order) for each."""
    def collect():
        found = []
        for message in inbox.messages(order_id):
            assert message.is_persistent
            assert list(message.body) == ["orders"]
            for order in message.body["orders"]:
                # Delivery is at least once, so an exact copy is not another event.
                if order["order_id"] == order_id and (message.routing_key, order) not in found:
                    found.append((message.routing_key, order))
        return len(found) >= count and sorted(found, key=lambda event: event[1]["version"])

    return wait_until(collect, f"{count} event(s) of {order_id}")


def test_each_version_has_one_event_with_the_whole_order(shop, events):
    order = new_order(shop.new_sku(1), customer_id="ann", note="gift")
    key = {"order_id": order["order_id"]}
    steps = [
        ("order.created", "Submit", order),
        ("order.extended", "Extend", key | {"expires_at_ms": now_ms() + DAY_MS}),
        ("order.paid", "Pay", key | {"payment_id": "p"}),
        ("order.shipped", "Ship", key),
    ]
    expected = []
    for routing_key, method, body in steps:
        expected.append((routing_key, shop.order.ok(method, **body)))
        shop.order.ok(method, **body)
    assert [each["version"] for _, each in expected] == [1, 2, 3, 4]
    assert events_of(events, order["order_id"], 4) == expected


@pytest.mark.parametrize("state, routing_keys", [
    ("CANCELLED", ["order.created", "order.cancelled"]),
    ("EXPIRED", ["order.created", "order.expired"]),
    ("ABORTED", ["order.aborted"]),
])
def test_a_void_order_says_how_it_ended(shop, events, state, routing_keys):
    order_id = order_in_state(shop, state, shop.new_sku(1))
    found = events_of(events, order_id, len(routing_keys))
    assert [routing_key for routing_key, _ in found] == routing_keys
    assert found[-1][1] == shop.order.ok("Get", order_id=order_id)


def test_the_fence_announces_the_id_that_it_closed(shop, events):
    order_id = unique("order")
    shop.order.ok("Resolve", order_ids=[order_id])
    assert events_of(events, order_id, 1) == [
        ("order.aborted", shop.order.ok("Get", order_id=order_id))]


def test_a_batch_of_mixed_changes_files_each_under_its_own_key(shop, events):
    sku = shop.new_sku(30)
    ids = [shop.submit(sku) for _ in range(30)]
    calls = [("order.paid", shop.order.start("Pay", order_id=each, payment_id="p")) if n % 2
             else ("order.cancelled", shop.order.start("Cancel", order_id=each))
             for n, each in enumerate(ids)]
    for order_id, (routing_key, call) in zip(ids, calls):
        assert events_of(events, order_id, 2)[1:] == [(routing_key, call.reply().ok())]


def test_refusals_publish_nothing(shop, events):
    sku = shop.new_sku(1)
    short = new_order(sku, 2)
    assert shop.order.call("Submit", **short).outcome == "OUT_OF_STOCK"
    order_id = shop.submit(sku)
    assert shop.order.call("Ship", order_id=order_id).outcome == "NOT_PAID"
    shop.pay(order_id).ok()
    assert [key for key, _ in events_of(events, order_id, 2)] == ["order.created", "order.paid"]
    assert events.messages(short["order_id"]) == []


@pytest.mark.parametrize("state", ["SHIPPED", "CANCELLED", "EXPIRED", "ABORTED"])
def test_a_final_state_asks_for_its_stock_to_be_settled(shop, state):
    releases = shop.broker.tap(STOCK_EXCHANGE, "stock.release.order")
    order_id = order_in_state(shop, state, shop.new_sku(1))
    message = releases.wait_for(order_id)[0]
    assert message.is_persistent
    assert list(message.body) == ["order_ids"]
    assert order_id in message.body["order_ids"]


def test_a_lock_waits_out_the_delay_before_its_check(lab):
    lab.start_stock(delay="700ms")
    checks = lab.broker.tap(STOCK_EXCHANGE, "stock.release")
    sku = lab.new_sku(1)
    before = now_ms()
    order_id = lab.orphan(sku)
    check = checks.wait_for(order_id)[0]
    assert now_ms() - before >= 700
    assert (check.body, check.is_persistent) == ({"order_ids": [order_id]}, True)
    assert check.headers["x-first-death-queue"] == DELAY_QUEUE


def test_the_delay_travels_as_each_messages_expiration(lab):
    lab.start_stock(delay=None)
    locks = lab.broker.tap(STOCK_EXCHANGE, "stock.locked")
    order_id = lab.orphan(lab.new_sku(1))
    message = locks.wait_for(order_id)[0]
    assert (message.body, message.is_persistent) == ({"order_ids": [order_id]}, True)
    assert message.expiration == "120000"


@pytest.mark.parametrize("queue, arguments", [
    (DELAY_QUEUE, {
        "x-dead-letter-exchange": STOCK_EXCHANGE, "x-dead-letter-routing-key": "stock.release",
        "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"}),
    (RELEASE_QUEUE, {"x-delivery-limit": 2**31 - 1}),
], ids=["delay", "release"])
def test_the_queues_are_declared_not_to_lose_messages(shop, queue, arguments):
    assert shop.broker.depth(queue) is not None
    # AMQP cannot read a queue's arguments, but it refuses to declare the queue with others.
    shop.broker.channel.queue_declare(
        queue, durable=True, arguments={"x-queue-type": "quorum", **arguments})
