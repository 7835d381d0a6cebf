"""Get, Pay, Extend, Cancel, Ship and Resolve, from each state of an order."""

import pytest

from checks import DAY_MS, HOUR_MS, ago, order_in_state
from support.shop import new_order, unique
from support.waiting import now_ms

# An OK names the state after the call; anything else is a refusal, which changes nothing.
MOVES = {
    #             Pay (a new one)  Extend           Cancel             Ship
    "UNPAID":    ("PAID",          "UNPAID",        "CANCELLED",       "NOT_PAID"),
    "PAID":      ("ALREADY_PAID",  "ALREADY_PAID",  "CANCELLED",       "SHIPPED"),
    "SHIPPED":   ("ALREADY_PAID",  "ALREADY_PAID",  "ALREADY_SHIPPED", "SHIPPED"),
    "CANCELLED": ("ORDER_CLOSED",  "ORDER_CLOSED",  "CANCELLED",       "ORDER_CLOSED"),
    "EXPIRED":   ("ORDER_EXPIRED", "ORDER_EXPIRED", "EXPIRED",         "ORDER_CLOSED"),
    "ABORTED":   ("ORDER_CLOSED",  "ORDER_CLOSED",  "ABORTED",         "ORDER_CLOSED"),
}
METHODS = ("Pay", "Extend", "Cancel", "Ship")
# (on_hand, locked) for an order of 3 out of 10.
LEVELS = {"UNPAID": (10, 3), "PAID": (10, 3), "SHIPPED": (7, 0)}


def arguments(method):
    return {
        "Pay": {"payment_id": unique("pay")},
        "Extend": {"expires_at_ms": now_ms() + DAY_MS},
    }.get(method, {})


@pytest.mark.guards_order_cas
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("state", MOVES)
def test_each_call_in_each_state(shop, state, method):
    sku = shop.new_sku(10)
    order_id = order_in_state(shop, state, sku, 3)
    before = shop.order.ok("Get", order_id=order_id)
    reply = shop.order.call(method, order_id=order_id, **arguments(method))
    after = shop.order.ok("Get", order_id=order_id)

    expected = MOVES[state][METHODS.index(method)]
    if expected not in MOVES:
        assert (reply.code, reply.reason) == ("FAILED_PRECONDITION", expected)
        assert after == before
    elif expected == state and method != "Extend":
        assert reply.ok() == after == before
    else:
        assert reply.ok() == after
        assert (after["state"], after["version"]) == (expected, before["version"] + 1)
    assert bool(after["closed_at_ms"]) == (after["state"] not in ("UNPAID", "PAID"))
    shop.wait_for_level(sku, *LEVELS.get(after["state"], (10, 0)))


@pytest.mark.parametrize("method", ["Get", "Pay", "Extend", "Ship"])
def test_a_missing_order_is_not_found_and_stays_missing(shop, method):
    order_id = unique("order")
    assert shop.order.call(method, order_id=order_id, **arguments(method)).code == "NOT_FOUND"
    assert shop.order_state(order_id) == "NOT_FOUND"


def test_pay_records_the_payment_and_its_time(shop):
    order_id = shop.submit(shop.new_sku(1))
    before = now_ms()
    order = shop.order.ok("Pay", order_id=order_id, payment_id="ch_1")
    assert order["payment_id"] == "ch_1"
    assert before <= order["paid_at_ms"] <= now_ms()
    assert shop.order.call("Pay", order_id=order_id, payment_id="CH_1").outcome == "ALREADY_PAID"


@pytest.mark.parametrize("then", ["Get", "Ship", "Cancel"])
def test_the_same_payment_is_ok_in_any_later_state(shop, then):
    order_id = order_in_state(shop, "PAID", shop.new_sku(1))
    order = shop.order.ok(then, order_id=order_id)
    assert shop.pay(order_id).ok() == order


def test_ship_twice_cancel_and_pay_again_deducts_once(shop):
    sku = shop.new_sku(10)
    order_id = order_in_state(shop, "PAID", sku, 3)
    shipped = shop.order.ok("Ship", order_id=order_id)
    assert shop.order.ok("Ship", order_id=order_id) == shipped
    assert shop.order.call("Cancel", order_id=order_id).outcome == "ALREADY_SHIPPED"
    assert shop.pay(order_id).ok() == shipped
    shop.run_check(order_id)
    assert shop.level(sku) == (7, 0)
    assert [movement["kind"] for movement in shop.history(sku)] == ["DEDUCTION", "COUNT"]


def test_ship_keeps_the_first_time(shop):
    order_id = order_in_state(shop, "PAID", shop.new_sku(1))
    first = ago(HOUR_MS)
    for time in (first, first - HOUR_MS, 0):
        order = shop.order.ok("Ship", order_id=order_id, shipped_at_ms=time)
        assert order["shipped_at_ms"] == first


def test_ship_is_dated_now_by_default(shop):
    order_id = order_in_state(shop, "PAID", shop.new_sku(1))
    before = now_ms()
    assert before <= shop.order.ok("Ship", order_id=order_id)["shipped_at_ms"] <= now_ms()


def test_extend_never_shortens(shop):
    order_id = shop.submit(shop.new_sku(1))
    later = now_ms() + DAY_MS
    extended = shop.order.ok("Extend", order_id=order_id, expires_at_ms=later)
    assert extended["expires_at_ms"] == later
    for time in (later, later - 1, ago(HOUR_MS)):
        assert shop.order.ok("Extend", order_id=order_id, expires_at_ms=time) == extended


def test_cancel_keeps_the_first_reason(shop):
    order_id = shop.submit(shop.new_sku(1))
    for reason in ("changed my mind", "fraud"):
        order = shop.order.ok("Cancel", order_id=order_id, reason=reason)
        assert order["close_reason"] == "changed my mind"


def test_cancel_withdraws_a_submit_that_has_not_arrived(shop):
    sku = shop.new_sku(1)
    order = new_order(sku)
    aborted = shop.order.ok("Cancel", order_id=order["order_id"], reason="timed out")
    assert (aborted["state"], aborted["version"]) == ("ABORTED", 1)
    assert aborted["close_reason"] == "timed out"
    assert shop.order.call("Submit", **order).code == "ABORTED"
    assert shop.level(sku) == (1, 0)


def test_resolve_gives_a_verdict_for_each_id_in_order(shop):
    verdicts = {"SHIPPED": "DEDUCT", "UNPAID": "HOLD", "CANCELLED": "RELEASE", "PAID": "HOLD",
                "EXPIRED": "RELEASE", "ABORTED": "RELEASE"}
    sku = shop.new_sku(10)
    expected = []
    for state, verdict in verdicts.items():
        order = shop.order.ok("Get", order_id=order_in_state(shop, state, sku))
        expected.append({"order_id": order["order_id"], "verdict": verdict,
                         "shipped_at_ms": order["shipped_at_ms"], "entries": [],
                         "journal_length": int(verdict != "HOLD"), "refused_holds": [],
                         "actor": ""})
    expected += expected[:2]
    ids = [result["order_id"] for result in expected]
    assert shop.order.ok("Resolve", order_ids=ids)["results"] == expected


@pytest.mark.guards_fence
def test_resolve_closes_an_id_that_has_no_order(shop):
    order = new_order(shop.new_sku(1))
    results = shop.order.ok("Resolve", order_ids=[order["order_id"]] * 2)["results"]
    assert [result["verdict"] for result in results] == ["RELEASE", "RELEASE"]
    assert shop.order_state(order["order_id"]) == "ABORTED"
    assert shop.order.call("Submit", **order).code == "ABORTED"


def test_an_order_tells_whose_cancel_counted(shop):
    order_id = order_in_state(shop, "PAID", shop.new_sku(1))
    replies = [shop.order.ok("Cancel", order_id=order_id, change_id=each)
               for each in ("ann", "bob", "ann")]
    assert [order["close_change_id"] for order in replies] == ["ann"] * 3
    assert shop.order.ok("Get", order_id=order_id) == replies[0]
