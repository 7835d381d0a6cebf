"""Finding things, and keeping one's place."""

from selenium.webdriver import Keys

from browser import SHORT_PHONE, Console
from support.shop import Shop, line, unique
from support.waiting import wait_for_value

IS_FOCUS_IN_VIEW = """
    const {top} = document.activeElement.getBoundingClientRect();
    return document.activeElement !== document.body && top >= 0 && top < innerHeight;
"""


def test_a_list_keeps_its_place(console: Console, shop: Shop) -> None:
    prefix = unique("cup")
    skus = [f"{prefix}-{number:02}" for number in range(60)]
    shop.write("Count", counts=[{"sku": sku, "on_hand": 1} for sku in skus]).ok()
    console.resize(*SHORT_PHONE)
    console.go(f"/stock?prefix={prefix}")
    console.control("Next").send_keys(Keys.ENTER)
    console.see(skus[25])
    assert console.run(IS_FOCUS_IN_VIEW)

    console.run("arguments[0].scrollIntoView({block: 'center'})", console.control(skus[44]))
    top = console.run("return scrollY")
    assert top > 1000
    console.click(skus[44])
    console.see(skus[44], "h1")
    console.driver.back()
    wait_for_value(console.focus, skus[44], "the focus")
    assert abs(console.run("return scrollY") - top) < 2

    console.driver.refresh()
    console.click("Previous")
    console.see(skus[0])


def test_a_search_finds_the_usual_letter_cases(console: Console, shop: Shop) -> None:
    skus = [*(f"JUG-XL-{n:02}" for n in range(24)), "Jug-XL-a", "Jug-XL-b", "jug-Xl", "jUg-xl"]
    shop.write("Count", counts=[{"sku": sku, "on_hand": 1} for sku in skus]).ok()
    order_id = shop.submit(skus[0], order_id=unique("web").upper(), customer_id="Ann Lee")
    console.go("/stock?prefix=jug-xl")
    console.see_rows("Levels", [[sku] for sku in skus[:25]], slice(1))
    console.click("Next")
    console.see_rows("Levels", [["Jug-XL-b"], ["jug-Xl"]], slice(1))

    console.go("/orders?customer=ann%20lee")
    console.see_rows("Orders", [[order_id]], slice(1))
    console.fill("Order id", order_id.lower(), Keys.ENTER)
    console.see(order_id, "h1")


def test_the_owing_chip_applies_a_typed_customer(console: Console, shop: Shop) -> None:
    sku, customer = shop.new_sku(3), unique("customer")
    owing, paid, _ = (shop.submit(sku, lines=[line(sku, 1, 500)], currency="GBP", customer_id=each)
                      for each in (customer, customer, "other"))
    shop.order.ok("Confirm", order_id=owing)
    shop.pay(paid).ok()
    console.go("/orders")
    console.fill("Customer", customer)
    console.click("Owing")
    console.see_rows("Orders", [[owing, "Confirmed"]], slice(2))
    console.see("owes £5.00")
    assert console.field("Customer").get_property("value") == customer


def test_errors_name_no_field_and_no_address(console: Console) -> None:
    for address, wanted in [
        ("/orders?page=junk", "This link is damaged"),
        ("/orders?state=junk", "This link is damaged"),
        (f"/orders?customer={'x' * 65}", "The customer is too long."),
        (f"/stock?prefix={'x' * 129}", "The search is too long."),
    ]:
        console.go(address)
        console.see(wanted, ".failure")
        console.go("/nowhere")
    for code, message, wanted in [
        ("UNAVAILABLE", "cannot connect to tcp://127.0.0.1:27001",
         "The service cannot be reached just now."),
        ("INVALID_ARGUMENT", "lines[2].quantity must be from 1 to 1000000000, not 0",
         "Line 3: the quantity must be from 1 to 1,000,000,000."),
    ]:
        error = {"code": code, "reason": "", "message": message}
        assert console.evaluate("errors.js", f"m.explain({error})") == wanted
