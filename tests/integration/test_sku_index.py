"""The index by SKU is written ahead from a guess, and must end up right whatever was guessed."""

import pytest

from support.database import Database
from support.proxy import Fault
from support.shop import line, new_order, unique
from support.statement_proxy import StatementProxy

# Enough lines for a guess.
LINES = 80


def stock_up(shop):
    """Each has 10 in `a` and 10 in `b`, and an order has just taken one from `a`."""
    skus = [unique("sku") for _ in range(LINES)]
    shop.write("Count", counts=[{"sku": sku, "warehouse": warehouse, "on_hand": 10}
                                for sku in skus for warehouse in "ab"]).ok()
    assert lock(shop, basket(skus, 1)) == ["HELD"]
    return skus


@pytest.fixture
def skus(shop):
    return stock_up(shop)


def basket(skus, quantity, **fields):
    return new_order(skus[0], lines=[line(sku, quantity) for sku in skus], **fields)


def lock(shop, *orders):
    return [each["outcome"] for each in shop.stock.ok("Lock", orders=orders)["results"]]


def indexed(shop, order):
    return sorted((sku.decode(), warehouse.decode(), quantity, at_ms)
                  for sku, warehouse, quantity, at_ms in Database(shop.stock_db).query(
                      "SELECT sku, warehouse, quantity, locked_at_ms FROM allocations"
                      " WHERE order_id = %s", order["order_id"]))


def assert_indexed(shop, order, warehouses):
    held = shop.stock.ok("GetReservation", order_id=order["order_id"])
    assert {each["warehouse"] for each in held["allocations"]} == set(warehouses)
    assert indexed(shop, order) == sorted(
        (each["sku"], each["warehouse"], each["quantity"], held["locked_at_ms"])
        for each in held["allocations"])


@pytest.mark.parametrize("quantity, warehouses", [(9, "a"), (10, "b"), (15, "ab")])
def test_the_index_has_what_was_taken(shop, skus, quantity, warehouses):
    order = basket(skus, quantity)
    assert lock(shop, order) == ["HELD"]
    assert_indexed(shop, order, warehouses)


@pytest.mark.parametrize("is_alone", [True, False])
def test_a_refused_order_leaves_no_row(shop, skus, is_alone):
    refused, taken = basket(skus, 20), basket(skus, 1)
    if is_alone:
        assert lock(shop, refused) + lock(shop, taken) == ["OUT_OF_STOCK", "HELD"]
    else:
        assert lock(shop, refused, taken) == ["OUT_OF_STOCK", "HELD"]
    assert indexed(shop, refused) == []
    assert_indexed(shop, taken, "a")


def test_a_repeat_adds_no_row(shop, skus):
    order = basket(skus, 2)
    assert lock(shop, order) + lock(shop, order) == ["HELD", "HELD"]
    assert_indexed(shop, order, "a")
    assert shop.level(skus[0], "a") == (10, 3)


def test_a_lock_that_follows_a_later_count_is_indexed_at_that_time(shop, skus):
    Database(shop.stock_db).query(
        "UPDATE levels SET counted_at_ms = counted_at_ms + 30000 WHERE sku = %s", skus[0])
    order = basket(skus, 1)
    assert lock(shop, order) == ["HELD"]
    assert_indexed(shop, order, "a")


def test_a_rush_of_baskets_with_one_sold_out_item_writes_nothing(lab):
    database = lab.own(StatementProxy(lab.stock_db))
    lab.start_stock(stock_db=database.url)
    skus = stock_up(lab)
    for warehouse in "ab":
        lab.count(skus[0], 0, warehouse)
    assert lock(lab, basket(skus, 1)) == ["OUT_OF_STOCK"]
    order = basket(skus, 1)
    writes = database.trap_if(Fault.CUT_REQUEST, lambda statement: (
        order["order_id"].encode() in statement and b"SELECT" not in statement))
    assert lock(lab, order) == ["OUT_OF_STOCK"]
    assert not writes.catches
