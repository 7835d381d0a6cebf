"""Submit: what it saves, what it refuses, and how it answers a repeat."""

import pytest

from checks import (HOUR_MS, MINUTE_MS, as_saved, assert_nothing_stored, open_allocation,
                    order_in_state)
from support.shop import line, new_order, unique
from support.waiting import now_ms


def test_an_order_is_saved_as_sent(shop):
    first, second = sorted([shop.new_sku(10), shop.new_sku(10)])
    sent = {
        "order_id": unique("order"), "customer_id": "17850", "currency": "GBP",
        "note": "Zoë's gift 🎁\n'; DROP TABLE orders; -- \\",
        "lines": [line(second, 1, 255), line(first, 2, 100), line(second, 3, 0)],
    }
    before = now_ms()
    order = shop.order.ok("Submit", pay_window_ms=HOUR_MS, **sent)
    assert before <= order["created_at_ms"] <= now_ms()
    assert order == sent | {
        "state": "UNPAID", "version": 1, "total": 455,
        "lines": as_saved(sent["lines"]),
        "allocations": [open_allocation(first, 2), open_allocation(second, 4)],
        "created_at_ms": order["created_at_ms"], "expires_at_ms": order["created_at_ms"] + HOUR_MS,
        "payment_id": "", "paid_at_ms": 0, "shipped_at_ms": 0, "closed_at_ms": 0,
        "close_reason": "", "close_change_id": "", "paid_total": 0, "confirmed_at_ms": 0,
        "tracking": "", "journal_length": 0,
    }
    assert shop.order.ok("Get", order_id=sent["order_id"]) == order


def test_the_pay_window_is_30_minutes_by_default(shop):
    order = shop.order.ok("Submit", **new_order(shop.new_sku(1)))
    assert order["expires_at_ms"] - order["created_at_ms"] == 30 * MINUTE_MS


def test_lines_of_one_sku_are_summed_before_the_shelf_is_asked(shop):
    sku = shop.new_sku(3)
    order_id = unique("order")
    reply = shop.order.call("Submit", order_id=order_id, lines=[line(sku, 2), line(sku, 2)])
    assert reply.outcome == "OUT_OF_STOCK"
    assert reply.details["shortages"] == [{"sku": sku, "requested": 4, "available": 3}]
    assert_nothing_stored(shop, order_id)


def test_every_short_sku_is_listed(shop):
    empty, enough, held = shop.new_sku(0), shop.new_sku(5), shop.new_sku(5)
    shop.submit(held, 4)
    lines = [line(empty, 1), line(enough, 5), line(held, 2)]
    reply = shop.order.call("Submit", order_id=unique("order"), lines=lines)
    assert reply.outcome == "OUT_OF_STOCK"
    shortages = reply.details["shortages"]
    assert len(shortages) == 2
    assert {"sku": empty, "requested": 1, "available": 0} in shortages
    assert {"sku": held, "requested": 2, "available": 1} in shortages
    assert f"{empty} (1 wanted, 0 left)" in reply.message
    assert f"{held} (2 wanted, 1 left)" in reply.message


def test_unknown_skus_are_named_and_nothing_is_stored(shop):
    known, unknown = shop.new_sku(5), sorted([unique("sku"), unique("sku")])
    order_id = unique("order")
    reply = shop.order.call("Submit", order_id=order_id, lines=[*map(line, [known, *unknown])])
    assert reply.outcome == "UNKNOWN_SKU"
    assert sorted(reply.details["unknown_skus"]) == unknown
    assert all(sku in reply.message for sku in unknown) and known not in reply.message
    assert_nothing_stored(shop, order_id)
    assert shop.level(known) == (5, 0)
    assert shop.stock.ok("Get", skus=unknown)["levels"] == []


def test_an_id_that_was_out_of_stock_can_be_submitted_again(shop):
    sku = shop.new_sku(0)
    order = new_order(sku)
    assert shop.order.call("Submit", **order).outcome == "OUT_OF_STOCK"
    shop.adjust(sku, 1).ok()
    assert shop.order.ok("Submit", **order)["state"] == "UNPAID"


@pytest.mark.parametrize("state", ["UNPAID", "PAID", "SHIPPED", "CANCELLED", "EXPIRED"])
def test_a_repeat_returns_the_order_as_it_now_is(shop, state):
    sku = shop.new_sku(3)
    order_id = order_in_state(shop, state, sku, 3)
    level = shop.level(sku)
    window = {"SHIPPED": 0, "EXPIRED": 100}.get(state, HOUR_MS)
    repeat = shop.order.ok("Submit", order_id=order_id, lines=[line(sku, 3)], pay_window_ms=window)
    assert repeat == shop.order.ok("Get", order_id=order_id)
    assert repeat["state"] == state
    assert shop.level(sku) == level


CHANGES = {
    "quantity": lambda a, b: {"lines": [line(a, 3, 10), line(b, 1, 20)]},
    "price": lambda a, b: {"lines": [line(a, 2, 11), line(b, 1, 20)]},
    "order of lines": lambda a, b: {"lines": [line(b, 1, 20), line(a, 2, 10)]},
    "split line": lambda a, b: {"lines": [line(a, 1, 10), line(a, 1, 10), line(b, 1, 20)]},
    "fewer lines": lambda a, b: {"lines": [line(a, 2, 10)]},
    "customer_id": lambda a, b: {"customer_id": "Ann"},
    "currency": lambda a, b: {"currency": "EUR"},
    "note": lambda a, b: {"note": "gift "},
    # The service's own window, but it was not sent the first time.
    "pay_window_ms": lambda a, b: {"pay_window_ms": 30 * MINUTE_MS},
    "warehouses": lambda a, b: {"warehouses": ["main"]},
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_same_id_with_other_content_already_exists(shop, change):
    a, b = shop.new_sku(10), shop.new_sku(10)
    sent = {"order_id": unique("order"), "lines": [line(a, 2, 10), line(b, 1, 20)],
            "customer_id": "ann", "currency": "GBP", "note": "gift"}
    order = shop.order.ok("Submit", **sent)
    assert shop.order.call("Submit", **sent | CHANGES[change](a, b)).code == "ALREADY_EXISTS"
    assert shop.order.ok("Get", order_id=sent["order_id"]) == order
    assert (shop.level(a), shop.level(b)) == ((10, 2), (10, 1))


def test_a_field_sent_as_its_default_is_the_same_content(shop):
    sent = new_order(shop.new_sku(1))
    order = shop.order.ok("Submit", **sent)
    assert shop.order.ok("Submit", note="", pay_window_ms=0, warehouses=[], **sent) == order


@pytest.mark.parametrize("quantity", [1, 2])
def test_an_aborted_id_is_refused_whatever_the_content(shop, quantity):
    sku = shop.new_sku(10)
    order_id = order_in_state(shop, "ABORTED", sku, 1)
    reply = shop.order.call("Submit", order_id=order_id, lines=[line(sku, quantity)])
    assert reply.code == "ABORTED"
    assert shop.level(sku) == (10, 0)


@pytest.mark.guards_lock_idempotency
def test_a_retry_finds_the_lock_of_an_earlier_try_and_completes(shop):
    sku = shop.new_sku(3)
    order_id = shop.orphan(sku, 3)
    order = shop.order.ok("Submit", order_id=order_id, lines=[line(sku, 3)])
    assert order["allocations"] == [open_allocation(sku, 3)]
    assert shop.level(sku) == (3, 3)


@pytest.mark.guards_final_reservations
def test_no_order_is_saved_on_a_reservation_that_has_ended(shop):
    sku = shop.new_sku(3)
    order_id = shop.orphan(sku, 3)
    assert shop.settle(order_id, "RELEASE") == "SETTLED"
    assert shop.order.call("Submit", order_id=order_id, lines=[line(sku, 3)]).code != "OK"
    assert shop.order_state(order_id) in ("NOT_FOUND", "ABORTED")
    assert shop.level(sku) == (3, 0)
