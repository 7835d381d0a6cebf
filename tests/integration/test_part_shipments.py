"""An order that leaves in parts, and from other warehouses than it was held in."""

from checks import (HOUR_MS, ago, assert_invalid, assert_short, moment, movement_times, pick,
                    places)
from support.sale import Sale, postage, units
from support.shop import line, unique


def in_east_and_west(shop, east, west):
    sku = shop.new_sku(east, warehouse="east")
    shop.count(sku, west, "west")
    return sku


def test_a_count_between_two_parts_is_deducted_from_only_by_the_second(shop):
    sku = shop.new_sku(20)
    sale = Sale.paid(shop, line(sku, 10))
    order = sale.ship(units(sku, 6), tracking="parcel 1").ok()
    assert pick(order, "state", "tracking", "closed_at_ms") == ("PAID", "parcel 1", 0)
    assert places(order) == {"main": (10, 6, 0)}
    assert sale.level(sku) == (14, 4)
    assert (sale.reservation()["state"], places(sale.reservation())) == ("LOCKED", places(order))

    shop.count(sku, 14, counted_at_ms=moment())
    order = sale.ship(tracking="parcel 2").ok()
    assert pick(order, "state", "tracking") == ("SHIPPED", "parcel 2")
    assert places(order) == {"main": (10, 10, 0)}
    assert sale.level(sku) == (10, 0)
    assert sale.reservation()["state"] == "DEDUCTED"


def test_the_count_may_reach_stock_before_either_part_does(shop):
    sku = shop.new_sku(20)
    sale = Sale.paid(shop, line(sku, 10))
    with shop.without_worker():
        sale.ship(units(sku, 6)).ok()
        shop.count(sku, 14, counted_at_ms=moment())
        sale.ship().ok()
    assert sale.level(sku) == (10, 0)


def test_the_part_that_leaves_nothing_open_ships_the_order_whatever_its_postage(shop):
    mug, jug = shop.new_sku(5), shop.new_sku(5)
    sale = Sale.paid(shop, line(mug, 1), line(jug, 2), line(mug, 2), postage())
    assert sale.ship(units(mug, 2), units(mug, 1)).ok()["state"] == "PAID"
    order = sale.ship(units(jug, 2)).ok()
    assert order["state"] == "SHIPPED" and order["closed_at_ms"] > 0
    assert (sale.level(mug), sale.level(jug)) == ((2, 0), (3, 0))
    with sale.unchanged(mug, jug):
        assert sale.ship().ok() == order
        assert_short(sale.ship(units(mug, 1)), "MORE_THAN_OPEN", mug, 1, 0)


def test_goods_held_in_east_leave_from_west(shop):
    sku = in_east_and_west(shop, 10, 10)
    sale = Sale.paid(shop, line(sku, 4), warehouses=["east"])
    order = sale.ship(units(sku, 4, warehouse="west")).ok()
    assert (order["state"], places(order)) == ("SHIPPED", {"west": (4, 4, 0)})
    assert (sale.level(sku, "east"), sale.level(sku, "west")) == ((10, 0), (6, 0))
    assert places(sale.reservation()) == places(order)


def test_goods_leave_from_a_warehouse_that_is_short_of_them(shop):
    sku = in_east_and_west(shop, 10, 1)
    sale = Sale.paid(shop, line(sku, 4))
    order = sale.ship(units(sku, 3, warehouse="west")).ok()
    assert places(order) == {"east": (1, 0, 0), "west": (3, 3, 0)}
    assert (sale.level(sku, "east"), sale.level(sku, "west")) == ((10, 1), (-2, 0))


def test_a_part_leaves_in_the_order_of_the_allocations(shop):
    sku = in_east_and_west(shop, 3, 3)
    sale = Sale.paid(shop, line(sku, 5), warehouses=["west", "east"])
    first, second = (each["warehouse"] for each in sale.submitted["allocations"])
    held = sale.submitted["allocations"][0]["quantity"]
    shipped = places(sale.ship(units(sku, held + 1)).ok())
    assert shipped == {first: (held, held, 0), second: (5 - held, 1, 0)}
    assert (sale.level(sku, first), sale.level(sku, second)) == ((3 - held, 0), (2, 4 - held))


def test_a_named_warehouse_gives_its_own_units_whatever_the_order_of_the_lines(shop):
    for step in (1, -1):
        sku = in_east_and_west(shop, 3, 3)
        sale = Sale.paid(shop, line(sku, 6))
        lines = [units(sku, 2), units(sku, 3, warehouse="east")][::step]
        assert places(sale.ship(*lines).ok()) == {"east": (3, 3, 0), "west": (3, 2, 0)}
        assert (sale.level(sku, "east"), sale.level(sku, "west")) == ((0, 0), (1, 1))


def test_a_shipment_that_cannot_apply_is_refused_whole(shop):
    mug, jug, other = shop.new_sku(10), shop.new_sku(10), shop.new_sku(1, warehouse="west")
    sale = Sale.paid(shop, line(mug, 5), line(jug, 5), postage())
    sale.ship(units(mug, 2)).ok()
    with sale.unchanged(mug, jug, other):
        for lines, shortage in [
            ([units(mug, 4)], (mug, 4, 3)),
            ([units(mug, 2), units(mug, 2, warehouse="main")], (mug, 4, 3)),
            ([units(other, 1)], (other, 1, 0)),
        ]:
            reply = sale.ship(units(jug, 1), *lines, change_id="again")
            assert_short(reply, "MORE_THAN_OPEN", *shortage)
        for warehouse in ("west", unique("nowhere")):
            reply = sale.ship(units(jug, 1), units(mug, 1, warehouse=warehouse), change_id="again")
            assert reply.outcome == "UNKNOWN_LEVEL"
            assert mug in reply.message and warehouse in reply.message
        assert_invalid(sale.ship(units(mug, 1), change_id=""), "change_id")
        assert sale.call("Cancel").outcome == "ALREADY_SHIPPED"
    assert sale.ship(units(mug, 3), units(jug, 5), change_id="again").ok()["state"] == "SHIPPED"


def test_only_a_live_order_that_is_paid_for_ships_in_part(shop):
    sku = shop.new_sku(20)
    unpaid, cancelled = Sale(shop, line(sku, 2)), Sale.paid(shop, line(sku, 2))
    cancelled.call("Cancel").ok()
    expired = Sale.expired(shop, line(sku, 2))
    shop.wait_for_level(sku, on_hand=20, locked=2)
    for sale, reason in [(unpaid, "NOT_PAID"), (cancelled, "ORDER_CLOSED"),
                         (expired, "ORDER_CLOSED")]:
        with sale.unchanged(sku):
            assert sale.ship(units(sku, 1)).outcome == reason


def test_a_repeat_ships_nothing_more_and_other_content_is_refused(shop):
    sku = in_east_and_west(shop, 20, 20)
    sale, other = Sale.paid(shop, line(sku, 5)), Sale.paid(shop, line(sku, 5))
    part = {"change_id": "parcel", "lines": [units(sku, 2)], "tracking": "T1"}
    calls = [sale.start("Ship", **part) for _ in range(8)]
    assert {call.reply().ok()["version"] for call in calls} == {3}
    other.call("Ship", **part | {"lines": [units(sku, 5)]}).ok()
    other.wait_for_stock()
    latest = sale.ship(change_id="rest").ok()
    with sale.unchanged(sku):
        assert sale.call("Ship", **part).ok() == sale.ship(change_id="rest").ok() == latest
        for change in ({"lines": [units(sku, 1)]}, {"lines": []}, {"tracking": "T2"},
                       {"lines": [units(sku, 2, warehouse="west")]}, {"change_id": "rest"}):
            assert sale.call("Ship", **part | change).code == "ALREADY_EXISTS", change
        assert sale.take_back(units(sku, 2), change_id="parcel").code == "ALREADY_EXISTS"
    assert sale.level(sku, "east") == (10, 0)


def test_parts_sent_at_once_never_ship_more_than_is_open(shop):
    sku = shop.new_sku(20)
    sale = Sale.paid(shop, line(sku, 10))
    calls = [sale.start("Ship", lines=[units(sku, 3)]) for _ in range(8)]
    assert sorted(call.reply().outcome for call in calls) == ["MORE_THAN_OPEN"] * 5 + ["OK"] * 3
    assert sale.level(sku) == (11, 1)


def test_a_part_that_is_reported_after_the_count_that_saw_it_is_not_deducted_again(shop):
    sku = shop.new_sku(20)
    sale = Sale.paid(shop, line(sku, 10))
    left_at_ms = moment()
    shop.count(sku, 14, counted_at_ms=moment())
    sale.ship(units(sku, 6), shipped_at_ms=left_at_ms).ok()
    assert sale.level(sku) == (14, 4)
    assert movement_times(shop, sku, "DEDUCTION") == [left_at_ms]


def test_a_shipment_is_never_dated_before_the_newest_hold_that_it_uses(shop):
    for is_whole in (False, True):
        sku = shop.new_sku(20)
        sale = Sale.paid(shop, line(sku, 2))
        counted_at_ms = moment()
        shop.count(sku, 20, counted_at_ms=counted_at_ms)
        sale.amend(add=[line(sku, 3)]).ok()
        sale.ship(*[] if is_whole else [units(sku, 4)], shipped_at_ms=ago(HOUR_MS)).ok()
        assert sale.level(sku) == ((15, 0) if is_whole else (16, 1))
        assert min(movement_times(shop, sku, "DEDUCTION")) > counted_at_ms


def test_a_hold_that_a_shipment_does_not_use_leaves_its_date_alone(shop):
    mug, jug = shop.new_sku(20), shop.new_sku(20)
    sale = Sale.paid(shop, line(mug, 2))
    left_at_ms = moment()
    shop.count(mug, 18, counted_at_ms=moment())
    sale.amend(add=[line(jug, 3)]).ok()
    sale.ship(units(mug, 2), shipped_at_ms=left_at_ms).ok()
    assert sale.level(mug) == (18, 0)
