"""Postage and discounts, orders on account, further payments, and payments that come late."""

from checks import (DAY_MS, as_saved, assert_invalid, assert_nothing_stored, assert_short, moment,
                    order_in_state, pick, places)
from support.sale import Sale, postage, units
from support.shop import line, new_order, unique
from support.waiting import now_ms, wait_for_clock


def is_owing(sale):
    """The sale must have a customer of its own."""
    return bool(sale.shop.order.rows("List", "orders", owing=True,
                                     customer_id=sale.request["customer_id"]))


def test_postage_and_a_discount_need_no_level_and_lock_nothing(shop):
    sku, gift_wrap = shop.new_sku(10), shop.new_sku(1)
    lines = as_saved([line(sku, 2, 500) | {"reference": "bundle 7"}, postage(350),
                      postage(-100, 3, "DISCOUNT"), postage(5, 4, gift_wrap)])
    sale = Sale.shipped(shop, *lines)
    assert pick(sale.get(), "lines", "total", "paid_total") == (lines, 1070, 1070)
    assert [each["sku"] for each in sale.get()["allocations"]] == [sku]
    assert (sale.level(sku), sale.level(gift_wrap)) == ((8, 0), (1, 0))
    for content in ({"reference": "other"}, {"no_stock": True}):
        again = sale.request | {"lines": [lines[0] | content, *lines[1:]]}
        assert shop.order.call("Submit", **again).code == "ALREADY_EXISTS"


def test_lines_that_make_no_sense_store_nothing(shop):
    sku = shop.new_sku(10)
    for lines, named in [([line(sku, 1, 100), postage(-101)], "total"),
                         ([line(sku, 1, -1), postage(100)], "lines[0].unit_price"),
                         ([line(sku), postage(sku=sku)], sku)]:
        order = new_order(sku, lines=lines)
        assert_invalid(shop.order.call("Submit", **order), named)
        assert_nothing_stored(shop, order["order_id"])
    assert Sale(shop, postage(-100), line(sku, 1, 100)).submitted["total"] == 0


def test_an_order_of_only_postage_lives_like_any_other(shop):
    sku = shop.new_sku(10)
    shipped, grown = Sale.paid(shop, postage()), Sale(shop, postage())
    assert pick(shipped.ship().ok(), "state", "allocations") == ("SHIPPED", [])
    assert Sale.expired(shop, postage()).revive().ok()["state"] == "PAID"
    assert places(grown.amend(add=[line(sku, 3)]).ok()) == {"main": (3, 0, 0)}
    shop.run_check(shipped.id, grown.id)
    assert grown.level(sku) == (10, 3)
    grown.pay().ok()
    grown.ship().ok()
    assert grown.level(sku) == (7, 0)


def test_an_id_that_locked_goods_died_and_came_back_with_only_postage_holds_nothing(shop):
    for ending in ("check", "Ship", "Amend"):
        sku = shop.new_sku(10)
        sale = Sale.paid(shop, postage(), order_id=shop.orphan(sku, 3))
        assert sale.submitted["allocations"] == []
        if ending == "Ship":
            sale.ship().ok()
        if ending == "Amend":
            sale.amend(add=[line(sku, 2)]).ok()
            sale.ship().ok()
        shop.run_check(sale.id)
        shop.wait_for_level(sku, on_hand=8 if ending == "Amend" else 10, locked=0)


def test_an_order_on_account_ships_unpaid_is_listed_as_owing_and_is_paid_later(shop):
    sku = shop.new_sku(10)
    sale = Sale(shop, line(sku, 3, 100), customer_id=unique("trade"))
    confirmed = sale.call("Confirm").ok()
    assert pick(confirmed, "state", "version", "paid_total") == ("CONFIRMED", 2, 0)
    assert sale.call("Confirm").ok() == confirmed
    assert sale.call("Extend", expires_at_ms=now_ms() + DAY_MS).ok() == confirmed
    assert sale.ship(units(sku, 1)).ok()["state"] == "CONFIRMED"
    assert is_owing(sale)
    assert pick(sale.ship().ok(), "state", "payment_id") == ("SHIPPED", "")
    assert sale.level(sku) == (7, 0)
    assert is_owing(sale)

    paid = sale.pay(payment_id="transfer").ok()
    assert pick(paid, "state", "payment_id", "paid_total") == ("SHIPPED", "transfer", 300)
    assert not is_owing(sale)
    with sale.unchanged(sku):
        assert sale.pay(payment_id="transfer").ok() == sale.call("Confirm").ok() == paid
        assert sale.pay().outcome == "ALREADY_PAID"


def test_a_confirmed_order_never_expires_and_can_be_paid_or_cancelled(shop):
    sku = shop.new_sku(10)
    paid, cancelled = (Sale(shop, line(sku, 2), customer_id=unique("trade")) for _ in range(2))
    for sale in (paid, cancelled):
        sale.call("Confirm").ok()
        shop.end_pay_window(sale.id)
    order_in_state(shop, "EXPIRED", sku)
    shop.run_check(paid.id, cancelled.id)
    assert shop.level(sku) == (10, 4)
    assert is_owing(paid) and is_owing(cancelled)
    assert paid.pay().ok()["state"] == "PAID"
    assert cancelled.call("Cancel").ok()["state"] == "CANCELLED"
    assert not is_owing(paid) and not is_owing(cancelled)
    assert cancelled.level(sku) == (10, 2)


def test_a_void_order_is_not_confirmed(shop):
    sku = shop.new_sku(10)
    for state, reason in [("EXPIRED", "ORDER_EXPIRED"), ("CANCELLED", "ORDER_CLOSED"),
                          ("ABORTED", "ORDER_CLOSED")]:
        order_id = order_in_state(shop, state, sku)
        assert shop.order.call("Confirm", order_id=order_id).outcome == reason
        assert shop.order_state(order_id) == state


def test_a_paid_order_that_grows_ships_once_the_difference_is_paid(shop):
    sku = shop.new_sku(10)
    sale = Sale(shop, line(sku, 2, 100), customer_id=unique("ann"))
    sale.pay(payment_id="first").ok()
    assert sale.pay(payment_id="refunded").outcome == "ALREADY_PAID"
    grown = sale.amend(add=[line(sku, 1, 100)]).ok()
    assert pick(grown, "state", "total", "paid_total") == ("PAID", 300, 200)
    assert is_owing(sale)
    with sale.unchanged(sku):
        assert sale.ship().outcome == sale.ship(units(sku, 1)).outcome == "NOT_PAID"
        assert sale.pay(payment_id="first").ok() == grown
        assert sale.pay(payment_id="refunded").outcome == "ALREADY_PAID"
    paid = sale.pay(payment_id="second").ok()
    assert pick(paid, "payment_id", "paid_total") == ("second", 300)
    assert not is_owing(sale)
    assert sale.pay(payment_id="first").ok() == paid
    assert sale.ship().ok()["state"] == "SHIPPED"


def test_a_paid_order_that_is_confirmed_ships_while_it_owes(shop):
    sku = shop.new_sku(10)
    sale = Sale.paid(shop, line(sku, 2, 100), customer_id=unique("ann"))
    sale.amend(add=[postage(50)]).ok()
    assert sale.call("Confirm").ok()["state"] == "PAID"
    assert sale.ship().ok()["state"] == "SHIPPED"
    assert is_owing(sale)
    assert pick(sale.pay().ok(), "state", "paid_total") == ("SHIPPED", 250)


def test_a_late_payment_revives_the_order_if_there_is_stock_to_spare(shop):
    sku = shop.new_sku(10)
    sale = Sale.expired(shop, line(sku, 3, 100), postage(50))
    assert (sale.level(sku), sale.reservation()["state"]) == ((10, 0), "RELEASED")
    assert sale.pay(payment_id="late").outcome == "ORDER_EXPIRED"
    calls = [sale.start("Pay", payment_id="late", revive=True) for _ in range(4)]
    order = sale.revive(payment_id="late").ok()
    assert [call.reply().ok() for call in calls] == [order] * 4
    assert pick(order, "order_id", "state", "version", "paid_total", "closed_at_ms") == (
        sale.id, "PAID", 3, 350, 0)
    assert (sale.level(sku), sale.reservation()["state"]) == ((10, 3), "LOCKED")
    with sale.unchanged(sku):
        assert sale.pay(payment_id="late").ok() == order
        assert sale.revive().outcome == "ALREADY_PAID"
    sale.ship().ok()
    assert sale.level(sku) == (7, 0)


def test_a_revival_locks_the_amended_lines_wherever_they_now_are(shop):
    sku = shop.new_sku(5, warehouse="east")
    shop.count(sku, 9, "north")
    shop.count(sku, 9, "west")
    sale = Sale(shop, line(sku, 2), warehouses=["east", "west"])
    sale.amend(add=[line(sku, 2)]).ok()
    shop.end_pay_window(sale.id)
    shop.wait_for_level(sku, 5, 0, "east")
    shop.submit(sku, 5, warehouses=["east"])
    assert places(sale.revive().ok()) == {"west": (4, 0, 0)}
    sale.ship().ok()
    assert (sale.level(sku, "east"), sale.level(sku, "west")) == ((5, 5), (5, 0))


def test_a_revival_the_moment_the_window_ends_gets_its_own_last_units_back(shop):
    sku = shop.new_sku(3)
    sale = Sale(shop, line(sku, 3), pay_window_ms=100)
    wait_for_clock(sale.submitted["expires_at_ms"])
    assert sale.revive().ok()["state"] == "PAID"
    assert [each["kind"] for each in sale.history()] == [
        "order.created", "order.expired", "order.paid"]
    assert sale.level(sku) == (3, 3)


def test_a_revival_that_is_short_of_one_sku_locks_none(shop):
    mug, jug = shop.new_sku(5), shop.new_sku(5)
    sale = Sale.expired(shop, line(mug, 3), line(jug, 3))
    sale.wait_for_stock()
    shop.submit(jug, 4)
    with sale.unchanged(mug, jug):
        assert_short(sale.revive(), "ORDER_EXPIRED", jug, 3, 1)


def test_of_late_payments_sent_at_once_one_wins(shop):
    sku = shop.new_sku(30)
    sale = Sale.expired(shop, line(sku, 3, 100))
    calls = [sale.start("Pay", revive=True) for _ in range(6)]
    assert sorted(call.reply().outcome for call in calls) == ["ALREADY_PAID"] * 5 + ["OK"]
    assert sale.level(sku) == (30, 3)


def test_a_cancelled_order_revives_no_more_even_if_it_had_expired(shop):
    sku = shop.new_sku(10)
    cancelled, expired = Sale(shop, line(sku)), Sale.expired(shop, line(sku))
    cancelled.call("Cancel").ok()
    cancelled.wait_for_stock()
    with expired.unchanged(sku):
        assert expired.call("Cancel").ok()["state"] == "EXPIRED"
        assert expired.revive().outcome == "ORDER_EXPIRED"
        assert cancelled.revive().outcome == "ORDER_CLOSED"


def test_revive_on_a_live_order_is_a_plain_payment(shop):
    sku = shop.new_sku(3)
    sale = Sale(shop, line(sku, 3))
    assert pick(sale.revive().ok(), "state", "journal_length") == ("PAID", 0)
    assert sale.level(sku) == (3, 3)


def test_a_revived_order_is_never_shipped_before_its_new_hold(shop):
    sku = shop.new_sku(10)
    sale = Sale.expired(shop, line(sku, 3))
    too_early_ms = moment()
    shop.count(sku, 10, counted_at_ms=moment())
    sale.revive().ok()
    sale.ship(shipped_at_ms=too_early_ms).ok()
    assert sale.level(sku) == (7, 0)
