"""What holds on every screen."""

from selenium.webdriver import Keys

from browser import NARROW_PHONE, Console, order_address, sku_address
from network import Network
from support.proxy import Fault
from support.shop import Shop, line
from support.waiting import wait_for_value

# Lets a request run to its end, as if its reply had arrived just before the abort.
IGNORE_ABORTS = """
    const realFetch = fetch;
    window.replies = [];
    window.fetch = (url, options) => {
        if (url.startsWith("v1/events/")) return realFetch(url, options);
        const reply = realFetch(url, {...options, signal: undefined});
        replies.push(reply.then((response) => response.clone().text()));
        return reply;
    };
"""
AFTER_ALL_REPLIES = """
    return Promise.all(replies).then(() => new Promise((done) => requestIdleCallback(() => done())))
"""


def tab_to(console: Console, name: str) -> None:
    for _ in range(20):
        console.press(Keys.TAB)
        if console.focus() == name:
            return
    raise AssertionError(f"Tab does not reach {name!r}")


def test_a_late_reply_never_replaces_a_newer_one(
    console: Console, shop: Shop, network: Network
) -> None:
    slow, quick = shop.new_sku(1), shop.new_sku(2)
    console.run(IGNORE_ABORTS)
    trap = network.trap(Fault.HOLD_REQUEST, f"GET /v1/stock?prefix={slow}")
    console.go(f"/stock?prefix={slow}")
    trap.wait_until_sprung()
    console.see("Loading…")
    console.fill("SKU starts with", quick, Keys.ENTER)
    console.see_rows("Levels", [[quick]], slice(1))
    trap.lift()
    console.run(AFTER_ALL_REPLIES)
    assert [row[0] for row in console.rows("Levels")] == [quick]


def test_a_failed_load_can_be_tried_again(console: Console, shop: Shop, network: Network) -> None:
    sku = shop.new_sku(1)
    trap = network.trap(Fault.CUT_REQUEST, "GET /v1/stock")
    console.go(f"/stock?prefix={sku}")
    console.see("Lockstock does not answer.", "[role=alert]")
    trap.lift()
    console.click("Try again")
    console.see_rows("Levels", [[sku]], slice(1))


def test_a_holder_is_found_and_cancelled_by_keyboard(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(1)
    order_id = shop.submit(sku)
    console.go("/stock")
    assert console.focus() == "Stock"
    console.press(Keys.TAB, sku, Keys.ENTER)
    console.see_rows("Levels", [[sku]], slice(1))
    for name in (sku, order_id):
        tab_to(console, name)
        console.press(Keys.ENTER)
        console.see(name, "h1")
        console.wait_until_loaded()
        assert console.focus() == name

    tab_to(console, "Cancel")
    console.press(Keys.ENTER)
    wait_for_value(console.focus, "Reason (optional)", "the focus")
    console.press(Keys.ESCAPE)
    console.wait_until_loaded()
    assert console.focus() == "Cancel"
    console.press(Keys.ENTER)
    wait_for_value(console.focus, "Reason (optional)", "the focus")
    console.press("Asked", Keys.ENTER)
    console.see("Released")
    assert console.run("return document.activeElement.closest('main') !== null")


def test_the_longest_names_and_numbers_fit_a_phone(console: Console, shop: Shop) -> None:
    sku, name = "W" * 128, "W" * 64
    shop.count(sku, 2**53 - 1, name)
    shop.submit(sku, order_id=name, customer_id=name, currency="GBP", note="W" * 4096,
                lines=[line(sku, 10**9, 9_000_000)])
    console.resize(*NARROW_PHONE)
    for address in ("/", "/stock?prefix=W", sku_address(sku), "/orders", order_address(name)):
        console.go(address)
        console.wait_until_loaded()
        overflow = console.run("return document.body.scrollWidth - document.body.clientWidth")
        assert overflow == 0, address
