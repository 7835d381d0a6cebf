from selenium.webdriver import Keys

from browser import Console, order_address
from network import Network
from support.database import Database
from support.proxy import Fault
from support.shop import Shop, line, unique


def test_orders_are_filtered_and_found(console: Console, shop: Shop) -> None:
    sku, customer = shop.new_sku(10), unique("customer")
    shop.submit(sku, customer_id=customer)
    paid = shop.submit(sku, customer_id=customer)
    for order_id in (paid, shop.submit(sku)):
        shop.pay(order_id).ok()

    console.click("Orders")
    console.fill("Customer", customer, Keys.ENTER)
    console.click("Paid")
    console.see_rows("Orders", [[paid, "Paid"]], slice(2))
    console.click("Expired")
    console.see("No order matches.")
    console.fill("Order id", "no-such-order", Keys.ENTER)
    console.see("There is no order with this id")
    console.driver.back()
    console.fill("Order id", paid, Keys.ENTER)
    console.see("Paid", ".timeline")


def test_an_order_is_extended_paid_and_shipped(
    console: Console, shop: Shop, network: Network
) -> None:
    sku = shop.new_sku(10)
    order_id = shop.submit(sku, lines=[line(sku, 3, 255)], currency="GBP")
    expiry_ms = shop.order.ok("Get", order_id=order_id)["expires_at_ms"]
    console.go(order_address(order_id))
    console.see_rows("Lines", [[sku, "3", "£2.55", "£7.65"]])
    console.see_rows("Reservation", [[sku, "main", "3"]])

    console.click("Extend")
    console.fill("Extend by", "1 hour")
    new_expiry = console.evaluate("format.js", f"m.dateTime({expiry_ms + 3_600_000})")
    console.see(f"New expiry\n{new_expiry}", "dialog")
    trap = network.trap(Fault.CUT_REPLY, "POST /v1/orders/")
    console.click("Extend")
    trap.wait_until_sprung()
    trap.lift()
    console.see("now expires on", "#toast")
    assert shop.order.ok("Get", order_id=order_id)["expires_at_ms"] == expiry_ms + 3_600_000

    console.click("Pay")
    console.fill("Payment id", "card-1", Keys.ENTER)
    console.see("card-1", ".summary")
    console.click("Cancel")
    console.see("if the £7.65 is yours to refund", "dialog")
    console.close_dialog()
    console.click("Ship")
    console.see("cannot be undone", "dialog")
    assert shop.order_state(order_id) == "PAID"
    console.click("Pack all")
    console.click("Mark as shipped")
    console.see("Stock deducted", ".timeline")
    assert shop.level(sku) == (7, 0)


def test_an_open_order_is_seen_to_expire(console: Console, shop: Shop) -> None:
    order_id = shop.submit(shop.new_sku(1))
    console.go(order_address(order_id))
    console.see("Unpaid", ".summary")
    # An hour passes, for the service and for the page.
    Database(shop.order_db).query(
        "UPDATE orders SET expires_at_ms = expires_at_ms - 3600000 WHERE order_id = %s", order_id)
    console.run("const realNow = Date.now; window.Date.now = () => realNow() + 3_600_000")
    console.see("Expired", ".summary")
    console.see("Released")


def test_ids_with_no_saved_order_are_explained(console: Console, shop: Shop) -> None:
    console.go(order_address(shop.orphan(shop.new_sku(1))))
    console.see("A checkout locked stock under it")
    aborted = shop.order.ok("Cancel", order_id=unique("order"))["order_id"]
    console.go(order_address(aborted))
    console.see("closed before an order was saved")


def test_the_largest_order_is_paged(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(2000)
    order_id = shop.submit(sku, lines=[line(sku, 1, n) for n in range(2000)], currency="JPY")
    console.go(order_address(order_id))
    console.click("Next")
    console.see_rows("Lines", [[sku, "1", f"JP¥{n}"] for n in range(50, 100)], slice(3))


def test_money_follows_each_currency(console: Console) -> None:
    for minor_units, currency, wanted in [
        (5, "GBP", "£0.05"),
        (123456, "eur", "€1,234.56"),
        (1234, "KWD", "KWD 1.234"),
        (1234, "HUF", "HUF 12.34"),
        (2**53 - 1, "GBP", "£90,071,992,547,409.91"),
        (1234, "points", "1,234 points"),
        (1234, "", "1,234 minor units"),
        (0, "", "0"),
    ]:
        shown = console.evaluate("format.js", f"m.money({minor_units}, '{currency}')")
        assert shown.replace("\N{NO-BREAK SPACE}", " ") == wanted
