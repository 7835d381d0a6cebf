"""Which warehouses an order's goods come from."""

import pytest

from checks import assert_sells, pick, taken
from support.shop import line, new_order, unique

SHELVES = {"west": 9, "east": 2, "north": 5}


@pytest.fixture
def sku(shop):
    sku = unique("sku")
    for warehouse, on_hand in SHELVES.items():
        shop.count(sku, on_hand, warehouse)
    return sku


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


def test_the_highest_priority_sells_first_and_equal_ones_by_name(shop):
    sku, (a, b, c, d) = unique("sku"), (unique(letter) for letter in "abcd")
    # One is set before it has a level, and the others after.
    shop.set_warehouse(d, priority=5)
    for warehouse in (a, b, c, d):
        shop.count(sku, 2, warehouse)
    shop.set_warehouse(a, priority=-1)
    shop.set_warehouse(c, priority=5)
    orders = [shop.order.ok("Submit", **new_order(sku, 2)) for _ in range(4)]
    assert list(map(taken, orders)) == [{c: 2}, {d: 2}, {b: 2}, {a: 2}]


def test_a_submits_own_order_of_warehouses_beats_their_priority(shop, sku):
    first = unique("z")
    shop.count(sku, 3, first)
    shop.set_warehouse(first, priority=1)
    assert taken(shop.order.ok("Submit", **new_order(sku, warehouses=["west", first]))) == {
        "west": 1}
    assert taken(shop.order.ok("Submit", **new_order(sku, 9))) == {first: 3, "east": 2, "north": 4}


def test_a_warehouse_that_is_not_for_sale_keeps_its_holds_and_sells_nothing_more(shop):
    closed = unique("closed")
    sku = shop.new_sku(5, warehouse=closed)
    shop.set_rules(sku, closed, backorder_limit=3, incoming=4)
    held = shop.submit(sku, 2)
    shop.set_warehouse(closed, not_for_sale=True)
    assert pick(shop.levels(sku)[closed], "locked", "available", "sellable") == (2, 3, 0)
    assert_sells(shop, sku, 0)
    assert_sells(shop, sku, 0, warehouses=[closed])

    shop.pay(held).ok()
    shop.order.ok("Ship", order_id=held)
    shop.wait_for_level(sku, 3, 0, closed)
    shop.set_warehouse(closed, not_for_sale=False)
    assert_sells(shop, sku, 3 + 3 + 4)


def test_no_write_reports_goods_as_sellable_where_they_are_not_for_sale(shop):
    closed = unique("closed")
    shop.set_warehouse(closed, not_for_sale=True)
    levels = [shop.count(unique("sku"), 5, closed)["level"],
              shop.adjust(unique("sku"), 5, warehouse=closed).ok(),
              *shop.receive(unique("sku"), 5, warehouse=closed).ok()["levels"],
              shop.transfer(shop.new_sku(5), 5, "main", closed).ok()["levels"][0],
              shop.set_rules(unique("sku"), closed, incoming=5)]
    levels += [shop.stock.ok("List", prefix=level["sku"])["levels"][0] for level in levels]
    assert {pick(level, "warehouse", "sellable") for level in levels} == {(closed, 0)}


def test_set_warehouse_creates_it_and_keeps_what_is_left_out(shop):
    name = unique("depot")
    for change, not_for_sale, priority in [
        ({}, False, 0), ({"priority": 7}, False, 7), ({"not_for_sale": True}, True, 7),
        ({"priority": 0}, True, 0), ({}, True, 0), ({"not_for_sale": False}, False, 0),
    ]:
        assert shop.set_warehouse(name, **change) == shop.warehouses()[name] == {
            "warehouse": name, "not_for_sale": not_for_sale, "priority": priority}
    assert shop.write("SetWarehouse").ok()["warehouse"] == "main"
