"""What a level sells: kept back, backordered and pre-ordered; and what Availability says of it."""

import random

import pytest

from checks import (HOUR_MS, RULES, ago, assert_invalid, assert_sells, moment, pick, plain_level,
                    stock_unchanged)
from support.sale import Sale, units
from support.shop import line, new_order, unique


def backorders(order):
    """Each allocation's warehouse, with its open units and those of them that are backordered."""
    return {each["warehouse"]: (each["quantity"] - each["shipped"], each["backordered"])
            for each in order["allocations"] if each["quantity"] > each["shipped"]}


def assert_backorders(sale, expected):
    sale.wait_for_stock()
    assert backorders(sale.get()) == expected
    assert backorders(sale.reservation()) == expected


def incoming(shop, sku):
    return shop.levels(sku)["main"]["incoming"]


@pytest.mark.parametrize("rules, sellable, on_shelf", [
    ({}, 7, 7),
    ({"low_at": 9}, 7, 7),
    ({"keep_back": 2}, 5, 5),
    ({"keep_back": 9}, 0, 0),
    ({"backorder_limit": 4}, 11, 7),
    ({"incoming": 5}, 12, 7),
    ({"keep_back": 9, "backorder_limit": 4}, 2, 0),
    ({"keep_back": 2, "backorder_limit": 4, "incoming": 5}, 14, 5),
], ids=str)
def test_what_ten_on_hand_with_three_locked_sell(shop, rules, sellable, on_shelf):
    sku = shop.new_sku(10)
    shop.submit(sku, 3)
    level = shop.set_rules(sku, **rules)
    assert level == shop.levels(sku)["main"] == level | rules
    assert pick(level, "locked", "available", "sellable") == (3, 7, sellable)
    assert shop.availability(sku)["on_shelf"] == on_shelf
    if order := assert_sells(shop, sku, sellable):
        assert backorders(order) == {"main": (sellable, sellable - on_shelf)}
    assert_sells(shop, sku, 0)


def test_rules_create_their_level_and_one_that_is_left_out_stays(shop):
    sku = unique("sku")
    assert shop.write("SetRules", rules=[{"sku": sku}]).ok()["levels"] == [plain_level(sku, 0)]
    expected = dict(zip(RULES, (1, 2, 3, 4)))
    shop.set_rules(sku, **expected)
    for rule in RULES:
        expected[rule] = 0
        assert pick(shop.set_rules(sku, **{rule: 0}), *RULES) == pick(expected, *RULES)


def test_two_rules_for_one_level_add_up_and_must_not_disagree(shop):
    mug, jug, cup = (shop.new_sku(5) for _ in range(3))
    agreeing = [{"sku": mug, "keep_back": 1}, {"sku": jug, "incoming": 0},
                {"sku": cup, "low_at": 1},
                {"sku": mug, "warehouse": "main", "keep_back": 1, "low_at": 2}]
    with stock_unchanged(shop, mug, jug, cup):
        reply = shop.write("SetRules", rules=[*agreeing, {"sku": mug, "keep_back": 2},
                                              {"sku": jug, "incoming": 3}])
        assert_invalid(reply, mug)
        assert jug in reply.message and cup not in reply.message
    shop.write("SetRules", rules=agreeing).ok()
    assert pick(shop.levels(mug)["main"], "keep_back", "low_at") == (1, 2)


def test_holds_stay_when_the_rules_that_allowed_them_go(shop):
    sku = shop.new_sku(2)
    shop.set_rules(sku, backorder_limit=3)
    sale = Sale.paid(shop, line(sku, 5))
    level = shop.set_rules(sku, backorder_limit=0, keep_back=2)
    assert pick(level, "locked", "available", "sellable") == (5, -3, 0)
    shop.order.ok("Submit", **sale.request)
    sale.ship().ok()
    assert sale.level(sku) == (-3, 0)


def test_a_backorder_limit_stands_when_goods_arrive(shop):
    sku = unique("sku")
    shop.set_rules(sku, backorder_limit=5)
    for _ in range(2):
        assert_sells(shop, sku, 5)
        assert shop.receive(sku, 5).ok()["levels"][0]["backorder_limit"] == 5


# What happens to a level with 10 on hand and 20 incoming, and how many are incoming then.
ARRIVALS = {
    "a receipt": (lambda shop, sku: shop.receive(sku, 6).ok(), 14),
    "more than was expected": (lambda shop, sku: shop.receive(sku, 25).ok(), 0),
    "an adjustment up": (lambda shop, sku: shop.adjust(sku, 6).ok(), 14),
    "a transfer in": (lambda shop, sku: shop.transfer(sku, 6, "york", "main").ok(), 14),
    "a count that rises": (lambda shop, sku: shop.count(sku, 16), 14),
    "a receipt before the count": (
        lambda shop, sku: shop.receive(sku, 6, happened_at_ms=ago(HOUR_MS)).ok(), 14),
    "an adjustment before the count": (
        lambda shop, sku: shop.adjust(sku, 6, happened_at_ms=ago(HOUR_MS)).ok(), 14),
    "a transfer before the count": (lambda shop, sku: shop.transfer(
        sku, 6, "york", "main", happened_at_ms=ago(HOUR_MS)).ok(), 14),
    "a receipt elsewhere": (lambda shop, sku: shop.receive(sku, 6, warehouse="york").ok(), 20),
    "an adjustment down": (lambda shop, sku: shop.adjust(sku, -6).ok(), 20),
    "a transfer out": (lambda shop, sku: shop.transfer(sku, 6, "main", "york").ok(), 20),
    "a count that falls": (lambda shop, sku: shop.count(sku, 4), 20),
    "a stale count": (lambda shop, sku: shop.count(sku, 16, counted_at_ms=ago(HOUR_MS)), 20),
}


@pytest.mark.parametrize("event", ARRIVALS)
def test_only_goods_that_arrive_lower_incoming(shop, event):
    happen, left = ARRIVALS[event]
    sku = shop.new_sku(10)
    shop.count(sku, 10, "york")
    shop.set_rules(sku, incoming=20)
    happen(shop, sku)
    assert incoming(shop, sku) == left


def test_a_shipment_and_its_return_leave_incoming(shop):
    sku = shop.new_sku(10)
    shop.set_rules(sku, incoming=20)
    sale = Sale.shipped(shop, line(sku, 3))
    sale.take_back(units(sku, 2)).ok()
    assert (sale.level(sku), incoming(shop, sku)) == ((9, 0), 20)


@pytest.mark.parametrize("on_hand, counted, left", [(0, 2, 0), (10, 7, 5), (10, 9, 3)],
                         ids=["all five came", "none came", "two came"])
def test_a_count_that_overtakes_a_deduction_lowers_incoming_by_what_came(
        shop, on_hand, counted, left):
    punctual, overtaken = (shop.new_sku(on_hand) for _ in range(2))
    holds = {}
    for sku in (punctual, overtaken):
        shop.set_rules(sku, incoming=5)
        holds[sku] = shop.orphan(sku, 3)
    shipped_at_ms = moment()
    shop.settle(holds[punctual], "DEDUCT", shipped_at_ms=shipped_at_ms)
    for sku in (punctual, overtaken):
        shop.count(sku, counted)
    shop.settle(holds[overtaken], "DEDUCT", shipped_at_ms=shipped_at_ms)
    for sku in (punctual, overtaken):
        assert (shop.level(sku), incoming(shop, sku)) == ((counted, 0), left)


@pytest.mark.parametrize("take_out", [
    lambda shop, sku, **date: shop.transfer(sku, 3, "main", "york", **date),
    lambda shop, sku, **date: shop.adjust(sku, -3, **date),
], ids=["Transfer", "Adjust"])
def test_goods_that_a_count_saw_leave_had_arrived_too(shop, take_out):
    sku = unique("sku")
    shop.set_rules(sku, incoming=5)
    shop.count(sku, 2)
    # Nothing else shows that the transfer's three existed.
    shop.count(sku, 3, "york")
    take_out(shop, sku, happened_at_ms=ago(HOUR_MS)).ok()
    assert pick(shop.levels(sku)["main"], "on_hand", "incoming", "sellable") == (2, 0, 2)


def test_a_loss_found_before_pre_ordered_goods_shipped_does_not_hide_their_arrival(shop):
    sku = shop.new_sku(10)
    shop.set_rules(sku, incoming=5)
    hold = shop.orphan(sku, 3)
    shop.count(sku, 7)
    # All five come and three leave, and the next count is the first to tell of either.
    shipped_at_ms = moment()
    shop.count(sku, 9)
    shop.settle(hold, "DEDUCT", shipped_at_ms=shipped_at_ms)
    assert (shop.level(sku), incoming(shop, sku)) == ((9, 0), 0)
    assert_sells(shop, sku, 9)


def test_old_rules_never_reopen_a_pre_order_that_has_arrived(shop):
    skus = arrived, partly, waiting = sorted(unique("sku") for _ in range(3))

    def load(quantity, **fields):
        rules = [{"sku": sku, "incoming": quantity, "low_at": quantity} for sku in skus]
        levels = shop.write("SetRules", rules=rules, **fields).ok()["levels"]
        assert {level["low_at"] for level in levels} == {quantity}
        return [level["incoming"] for level in levels]

    assert load(100, never_reopen=True) == [100, 100, 100]
    shop.write("Receive", lines=[line(arrived, 100), line(partly, 30)]).ok()
    assert load(120, never_reopen=True) == [0, 70, 120]
    assert load(50, never_reopen=True) == [0, 50, 50]
    assert load(80) == [80, 80, 80]


@pytest.mark.parametrize("close, left", [
    (lambda shop, sku: shop.set_rules(sku, incoming=0), 0),
    (lambda shop, sku: shop.set_rules(sku, incoming=40), 40),
    (lambda shop, sku: shop.remove(sku).ok(), 0),
    (lambda shop, sku: (shop.receive(sku, 100).ok(), shop.count(sku, 0), shop.remove(sku).ok()), 0),
], ids=["called off", "cut", "removed", "arrived and removed"])
def test_nor_one_that_a_rule_or_a_removal_has_lowered(shop, close, left):
    sku = unique("sku")
    old_rules = {"rules": [{"sku": sku, "incoming": 100}], "never_reopen": True}
    assert shop.write("SetRules", **old_rules).ok()["levels"][0]["incoming"] == 100
    close(shop, sku)
    shop.write("SetRules", **old_rules).ok()
    assert_sells(shop, sku, left)
    assert shop.set_rules(sku, incoming=100)["incoming"] == 100


@pytest.fixture
def spread(shop):
    """East has 2 on the shelf and backorders 3. West has 4, and 6 on their way."""
    sku = shop.new_sku(2, warehouse="east")
    shop.count(sku, 4, "west")
    shop.set_rules(sku, "east", backorder_limit=3)
    shop.set_rules(sku, "west", incoming=6)
    return sku


@pytest.mark.parametrize("quantity, allowed, expected", [
    (4, [], {"west": (4, 0)}),
    (5, [], {"east": (2, 0), "west": (3, 0)}),
    (7, [], {"east": (3, 1), "west": (4, 0)}),
    (7, ["west", "east"], {"east": (2, 0), "west": (5, 1)}),
    (10, [], {"east": (2, 0), "west": (8, 4)}),
    (15, [], {"east": (5, 3), "west": (10, 6)}),
    (4, ["east"], {"east": (4, 2)}),
])
def test_only_what_no_allowed_shelf_has_is_backordered(shop, spread, quantity, allowed, expected):
    assert_backorders(Sale(shop, line(spread, quantity), warehouses=allowed), expected)


def test_units_from_the_shelf_ship_before_backordered_ones(shop, spread):
    sale = Sale.paid(shop, line(spread, 9))
    assert_backorders(sale, {"east": (5, 3), "west": (4, 0)})
    for quantity, left in [(3, {"east": (3, 3), "west": (3, 0)}), (4, {"east": (2, 2)})]:
        sale.ship(units(spread, quantity)).ok()
        assert_backorders(sale, left)
    sale.ship().ok()
    assert (sale.level(spread, "east"), shop.level(spread, "west")) == ((-3, 0), (0, 0))
    assert [each["backordered"] for each in sale.get()["allocations"]] == [0, 0]


def test_an_amend_backorders_its_growth_and_frees_backordered_units_first(shop, spread):
    sale = Sale(shop, line(spread, 5))
    sale.amend(add=[line(spread, 3)]).ok()
    assert_backorders(sale, {"east": (4, 2), "west": (4, 0)})
    sale.amend(remove=[units(spread, 1)]).ok()
    assert_backorders(sale, {"east": (3, 1), "west": (4, 0)})
    sale.amend(remove=[units(spread, 1)]).ok()
    assert_backorders(sale, {"east": (2, 0), "west": (4, 0)})
    assert_sells(shop, spread, 9)


def test_backordered_units_of_an_older_hold_are_freed_before_newer_ones_from_the_shelf(shop):
    sku = unique("sku")
    shop.set_rules(sku, incoming=2)
    sale = Sale(shop, line(sku, 2))
    shop.receive(sku, 10).ok()
    sale.amend(add=[line(sku, 3)]).ok()
    assert_backorders(sale, {"main": (5, 2)})
    sale.amend(remove=[units(sku, 1)]).ok()
    assert_backorders(sale, {"main": (4, 1)})
    sale.pay().ok()
    sale.ship(units(sku, 3)).ok()
    assert_backorders(sale, {"main": (1, 1)})


def test_a_revival_goes_by_the_rules_of_its_own_time(shop):
    sku = shop.new_sku(3)
    sale = Sale.expired(shop, line(sku, 3))
    sale.wait_for_stock()
    shop.set_rules(sku, keep_back=2)
    assert sale.revive().outcome == "ORDER_EXPIRED"
    shop.set_rules(sku, incoming=2)
    sale.revive().ok()
    assert_backorders(sale, {"main": (3, 2)})


def test_availability_answers_each_sku_as_asked_and_an_unknown_one_has_none(shop, spread):
    unknown = unique("sku")
    shop.submit(spread, 2, warehouses=["east"])
    # An overdrawn warehouse takes nothing from the others.
    shop.count(spread, 0, "east")
    shop.set_rules(spread, "east", backorder_limit=0)
    known = {"sku": spread, "sellable": 10, "on_shelf": 4, "per_customer": 0}
    assert shop.stock.ok("Availability", skus=[spread, unknown, spread])["skus"] == [
        known, {"sku": unknown, "sellable": 0, "on_shelf": 0, "per_customer": 0}, known]
    assert shop.sellable(spread, warehouses=["west", "west", "nowhere"]) == 10
    assert shop.stock.ok("Availability")["skus"] == []


def test_availability_is_exactly_what_a_submit_can_take(shop):
    chance = random.Random(13)
    closed, first = unique("closed"), unique("priority")
    shop.set_warehouse(closed, not_for_sale=True)
    shop.set_warehouse(first, priority=1)
    warehouses = ["main", "york", closed, first]
    skus = [unique("sku") for _ in range(40)]
    keys = [{"sku": sku, "warehouse": each} for sku in skus for each in warehouses]

    def shuffle_levels():
        shop.write("Count", counts=[key | {"on_hand": chance.randrange(9)} for key in keys]).ok()
        shop.write("SetRules", rules=[key | {rule: chance.choice((0, 0, 2, 5)) for rule in RULES}
                                      for key in keys]).ok()

    shuffle_levels()
    shop.order.call_all("Submit", [new_order(sku, chance.randrange(1, 15)) for sku in skus])
    shuffle_levels()
    for sku in skus:
        allowed = chance.sample(warehouses, chance.randrange(4))
        sellable = sum(
            max(level["available"] - level["keep_back"] + level["backorder_limit"]
                + level["incoming"], 0)
            for name, level in shop.levels(sku).items()
            if name != closed and name in (allowed or warehouses))
        on_shelf = shop.availability(sku, warehouses=allowed)["on_shelf"]
        if order := assert_sells(shop, sku, sellable, warehouses=allowed):
            assert sum(each["backordered"] for each in order["allocations"]) == sellable - on_shelf
