"""The limits on an order's changes, and the largest order through all of them."""

import pytest

from checks import DAY_MS, MINUTE_MS, ago, assert_invalid, pick
from support.sale import Sale, postage, units
from support.shop import line, new_order, unique
from support.waiting import now_ms

pytestmark = pytest.mark.capped

BILLION = 10**9


def outcomes(calls):
    return {call.reply().outcome for call in calls}


def test_each_new_field_at_its_limit_and_beyond(shop):
    sku = shop.new_sku(10 * BILLION)
    sale = Sale.paid(shop, *[line(sku, BILLION)] * 5)
    sale.ship(*[units(sku, BILLION)] * 2).ok()
    one = [units(sku, 1)]
    bodies = {"Ship": {"lines": one}, "Return": {"lines": one}, "Amend": {"remove": one}}
    lists = [("Ship", "lines"), ("Return", "lines"), ("Amend", "remove"), ("Amend", "add")]
    cases = [
        *((method, "change_id", 64, lambda size, method=method: {
            "change_id": method.ljust(size, "x")}) for method in bodies),
        *((method, "reason", 4096, lambda size: {"reason": "x" * size})
          for method in ("Amend", "Return")),
        *((method, f"{field}[0].quantity", BILLION, lambda size, field=field: {
            field: [units(sku, size)]}) for method, field in lists),
        *((method, field, 2000, lambda size, field=field: {field: one * size})
          for method, field in lists[:3]),
        ("Ship", "tracking", 256, lambda size: {"tracking": "x" * size}),
        ("Amend", "add[0].reference", 256, lambda size: {
            "add": [line(sku) | {"reference": "x" * size}]}),
    ]
    for method, field, limit, fill in cases:
        name = f"{limit}|4 KiB"
        assert_invalid(sale.call(method, **bodies[method] | fill(limit + 1)), field, name)
        sale.call(method, **bodies[method] | fill(limit)).ok()
    with sale.unchanged(sku):
        for method, field in lists:
            assert_invalid(sale.call(method, **{field: [units(sku, 0)]}), f"{field}[0].quantity")
            assert_invalid(sale.call(method, **{field: [units("", 1)]}), f"{field}[0].sku")
        for method in ("Ship", "Return"):
            reply = sale.call(method, lines=[units(sku, 1, warehouse="w" * 65)])
            assert_invalid(reply, "lines[0].warehouse", "64")
        for method in bodies:
            assert_invalid(sale.call(method, change_id="", **bodies[method]), "change_id")
        for time_ms in (ago(90 * DAY_MS + 1), now_ms() + 2 * MINUTE_MS, -1):
            assert_invalid(sale.take_back(*one, returned_at_ms=time_ms), "returned_at_ms")
        assert_invalid(sale.amend(add=[line(sku, 2, 2**52)]), "total")
        assert_invalid(sale.amend(add=[postage(-2**63)]), "unit_price")
        assert_invalid(sale.call("History", page_size=1001), "page_size", "1000")
        assert_invalid(shop.order.call("List", warehouse="w" * 65), "warehouse", "64")


def test_an_amendment_stays_within_the_lines_of_an_order(shop):
    sku = shop.new_sku(3000)
    sale = Sale(shop, *[line(sku)] * 1999)
    with sale.unchanged(sku):
        assert_invalid(sale.amend(add=[line(sku)] * 2), "lines", "2000")
    assert len(sale.amend(add=[line(sku)] * 2, remove=[units(sku, 1)]).ok()["lines"]) == 2000


def test_after_500_changes_an_order_can_still_be_paid_shipped_cancelled_or_expire(shop):
    sku = shop.new_sku(3000)
    sales = shipped, cancelled, expired = [Sale(shop, line(sku, 1000, 1)) for _ in range(3)]
    less = {"remove": [units(sku, 1)]}
    for sale in sales:
        assert outcomes([sale.start("Amend", change_id=f"c{n}", **less) for n in range(500)]) == {
            "OK"}
        assert sale.amend(change_id="c0", **less).ok()["version"] == 501
        assert outcomes([sale.start("Amend", **less), sale.start("Amend", add=[line(sku)]),
                         sale.start("Extend", expires_at_ms=now_ms() + DAY_MS)]) == {
            "TOO_MANY_CHANGES"}

    assert cancelled.call("Cancel").ok()["state"] == "CANCELLED"
    shop.end_pay_window(expired.id)
    shop.wait_for_order(expired.id, "EXPIRED")
    assert expired.revive().ok()["state"] == "PAID"
    shipped.pay().ok()
    assert shipped.ship(units(sku, 1)).outcome == "TOO_MANY_CHANGES"
    assert shipped.ship().ok()["state"] == "SHIPPED"
    assert shipped.take_back(units(sku, 1)).outcome == "TOO_MANY_CHANGES"
    shop.wait_for_level(sku, on_hand=2500, locked=500)
    assert [each["version"] for each in shipped.history()] == list(range(1, 504))


def test_at_either_limit_a_partly_shipped_order_can_still_drop_its_rest(shop):
    for parts, refusals in [(499, 0), (1, 500)]:
        sku = shop.new_sku(1000)
        sale = Sale.paid(shop, line(sku, 1000, 1))
        assert outcomes([sale.start("Ship", lines=[units(sku, 1)]) for _ in range(parts)]) == {"OK"}
        assert outcomes([sale.start("Pay") for _ in range(refusals)]) <= {"ALREADY_PAID"}
        rest = units(sku, 1000 - parts)
        assert sale.amend(remove=[units(sku, 1)]).outcome == "TOO_MANY_CHANGES"
        assert sale.amend(remove=[rest], add=[postage(1000)]).outcome == "TOO_MANY_CHANGES"
        assert sale.amend(remove=[rest]).ok()["state"] == "SHIPPED"
        assert sale.level(sku) == (1000 - parts, 0)


def test_after_500_refusals_an_order_grows_no_more_but_its_payments_are_still_answered(shop):
    sku = shop.new_sku(10)
    paid, expired = Sale.paid(shop, line(sku, 1, 100)), Sale.expired(shop, line(sku, 1, 100))
    for sale, reason in [(paid, "ALREADY_PAID"), (expired, "ORDER_EXPIRED")]:
        assert outcomes([sale.start("Pay") for _ in range(501)]) == {reason}
    # Or the order would come to owe, and take a refunded payment that it had no room to record.
    assert paid.amend(add=[postage()]).outcome == "TOO_MANY_CHANGES"
    assert expired.revive().outcome == "ORDER_EXPIRED"
    assert paid.ship().ok()["state"] == "SHIPPED"


def test_a_long_order_grows_in_every_line_again_and_again(shop):
    prefix = unique("s")
    skus = [f"{prefix}-{n}" for n in range(2000)]
    shop.stock.ok("Count", change_id=prefix, counts=[{"sku": sku, "on_hand": 20} for sku in skus])
    sale = Sale.paid(shop, *(line(sku) for sku in skus))
    for quantity in range(1, 17):
        sale.amend(remove=[units(sku, quantity) for sku in skus],
                   add=[line(sku, quantity + 1) for sku in skus]).ok()
    sale.ship().ok()
    assert sale.level(skus[0]) == sale.level(skus[-1]) == (3, 0)


def test_the_largest_order_revives_ships_from_elsewhere_comes_back_and_is_replayed(shop):
    prefix = unique("sku")
    skus = [f"{prefix}-{n:04}".ljust(128, "x") for n in range(2000)]
    *held_in, elsewhere, repairs = (f"w{n}".ljust(64, "x") for n in range(7))
    for warehouse in (*held_in, elsewhere):
        shop.stock.ok("Count", change_id=unique("count"), counts=[
            {"sku": sku, "warehouse": warehouse, "on_hand": 100_000} for sku in skus])
    shop.count(skus[0], 0, repairs)
    sale = Sale(shop, *(line(sku, 500_000, 1_000_000) | {"reference": "r" * 256} for sku in skus),
                order_id=unique("order").ljust(64, "x"), warehouses=held_in, note="n" * 4096)

    def each_sku(quantity, **fields):
        return [units(sku, quantity, **fields) for sku in skus]

    with shop.without_worker():
        shop.end_pay_window(sale.id)
        sale.revive().ok()
        # Its hold has not joined yet.
        assert len(sale.reservation()["allocations"]) == 10_000
        assert len(shop.stock.rows("ListReservations", "reservations", sku=skus[0])) == 1
        # This would split an allocation, of which the order has all that it may.
        reply = sale.ship(units(skus[0], 1, warehouse=elsewhere))
        assert_invalid(reply, "allocations", "10000")
        sale.ship(*each_sku(100_000, warehouse=elsewhere)).ok()
        order = sale.take_back(*each_sku(90_000, damaged=70_000, warehouse=repairs)).ok()
        assert len(order["allocations"]) == 10_000
        # They come first in a page, and leave it too little room.
        small = [new_order("", lines=[postage()], note="n" * 4096) for _ in range(200)]
        assert {reply.code for reply in shop.order.call_all("Submit", small)} == {"OK"}
        listed = shop.order.rows("List", "orders", page_size=1000,
                                 created_from_ms=order["created_at_ms"])
        assert (len(listed), len(listed[-1]["allocations"])) == (201, 10_000)
        sale.ship(*each_sku(399_999, warehouse=elsewhere)).ok()
        order = sale.take_back(*each_sku(400_000, warehouse=repairs)).ok()
        (page,) = shop.order.ok("Resolve", order_ids=[sale.id])["results"]
        assert 0 < len(page["entries"]) < page["journal_length"] == order["journal_length"]
    assert sale.level(skus[-1], elsewhere) == (100_000 - 499_999, 0)
    levels = shop.stock.ok("Get", skus=skus[-1:])["levels"]
    assert [pick(each, "on_hand", "locked") for each in levels] == [
        *[(100_000, 0)] * 4, (100_000, 1), (-399_999, 0), (420_000, 0)]
    assert [sum(each["quantity"] for each in entry["added"] + entry["lines"]) // len(skus)
            for entry in sale.history()] == [500_000, 0, 0, 100_000, 90_000, 399_999, 400_000]
