"""SetLimit: how many units of a SKU one customer may have."""

import pytest

from checks import (assert_nothing_stored, assert_sells, assert_short, assert_verified,
                    stock_unchanged)
from support.sale import Sale, units
from support.shop import line, new_order, unique
from support.waiting import now_ms


def limited(shop, per_customer, on_hand=100):
    sku = shop.new_sku(on_hand)
    shop.set_limit(sku, per_customer)
    return sku


def room(shop, sku):
    return shop.sellable(sku, customer_id="ann")


def test_a_limit_covers_all_lines_orders_and_warehouses_of_one_customer_and_sku(shop):
    sku, other = limited(shop, 5), limited(shop, 5)
    shop.count(sku, 100, "york")
    shop.submit(sku, 2, customer_id="ann", warehouses=["york"])
    order = new_order(sku, lines=[line(sku, 2), line(sku, 2)], customer_id="ann")
    assert_short(shop.order.call("Submit", **order), "LIMIT_REACHED", sku, 4, 3)
    assert_sells(shop, sku, 3, customer_id="ann", warehouses=["main"])
    assert_sells(shop, sku, 5, customer_id="Ann")
    assert_sells(shop, other, 5, customer_id="ann")


@pytest.mark.parametrize("customer_id, reason", [("ann", "LIMIT_REACHED"),
                                                 ("", "CUSTOMER_REQUIRED")])
def test_a_refusal_names_each_limited_sku_and_stores_nothing(shop, customer_id, reason):
    mug, jug, plain = limited(shop, 1), limited(shop, 2), shop.new_sku(5)
    order = new_order(mug, lines=[line(mug, 3), line(plain), line(jug, 3)], customer_id=customer_id)
    with stock_unchanged(shop, mug, jug, plain):
        reply = shop.order.call("Submit", **order)
    assert reply.outcome == reason
    assert {each["sku"] for each in reply.details["shortages"]} == {mug, jug}
    assert mug in reply.message and jug in reply.message and plain not in reply.message
    assert_nothing_stored(shop, order["order_id"])
    assert (room(shop, mug), room(shop, jug)) == (1, 2)


def test_an_unknown_sku_is_told_before_a_limit_and_a_limit_before_a_shortage(shop):
    sku, empty = limited(shop, 1), shop.new_sku(0)
    for lines, reason in [([line(sku, 2), line(empty), line(unique("sku"))], "UNKNOWN_SKU"),
                          ([line(sku, 2), line(empty)], "LIMIT_REACHED"),
                          ([line(sku, 1), line(empty)], "OUT_OF_STOCK")]:
        order = new_order(sku, lines=lines, customer_id="ann")
        assert shop.order.call("Submit", **order).outcome == reason
    assert room(shop, sku) == 1


def test_a_repeated_submit_counts_once(shop):
    sku = limited(shop, 2)
    order = new_order(sku, 2, customer_id="ann")
    assert shop.lock(order)["outcome"] == "HELD"
    for _ in range(2):
        shop.order.ok("Submit", **order)
    shop.set_limit(sku, 3)
    assert room(shop, sku) == 1


@pytest.mark.guards_limit_customer
def test_a_lock_that_counts_for_one_customer_serves_no_other(shop):
    sku = limited(shop, 1)
    shop.submit(sku, customer_id="bob")
    order = new_order(sku, customer_id="ann")
    assert shop.lock(order)["outcome"] == "HELD"
    for customer_id in ("bob", ""):
        rival = order | {"customer_id": customer_id}
        assert shop.order.call("Submit", **rival).code == "ALREADY_EXISTS"
        assert shop.lock(rival)["outcome"] == "CONFLICT"
    shop.order.ok("Submit", **order)


def test_shipped_units_count_even_once_returned_and_freed_ones_do_not(shop):
    sku = limited(shop, 5)
    sale = Sale.paid(shop, line(sku, 4), customer_id="ann")
    for change, left in [(lambda: sale.ship(units(sku, 1)), 1),
                         (lambda: sale.amend(remove=[units(sku, 1)]), 2),
                         (sale.ship, 2),
                         (lambda: sale.take_back(units(sku, 3)), 2)]:
        change().ok()
        sale.wait_for_stock()
        assert room(shop, sku) == left
    assert_sells(shop, sku, 2, customer_id="ann")


def test_goods_that_ship_from_another_warehouse_still_count(shop):
    sku = limited(shop, 2)
    shop.count(sku, 5, "york")
    sale = Sale.paid(shop, line(sku, 2), customer_id="ann")
    sale.ship(units(sku, 2, warehouse="york")).ok()
    assert (sale.level(sku), room(shop, sku)) == ((100, 0), 0)


def test_a_lock_whose_submit_died_counts_until_it_is_freed_and_is_freed_once(shop):
    sku = limited(shop, 3)
    shop.submit(sku, customer_id="ann")
    orphan = shop.lock(new_order(sku, 2, customer_id="ann"))["order_id"]
    assert room(shop, sku) == 0
    for _ in range(2):
        shop.run_check(orphan)
        assert room(shop, sku) == 2


def test_an_amend_counts_its_net_growth(shop):
    sku = limited(shop, 3)
    sale = Sale(shop, line(sku, 2, 100), customer_id="ann")
    with sale.unchanged(sku):
        assert_short(sale.amend(add=[line(sku, 2)]), "LIMIT_REACHED", sku, 2, 1)
    sale.amend(remove=[units(sku, 2)], add=[line(sku, 3, 90)]).ok()
    sale.amend(remove=[units(sku, 3)], add=[line(sku, 3, 80)]).ok()
    assert room(shop, sku) == 0
    sale.call("Cancel").ok()
    sale.wait_for_stock()
    assert room(shop, sku) == 3
    assert Sale(shop, line(shop.new_sku(1))).amend(add=[line(sku)]).outcome == "CUSTOMER_REQUIRED"


def test_a_revival_counts_again_and_is_refused_past_the_limit(shop):
    sku = limited(shop, 3)
    expired = []
    for _ in range(2):
        expired.append(Sale.expired(shop, line(sku, 2), customer_id="ann"))
        expired[-1].wait_for_stock()
    expired[0].revive().ok()
    assert_short(expired[1].revive(), "ORDER_EXPIRED", sku, 2, 1)
    assert_sells(shop, sku, 1, customer_id="ann")


def test_an_order_with_no_customer_from_before_the_limit_cannot_revive(shop):
    sku = shop.new_sku(5)
    sale = Sale.expired(shop, line(sku))
    shop.set_limit(sku, 1)
    assert sale.revive().outcome == "ORDER_EXPIRED"
    assert sale.level(sku) == (5, 0)


def test_holds_from_before_the_limit_neither_count_nor_make_room(shop):
    sku = shop.new_sku(100)
    early, anonymous = Sale(shop, line(sku, 5), customer_id="ann"), Sale(shop, line(sku, 5))
    shop.set_limit(sku, 2)
    shop.order.ok("Submit", **anonymous.request)
    assert_sells(shop, sku, 2, customer_id="ann")
    early.call("Cancel").ok()
    early.wait_for_stock()
    assert room(shop, sku) == 0


def test_of_an_order_that_spans_the_limits_start_the_counted_units_are_freed_first(shop):
    sku = shop.new_sku(100)
    sale = Sale.paid(shop, line(sku, 3), customer_id="ann")
    shop.set_limit(sku, 3)
    shop.submit(sku, customer_id="ann")
    sale.amend(add=[line(sku, 2)]).ok()
    sale.ship(units(sku, 1)).ok()
    for removed, left in [(1, 1), (2, 2)]:
        sale.amend(remove=[units(sku, removed)]).ok()
        sale.wait_for_stock()
        assert room(shop, sku) == left


def test_a_new_number_keeps_the_count_and_lifting_ends_it(shop):
    sku, began = shop.new_sku(100), now_ms()
    first = shop.set_limit(sku, 3)
    assert began <= first["since_ms"] <= now_ms()
    sale = Sale(shop, line(sku, 3), customer_id="ann")
    for per_customer, left in [(1, 0), (5, 2)]:
        assert shop.set_limit(sku, per_customer) == first | {"per_customer": per_customer}
        assert room(shop, sku) == left
    assert shop.level(sku) == (100, 3)

    assert shop.set_limit(sku, 0) == {"sku": sku, "per_customer": 0, "since_ms": 0}
    shop.submit(sku, 10)
    assert shop.set_limit(sku, 2)["since_ms"] > first["since_ms"]
    assert_sells(shop, sku, 2, customer_id="ann")
    # These counted against the earlier limit.
    sale.call("Cancel").ok()
    sale.wait_for_stock()
    assert room(shop, sku) == 0


def test_a_limit_may_come_before_the_goods_and_is_no_level(shop):
    sku = unique("sku")
    shop.set_limit(sku, 2)
    assert shop.levels(sku) == {} and shop.stock.rows("List", "levels", prefix=sku) == []
    assert "" not in shop.warehouses()
    assert shop.order.call("Submit", **new_order(sku)).outcome == "UNKNOWN_SKU"
    shop.set_rules(sku, incoming=10)
    assert_sells(shop, sku, 2, customer_id="ann")
    assert_verified(shop)


def test_availability_goes_by_the_limit_only_for_a_customer(shop):
    sku = limited(shop, 4, on_hand=5)
    whole = {"sku": sku, "sellable": 5, "on_shelf": 5, "per_customer": 4}
    assert shop.availability(sku) == whole
    assert shop.availability(sku, customer_id="ann") == whole | {"sellable": 4, "on_shelf": 4}
    shop.submit(sku, 3, customer_id="bob")
    assert_sells(shop, sku, 2, customer_id="ann")
