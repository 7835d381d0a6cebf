"""Names are compared as bytes: no database collation or SQL syntax may blur them."""

import pytest

from support.database import Database
from support.shop import line, unique

LOOKALIKES = {
    "case and accents": ["85123A", "85123a", "cafe", "café"],
    "normal forms": ["caf\u00e9", "cafe\u0301"],
    "expansions": ["straße", "strasse", "æ", "ae"],
    "emoji": ["🍣", "🍺"],
    "numbers": ["1", "01", "1.0", "1e0"],
    "inner spaces": ["BANK CHARGES", "BANK  CHARGES", "BANKCHARGES"],
    "SQL": ["a%", "a_", "ab", "a\\", "a'", 'a"', "a?", "a/b"],
}

pytestmark = pytest.mark.parametrize("names", LOOKALIKES.values(), ids=LOOKALIKES)


def test_skus(shop, names):
    suffix = unique("")
    stock = {name + suffix: units for units, name in enumerate(names, start=1)}
    counts = [{"sku": sku, "on_hand": units} for sku, units in stock.items()]
    shop.stock.ok("Count", change_id=unique("count"), counts=counts)
    shop.order.ok("Submit", order_id=unique("order"), lines=[line(*row) for row in stock.items()])
    levels = shop.stock.ok("Get", skus=list(stock))["levels"]
    assert [(level["sku"], level["on_hand"], level["locked"]) for level in levels] == [
        (sku, stock[sku], stock[sku]) for sku in sorted(stock, key=str.encode)]


def test_warehouses(shop, names):
    sku = unique("sku")
    for units, warehouse in enumerate(names, start=1):
        # No write makes a twin, but twins may be stored.
        Database(shop.stock_db).query(
            "INSERT INTO levels (sku, warehouse, on_hand, locked, counted_at_ms)"
            " VALUES (%s, %s, 0, 0, 0)", sku, warehouse)
        shop.count(sku, units, warehouse)
    shop.submit(sku, 1, warehouses=names[-1:])
    assert [shop.level(sku, warehouse) for warehouse in names] == [
        (units, int(units == len(names))) for units in range(1, len(names) + 1)]


def test_order_ids_and_customers(shop, names):
    sku, suffix = shop.new_sku(100), unique("")
    ids = [name + suffix for name in names]
    for name in ids:
        shop.submit(sku, order_id=name, customer_id=name)
    assert shop.level(sku) == (100, len(ids))
    for name in ids:
        listed = shop.order.rows("List", "orders", customer_id=name)
        assert [order["order_id"] for order in listed] == [name]


def test_change_ids(shop, names):
    sku, suffix = shop.new_sku(0), unique("")
    for name in names:
        shop.stock.ok("Adjust", change_id=name + suffix, sku=sku, delta=1)
    assert shop.level(sku) == (len(names), 0)
