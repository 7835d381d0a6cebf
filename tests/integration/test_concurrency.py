"""Many callers at once, on one replica and across two."""

import random
from collections import Counter

import pytest

from checks import as_saved, wait_for_empty_outboxes
from support.broker import ORDER_EXCHANGE, PARKED_QUEUE
from support.races import at_once
from support.shop import line, new_order, unique


@pytest.fixture(params=["one replica", "two replicas"])
def site(request):
    """A shop, and a client for each of its order replicas. Each has a stock replica of its own."""
    if request.param == "one replica":
        shop = request.getfixturevalue("shop")
        return shop, [shop.order]
    lab = request.getfixturevalue("lab")
    lab.start_all()
    return lab, [lab.order, lab.add_order_replica(stock_url=lab.add_stock_replica().url)]


def test_sixty_buyers_share_seven_units(site):
    shop, clients = site
    sku = shop.new_sku(7)
    replies = at_once(clients, "Submit", [new_order(sku, customer_id=sku) for _ in range(60)])
    assert Counter(reply.outcome for reply in replies) == {"OK": 7, "OUT_OF_STOCK": 53}
    assert shop.level(sku) == (7, 7)
    assert len(shop.order.rows("List", "orders", customer_id=sku)) == 7


@pytest.mark.guards_lock_idempotency
def test_the_same_submit_twenty_times_makes_one_order(site):
    shop, clients = site
    sku = shop.new_sku(3)
    orders = [reply.ok() for reply in at_once(clients, "Submit", [new_order(sku, 3)] * 20)]
    assert orders == [shop.order.ok("Get", order_id=orders[0]["order_id"])] * 20
    assert shop.level(sku) == (3, 3)
    assert len(shop.stock.rows("ListReservations", "reservations", sku=sku)) == 1


@pytest.mark.guards_lock_content
@pytest.mark.parametrize("differs_in", ["quantity", "note"])
def test_of_rival_submits_for_one_id_exactly_one_wins(site, differs_in):
    shop, clients = site
    sku, order_id = shop.new_sku(1000), unique("order")
    rivals = [new_order(sku, n, order_id=order_id) if differs_in == "quantity"
              else new_order(sku, order_id=order_id, note=str(n)) for n in range(1, 21)]
    replies = at_once(clients, "Submit", rivals)
    assert Counter(reply.code for reply in replies) == {"OK": 1, "ALREADY_EXISTS": 19}
    (winner,) = (sent for sent, reply in zip(rivals, replies) if reply.code == "OK")
    saved = shop.order.ok("Get", order_id=order_id)
    assert saved == saved | winner | {"lines": as_saved(winner["lines"])}
    assert shop.level(sku) == (1000, winner["lines"][0]["quantity"])


def test_skus_in_opposite_order_never_deadlock_a_caller(site):
    shop, clients = site
    skus = [shop.new_sku(200) for _ in range(6)]
    lines = [line(sku) for sku in skus]
    orders = [{"order_id": unique("order"), "lines": lines[::-1] if n % 2 else lines}
              for n in range(200)]
    assert Counter(reply.outcome for reply in at_once(clients, "Submit", orders)) == {"OK": 200}
    assert {shop.level(sku) for sku in skus} == {(200, 200)}


def test_a_cancel_that_races_its_submit_leaves_no_live_order(site):
    shop, clients = site
    sku = shop.new_sku(50)
    orders = [new_order(sku) for _ in range(50)]
    submits = [clients[0].start("Submit", **order) for order in orders]
    cancels = clients[-1].call_all("Cancel", [{"order_id": each["order_id"]} for each in orders])
    for submit, cancel in zip(submits, cancels):
        assert (submit.reply().code, cancel.ok()["state"]) in [
            ("OK", "CANCELLED"), ("ABORTED", "ABORTED")]
    # A lock may land after its id's release message; the delayed check is what frees that one.
    shop.run_check(*(order["order_id"] for order in orders))
    shop.wait_for_level(sku, on_hand=50, locked=0)


def test_every_kind_of_write_at_once_keeps_the_books(site):
    shop, clients = site
    skus = [shop.new_sku(1000) for _ in range(4)]
    shuffle = random.Random(1).sample

    def baskets():
        return [{"order_id": unique("order"), "lines": [line(sku) for sku in shuffle(skus, 4)]}
                for _ in range(60)]

    ids = [reply.ok()["order_id"] for reply in at_once(clients, "Submit", baskets())]
    for reply in at_once(clients, "Pay", [{"order_id": each, "payment_id": "p"} for each in ids]):
        reply.ok()
    calls = []
    for n, (order_id, basket) in enumerate(zip(ids, baskets())):
        calls += [
            clients[0].start("Ship" if n < 40 else "Cancel", order_id=order_id),
            clients[-1].start("Submit", **basket),
            shop.stock.start("Adjust", change_id=unique("adjust"), sku=skus[n % 4], delta=2),
        ]
    assert Counter(call.reply().outcome for call in calls) == {"OK": 180}
    for sku in skus:
        shop.wait_for_level(sku, on_hand=1000 - 40 + 15 * 2, locked=60)
        assert sum(movement["delta"] for movement in shop.history(sku)) == 990


def test_three_workers_drain_a_backlog_once_while_submits_go_on(lab):
    lab.start_stock()
    lab.start_order()
    piled, selling = lab.new_sku(1000), lab.new_sku(10**6)
    orders = [new_order(piled) for _ in range(1000)]
    lab.stock.ok("Lock", orders=orders)
    ids = [order["order_id"] for order in orders]
    for _ in range(3):
        lab.start_worker()
    # Each reminder comes twice in a row, so that two workers check the same orders at once.
    for start in range(0, len(ids), 50):
        lab.broker.remind(*ids[start:start + 50])
        lab.broker.remind(*ids[start:start + 50])
        lab.submit(selling)

    lab.wait_for_level(piled, on_hand=1000, locked=0)
    assert lab.level(selling) == (10**6, 20)
    assert len(lab.order.rows("List", "orders", state="ABORTED")) == 1000
    for worker in lab.processes[2:]:
        worker.stop()
    # A second release would have taken `locked` below zero, and been parked.
    assert lab.broker.depth(PARKED_QUEUE) == 0


def test_replicas_with_no_leader_expire_each_order_once(lab):
    lab.start_all()
    clients = [lab.order, lab.add_order_replica(), lab.add_order_replica()]
    events = lab.broker.tap(ORDER_EXCHANGE, "order.expired")
    sku = lab.new_sku(300)
    replies = at_once(clients, "Submit", [new_order(sku, pay_window_ms=500) for _ in range(300)])
    wanted = {(reply.ok()["order_id"], 2) for reply in replies}
    lab.wait_for_level(sku, on_hand=300, locked=0)
    wait_for_empty_outboxes(lab)
    assert {(order["order_id"], order["version"])
            for message in events.messages() for order in message.body["orders"]} == wanted
    expired = lab.order.rows("List", "orders", state="EXPIRED")
    assert {(order["order_id"], order["version"]) for order in expired} == wanted
