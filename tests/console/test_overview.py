import json

import pytest

from browser import Console
from network import Network
from support.database import Database
from support.proxy import Fault, Proxy
from support.shop import Shop, unique
from support.waiting import now_ms, wait_until

# The page's clock runs 30 times as fast, and its polls are counted.
HURRY = """
    const [slowTimeout, realFetch] = [setTimeout, fetch];
    window.setTimeout = (task, ms) => slowTimeout(task, ms / 30);
    window.polls = 0;
    window.fetch = (url, options) => {
        if (url === "v1/stats/order") window.polls++;
        return realFetch(url, options);
    };
"""
FIVE_POLLS_LATER = "return new Promise((done) => setTimeout(() => done(polls), 15_000))"


def stop(shop: Shop, name: str) -> None:
    for process in shop.processes:
        if process.is_running and process.program.name == f"lockstock-{name}":
            process.stop()


def test_the_overview_follows_a_worker_and_a_service(
    console: Console, shop: Shop, network: Network
) -> None:
    console.run(HURRY)
    console.click("Overview")
    console.see("Releases are keeping up")
    console.see("Order service\nServing\nStock service\nServing\nBroker\nReachable")

    stop(shop, "release-worker")
    console.see("No release worker is at work")
    shop.start_worker()
    console.see("Releases are keeping up")

    network.trap(Fault.CUT_REQUEST, "GET /v1/stats/order")
    console.see("The order service cannot say")
    network.trap(Fault.CUT_REQUEST, "GET /v1/")
    console.see("The state of releases is not known")
    console.see("Order service\nNo answer")


def test_a_database_that_cannot_be_written_is_shown(console: Console, shop: Shop) -> None:
    console.run(HURRY)
    console.click("Overview")
    shop.database.query("SET GLOBAL read_only = 1")
    try:
        console.see("Order service\nNot serving\nStock service\nNot serving")
        console.see("Orders cannot be taken", "main [role=status]")
        console.see("read_only", "main [role=status]")
    finally:
        shop.database.query("SET GLOBAL read_only = 0")
    console.see("Releases are keeping up")


@pytest.mark.parametrize("name, headline, reason, badge", [
    ("order", "Orders cannot be taken", "The order service cannot use stock", "Cut off from stock"),
    ("release-worker", "Releases have stopped", "No release worker reaches both", "None at work"),
])
def test_a_program_that_cannot_reach_stock_is_shown(
    console: Console, shop: Shop, name: str, headline: str, reason: str, badge: str
) -> None:
    start = shop.start_order if name == "order" else shop.start_worker
    way_to_stock = shop.own(Proxy(shop.stock.url))
    stop(shop, name)
    start(stock_url=way_to_stock.url)
    console.run(HURRY)
    console.click("Overview")
    console.see("Releases are keeping up")
    way_to_stock.go_down()
    try:
        for text in (headline, reason, badge, "Stock service\nServing"):
            console.see(text)
    finally:
        way_to_stock.heal()
    console.see("Releases are keeping up")


def test_the_order_rate_is_shown_and_charted(console: Console, shop: Shop) -> None:
    sku, customer = shop.new_sku(3), unique("customer")
    for _ in range(3):
        shop.submit(sku, customer_id=customer)
    # Only these three count, and they still do however long the test takes.
    Database(shop.order_db).query(
        "UPDATE orders SET created_at_ms = IF(customer_id = %s, %s, created_at_ms - 60000)",
        customer, now_ms() + 3_600_000)
    console.click("Overview")
    console.see("Orders\n3\nin the last minute")
    assert console.run("return document.querySelector('.chart svg').ariaLabel").endswith("3 and 3")


def test_polling_stops_while_hidden_and_after_leaving(console: Console) -> None:
    console.run(HURRY)
    console.click("Overview")
    console.see("Updated")
    console.hide()
    try:
        wait_until(lambda: console.run("return document.hidden"), "the tab to be hidden")
        polls = console.run("return polls")
        assert console.run(FIVE_POLLS_LATER) == polls
    finally:
        console.driver.maximize_window()
    wait_until(lambda: console.run("return polls") > polls, "polling to resume")

    console.go("/stock")
    assert console.run("return polls") == console.run(FIVE_POLLS_LATER)


def test_each_delay_is_put_in_words(console: Console, shop: Shop) -> None:
    order = shop.order.ok("Stats")
    stock = shop.stock.ok("Stats") | {
        "is_broker_reachable": True, "workers": 1, "is_worker_in_touch": True}
    for order_change, stock_change, wanted in [
        ({"expiry_lag_ms": 180_000}, {}, "expiring 3 minutes late"),
        ({"journal_lag_ms": 180_000}, {}, "waited 3 minutes to reach stock"),
        ({"outbox": {"age_ms": 45_000}}, {}, "waited 45 seconds for the broker"),
        ({}, {"waiting_messages": 5000}, "5,000 reminders are waiting"),
        ({}, {"sweep_lag_ms": 7_200_000}, "checked 2 hours late"),
        ({}, {"parked_messages": 1}, "1 message could not be processed"),
        ({}, {"is_broker_reachable": False}, "The broker cannot be reached"),
    ]:
        stats = json.dumps([order | order_change, stock | stock_change])
        verdict = console.evaluate("verdict.js", f"m.judge(undefined, undefined, ...{stats})")
        assert verdict["tone"] != "good" and wanted in verdict["reasons"][0]
