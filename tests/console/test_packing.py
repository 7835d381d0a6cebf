"""What a packer does: the pick list, and shipping by scanner."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.action_chains import ActionChains

from browser import Console, order_address
from support.shop import Shop, line, unique
from support.waiting import wait_for_value


def see_tickets(console: Console, wanted: list[str]) -> None:
    read = "return [...document.querySelectorAll('.ticket h2')].map((each) => each.textContent)"
    wait_for_value(lambda: console.run(read), wanted, "the pick list")


def test_a_pick_list_has_what_may_ship_from_its_warehouse(console: Console, shop: Shop) -> None:
    depot, sku, elsewhere = unique("depot"), unique("sku"), shop.new_sku(9)
    shop.count(sku, 5, depot)
    shop.set_rules(sku, depot, backorder_limit=5)
    first, unpaid, grown, second = (
        shop.submit(sku, order_id=f"{depot}-{n}", lines=[line(sku, 1, 100)]) for n in range(4))
    last = shop.submit(sku, order_id=f"{depot}-4", lines=[line(sku, 3), line(elsewhere)])
    for order_id in (last, grown, first, shop.submit(elsewhere)):
        shop.pay(order_id).ok()
    shop.order.ok("Confirm", order_id=second)
    shop.order.ok("Amend", order_id=grown, change_id="more", add=[line(elsewhere, 1, 100)])

    console.sign_in_as("warehouse", "/pick")
    console.click(depot)
    see_tickets(console, [first, second, last])
    console.see("3 orders, 5 units. That is all")
    console.see("2 backordered", ".ticket:last-child")
    console.see("1 more unit will ship from elsewhere", ".ticket:last-child")
    console.see(grown, ".held-up")
    shop.pay(unpaid).ok()
    see_tickets(console, [first, unpaid, second, last])
    console.go(f"/pick/{depot}?most=3")
    console.see("3 orders, 3 units. These are only the oldest, and more are waiting.")
    console.click("Show more")
    see_tickets(console, [first, unpaid, second, last])


@pytest.mark.everywhere
def test_a_parcel_is_scanned_and_no_scan_sends_it(console: Console, shop: Shop) -> None:
    depot, mug, tea = unique("depot"), unique("mug"), unique("tea")
    for sku in (mug, tea):
        shop.count(sku, 5, depot)
    order_id = shop.submit(mug, lines=[line(mug, 1), line(tea, 3)])
    shop.pay(order_id).ok()
    console.sign_in_as("warehouse", f"/pick/{depot}")
    console.fill("Scan or type an order id", order_id, Keys.ENTER)
    wait_for_value(console.focus, "Scan or type a SKU", "the focus")
    console.press(mug, Keys.ENTER, Keys.ENTER, mug, Keys.ENTER)
    console.see(f"One too many: {mug} needs only 1.", ".refused")
    console.press("nonsense", Keys.ENTER)
    console.see("nonsense is not in this order.", ".refused")
    console.press(tea.upper(), Keys.ENTER)
    console.see(f"is not in this order, but {tea} is.", ".refused")
    console.fill("Tracking (optional)", "RM-1", Keys.ENTER)
    for control in (console.control("Mark as shipped"), console.field("Leaves from")):
        console.run("arguments[0].focus()", control)
        console.press(tea, Keys.ENTER)
    console.see(f"{tea}: 2 of 3", ".scanned")
    console.see(f"Stays open\n1\xa0×\xa0{tea}", ".preview")
    assert shop.order.ok("Get", order_id=order_id)["shipped_at_ms"] == 0

    keys = ActionChains(console.driver)
    keys.key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
    console.see("It has 1 unit still open.", "#toast")
    console.see("1 order, 1 unit.")
    assert console.focus() == "Scan or type an order id"
    shop.wait_for_level(tea, 3, 1, depot)
    console.click(order_id)
    console.see("Tracking RM-1\nby wanda", ".timeline")


def test_a_packer_sees_another_parcel_and_ships_from_elsewhere(
    console: Console, shop: Shop
) -> None:
    sku, depot = shop.new_sku(3), unique("depot")
    order_id = shop.submit(sku, 3)
    shop.count(sku, 1, depot)
    shop.pay(order_id).ok()
    console.sign_in_as("warehouse", order_address(order_id))
    console.click("Ship")
    console.click("Pack all")
    shop.order.ok("Ship", order_id=order_id, change_id="one", lines=[{"sku": sku, "quantity": 1}])
    console.click("Mark as shipped")
    console.see(f"Partly shipped. 1\xa0×\xa0{sku} from main.", ".preview")
    console.click("Pack all")
    console.run("arguments[0].value = arguments[1]", console.field("Leaves from"), depot)
    console.fill("Tracking (optional)", "DHL-2")
    console.see(f"Frees\n2\xa0×\xa0{sku} in main", ".preview")
    console.see(f"{depot} has only 1 {sku} on hand.", ".preview")
    console.click("Mark as shipped")
    console.see("It is complete.", "#toast")
    shop.wait_for_level(sku, 2, 0)
    shop.wait_for_level(sku, -1, 0, depot)


def test_held_units_that_are_not_on_hand_ship_only_after_a_warning(
    console: Console, shop: Shop
) -> None:
    sku = shop.new_sku(2)
    order_id = shop.submit(sku, 2)
    shop.pay(order_id).ok()
    console.sign_in_as("warehouse", order_address(order_id))
    console.click("Ship")
    console.click("Pack all")
    console.see("the order is complete", ".preview")
    shop.count(sku, 1)
    console.click("Mark as shipped")
    console.see("Nothing was sent yet. Read the warning", "dialog")
    console.see(f"main has only 1 {sku} on hand.", ".preview")
    assert shop.order.ok("Get", order_id=order_id)["state"] == "PAID"
