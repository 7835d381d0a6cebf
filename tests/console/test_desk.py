"""What a support desk does to an order: amend, confirm, revive, return and take payments."""

from json import dumps

from selenium.webdriver import Keys

from browser import Console, order_address
from network import Network
from support.proxy import Fault
from support.shop import Shop, line, unique
from support.waiting import wait_for_value, wait_until


def paid_order(shop: Shop, sku: str, quantity: int) -> str:
    order_id = shop.submit(sku, lines=[line(sku, quantity, 250)], currency="GBP")
    shop.pay(order_id).ok()
    return order_id


def see_buttons(console: Console, wanted: str) -> None:
    wait_for_value(lambda: console.text(".summary .buttons").split(), wanted.split(), "the buttons")


def test_each_role_is_offered_only_its_actions(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(2)
    order_id = shop.submit(sku, lines=[line(sku, 2, 100)])
    shop.order.ok("Confirm", order_id=order_id)
    shop.order.ok("Ship", order_id=order_id, change_id="one", lines=[{"sku": sku, "quantity": 1}])
    for role, wanted in (("viewer", ""), ("support", "Pay Amend Return"),
                         ("warehouse", "Ship Return")):
        console.sign_in_as(role, order_address(order_id))
        console.see("Partly shipped", ".timeline")
        see_buttons(console, wanted)


def test_an_amendment_shows_its_money_and_stock_and_the_rest_is_paid(
    console: Console, shop: Shop
) -> None:
    mug, tea = shop.new_sku(5), shop.new_sku(2)
    order_id = paid_order(shop, mug, 3)
    console.sign_in_as("support", order_address(order_id))
    console.click("Amend")
    console.box(f"Remove {mug}").send_keys("1")
    console.see("To refund\n£2.50", ".preview")
    console.see(f"Frees\n1\xa0×\xa0{mug}", ".preview")
    console.click("Add goods")
    console.press(tea, Keys.TAB, "3", Keys.TAB, "4.005")
    console.see("is not an amount of GBP", ".preview")
    console.press(Keys.BACKSPACE)
    console.see("(only 2 for sale)", ".preview")
    console.click("Amend the order")
    console.see(f"Too few of {tea}", "dialog")

    console.fill("Quantity", "2")
    for kind, amount in (("postage", "3,5"), ("discount", "1")):
        console.click(f"Add {kind}")
        console.press(amount)
    console.see("New total\n£15.50\nPaid\n£7.50\nTo collect\n£8.00", ".preview")
    console.see(f"Locks\n2\xa0×\xa0{tea}", ".preview")
    console.press(Keys.ENTER)
    console.see("its total is £15.50. Collect £8.00.", "#toast")
    shop.wait_for_level(mug, 5, 2)
    shop.wait_for_level(tea, 2, 2)

    console.see("Total £15.50\nby sam", ".timeline")
    console.click("Pay")
    console.see("This payment\n£8.00", "dialog")
    first = shop.order.ok("Get", order_id=order_id)["payment_id"]
    console.fill("Payment id", first, Keys.ENTER)
    repeated = "so nothing new was recorded. It still owes £8.00. A further payment needs its own"
    console.see(repeated, "dialog")
    assert repeated in console.evaluate("order-pay.js", f"""import("./console/api.js").then(
        async (api) => m.Pay.outcome(await api.getOrder("{order_id}"), {{payment_id: "{first}"}}))
    """)
    console.fill("Payment id", "rest", Keys.ENTER)
    console.see("Payment rest\nby sam", ".timeline")
    see_buttons(console, "Amend Cancel")


def test_the_second_of_two_people_is_told_what_the_first_changed(
    console: Console, shop: Shop, network: Network
) -> None:
    sku = shop.new_sku(9)
    order_id = paid_order(shop, sku, 9)
    console.sign_in_as("support", order_address(order_id))
    console.click("Amend")
    console.box(f"Remove {sku}").send_keys("2")
    first_tab = console.driver.current_window_handle
    console.driver.switch_to.new_window()
    try:
        console.sign_in_as("admin", order_address(order_id))
        console.click("Amend")
        console.box(f"Remove {sku}").send_keys("1", Keys.ENTER)
        console.see("Refund £2.50", "#toast")
    finally:
        console.driver.close()
        console.driver.switch_to.window(first_tab)
    console.see("by ada", ".timeline")
    console.click("Amend the order")
    console.see("Nothing was sent", "dialog")
    console.see(f"Amended by ada. Removed 1\xa0×\xa0{sku}. Total £20.00.", ".preview")
    console.see("A refund of £2.50 was due already", ".preview")

    # This change comes after the dialog's last look, so only the service can tell.
    trap = network.trap(Fault.HOLD_REQUEST, "POST /v1/orders/")
    console.box(f"Remove {sku}").send_keys("0", Keys.BACKSPACE, Keys.ENTER)
    trap.wait_until_sprung()
    shop.order.ok("Amend", order_id=order_id, change_id="late", add=[line(sku, 1, 100)])
    trap.lift()
    console.see("Someone else has just changed this order", "dialog")
    assert shop.order.ok("Get", order_id=order_id)["total"] == 2100
    console.box(f"Remove {sku}").send_keys("0", Keys.BACKSPACE, Keys.ENTER)
    console.see("New total\n£17.50", ".preview")
    console.see("Nothing was sent", "dialog")
    console.box(f"Remove {sku}").send_keys("0", Keys.BACKSPACE, Keys.ENTER)
    console.see("its total is £17.50", "#toast")


def test_a_change_that_makes_an_amendment_invalid_is_named(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(3)
    order_id = shop.submit(sku, lines=[line(sku, 3, 250), line(shop.new_sku(1), 1, 900)])
    console.sign_in_as("support", order_address(order_id))
    console.click("Amend")
    console.box(f"Remove {sku}").send_keys("3")
    console.see("Frees", ".preview")
    shop.order.ok("Amend", order_id=order_id, change_id="x", remove=[{"sku": sku, "quantity": 2}])
    console.press(Keys.ENTER)
    console.see("Nothing was sent", "dialog")
    console.box(f"Remove {sku}").send_keys(Keys.BACKSPACE, "2")
    wait_until(lambda: "Frees" not in console.text(".preview"), "the effects to go")
    assert f"Amended. Removed 2\xa0×\xa0{sku}." in console.text(".preview")


def test_an_order_is_confirmed_and_its_goods_come_back(console: Console, shop: Shop) -> None:
    sku, depot = shop.new_sku(5), unique("depot")
    shop.count(sku, 0, depot)
    order_id = shop.submit(sku, lines=[line(sku, 3, 250)], currency="GBP")
    console.sign_in_as("support", order_address(order_id))
    console.click("Confirm")
    console.see("To collect later\n£7.50", ".preview")
    console.control("Confirm the order").send_keys("x", Keys.ENTER)
    console.see("Confirmed\nby sam", ".timeline")
    shop.order.ok("Ship", order_id=order_id)

    console.click("Return")
    console.box(f"Returned {sku}").send_keys("2", Keys.TAB, "3")
    console.see("are damaged than came back", ".preview")
    console.press(Keys.ENTER)
    console.see("are damaged than came back", "dialog [role=alert]")
    assert console.text("dialog").count("are damaged than came back") == 1
    console.box(f"Damaged {sku}").send_keys(Keys.BACKSPACE, "1")
    console.press(Keys.TAB, depot)
    console.see("These goods cost\n£5.00", ".preview")
    console.see(f"Back on hand\n1\xa0×\xa0{sku} in {depot}\nWritten off\n1", ".preview")
    console.click("Record the return")
    console.see(f"to {depot} (1 damaged)\nby sam", ".timeline")
    shop.wait_for_level(sku, 1, 0, depot)


def test_an_expired_order_is_revived_once_its_goods_are_back(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(1)
    order_id = shop.submit(sku, lines=[line(sku, 1, 250)], currency="GBP", pay_window_ms=100)
    shop.wait_for_reservation(order_id, "RELEASED")
    shop.submit(sku)
    console.sign_in_as("support", order_address(order_id))
    console.see("or refund the buyer")
    console.click("Revive")
    console.see("Not enough stock", ".preview")
    final = "A refusal is final for that payment, whatever is in stock now, so refund it. The cause"
    console.fill("Payment id", "early", Keys.ENTER)
    console.see(final, "dialog")
    shop.receive(sku, 1).ok()
    console.fill("Payment id", "early")
    console.see(f"Locks\n1\xa0×\xa0{sku}", ".preview")
    console.press(Keys.ENTER)
    console.see(f"{final} when it was first tried", "dialog")
    assert console.text(".preview") == ""
    console.fill("Payment id", "late")
    console.see(f"Locks\n1\xa0×\xa0{sku}", ".preview")
    console.press(Keys.ENTER)
    console.see("Revived and paid\nPayment late\nby sam", ".timeline")
    assert shop.level(sku) == (2, 2)


def test_previews_agree_with_the_service(console: Console, shop: Shop) -> None:
    a, b = shop.new_sku(50), shop.new_sku(50)
    postage = line("POSTAGE", 1, 300) | {"no_stock": True}
    order_id = shop.submit(a, lines=[line(a, 2, 100), line(b, 4, 7), line(a, 3, 80), postage])
    for number, (add, remove) in enumerate([
        ([], {a: 4}), ([line(b, 3, 5)], {b: 1}), ([line(b, 1, 9)], {b: 5, "POSTAGE": 1}),
    ]):
        change = {"add": add, "remove": [{"sku": sku, "quantity": n} for sku, n in remove.items()]}
        before = {sku: shop.level(sku)[1] for sku in (a, b)}
        said = console.evaluate("effects.js", f"""import("./console/api.js")
            .then(async (api) => m.amendment(await api.getOrder("{order_id}"), {dumps(change)}))""")
        order = shop.order.ok("Amend", order_id=order_id, change_id=str(number), **change)
        assert said["total"] == order["total"]
        for sign, rows in ((1, said["locks"]), (-1, said["frees"])):
            for row in rows:
                before[row["sku"]] += sign * row["quantity"]
        for sku, locked in before.items():
            shop.wait_for_level(sku, 50, locked)

    for text, currency, wanted in [
        ("0.07", "GBP", 7), (".5", "eur", 50), ("1,234", "GBP", None), ("1.5", "JPY", None),
        ("1.5", "KWD", 1500), ("12", "", 12), ("-1", "GBP", None), ("", "GBP", None),
    ]:
        assert console.evaluate("format.js", f"m.parseMoney('{text}', '{currency}')") == wanted
