"""The pay window: an order is paid or expired, and its stock follows."""

import pytest

from checks import AMPLE_MS, DAY_MS
from support.shop import new_order
from support.waiting import now_ms, wait_for_clock

pytestmark = pytest.mark.guards_expiry


@pytest.mark.parametrize("method", ["Pay", "Extend"])
def test_an_order_is_expired_from_its_deadline_on_before_any_timer_runs(shop, method):
    fields = {"payment_id": "late"} if method == "Pay" else {"expires_at_ms": now_ms() + DAY_MS}
    sku = shop.new_sku(3)
    for _ in range(3):
        order = shop.order.ok("Submit", **new_order(sku, pay_window_ms=100))
        wait_for_clock(order["expires_at_ms"])
        reply = shop.order.call(method, order_id=order["order_id"], **fields)
        assert reply.outcome == "ORDER_EXPIRED"
    shop.wait_for_level(sku, on_hand=3, locked=0)


@pytest.mark.guards_order_cas
def test_pay_as_the_window_closes_ends_paid_and_held_or_expired_and_released(shop):
    sku = shop.new_sku(100)
    replies = shop.order.call_all("Submit", [new_order(sku, pay_window_ms=700) for _ in range(60)])
    orders = [reply.ok() for reply in replies]
    payments = []
    for lead_ms, order in zip(range(40, -20, -1), orders):
        wait_for_clock(order["expires_at_ms"] - lead_ms)
        payments.append(shop.order.start("Pay", order_id=order["order_id"], payment_id="p"))
    outcomes = [payment.reply().outcome for payment in payments]

    shop.run_check(*(order["order_id"] for order in orders))
    shop.wait_for_level(sku, on_hand=100, locked=outcomes.count("OK"))
    for order, outcome in zip(orders, outcomes):
        order_id = order["order_id"]
        assert (outcome, shop.order_state(order_id), shop.reservation_state(order_id)) in [
            ("OK", "PAID", "LOCKED"), ("ORDER_EXPIRED", "EXPIRED", "RELEASED")]
        assert shop.order.ok("Get", order_id=order_id)["paid_at_ms"] < order["expires_at_ms"]
    assert outcomes[-1] == "ORDER_EXPIRED"


def test_paid_and_extended_orders_outlive_the_window(shop):
    sku = shop.new_sku(3)
    paid = shop.submit(sku, pay_window_ms=AMPLE_MS)
    shop.pay(paid).ok()
    extended = shop.submit(sku, pay_window_ms=AMPLE_MS)
    shop.order.ok("Extend", order_id=extended, expires_at_ms=now_ms() + DAY_MS)
    # Its window closes last, so its expiry shows that the others were passed over.
    abandoned = shop.submit(sku, pay_window_ms=AMPLE_MS)
    shop.wait_for_reservation(abandoned, "RELEASED")
    assert (shop.order_state(paid), shop.order_state(extended)) == ("PAID", "UNPAID")
    assert shop.level(sku) == (3, 2)


def test_orders_whose_window_closed_during_an_outage_expire_afterwards(lab):
    lab.start_stock()
    order_service = lab.start_order(pay_window="1s")
    sku = lab.new_sku(300)
    orders = [r.ok() for r in lab.order.call_all("Submit", [new_order(sku) for _ in range(300)])]
    assert {order["expires_at_ms"] - order["created_at_ms"] for order in orders} == {1000}
    order_service.kill()
    wait_for_clock(max(order["expires_at_ms"] for order in orders))

    lab.start_order()
    lab.start_worker()
    lab.wait_for_level(sku, on_hand=300, locked=0)
    assert len(lab.order.rows("List", "orders", state="EXPIRED")) == 300
