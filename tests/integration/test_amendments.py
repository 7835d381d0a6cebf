"""An order that shrinks and grows under its own id."""

from checks import DAY_MS, assert_invalid, assert_short, order_in_state, pick, places
from support.sale import Sale, postage, units
from support.shop import line, new_order, unique
from support.waiting import wait_until


def priced(order):
    return [pick(each, "sku", "quantity", "unit_price") for each in order["lines"]]


def test_an_order_for_the_last_ten_becomes_eight_and_no_rival_gets_those(shop):
    def locked_after_a_rival(sku):
        assert shop.order.call("Submit", **new_order(sku, 3)).outcome == "OUT_OF_STOCK"
        return shop.level(sku)[1]

    for attempt in range(20):
        sku = shop.new_sku(10)
        sale = Sale(shop, line(sku, 10, 100))
        change = ({"remove": [units(sku, 2)]} if attempt % 2
                  else {"remove": [units(sku, 10)], "add": [line(sku, 8, 100)]})
        amend = sale.start("Amend", **change)
        wait_until(lambda: locked_after_a_rival(sku) == 8, "two units to be freed")
        assert pick(amend.reply().ok(), "order_id", "state", "total") == (sale.id, "UNPAID", 800)
        assert sale.level(sku) == (10, 8)


def test_two_of_five_are_dropped_at_picking_and_three_ship(shop):
    sku = shop.new_sku(10)
    sale = Sale.paid(shop, line(sku, 5, 100))
    order = sale.amend(remove=[units(sku, 2)], reason="broken").ok()
    assert pick(order, "state", "total", "paid_total") == ("PAID", 300, 500)
    assert places(sale.ship().ok()) == {"main": (3, 3, 0)}
    assert sale.level(sku) == (7, 0)


def test_removing_the_rest_of_a_partly_shipped_order_ships_it(shop):
    sku = shop.new_sku(10)
    sale = Sale.paid(shop, line(sku, 5, 100), postage(50))
    sale.ship(units(sku, 3)).ok()
    order = sale.amend(remove=[units(sku, 2)]).ok()
    assert pick(order, "state", "total", "paid_total") == ("SHIPPED", 350, 550)
    assert sale.level(sku) == (7, 0)
    assert sale.reservation()["state"] == "DEDUCTED"


def test_only_the_net_increase_needs_stock(shop):
    sku = shop.new_sku(10)
    sale = Sale(shop, line(sku, 9, 100))
    with sale.unchanged(sku):
        reply = sale.amend(remove=[units(sku, 4), units(sku, 5)], add=[line(sku, 6), line(sku, 5)])
        assert_short(reply, "OUT_OF_STOCK", sku, 2, 1)
    order = sale.amend(remove=[units(sku, 9)], add=[line(sku, 10, 90)]).ok()
    assert (priced(order), places(order)) == ([(sku, 10, 90)], {"main": (10, 0, 0)})
    assert shop.level(sku) == (10, 10)
    assert sale.amend(remove=[units(sku, 10)], add=[line(sku, 10, 80)]).ok()["total"] == 800
    assert sale.level(sku) == (10, 10)


def test_removal_comes_first_and_goes_from_the_skus_last_line_backwards(shop):
    mug, jug = shop.new_sku(20), shop.new_sku(20)
    sale = Sale(shop, line(mug, 3, 100) | {"reference": "first"}, line(jug, 1, 7),
                line(mug, 2, 50), postage(30, 2), pay_window_ms=DAY_MS)
    order = sale.amend(add=[line(mug, 1, 1) | {"reference": "new"}],
                       remove=[units(mug, 3), units("POST", 1)]).ok()
    assert priced(order) == [(mug, 2, 100), (jug, 1, 7), ("POST", 1, 30), (mug, 1, 1)]
    assert [each["reference"] for each in order["lines"]] == ["first", "", "", "new"]
    assert pick(order, "total", "version") == (238, 2)
    assert order["expires_at_ms"] == sale.submitted["expires_at_ms"]
    assert sale.level(mug) == (20, 3)
    assert shop.order.ok("Submit", **sale.request) == order
    assert shop.order.call("Submit", **sale.request | {"lines": order["lines"]}).code == (
        "ALREADY_EXISTS")


def test_one_sku_takes_the_place_of_another_and_a_cancel_frees_it(shop):
    mug, jug = shop.new_sku(5), shop.new_sku(5)
    sale = Sale(shop, line(mug, 2))
    order = sale.amend(remove=[units(mug, 2)], add=[line(jug, 3)]).ok()
    assert [pick(each, "sku", "quantity") for each in order["allocations"]] == [(jug, 3)]
    assert (sale.level(mug), sale.level(jug)) == ((5, 0), (5, 3))
    sale.call("Cancel").ok()
    assert (sale.level(jug), sale.reservation()["state"]) == ((5, 0), "RELEASED")


def test_growth_uses_the_warehouses_of_the_submit(shop):
    sku = shop.new_sku(10, warehouse="east")
    shop.count(sku, 3, "west")
    sale = Sale(shop, line(sku, 1), warehouses=["west"])
    assert_short(sale.amend(add=[line(sku, 3)]), "OUT_OF_STOCK", sku, 3, 2)
    assert places(sale.amend(add=[line(sku, 2)]).ok()) == {"west": (3, 0, 0)}
    assert (sale.level(sku, "east"), sale.level(sku, "west")) == ((10, 0), (3, 3))


def test_an_amendment_that_cannot_apply_is_refused_whole_and_stores_nothing(shop):
    mug, jug, unknown = shop.new_sku(10), shop.new_sku(2), unique("sku")
    sale = Sale.paid(shop, line(mug, 5, 100), postage(50))
    sale.ship(units(mug, 2)).ok()

    def amend(add=(), **fields):
        return sale.amend(change_id="again", add=[line(jug, 1), *add], **fields)

    with sale.unchanged(mug, jug):
        assert_short(amend([line(jug, 2)], remove=[units(mug, 1)]), "OUT_OF_STOCK", jug, 3, 2)
        reply = amend([line(unknown)])
        assert (reply.outcome, reply.details["unknown_skus"]) == ("UNKNOWN_SKU", [unknown])
        assert_short(amend(remove=[units(mug, 2), units(mug, 2)]), "MORE_THAN_OPEN", mug, 4, 3)
        assert_short(amend([line(mug, 9)], remove=[units(mug, 4)]), "MORE_THAN_OPEN", mug, 4, 3)
        assert_short(amend(remove=[units(jug, 1)]), "MORE_THAN_OPEN", jug, 1, 0)
        assert_short(amend(remove=[units("POST", 2)]), "MORE_THAN_OPEN", "POST", 2, 1)
        assert amend(if_version=2).outcome == amend(if_version=4).outcome == "ORDER_CHANGED"
        assert_invalid(amend([postage(-551, sku="DISCOUNT")]), "total")
        assert_invalid(amend([postage(sku=mug)]), mug)
        assert_invalid(amend([line("POST")]), "POST")
        assert_invalid(sale.amend(), "add")
    assert amend(if_version=3).ok()["version"] == 4
    assert sale.level(jug) == (2, 1)


def test_an_amendment_leaves_something(shop):
    sku = shop.new_sku(10)
    sale = Sale(shop, line(sku, 2))
    with sale.unchanged(sku):
        reply = sale.amend(remove=[units(sku, 2)])
        assert reply.outcome == "NOTHING_LEFT" and "Cancel" in reply.message


def test_an_order_that_has_ended_is_not_amended(shop):
    sku = shop.new_sku(10)
    for state, reason in [("EXPIRED", "ORDER_EXPIRED"), ("CANCELLED", "ORDER_CLOSED"),
                          ("ABORTED", "ORDER_CLOSED"), ("SHIPPED", "ALREADY_SHIPPED")]:
        order_id = order_in_state(shop, state, sku, 2)
        before = shop.order.ok("Get", order_id=order_id), shop.level(sku)
        for change in ({"add": [line(sku)]}, {"remove": [units(sku, 1)]}):
            reply = shop.order.call("Amend", order_id=order_id, change_id="late", **change)
            assert reply.outcome == reason, state
        assert (shop.order.ok("Get", order_id=order_id), shop.level(sku)) == before


def test_a_change_to_an_id_with_no_order_is_not_found_and_leaves_the_id_free(shop):
    sku = shop.new_sku(10)
    order = new_order(sku)
    for method, body in [
        ("Amend", {"change_id": "c", "add": [line(sku)]}),
        ("Ship", {"change_id": "c", "lines": [units(sku, 1, warehouse="main")]}),
        ("Return", {"change_id": "c", "lines": [units(sku, 1)]}),
        ("Pay", {"payment_id": "p", "revive": True}), ("Confirm", {}), ("History", {}),
    ]:
        assert shop.order.call(method, order_id=order["order_id"], **body).code == "NOT_FOUND"
    assert shop.level(sku) == (10, 0)
    shop.order.ok("Submit", **order)


def test_a_repeat_amends_nothing_more_and_other_content_is_refused(shop):
    mug, jug = shop.new_sku(4), shop.new_sku(20)
    sale, other = Sale(shop, line(jug, 5)), Sale(shop, line(jug, 5))
    change = {"change_id": "c", "add": [line(mug, 4)], "remove": [units(jug, 1)], "if_version": 1}
    calls = [sale.start("Amend", **change) for _ in range(8)]
    assert {call.reply().ok()["version"] for call in calls} == {2}
    other.amend(change_id="c", add=[line(jug, 1)]).ok()
    assert (sale.level(mug), sale.level(jug)) == ((4, 4), (20, 10))
    latest = sale.call("Cancel").ok()
    with sale.unchanged(mug, jug):
        assert sale.amend(**change).ok() == latest
        for content in ({"add": [line(mug, 3)]}, {"add": [line(mug, 4, 1)]}, {"remove": []},
                        {"add": [line(mug, 4) | {"reference": "r"}]}, {"reason": "other"}):
            assert sale.amend(**change | content).code == "ALREADY_EXISTS", content


def test_amendments_sent_at_once_all_count_unless_they_name_a_version(shop):
    sku = shop.new_sku(100)
    sale = Sale(shop, line(sku, 1))
    calls = [sale.start("Amend", add=[line(sku, 2)], if_version=1) for _ in range(6)]
    assert sorted(call.reply().outcome for call in calls) == ["OK"] + ["ORDER_CHANGED"] * 5
    assert sale.level(sku) == (100, 3)
    calls = [sale.start("Amend", add=[line(sku, 2)]) for _ in range(6)]
    assert sorted(call.reply().ok()["version"] for call in calls) == list(range(3, 9))
    assert sale.level(sku) == (100, 15)
