from selenium.webdriver import Keys

from browser import Console, order_address, sku_address
from support.shop import Shop


def test_each_role_is_offered_only_what_it_may_do(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(5)
    order_id = shop.submit(sku)
    shop.pay(order_id).ok()
    for role, name, wanted in [
        ("viewer", "vic", set()),
        ("support", "sam", {"Cancel"}),
        ("warehouse", "wanda", {"Ship", "Pick", "Receive", "Transfer"}),
    ]:
        console.sign_in_as(role, order_address(order_id))
        console.see(f"{name} {role}", "#caller")
        console.see("Paid", ".summary")
        offered = console.run(
            "return [...document.querySelectorAll('a, button')].map((each) => each.textContent)")
        assert set(offered) & {"Cancel", "Ship", "Pick", "Receive", "Transfer"} == wanted, role

    console.go(sku_address(sku))
    console.adjust("Add", 1)
    console.see("Dropped · by wanda", "[aria-label=History]")
    console.sign_in_as("viewer", "/receive")
    console.see("Your role does not include this page.")


def test_a_role_that_has_shrunk_is_told_so_and_stays_signed_in(
    console: Console, shop: Shop
) -> None:
    order_id = shop.submit(shop.new_sku(1))
    console.sign_in_as("viewer")
    # As the tab remembers it from before the token's line was changed.
    console.evaluate("session.js", """m.session.open(m.session.token(),
        {name: "vic", role: "support", methods: ["OrderService/List", "OrderService/Cancel"]})""")
    console.go(order_address(order_id))
    console.click("Cancel")
    console.fill("Reason (optional)", Keys.ENTER)
    console.see("Your role does not allow this.", "dialog")
    console.see("vic viewer", "#caller")
    console.close_dialog()
    assert console.text("#unfinished") == "" and shop.order_state(order_id) == "UNPAID"


def test_two_people_on_one_order_see_each_other(console: Console, shop: Shop) -> None:
    order_id = shop.submit(shop.new_sku(1))
    console.sign_in_as("warehouse", order_address(order_id))
    console.see("Unpaid", ".summary")
    wandas = console.driver.current_window_handle
    console.driver.switch_to.new_window("window")
    try:
        console.sign_in_as("support", order_address(order_id))
        console.click("Pay")
        console.fill("Payment id", "card-1", Keys.ENTER)
        console.see("card-1", ".summary")
    finally:
        console.driver.close()
        console.driver.switch_to.window(wandas)
    console.see("card-1", ".summary")
    console.control("Ship")
