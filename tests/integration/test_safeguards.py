"""Each test stages the accident that one safeguard of the protocol prevents."""

import pytest

from checks import AMPLE_MS, HOUR_MS, SOON, order_in_state
from support.client import RETRYABLE
from support.proxy import Fault
from support.races import race
from support.shop import call_until_known, line, new_order, unique
from support.sql_proxy import SqlProxy


def start_slow_submit(lab, hook, order):
    """Returns a Submit that has its lock and waits in the hook, and the hook's answer to it."""
    answer = hook.next_call(order["order_id"])
    submit = lab.order.start("Submit", **order)
    answer.wait_until_asked()
    return submit, answer


@pytest.mark.guards_lock_idempotency
def test_a_resent_lock_locks_once(shop):
    sku = shop.new_sku(10)
    order = new_order(sku, 3)
    first, again = shop.lock(order), shop.lock(order)
    assert first["outcome"] == "HELD"
    assert again == first
    assert shop.level(sku) == (10, 3)


@pytest.mark.guards_lock_idempotency
def test_a_resent_lock_is_held_though_it_emptied_the_shelf(shop):
    order = new_order(shop.new_sku(3), 3)
    assert [shop.lock(order)["outcome"] for _ in range(2)] == ["HELD", "HELD"]


@pytest.mark.guards_lock_content
def test_an_order_for_two_never_rests_on_a_lock_for_one(shop):
    sku = shop.new_sku(10)
    order_id = shop.orphan(sku, 1)
    reply = shop.order.call("Submit", order_id=order_id, lines=[line(sku, 2)])
    assert reply.code == "ALREADY_EXISTS"
    assert shop.order_state(order_id) == "NOT_FOUND"
    assert shop.level(sku) == (10, 1)


@pytest.mark.guards_final_reservations
@pytest.mark.parametrize("state, on_hand", [("SHIPPED", 7), ("CANCELLED", 10)])
def test_a_late_lock_leaves_a_final_reservation_final(shop, state, on_hand):
    sku = shop.new_sku(10)
    order_id = order_in_state(shop, state, sku, 3)
    result = shop.lock({"order_id": order_id, "lines": [line(sku, 3)]})
    assert (result["outcome"], result["allocations"]) == ("ENDED", [])
    assert shop.level(sku) == (on_hand, 0)


@pytest.mark.guards_settle_cas
@pytest.mark.parametrize("state, verdict, on_hand", [
    ("CANCELLED", "RELEASE", 10),
    ("SHIPPED", "DEDUCT", 7),
])
def test_a_repeated_verdict_moves_nothing(shop, state, verdict, on_hand):
    sku = shop.new_sku(10)
    shop.submit(sku, 4)
    order_id = order_in_state(shop, state, sku, 3)
    (resolution,) = shop.order.ok("Resolve", order_ids=[order_id])["results"]
    assert resolution["verdict"] == verdict
    assert shop.settle(**resolution) == "UNCHANGED"
    assert shop.level(sku) == (on_hand, 4)


@pytest.mark.guards_order_cas
def test_pay_never_overwrites_expired(shop):
    sku = shop.new_sku(10)
    order_id = order_in_state(shop, "EXPIRED", sku, 3)
    assert shop.pay(order_id).outcome == "ORDER_EXPIRED"
    assert shop.order_state(order_id) == "EXPIRED"


@pytest.mark.guards_abort_only_without_row
@pytest.mark.parametrize("state", ["UNPAID", "PAID", "SHIPPED"])
def test_the_fence_leaves_a_saved_order_alone(shop, state):
    order_id = order_in_state(shop, state, shop.new_sku(1))
    before = shop.order.ok("Get", order_id=order_id)
    shop.order.ok("Resolve", order_ids=[order_id])
    assert shop.order.ok("Get", order_id=order_id) == before


@pytest.mark.guards_fence
def test_a_slow_submit_cannot_commit_after_its_stock_was_released(lab, hook):
    lab.start_stock(delay=SOON)
    lab.start_order(hook_url=hook.url)
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    submit, answer = start_slow_submit(lab, hook, order)
    lab.start_worker()
    lab.wait_for_reservation(order["order_id"], "RELEASED")

    answer.approve()
    assert submit.reply().code == "ABORTED"
    assert lab.order_state(order["order_id"]) == "ABORTED"
    assert lab.level(sku) == (10, 0)


@pytest.mark.guards_fence_commit
def test_a_fence_that_failed_to_commit_releases_nothing(lab, hook):
    database = lab.own(SqlProxy(lab.order_db))
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    fencer = lab.add_order_replica(order_db=database.url)
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    order_id = order["order_id"]
    submit, answer = start_slow_submit(lab, hook, order)

    commit = database.trap_commit(Fault.CUT_REQUEST, order_id)
    assert fencer.call("Resolve", order_ids=[order_id], timeout_ms=AMPLE_MS).code in RETRYABLE
    commit.wait_until_sprung()

    answer.approve()
    assert submit.reply().ok()["state"] == "UNPAID"
    commit.lift()
    (result,) = call_until_known(fencer, "Resolve", order_ids=[order_id]).ok()["results"]
    assert result["verdict"] == "HOLD"
    assert lab.level(sku) == (10, 3)


@pytest.mark.guards_abort_only_without_row
def test_a_late_refusal_never_overwrites_shipped(lab, hook):
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    lab.start_worker()
    replica = lab.add_order_replica()
    sku = lab.new_sku(10)
    order = new_order(sku, 3)
    order_id = order["order_id"]
    submit, answer = start_slow_submit(lab, hook, order)
    replica.ok("Submit", **order)
    lab.pay(order_id).ok()
    shipped = lab.order.ok("Ship", order_id=order_id)

    answer.refuse()
    assert submit.reply().ok() == shipped
    assert lab.order.ok("Get", order_id=order_id) == shipped
    lab.wait_for_level(sku, on_hand=7, locked=0)


@pytest.mark.guards_order_cas
@pytest.mark.parametrize("paid, first, second, outcome, state", [
    (False, "Cancel", "Pay", "ORDER_CLOSED", "CANCELLED"),
    (True, "Cancel", "Ship", "ORDER_CLOSED", "CANCELLED"),
    (True, "Ship", "Cancel", "ALREADY_SHIPPED", "SHIPPED"),
    (False, "Pay", "Pay", "ALREADY_PAID", "PAID"),
])
def test_of_two_replicas_changing_one_order_the_second_sees_the_first(
        lab, paid, first, second, outcome, state):
    def start(client, method):
        payment = {"payment_id": unique("pay")} if method == "Pay" else {}
        return client.start(method, order_id=order_id, **payment)

    database = lab.own(SqlProxy(lab.order_db))
    lab.start_stock()
    lab.start_order()
    replica = lab.add_order_replica(order_db=database.url)
    order_id = order_in_state(lab, "PAID" if paid else "UNPAID", lab.new_sku(1))
    winner, loser = race(lab, database, order_id,
                         lambda: start(replica, first), lambda: start(lab.order, second))
    assert (winner.outcome, loser.outcome) == ("OK", outcome)
    assert lab.order.ok("Get", order_id=order_id) == winner.body
    assert winner.body["state"] == state


@pytest.mark.guards_settle_cas
def test_two_replicas_settling_one_order_release_once(lab):
    database = lab.own(SqlProxy(lab.stock_db))
    lab.start_stock()
    replica = lab.add_stock_replica(stock_db=database.url)
    sku = lab.new_sku(10)
    lab.orphan(sku, 4)
    orders = [{"order_id": lab.orphan(sku, 3), "verdict": "RELEASE"}]
    replies = race(lab, database, orders[0]["order_id"],
                   lambda: replica.start("Settle", orders=orders),
                   lambda: lab.stock.start("Settle", orders=orders))
    outcomes = [reply.ok()["results"][0]["outcome"] for reply in replies]
    assert outcomes in (["SETTLED", "UNCHANGED"], ["SETTLED", "BUSY"])
    assert lab.level(sku) == (10, 4)


@pytest.mark.guards_lock_idempotency
def test_two_replicas_locking_one_order_lock_once(lab):
    database = lab.own(SqlProxy(lab.stock_db))
    lab.start_stock()
    replica = lab.add_stock_replica(stock_db=database.url)
    sku = lab.new_sku(3)
    order = new_order(sku, 3)
    replies = race(lab, database, order["order_id"],
                   lambda: replica.start("Lock", orders=[order]),
                   lambda: lab.stock.start("Lock", orders=[order]))
    assert [reply.ok()["results"][0]["outcome"] for reply in replies] == ["HELD", "HELD"]
    assert lab.level(sku) == (3, 3)


@pytest.mark.guards_level_lock
def test_two_replicas_never_both_lock_the_last_unit(lab):
    database = lab.own(SqlProxy(lab.stock_db))
    lab.start_stock()
    replica = lab.add_stock_replica(stock_db=database.url)
    sku = lab.new_sku(1)
    replies = race(lab, database, sku,
                   lambda: replica.start("Lock", orders=[new_order(sku)]),
                   lambda: lab.stock.start("Lock", orders=[new_order(sku)]))
    assert [reply.ok()["results"][0]["outcome"] for reply in replies] == ["HELD", "OUT_OF_STOCK"]
    assert lab.level(sku) == (1, 1)


@pytest.mark.guards_fence
@pytest.mark.guards_abort_only_without_row
def test_a_fence_that_meets_a_committing_submit_holds(lab, hook):
    database = lab.own(SqlProxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url, hook_url=hook.url)
    fencer = lab.add_order_replica()
    order = new_order(lab.new_sku(1), pay_window_ms=HOUR_MS)
    submit, answer = start_slow_submit(lab, hook, order)

    def finish_submit():
        answer.approve()
        return submit

    submitted, resolved = race(lab, database, order["order_id"], finish_submit,
                               lambda: fencer.start("Resolve", order_ids=[order["order_id"]]))
    assert submitted.ok()["state"] == "UNPAID"
    if resolved.reason == "BUSY":
        resolved = fencer.call("Resolve", order_ids=[order["order_id"]])
    assert resolved.ok()["results"][0]["verdict"] == "HOLD"


@pytest.mark.guards_roles
def test_a_role_that_may_only_read_changes_nothing(staffed):
    sku = staffed.new_sku(5)
    viewer = staffed.client(staffed.stock, staffed.tokens["viewer"])
    refusal = viewer.call("Adjust", change_id=sku, sku=sku, delta=-5)
    assert refusal.code == "PERMISSION_DENIED"
    assert viewer.ok("Get", skus=[sku])["levels"][0]["on_hand"] == 5
