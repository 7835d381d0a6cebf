"""What can never be processed goes to the parked queue, and holds up nothing else."""

import pytest

from checks import order_in_state
from support import wire
from support.broker import PARKED_QUEUE, Inbox
from support.database import database_name
from support.waiting import now_ms, wait_until

UNDECODABLE = {
    "empty": b"",
    "JSON": b'{"order_ids": ["a"]}',
    "not a map": wire.pack(["a"]),
    "wrong type": wire.pack({"order_ids": "a"}),
    "number for an id": wire.pack({"order_ids": [1]}),
    "truncated": wire.pack({"order_ids": ["abc"]})[:-1],
    "trailing bytes": wire.pack({"order_ids": ["abc"]}) + b"\x01",
    "claims 2 GiB": b"\xdd\x04\x00\x00\x00",
}


@pytest.fixture
def parked(shop):
    shop.broker.purge(PARKED_QUEUE)
    return Inbox(shop.broker, PARKED_QUEUE)


def parked_ids(parked, mentioning):
    messages = parked.wait_for(mentioning)
    for message in messages:
        assert message.headers["x-lockstock-reason"]
        assert message.is_persistent
    return {order_id for message in messages for order_id in message.body["order_ids"]}


@pytest.mark.parametrize("data", UNDECODABLE.values(), ids=UNDECODABLE)
def test_an_undecodable_message_is_parked_whole(shop, parked, data):
    shop.broker.publish(data)
    shop.run_check()
    (message,) = wait_until(lambda: [each for each in parked.messages() if each.data == data],
                            "the parked message")
    assert message.headers["x-lockstock-reason"]
    assert message.is_persistent


@pytest.mark.parametrize("bad_id", ["x" * 65, "space ", "tab\tbed", ""], ids=repr)
def test_only_the_malformed_id_of_a_message_is_parked(shop, parked, bad_id):
    sku = shop.new_sku(10)
    shop.broker.remind(shop.orphan(sku), bad_id, shop.orphan(sku))
    assert parked_ids(parked, bad_id) == {bad_id}
    shop.wait_for_level(sku, on_hand=10, locked=0)


def test_a_reminder_may_carry_fields_that_the_worker_does_not_know(shop, parked):
    order_id = shop.orphan(shop.new_sku(1))
    shop.broker.publish(wire.pack({"attempt": 2, "order_ids": [order_id]}))
    shop.wait_for_reservation(order_id, "RELEASED")
    assert parked.messages(order_id) == []


@pytest.mark.parametrize("settled_as, ending, on_hand", [
    ("RELEASE", "Ship", 10),
    ("DEDUCT", "Cancel", 7),
])
def test_a_verdict_that_contradicts_the_reservation_is_parked(
        shop, parked, settled_as, ending, on_hand):
    sku = shop.new_sku(10)
    order_id = order_in_state(shop, "PAID", sku, 3)
    shop.settle(order_id, settled_as, shipped_at_ms=now_ms() if settled_as == "DEDUCT" else 0)
    shop.order.ok(ending, order_id=order_id)
    shop.run_check(order_id)
    assert parked_ids(parked, order_id) == {order_id}
    assert shop.level(sku) == (on_hand, 0)


def test_a_shipment_with_no_reservation_is_parked_and_raises_an_alarm(lab):
    stock_service = lab.start_stock()
    lab.start_order()
    order_id = order_in_state(lab, "PAID", lab.new_sku(1))
    stock_service.stop()
    lab.database.recreate(database_name(lab.stock_db))
    lab.start_stock()
    lab.start_worker()

    lab.order.ok("Ship", order_id=order_id)
    assert parked_ids(Inbox(lab.broker, PARKED_QUEUE), order_id) == {order_id}
    wait_until(lambda: any(record["level"] == "error" and order_id in repr(record)
                           for process in lab.processes for record in process.records()),
               "an error in a log that names the order")
