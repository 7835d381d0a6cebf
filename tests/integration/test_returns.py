"""Goods that come back."""

from checks import (HOUR_MS, ago, assert_invalid, assert_short, moment, movement_times, pick,
                    places)
from support.sale import Sale, postage, units
from support.shop import line, unique


def test_two_of_two_come_back_once_although_entered_twice(shop):
    sku = shop.new_sku(10)
    sale = Sale.shipped(shop, line(sku, 2, 100))
    shipped = sale.get()
    order = sale.take_back(units(sku, 2), change_id="note").ok()
    kept = ("state", "lines", "total", "paid_total", "shipped_at_ms", "closed_at_ms")
    assert pick(order, *kept) == pick(shipped, *kept)
    assert places(order) == {"main": (2, 2, 2)}
    with sale.unchanged(sku):
        assert sale.take_back(units(sku, 2), change_id="note").ok() == order
        assert_short(sale.take_back(units(sku, 2)), "MORE_THAN_SHIPPED", sku, 2, 0)
        assert_short(sale.take_back(units(sku, 2000)), "MORE_THAN_SHIPPED", sku, 2000, 0)
    assert sale.level(sku) == (10, 0)
    assert pick(shop.history(sku)[0], "kind", "quantity", "order_id") == ("RETURN", 2, sale.id)
    assert (sale.reservation()["state"], places(sale.reservation())) == ("DEDUCTED", places(order))


def test_damaged_goods_count_as_returned_but_do_not_go_on_hand(shop):
    sku = shop.new_sku(10)
    sale = Sale.shipped(shop, line(sku, 5))
    sale.take_back(units(sku, 2, damaged=1), units(sku, 1)).ok()
    assert sale.level(sku) == (7, 0)
    assert places(sale.take_back(units(sku, 2, damaged=2)).ok()) == {"main": (5, 5, 5)}
    assert sale.level(sku) == (7, 0)


def test_a_partly_shipped_order_takes_goods_back_and_does_not_reopen_them(shop):
    sku = shop.new_sku(10)
    sale = Sale.paid(shop, line(sku, 5))
    sale.ship(units(sku, 2)).ok()
    order = sale.take_back(units(sku, 2)).ok()
    assert (order["state"], places(order)) == ("PAID", {"main": (5, 2, 2)})
    assert sale.level(sku) == (10, 3)
    assert sale.call("Cancel").outcome == "ALREADY_SHIPPED"
    sale.ship().ok()
    assert sale.level(sku) == (7, 0)


def test_goods_go_back_where_their_latest_shipment_left(shop):
    for first, latest in (("east", "west"), ("west", "east")):
        sku = shop.new_sku(3, warehouse="east")
        shop.count(sku, 3, "west")
        sale = Sale.paid(shop, line(sku, 6))
        sale.ship(units(sku, 3, warehouse=first)).ok()
        sale.ship().ok()
        sale.take_back(units(sku, 4)).ok()
        assert (sale.level(sku, first), sale.level(sku, latest)) == ((0, 0), (4, 0))


def test_a_return_to_another_warehouse_creates_the_level(shop):
    sku = shop.new_sku(10)
    shop.new_sku(0, warehouse="repairs")
    sale = Sale.shipped(shop, line(sku, 3))
    order = sale.take_back(units(sku, 2, warehouse="repairs"), units(sku, 1)).ok()
    assert places(order) == {"main": (3, 3, 3)}
    assert (sale.level(sku), sale.level(sku, "repairs")) == ((8, 0), (2, 0))


def test_a_return_that_cannot_apply_is_refused_whole(shop):
    mug, jug, nowhere = shop.new_sku(10), shop.new_sku(10), unique("nowhere")
    sale = Sale.paid(shop, line(mug, 5), line(jug, 5), postage())
    assert_short(sale.take_back(units(mug, 1)), "MORE_THAN_SHIPPED", mug, 1, 0)
    sale.ship(units(mug, 3), units(jug, 5)).ok()
    sale.take_back(units(mug, 1)).ok()

    def take_back(*lines):
        return sale.take_back(units(jug, 1), *lines, change_id="again")

    with sale.unchanged(mug, jug):
        assert_short(take_back(units(mug, 2), units(mug, 1)), "MORE_THAN_SHIPPED", mug, 3, 2)
        assert_short(take_back(units("OTHER", 1)), "MORE_THAN_SHIPPED", "OTHER", 1, 0)
        reply = take_back(units(mug, 1, warehouse=nowhere))
        assert reply.outcome == "UNKNOWN_WAREHOUSE" and nowhere in reply.message
        for damaged in (-1, 2):
            assert_invalid(take_back(units(mug, 1, damaged=damaged)), "lines[1].damaged")
        assert_invalid(sale.take_back(), "lines")
    take_back(units(mug, 2)).ok()
    assert (sale.level(mug), sale.level(jug)) == ((10, 2), (6, 0))


def test_a_repeat_returns_nothing_more_and_other_content_is_refused(shop):
    sku = shop.new_sku(10)
    sale = Sale.shipped(shop, line(sku, 5))
    note = {"change_id": "note", "lines": [units(sku, 2)]}
    calls = [sale.start("Return", **note) for _ in range(8)]
    assert {call.reply().ok()["version"] for call in calls} == {4}
    latest = sale.take_back(units(sku, 1)).ok()
    with sale.unchanged(sku):
        assert sale.call("Return", **note).ok() == latest
        for content in ({"lines": [units(sku, 1)]}, {"lines": [units(sku, 2, damaged=1)]},
                        {"reason": "other"}):
            assert sale.call("Return", **note | content).code == "ALREADY_EXISTS", content
    assert sale.level(sku) == (8, 0)


def test_a_return_that_a_count_has_seen_is_not_added_again(shop):
    sku = shop.new_sku(10)
    sale = Sale.shipped(shop, line(sku, 4))
    returned_at_ms = moment()
    shop.count(sku, 9, counted_at_ms=moment())
    sale.take_back(units(sku, 3), returned_at_ms=returned_at_ms).ok()
    assert sale.level(sku) == (9, 0)
    assert movement_times(shop, sku, "RETURN") == [returned_at_ms]
    sale.take_back(units(sku, 1)).ok()
    assert sale.level(sku) == (10, 0)


def test_a_count_that_arrives_late_keeps_the_returns_since(shop):
    sku = shop.new_sku(10)
    sale = Sale.shipped(shop, line(sku, 4))
    counted_at_ms = moment()
    sale.take_back(units(sku, 3)).ok()
    sale.wait_for_stock()
    shop.count(sku, 5, counted_at_ms=counted_at_ms)
    assert shop.level(sku) == (8, 0)
    assert not shop.stock.ok("Repair", sku=sku)["changed"]


def test_a_return_is_never_dated_before_its_shipment(shop):
    # A shipment that is itself dated too early counts from its lock, and so must its return.
    for shipment in ({}, {"shipped_at_ms": ago(2 * HOUR_MS)}):
        for parts in (0, 1):
            sku = shop.new_sku(10)
            sale = Sale.paid(shop, line(sku, 4))
            sale.ship(*[units(sku, 4)] * parts, **shipment).ok()
            sale.take_back(units(sku, 3), returned_at_ms=ago(HOUR_MS)).ok()
            assert sale.level(sku) == (9, 0), (shipment, parts)
            assert movement_times(shop, sku, "RETURN") == movement_times(shop, sku, "DEDUCTION")


def test_more_never_comes_back_than_had_left_by_its_date(shop):
    sku = shop.new_sku(10)
    sale = Sale.paid(shop, line(sku, 3))
    sale.ship(units(sku, 1)).ok()
    too_early_ms = moment()
    shop.count(sku, 9, counted_at_ms=moment())
    for _ in range(2):
        sale.ship(units(sku, 1)).ok()
    sale.take_back(units(sku, 2), returned_at_ms=too_early_ms).ok()
    assert sale.level(sku) == (9, 0)
