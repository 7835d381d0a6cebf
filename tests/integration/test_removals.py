"""Remove, and what may still arrive for a level afterwards."""

import pytest

from checks import (HOUR_MS, RULES, ago, assert_sells, assert_verified, pick, plain_level,
                    stock_unchanged)
from support.sale import Sale, units
from support.shop import line, new_order, unique


def test_a_refusal_names_each_level_that_is_not_empty_and_removes_none(shop):
    empty, stocked, pre_ordered, owed = shop.new_sku(0), shop.new_sku(1), *map(unique, "ab")
    for sku in (pre_ordered, owed):
        shop.set_rules(sku, incoming=1)
    shop.submit(pre_ordered)
    shop.sell(owed, 1)
    skus = [empty, stocked, pre_ordered, owed]
    with stock_unchanged(shop, *skus):
        reply = shop.write("Remove", levels=[{"sku": sku} for sku in skus])
    assert reply.outcome == "NOT_EMPTY"
    assert reply.details["levels"] == shop.stock.ok("Get", skus=skus[1:])["levels"]
    assert [sku in reply.message for sku in skus] == [False, True, True, True]


def test_a_removed_level_is_gone_from_every_read_but_its_history(shop):
    sku = shop.new_sku(3, warehouse="york")
    shop.set_rules(sku, backorder_limit=5)
    before = shop.history(sku)
    keys = [{"sku": sku}, {"sku": sku, "warehouse": "main"}, {"sku": unique("unknown")}]
    assert shop.write("Remove", levels=keys).ok()["levels"] == []
    assert list(shop.levels(sku)) == ["york"]
    assert shop.stock.rows("List", "levels", prefix=sku, page_size=1) == [shop.levels(sku)["york"]]
    assert shop.stock.call("Repair", sku=sku).code == "NOT_FOUND"
    assert shop.history(sku)[1:] == before
    with stock_unchanged(shop, sku):
        shop.remove(sku).ok()
    assert_sells(shop, sku, 3)


@pytest.mark.parametrize("bring, on_hand", [
    (lambda shop, sku: shop.receive(sku, 2).ok(), 2),
    (lambda shop, sku: shop.adjust(sku, 2).ok(), 2),
    (lambda shop, sku: shop.transfer(sku, 2, "york", "main").ok(), 2),
    (lambda shop, sku: shop.count(sku, 2), 2),
    (lambda shop, sku: shop.count(sku, 0), 0),
    (lambda shop, sku: shop.set_rules(sku), 0),
], ids=["Receive", "Adjust", "Transfer", "Count", "Count of none", "SetRules"])
def test_it_comes_back_without_its_rules(shop, bring, on_hand):
    sku = shop.new_sku(2, warehouse="york")
    shop.set_rules(sku, **dict.fromkeys(RULES, 7))
    shop.remove(sku).ok()
    bring(shop, sku)
    assert shop.levels(sku)["main"] | {"counted_at_ms": 0} == plain_level(sku, on_hand)
    assert_verified(shop)


def test_late_papers_bring_back_no_goods_that_had_gone(shop):
    sku, start = unique("sku"), ago(HOUR_MS)
    shop.count(sku, 5, counted_at_ms=start)
    shop.transfer(sku, 5, "main", "york", happened_at_ms=start + 10).ok()
    shop.remove(sku).ok()
    assert shop.count(sku, 9, counted_at_ms=start - 1)["outcome"] == "STALE"
    assert list(shop.levels(sku)) == ["york"]

    shop.receive(sku, 3, happened_at_ms=start - 1).ok()
    assert shop.level(sku) == (0, 0)
    shop.remove(sku).ok()
    assert pick(shop.count(sku, 5, counted_at_ms=start + 5), "outcome", "previous_on_hand") == (
        "CREATED", 0)
    assert (shop.level(sku), shop.level(sku, "york")) == ((0, 0), (5, 0))
    shop.remove(sku).ok()
    # This count saw one more than ever left.
    shop.count(sku, 6, counted_at_ms=start + 6)
    assert shop.level(sku) == (1, 0)
    assert_verified(shop)


def test_a_late_return_brings_back_its_level_and_its_warehouse(shop):
    pop_up = unique("pop-up")
    sku = shop.new_sku(2, warehouse=pop_up)
    sale = Sale.shipped(shop, line(sku, 2))
    shop.remove(sku, pop_up).ok()
    assert pop_up not in shop.warehouses()
    sale.take_back(units(sku, 1)).ok()
    assert sale.level(sku, pop_up) == (1, 0)
    assert pop_up in shop.warehouses()
    assert_sells(shop, sku, 1)
    assert_verified(shop)


def test_a_ship_or_a_return_cannot_name_what_has_been_removed(shop):
    sku, gone = shop.new_sku(5), unique("gone")
    shop.count(sku, 0, gone)
    sale = Sale.paid(shop, line(sku, 2))
    sale.ship(units(sku, 1)).ok()
    shop.remove(sku, gone).ok()
    with sale.unchanged(sku):
        assert sale.ship(units(sku, 1, warehouse=gone)).outcome == "UNKNOWN_LEVEL"
        assert sale.take_back(units(sku, 1, warehouse=gone)).outcome == "UNKNOWN_WAREHOUSE"


def test_a_shipment_and_a_return_that_reach_stock_after_the_removal_are_booked(shop):
    sku, left_from, back_to = shop.new_sku(5), unique("from"), unique("to")
    for warehouse in (left_from, back_to):
        shop.count(sku, 0, warehouse)
    sale = Sale.paid(shop, line(sku, 2))
    with shop.without_worker():
        sale.ship(units(sku, 2, warehouse=left_from)).ok()
        sale.take_back(units(sku, 1, warehouse=back_to)).ok()
        for warehouse in (left_from, back_to):
            shop.remove(sku, warehouse).ok()
    assert [sale.level(sku, each) for each in ("main", left_from, back_to)] == [
        (5, 0), (-2, 0), (1, 0)]
    assert {left_from, back_to} <= set(shop.warehouses())
    assert_verified(shop)


def test_a_misspelt_warehouse_is_undone_with_its_last_level(shop):
    tag = unique("w")
    misspelt, meant = f"{tag} NOrth yard", f"{tag} North Yard"
    mug, jug = (shop.new_sku(1, warehouse=misspelt) for _ in range(2))
    for sku in (mug, jug):
        assert shop.receive(sku, 1, warehouse=meant).outcome == "SIMILAR_WAREHOUSE"
        shop.count(sku, 0, misspelt)
        shop.remove(sku, misspelt).ok()
    assert misspelt not in shop.warehouses()
    shop.receive(mug, 1, warehouse=meant).ok()
    assert meant in shop.warehouses() and misspelt not in shop.warehouses()
    refusal = shop.receive(mug, 1, warehouse=misspelt)
    assert refusal.outcome == "SIMILAR_WAREHOUSE" and meant in refusal.message


def test_a_warehouse_that_was_set_and_a_limit_outlast_their_levels(shop):
    damaged = unique("damaged")
    setting = shop.set_warehouse(damaged, not_for_sale=True)
    sku = shop.new_sku(0, warehouse=damaged)
    shop.set_limit(sku, 2)
    shop.remove(sku, damaged).ok()
    assert shop.warehouses()[damaged] == setting
    assert shop.order.call("Submit", **new_order(sku)).outcome == "UNKNOWN_SKU"
    assert shop.receive(sku, 5, warehouse=damaged).ok()["levels"][0]["sellable"] == 0
    shop.receive(sku, 5).ok()
    assert_sells(shop, sku, 2, customer_id="ann")


def test_a_misspelt_warehouse_that_was_set_is_undone_by_its_name(shop):
    tag = unique("w")
    misspelt, meant = f"{tag} DAmaged", f"{tag} Damaged"
    shop.set_warehouse(misspelt, not_for_sale=True)
    assert shop.write("SetWarehouse", warehouse=meant).outcome == "SIMILAR_WAREHOUSE"
    assert shop.write("Remove", warehouses=[misspelt, unique("unknown")]).ok()["levels"] == []
    assert misspelt not in shop.warehouses()
    shop.set_warehouse(meant)
    assert {misspelt, meant} & set(shop.warehouses()) == {meant}
    assert shop.write("SetWarehouse", warehouse=misspelt).outcome == "SIMILAR_WAREHOUSE"


def test_a_removed_warehouse_keeps_its_settings_until_its_last_level_goes(shop):
    damaged = unique("damaged")
    setting = shop.set_warehouse(damaged, not_for_sale=True, priority=3)
    skus = [shop.new_sku(5, warehouse=damaged)]
    shop.write("Remove", warehouses=[damaged]).ok()
    skus.append(shop.new_sku(5, warehouse=damaged))
    for sku in skus:
        assert shop.warehouses()[damaged] == setting
        assert_sells(shop, sku, 0)
        shop.count(sku, 0, damaged)
        shop.remove(sku, damaged).ok()
    assert damaged not in shop.warehouses()


@pytest.mark.parametrize("create", [
    lambda shop, sku, name: shop.receive(sku, 2, warehouse=name).ok(),
    lambda shop, sku, name: shop.set_warehouse(name),
], ids=["Receive", "SetWarehouse"])
def test_a_warehouse_comes_back_without_its_settings(shop, create):
    name = unique("van")
    shop.set_warehouse(name, not_for_sale=True, priority=3)
    sku = shop.new_sku(0, warehouse=name)
    shop.write("Remove", levels=[{"sku": sku, "warehouse": name}], warehouses=[name]).ok()
    create(shop, sku, name)
    assert pick(shop.warehouses()[name], "not_for_sale", "priority") == (False, 0)
    shop.count(sku, 2, name)
    assert_sells(shop, sku, 2)


def test_neither_a_refused_removal_nor_a_repeated_one_removes_a_warehouse(shop):
    name = unique("van")
    removal = {"change_id": unique("change"), "warehouses": [name]}
    shop.set_warehouse(name)
    assert shop.write("Remove", levels=[{"sku": shop.new_sku(1)}], **removal).outcome == "NOT_EMPTY"
    assert name in shop.warehouses()
    shop.write("Remove", **removal).ok()
    shop.set_warehouse(name)
    shop.write("Remove", **removal).ok()
    assert name in shop.warehouses()
