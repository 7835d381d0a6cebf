"""What holds for every dialog: one write, on purpose, told as it happened."""

import re
import time

import pytest
from selenium.webdriver import Keys

from browser import DESKTOP, NARROW_PHONE, SHORT_PHONE, Console, order_address, sku_address
from network import Network
from support.database import Database
from support.proxy import Fault
from support.shop import Shop, line
from support.waiting import wait_for_value

VERBS = {
    "Pay": "Mark as paid", "Extend": "Extend", "Ship": "Mark as shipped",
    "Cancel": "Cancel the order", "Confirm": "Confirm the order",
}
# Counts the clicks that get as far as a button.
COUNT_CLICKS = """
    window.clicks = 0;
    document.addEventListener("click", (event) => clicks += event.target.matches("button"));
"""


def show_order(console: Console, shop: Shop, is_paid: bool = False) -> str:
    sku = shop.new_sku(1)
    order_id = shop.submit(sku, lines=[line(sku, 1, 765)], currency="GBP")
    if is_paid:
        shop.pay(order_id).ok()
    console.go(order_address(order_id))
    console.wait_until_loaded()
    return order_id


def open_dialog(console: Console, action: str, order_id: str) -> None:
    console.click(action)
    console.control(VERBS[action])
    if action == "Pay":
        console.fill("Payment id", f"pay-{order_id}")


@pytest.mark.parametrize("fault", [Fault.HOLD_REQUEST, Fault.HOLD_REPLY])
def test_a_dialog_that_is_opened_again_follows_the_write_that_is_under_way(
    console: Console, shop: Shop, network: Network, fault: Fault
) -> None:
    sku = shop.new_sku(12)
    console.go(sku_address(sku))
    trap = network.trap(fault, "POST /v1/adjustments")
    console.adjust("Remove", 2)
    trap.wait_until_sprung()
    console.click("Close")
    console.go("/nowhere")
    console.go(sku_address(sku))
    console.click("Adjust stock")
    console.click("Sending…")
    trap.lift()
    console.see(f"Adjusted {sku} by -2. It has 10 on hand in main.", "#toast")
    console.see("10 units for sale")
    assert console.text("dialog[open]") == ""
    assert len(trap.catches) == 1 and shop.level(sku) == (10, 0)


def test_an_adjustment_that_ends_behind_a_second_dialog_counts_once(
    console: Console, shop: Shop, network: Network
) -> None:
    """Whatever the dialog offers once the first request has ended is pressed."""
    sku = shop.new_sku(12)
    console.go(sku_address(sku))
    trap = network.trap(Fault.HOLD_REQUEST, "POST /v1/adjustments")
    console.adjust("Remove", 2)
    trap.wait_until_sprung()
    console.click("Close")
    console.click("Adjust stock")
    trap.lift()
    console.see(f"Adjusted {sku}", "#toast")
    console.run("document.querySelector('dialog[open] .primary')?.click()")
    wait_for_value(lambda: console.text("dialog[open]"), "", "the dialog")
    assert shop.level(sku) == (10, 0)


def test_an_adjustment_with_lost_replies_counts_once_even_across_a_reload(
    console: Console, shop: Shop, network: Network
) -> None:
    sku = shop.new_sku(10)
    console.resize(*SHORT_PHONE)
    console.go(sku_address(sku))
    network.sent.clear()
    trap = network.trap(Fault.CUT_REPLY, "POST /v1/adjustments")
    console.adjust("Add", 5)
    console.see("not known whether this went through", "dialog")
    assert console.centre("Send again")["y"] < SHORT_PHONE[1]
    trap.lift()

    console.driver.refresh()
    console.click("Review")
    console.see("Units: 5", "dialog")
    console.click("Send again")
    console.see("It has 15 on hand", "#toast")
    change_ids = re.findall(rb"console-[0-9a-f]{32}", bytes(network.sent))
    assert len(change_ids) > 2 and len(set(change_ids)) == 1

    console.adjust("Add", 5)
    console.see("20 units for sale")


@pytest.mark.parametrize("action, size", [
    ("Cancel", SHORT_PHONE), ("Cancel", DESKTOP), ("Confirm", NARROW_PHONE),
    ("Extend", SHORT_PHONE),
])
def test_a_double_tap_does_not_reach_what_appears_under_the_finger(
    console: Console, shop: Shop, action: str, size: tuple[int, int]
) -> None:
    console.resize(*size)
    order_id = show_order(console, shop)
    # Where the button lies depends on the order and on scrolling, so put it in the worst place.
    console.click(action)
    point = console.centre(VERBS[action])
    console.press(Keys.ESCAPE)
    console.wait_until_loaded()
    console.run("""
        const [button, {x, y}] = arguments;
        // By a rule, since a live screen would replace a button that has a style of its own.
        const place = [...button.parentNode.children].indexOf(button) + 1;
        document.styleSheets[0].insertRule(`.summary .buttons > :nth-child(${place})
            { position: fixed; left: ${x - 20}px; top: ${y - 20}px }`);
    """, console.control(action), point)
    console.run(COUNT_CLICKS)

    start_s = time.time()
    console.tap(point, start_s)
    console.control(VERBS[action])
    console.tap(point, start_s + 0.35)
    console.press(Keys.SHIFT)
    assert console.run("return clicks") == 1
    console.tap(point, time.time() + 1)
    console.see(order_id, "#toast")


def test_a_double_tap_does_not_confirm_what_changed_between_its_halves(
    console: Console, shop: Shop
) -> None:
    order_id = show_order(console, shop)
    open_dialog(console, "Cancel", order_id)
    shop.pay(order_id).ok()
    # The button stays under the finger, although the dialog grows.
    console.run("Object.assign(arguments[0].style, {position: 'fixed', left: '50%', top: '5%'})",
                console.control("Cancel the order"))
    point = console.centre("Cancel the order")
    console.run(COUNT_CLICKS)
    start_s = time.time()
    console.tap(point, start_s)
    console.see("Nothing was sent", "dialog")
    console.tap(point, start_s + 0.35)
    console.press(Keys.SHIFT)
    assert console.run("return clicks") == 1 and shop.order_state(order_id) == "PAID"


def test_a_held_enter_key_does_not_confirm(console: Console, shop: Shop) -> None:
    show_order(console, shop)
    console.control("Cancel").send_keys(Keys.ENTER)
    console.control("Cancel the order")
    console.run(COUNT_CLICKS)
    console.devtools("Input.dispatchKeyEvent", {
        "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13,
        "autoRepeat": True, "timestamp": time.time() + 1})
    assert console.run("return clicks") == 0


@pytest.mark.parametrize("is_open_already", [False, True])
@pytest.mark.parametrize("action", VERBS)
def test_no_dialog_acts_on_an_order_that_someone_else_has_cancelled(
    console: Console, shop: Shop, network: Network, action: str, is_open_already: bool
) -> None:
    order_id = show_order(console, shop, is_paid=action in ("Ship", "Cancel"))
    network.sent.clear()
    if is_open_already:
        open_dialog(console, action, order_id)
    # The screen follows the feed, and may take its own button away at any moment.
    console.run("window.pressed = arguments[0]",
                console.control(VERBS[action] if is_open_already else action))
    shop.order.ok("Cancel", order_id=order_id)
    console.run("pressed.click()")
    console.see(f"Order {order_id} is cancelled already.", "dialog")
    assert "refund" not in console.text("dialog").lower()
    assert console.text("dialog .buttons") == "Close" and b"POST" not in network.sent
    console.press(Keys.ESCAPE)
    console.see("Cancelled", ".summary")


def test_a_cancellation_is_confirmed_again_if_the_order_was_paid_meanwhile(
    console: Console, shop: Shop
) -> None:
    order_id = show_order(console, shop)
    open_dialog(console, "Cancel", order_id)
    shop.pay(order_id).ok()
    console.fill("Reason (optional)", "Moved away", Keys.ENTER)
    console.see("It is paid", "dialog")
    assert shop.order_state(order_id) == "PAID"
    console.click("Cancel the order")
    console.see("is cancelled. Refund £7.65", "#toast")
    console.see("It was paid before it was cancelled", ".summary")
    console.see("Cancelled\nMoved away", ".timeline")


@pytest.mark.parametrize("fault", [Fault.HOLD_REQUEST, Fault.HOLD_REPLY])
def test_of_two_people_who_cancel_at_once_only_one_is_told_to_refund(
    console: Console, shop: Shop, network: Network, fault: Fault
) -> None:
    order_id = show_order(console, shop, is_paid=True)
    open_dialog(console, "Cancel", order_id)
    trap = network.trap(fault, "POST /v1/orders/")
    console.click("Cancel the order")
    trap.wait_until_sprung()
    # The other person gives no reason either, and comes first if the request is held.
    shop.order.ok("Cancel", order_id=order_id)
    trap.lift()
    console.see(f"Order {order_id} is cancelled", "#toast")
    console.see("Cancelled", ".summary")
    assert ("Refund £7.65" in console.text("#toast")) == (fault == Fault.HOLD_REPLY)
    assert "refund" not in console.text("main").replace("whether it is refunded", "")


def test_whoever_cancelled_is_told_to_refund_even_after_lost_replies_and_a_reload(
    console: Console, shop: Shop, network: Network
) -> None:
    order_id = show_order(console, shop, is_paid=True)
    open_dialog(console, "Cancel", order_id)
    trap = network.trap(Fault.CUT_REPLY, "POST /v1/orders/")
    console.click("Cancel the order")
    console.see("not known whether this went through", "dialog")
    trap.lift()
    console.driver.refresh()
    console.see("Cancelled", ".summary")
    console.click("Review")
    console.click("Send again")
    console.see(f"Refund £7.65. Its latest payment is pay-{order_id}.", "#toast")
    wait_for_value(lambda: console.text(".summary .buttons"), "", "the buttons")


def test_an_extension_adds_to_the_latest_expiry(console: Console, shop: Shop) -> None:
    order_id = show_order(console, shop)
    later_ms = shop.order.ok("Get", order_id=order_id)["expires_at_ms"] + 86_400_000
    shop.order.ok("Extend", order_id=order_id, expires_at_ms=later_ms)
    open_dialog(console, "Extend", order_id)
    console.click("Extend")
    wanted_ms = later_ms + 15 * 60_000
    console.see(console.evaluate("format.js", f"m.dateTime({wanted_ms})"), "#toast")
    assert shop.order.ok("Get", order_id=order_id)["expires_at_ms"] == wanted_ms


@pytest.mark.parametrize("action, rivals, wanted", [
    ("Pay", "pay cancel", "Payment pay-{0} is recorded. Order {0} is cancelled."),
    ("Pay", "cancel", "Order {0} is closed; refund this payment."),
    ("Cancel", "expire", "Order {0} is expired, so there was nothing to cancel."),
    ("Cancel", "pay cancel", "Order {0} is cancelled, but someone else did that first."),
    ("Cancel", "pay", "Order {0} is cancelled. Refund £7.65"),
    ("Extend", "extend", "Someone else had already extended order {0} further"),
])
def test_a_write_that_is_overtaken_says_what_its_reply_says(
    console: Console, shop: Shop, network: Network, action: str, rivals: str, wanted: str
) -> None:
    order_id = show_order(console, shop)
    open_dialog(console, action, order_id)
    trap = network.trap(Fault.HOLD_REQUEST, "POST /v1/orders/")
    console.click(VERBS[action])
    trap.wait_until_sprung()
    if "pay" in rivals:
        shop.pay(order_id).ok()
    if "cancel" in rivals:
        shop.order.ok("Cancel", order_id=order_id, reason="By phone")
    if "extend" in rivals:
        shop.order.ok("Extend", order_id=order_id, expires_at_ms=int(time.time() + 86_400) * 1000)
    if "expire" in rivals:
        Database(shop.order_db).query(
            "UPDATE orders SET expires_at_ms = created_at_ms WHERE order_id = %s", order_id)
    trap.lift()
    console.see(wanted.format(order_id))


def test_a_doubtful_write_can_be_dropped_and_ends_with_signing_out(
    console: Console, shop: Shop, network: Network
) -> None:
    sku = shop.new_sku(500)
    console.go(sku_address(sku))
    network.trap(Fault.CUT_REQUEST, "POST /v1/adjustments")
    for leave in ("Drop it", "Sign out"):
        console.adjust("Remove", 300)
        console.see("Units: 300", "dialog .sent")
        console.close_dialog()
        console.see("not known whether it counted", "#unfinished")
        console.click(leave)
        console.see("look at the history")
        assert console.text("#unfinished") == ""
    assert console.run("return sessionStorage.length") == 0 and shop.level(sku) == (500, 0)


def test_a_refusal_behind_a_closed_dialog_waits_to_be_corrected(
    console: Console, shop: Shop, network: Network
) -> None:
    sku = shop.new_sku(10)
    console.go(sku_address(sku))
    trap = network.trap(Fault.HOLD_REQUEST, "POST /v1/adjustments")
    console.adjust("Remove", 8)
    trap.wait_until_sprung()
    console.close_dialog()
    console.go("/nowhere")
    shop.adjust(sku, -5).ok()
    trap.lift()
    console.see("was refused", "#unfinished")
    console.click("Review")
    assert console.field("Units").get_property("value") == "8"
    console.fill("Units", "2", Keys.ENTER)
    console.see(sku, "#toast")
    wait_for_value(lambda: (console.text("#unfinished"), shop.level(sku)), ("", (3, 0)), "the end")
