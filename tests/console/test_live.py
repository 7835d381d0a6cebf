"""Screens follow the feeds."""

from browser import Console, order_address, sku_address
from network import Network
from support.proxy import Fault
from support.shop import Shop, unique
from support.waiting import wait_until

# Nothing is read again unless a feed says so; or everything is, in a hurry. Requests are noted.
RETIME = """
    const [realTimeout, realFetch, unpromptedMs] = [setTimeout, fetch, arguments[0]];
    window.setTimeout = (task, ms) => realTimeout(task, ms === 10_000 ? unpromptedMs : ms / 5);
    window.asked = [];
    window.waiting = 0;
    window.fetch = (url, options) => {
        asked.push(url);
        const isPoll = /wait_ms=[1-9]/.test(url);
        waiting += isPoll;
        return realFetch(url, options).finally(() => waiting -= isPoll);
    };
"""
NEVER_MS = 3_600_000


def wait_for_polls(console: Console, count: int) -> None:
    wait_until(lambda: console.run("return waiting") == count, f"{count} long polls")


def test_a_sku_follows_its_orders_and_holds_no_connection_while_hidden(
    console: Console, shop: Shop
) -> None:
    sku = shop.new_sku(3)
    console.run(RETIME, NEVER_MS)
    console.go(sku_address(sku))
    wait_for_polls(console, 2)
    shop.submit(sku)
    console.see("2 units for sale")
    last = shop.submit(sku, 2)
    console.see("Sold out")
    shop.end_pay_window(last)
    console.see("2 units for sale")

    console.hide()
    try:
        wait_until(lambda: console.run("return document.hidden"), "the tab to be hidden")
        wait_for_polls(console, 0)
        shop.adjust(sku, 5).ok()
    finally:
        console.driver.maximize_window()
    console.see("7 units for sale")


def test_a_change_with_no_event_shows_and_disturbs_nothing(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(3)
    console.run(RETIME, 200)
    console.go(f"/stock?prefix={sku}")
    console.fill("SKU starts with", "half typ")
    console.run("arguments[0].focus()", console.control(sku))
    for on_hand in (4, 5, 6, 7):
        shop.adjust(sku, 1).ok()
        console.see_rows("Levels", [[str(on_hand)]], slice(2, 3))
    assert console.focus() == sku
    assert console.field("SKU starts with").get_property("value") == "half typ"


def test_an_outage_is_shown_and_caught_up(console: Console, shop: Shop, network: Network) -> None:
    order_id = shop.submit(shop.new_sku(1))
    console.run(RETIME, NEVER_MS)
    console.go(order_address(order_id))
    console.see("Unpaid", ".summary")
    trap = network.trap(Fault.CUT_REQUEST, "GET /v1/")
    network.cut()
    console.see("may be out of date", "#alerts")
    shop.pay(order_id).ok()
    assert "Unpaid" in console.text(".summary")
    trap.lift()
    console.see("Paid", ".summary")
    wait_until(lambda: not console.text("#alerts").strip(), "the warning to go")


def test_a_rush_is_skipped_and_an_expired_cursor_begins_again(console: Console, shop: Shop) -> None:
    prefix = unique("rush")
    console.run(RETIME, NEVER_MS)
    console.run("""
        const noting = fetch;
        let isFirst = true;
        window.fetch = (url, options) => {
            if (!url.includes("stock?after=") || !isFirst) return noting(url, options);
            isFirst = false;
            return Response.json({code: "FAILED_PRECONDITION", reason: "CURSOR_EXPIRED",
                                  message: "purged"}, {status: 409});
        };
    """)
    console.go(f"/stock?prefix={prefix}")
    wait_for_polls(console, 2)
    console.run("asked.length = 0")
    counts = [{"sku": f"{prefix}-{n:04}", "on_hand": 1} for n in range(1000)]
    shop.write("Count", counts=counts).ok()
    console.see(f"{prefix}-0000")
    wait_for_polls(console, 2)
    assert console.run("return asked.filter((url) => url.includes('events/stock')).length") < 5
