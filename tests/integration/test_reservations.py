"""Lock, Settle and GetReservation, called directly as the other services call them."""

import pytest

from checks import assert_invalid, open_allocation
from support.shop import line, new_order, unique
from support.waiting import now_ms


def outcomes(reply):
    return [(result["order_id"], result["outcome"]) for result in reply["results"]]


def test_a_reservation_records_its_stock_and_times(shop):
    sku = shop.new_sku(10)
    before = now_ms()
    order_id = shop.orphan(sku, 3)
    held = shop.stock.ok("GetReservation", order_id=order_id)
    assert (held["order_id"], held["state"], held["settled_at_ms"]) == (order_id, "LOCKED", 0)
    assert held["allocations"] == [open_allocation(sku, 3)]
    assert before <= held["locked_at_ms"] <= now_ms()

    shop.settle(order_id, "RELEASE")
    ended = shop.stock.ok("GetReservation", order_id=order_id)
    assert held["locked_at_ms"] <= ended["settled_at_ms"] <= now_ms()
    assert ended == held | {
        "state": "RELEASED", "settled_at_ms": ended["settled_at_ms"], "next_check_at_ms": 0,
        "applied": 1}


def test_the_orders_of_a_lock_are_decided_in_turn(shop):
    sku = shop.new_sku(5)
    first = new_order(sku, 3)
    turns = [
        (first, "HELD"),
        (new_order(sku, 3), "OUT_OF_STOCK"),
        (first, "HELD"),
        (first | {"lines": [line(sku, 1)]}, "CONFLICT"),
        (new_order(unique("sku")), "UNKNOWN_SKU"),
        (new_order(sku, 2), "HELD"),
    ]
    reply = shop.stock.ok("Lock", orders=[order for order, _ in turns])
    assert outcomes(reply) == [(order["order_id"], outcome) for order, outcome in turns]
    assert reply["results"][1]["shortages"] == [{"sku": sku, "requested": 3, "available": 2}]
    assert shop.level(sku) == (5, 5)


def test_a_refused_order_leaves_its_other_lines_to_the_rest_of_the_batch(shop):
    shared, empty = shop.new_sku(1), shop.new_sku(0)
    orders = [new_order(shared, lines=[line(shared), line(empty)]), new_order(shared)]
    reply = shop.stock.ok("Lock", orders=orders)
    assert [outcome for _, outcome in outcomes(reply)] == ["OUT_OF_STOCK", "HELD"]


def test_a_repeat_is_judged_by_its_summed_lines(shop):
    a, b = shop.new_sku(10), shop.new_sku(10)
    order = new_order(a, lines=[line(a, 3, 100), line(b, 1)])
    held = shop.lock(order)
    assert shop.lock(order | {"lines": [line(b, 1), line(a, 1, 5), line(a, 2)]}) == held
    assert (shop.level(a), shop.level(b)) == ((10, 3), (10, 1))


@pytest.mark.guards_lock_content
@pytest.mark.parametrize("change", ["more", "fewer", "other SKU", "extra SKU", "warehouses"])
def test_a_repeat_with_other_content_is_a_conflict(shop, change):
    sku, other = shop.new_sku(10), shop.new_sku(10)
    order = new_order(sku, 2, warehouses=["main", "north"])
    shop.lock(order)
    result = shop.lock(order | {
        "more": {"lines": [line(sku, 3)]},
        "fewer": {"lines": [line(sku, 1)]},
        "other SKU": {"lines": [line(other, 2)]},
        "extra SKU": {"lines": [line(sku, 2), line(other, 1)]},
        "warehouses": {"warehouses": ["north", "main"]},
    }[change])
    assert result["outcome"] == "CONFLICT"
    assert (shop.level(sku), shop.level(other)) == ((10, 2), (10, 0))


@pytest.mark.guards_settle_cas
def test_the_verdicts_of_a_settle_are_applied_in_turn(shop):
    sku = shop.new_sku(10)
    released, deducted, missing = shop.orphan(sku, 1), shop.orphan(sku, 2), unique("order")
    shop.orphan(sku, 4)
    turns = [
        (released, "RELEASE", "SETTLED"),
        (deducted, "DEDUCT", "SETTLED"),
        (released, "RELEASE", "UNCHANGED"),
        (deducted, "DEDUCT", "UNCHANGED"),
        (released, "DEDUCT", "CONTRADICTED"),
        (deducted, "RELEASE", "CONTRADICTED"),
        (missing, "DEDUCT", "NO_RESERVATION"),
        (unique("order"), "RELEASE", "UNCHANGED"),
    ]
    reply = shop.stock.ok("Settle", orders=[
        {"order_id": order_id, "verdict": verdict,
         "shipped_at_ms": now_ms() if verdict == "DEDUCT" else 0}
        for order_id, verdict, _ in turns])
    assert outcomes(reply) == [(order_id, outcome) for order_id, _, outcome in turns]
    assert shop.level(sku) == (8, 4)
    assert [shop.reservation_state(each) for each in (released, deducted, missing)] == [
        "RELEASED", "DEDUCTED", "NOT_FOUND"]


@pytest.mark.parametrize("verdict", ["HOLD", "VERDICT_UNSPECIFIED", "MAYBE"])
def test_settle_takes_only_final_verdicts(shop, verdict):
    order_id = shop.orphan(shop.new_sku(1))
    reply = shop.stock.call("Settle", orders=[{"order_id": order_id, "verdict": verdict}])
    assert_invalid(reply, "orders[0].verdict")
    assert shop.reservation_state(order_id) == "LOCKED"


def test_a_malformed_id_refuses_its_whole_batch(shop):
    sku = shop.new_sku(10)
    held, fresh = shop.orphan(sku), new_order(sku)
    reply = shop.stock.call("Lock", orders=[fresh, new_order(sku, order_id="")])
    assert_invalid(reply, "orders[1].order_id")
    verdicts = [{"order_id": each, "verdict": "RELEASE"} for each in (held, "")]
    assert_invalid(shop.stock.call("Settle", orders=verdicts), "orders[1].order_id")
    assert_invalid(shop.order.call("Resolve", order_ids=[held, ""]), "order_ids[1]")
    assert shop.level(sku) == (10, 1)
    assert shop.order_state(held) == "NOT_FOUND"
