"""A warehouse and a flash sale, as a shop runs them."""

from collections import Counter

import pytest

from checks import assert_sells, assert_short, assert_verified, pick, taken
from support.sale import Sale
from support.shop import line, new_order, unique


@pytest.mark.guards_transfer_locked
def test_of_ten_units_with_eight_locked_two_can_move(shop):
    sku = shop.new_sku(10, warehouse="leeds")
    sale = Sale.paid(shop, line(sku, 8))
    assert_short(shop.transfer(sku, 10, "leeds", "york"), "NOT_AVAILABLE", sku, 10, 2)
    shop.transfer(sku, 2, "leeds", "york").ok()
    assert taken(assert_sells(shop, sku, 2)) == {"york": 2}
    sale.ship().ok()
    assert (sale.level(sku, "leeds"), shop.level(sku, "york")) == ((0, 0), (2, 2))


@pytest.mark.guards_incoming
def test_a_hundred_on_their_way_sell_once_before_and_after_they_arrive(shop):
    sku = unique("sku")
    shop.set_rules(sku, incoming=100)
    early = Sale.paid(shop, line(sku, 60))
    for quantity in (30, 70):
        shop.receive(sku, quantity).ok()
        assert shop.sellable(sku) == 40
    assert_sells(shop, sku, 40)
    early.ship().ok()
    assert early.level(sku) == (40, 40)
    assert_sells(shop, sku, 0)


def test_damaged_goods_and_goods_in_transit_are_never_sold(shop):
    sku, damaged, transit = shop.new_sku(10), unique("damaged"), unique("in transit")
    for warehouse, quantity in ((damaged, 1), (transit, 4)):
        shop.set_warehouse(warehouse, not_for_sale=True)
        shop.transfer(sku, quantity, "main", warehouse).ok()
    assert taken(assert_sells(shop, sku, 5)) == {"main": 5}
    shop.transfer(sku, 4, transit, "york").ok()
    assert taken(assert_sells(shop, sku, 4)) == {"york": 4}
    assert shop.level(sku, damaged) == (1, 0)


def test_with_two_kept_back_eight_of_ten_sell(shop):
    sku = shop.new_sku(10)
    shop.set_rules(sku, keep_back=2)
    replies = shop.order.call_all("Submit", [new_order(sku) for _ in range(12)])
    assert Counter(reply.outcome for reply in replies) == {"OK": 8, "OUT_OF_STOCK": 4}
    assert pick(shop.levels(sku)["main"], "on_hand", "available", "sellable") == (10, 2, 0)


@pytest.mark.guards_limit_count
def test_each_customer_gets_one_however_often_they_try(shop):
    sku, customers = shop.new_sku(50), [unique("customer") for _ in range(5)]
    shop.set_limit(sku, 1)
    replies = shop.order.call_all(
        "Submit", [new_order(sku, customer_id=customer) for customer in customers * 10])
    assert Counter(reply.outcome for reply in replies) == {"OK": 5, "LIMIT_REACHED": 45}
    assert {reply.body["customer_id"] for reply in replies if reply.code == "OK"} == set(customers)


@pytest.mark.guards_limit_uncount
def test_a_customer_who_cancels_can_buy_again(shop):
    sku = shop.new_sku(50)
    shop.set_limit(sku, 1)
    for _ in range(2):
        order_id = assert_sells(shop, sku, 1, customer_id="ann")["order_id"]
        shop.order.ok("Cancel", order_id=order_id)
        shop.wait_for_reservation(order_id, "RELEASED")


def test_a_delivery_note_is_booked_whole_under_its_number(shop):
    mug, jug = shop.new_sku(1), unique("sku")
    note = {"change_id": unique("acme/DN"), "lines": [line(mug, 12), line(jug, 6), line(mug, 3)]}
    for _ in range(2):
        assert shop.stock.ok("Receive", **note)["levels"] == shop.stock.ok(
            "Get", skus=[mug, jug])["levels"]
        assert (shop.level(mug), shop.level(jug)) == ((16, 0), (6, 0))


def test_a_page_of_48_products_takes_one_call_with_the_shop_token(shop):
    skus = [unique("sku") for _ in range(48)]
    shop.write("Count", counts=[{"sku": sku, "warehouse": warehouse, "on_hand": n}
                                for n, sku in enumerate(skus) for warehouse in ("main", "york")]
               ).ok()
    page = shop.client(shop.stock, shop.shop_token).ok("Availability", skus=skus)["skus"]
    assert [pick(each, "sku", "sellable") for each in page] == [
        (sku, 2 * n) for n, sku in enumerate(skus)]


def test_a_misspelt_level_is_undone(shop):
    sku = unique("mgu")
    shop.receive(sku, 5).ok()
    shop.adjust(sku, -5, reason="misspelt").ok()
    shop.remove(sku).ok()
    assert shop.levels(sku) == {}
    assert shop.order.call("Submit", **new_order(sku)).outcome == "UNKNOWN_SKU"
    assert [each["kind"] for each in shop.history(sku)] == ["REMOVAL", "ADJUSTMENT", "RECEIPT"]
    assert_verified(shop)
