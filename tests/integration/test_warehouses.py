"""Which warehouses an order's goods come from."""

import pytest

from support.shop import line, new_order, unique

SHELVES = {"west": 9, "east": 2, "north": 5}


@pytest.fixture
def sku(shop):
    sku = unique("sku")
    for warehouse, on_hand in SHELVES.items():
        shop.count(sku, on_hand, warehouse)
    return sku


def taken(order):
    return {each["warehouse"]: each["quantity"] for each in order["allocations"]}


@pytest.mark.parametrize("quantity, allowed, expected", [
    pytest.param(2, [], {"east": 2}, id="first by name"),
    pytest.param(3, [], {"north": 3}, id="whole from the first that covers it"),
    pytest.param(9, [], {"west": 9}, id="whole rather than split"),
    pytest.param(10, [], {"east": 2, "north": 5, "west": 3}, id="split by name"),
    pytest.param(16, [], SHELVES, id="every last unit"),
    pytest.param(1, ["west", "east"], {"west": 1}, id="first by preference"),
    pytest.param(10, ["west", "north", "east"], {"west": 9, "north": 1}, id="split by preference"),
    pytest.param(6, ["north", "east"], {"north": 5, "east": 1}, id="only the allowed"),
    pytest.param(1, ["nowhere", "north"], {"north": 1}, id="past one that lacks the SKU"),
])
def test_allocation(shop, sku, quantity, allowed, expected):
    order = shop.order.ok("Submit", **new_order(sku, quantity, warehouses=allowed))
    assert taken(order) == expected
    reservation = shop.stock.ok("GetReservation", order_id=order["order_id"])
    assert reservation["allocations"] == order["allocations"]
    for warehouse, on_hand in SHELVES.items():
        assert shop.level(sku, warehouse) == (on_hand, expected.get(warehouse, 0))


@pytest.mark.parametrize("quantity, allowed, available", [
    (17, [], 16),
    (8, ["east", "north"], 7),
    (1, ["nowhere"], 0),
])
def test_a_shortage_counts_only_the_allowed_warehouses(shop, sku, quantity, allowed, available):
    reply = shop.order.call("Submit", **new_order(sku, quantity, warehouses=allowed))
    assert reply.outcome == "OUT_OF_STOCK"
    assert reply.details["shortages"] == [
        {"sku": sku, "requested": quantity, "available": available}]


def test_a_warehouse_named_twice_gives_its_units_once(shop, sku):
    reply = shop.order.call("Submit", **new_order(sku, 4, warehouses=["east", "east"]))
    assert reply.outcome in ("OUT_OF_STOCK", "INVALID_ARGUMENT")
    assert shop.level(sku, "east") == (2, 0)


def test_lines_are_summed_before_a_warehouse_is_chosen(shop, sku):
    order = shop.order.ok("Submit", **new_order(sku, lines=[line(sku, 2), line(sku, 2)]))
    assert taken(order) == {"north": 4}


def test_an_overdrawn_warehouse_counts_as_empty(shop, sku):
    shop.submit(sku, 5, warehouses=["north"])
    shop.count(sku, 1, "north")
    refusal = shop.order.call("Submit", **new_order(sku, 12))
    assert refusal.details["shortages"][0]["available"] == 11
    assert taken(shop.order.ok("Submit", **new_order(sku, 11))) == {"east": 2, "west": 9}


@pytest.mark.parametrize("ending, left", [
    ("Ship", {"east": 0, "north": 0, "west": 6}),
    ("Cancel", SHELVES),
])
def test_a_split_order_ends_in_each_of_its_warehouses(shop, sku, ending, left):
    order_id = shop.submit(sku, 10)
    shop.pay(order_id).ok()
    shop.order.ok(ending, order_id=order_id)
    for warehouse, on_hand in left.items():
        shop.wait_for_level(sku, on_hand, 0, warehouse)


def test_get_returns_each_level_once_by_sku_and_warehouse(shop, sku):
    later = sku + "z"
    shop.count(later, 1)
    levels = shop.stock.ok("Get", skus=[later, unique("unknown"), sku, later])["levels"]
    assert [(level["sku"], level["warehouse"]) for level in levels] == [
        (sku, "east"), (sku, "north"), (sku, "west"), (later, "main")]
