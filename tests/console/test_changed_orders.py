from selenium.webdriver import Keys

from browser import Console, order_address, sku_address
from support.shop import Shop, line, unique


def buttons(console: Console) -> list[str]:
    return console.text(".summary .buttons").split()


def test_an_order_on_account_ships_in_parts_comes_back_and_is_paid(
    console: Console, shop: Shop
) -> None:
    sku, customer = shop.new_sku(20), unique("customer")
    order_id = shop.submit(sku, currency="GBP", customer_id=customer, lines=[
        line(sku, 10, 100), line("OFFER", 1, -50) | {"no_stock": True}])
    shop.order.ok("Confirm", order_id=order_id)
    console.go(f"/orders?customer={customer}")
    console.click("Confirmed")
    console.see_rows("Orders", [[order_id, "Confirmed"]], slice(2))
    console.go(order_address(order_id))
    console.see_rows("Lines", [[sku, "10", "£1.00", "£10.00"],
                               ["OFFER · not stocked", "1", "-£0.50", "-£0.50"]])
    assert buttons(console) == ["Pay", "Ship", "Amend", "Cancel"]

    console.click("Cancel")
    console.control("Cancel the order")
    for method, quantity in (("Ship", 6), ("Return", 2)):
        shop.order.ok(method, order_id=order_id, change_id=method,
                      lines=[{"sku": sku, "quantity": quantity}])
    console.click("Cancel the order")
    console.see(f"Part of order {order_id} has shipped.", "dialog")
    console.close_dialog()
    console.see("6 shipped, 4 open, 2 returned", ".summary")
    console.see("Partly shipped", ".timeline")
    console.see_rows("Reservation", [[sku, "main", "4", "6", "2"]])
    assert buttons(console) == ["Pay", "Ship", "Amend", "Return"]

    console.go(sku_address(sku))
    console.see_rows("Held by", [["main", "4", "held until shipped"]], slice(3, None))
    console.see_rows("History", [[f"Returned {order_id}"], [f"Shipped {order_id}"], ["Counted 20"]],
                     slice(1))

    console.go(order_address(order_id))
    console.click("Ship")
    console.click("Pack all")
    console.click("Mark as shipped")
    console.see("Stock deducted", ".timeline")
    console.see("Owing\n£9.50", ".summary")
    console.click("Pay")
    console.fill("Payment id", "transfer-1", Keys.ENTER)
    console.see("transfer-1", ".summary")
    assert (buttons(console), shop.level(sku)) == (["Return"], (12, 0))


def test_an_order_that_grew_after_its_payment_owes_the_rest(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(5)
    order_id = shop.submit(sku, currency="GBP", lines=[line(sku, 1, 100)])
    shop.pay(order_id).ok()
    shop.order.ok("Amend", order_id=order_id, change_id="more", add=[line(sku, 1, 250)])
    console.go(order_address(order_id))
    console.click("Pay")
    console.see("a payment of £2.50", "dialog")
    console.close_dialog()
    console.click("Cancel")
    assert buttons(console) == ["Pay", "Confirm", "Amend", "Cancel"]
    console.click("Cancel the order")
    console.see("Refund £1.00.", "#toast")
