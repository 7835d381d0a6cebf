"""A short tour, for each browser and for HTTPS."""

import pytest
from selenium.webdriver import Keys

from browser import NARROW_PHONE, Console, order_address, sku_address, token_of
from support.shop import Shop

MENU = "return [...document.querySelectorAll('#menu a')].map((link) => link.text)"


@pytest.mark.everywhere
def test_every_screen_loads_and_follows_a_write(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(1)
    order_id = shop.submit(sku)
    console.click("Sign out")
    console.fill("Token", token_of("admin"), Keys.ENTER)
    console.see("ada admin", "#caller")
    menu = console.run(MENU)
    assert len(menu) == 8
    for title in menu:
        console.click(title)
        console.see(title, "#menu [aria-current]")
        console.wait_until_loaded()
        assert console.text("h1") and not console.text(".failure"), title

    console.go(sku_address(sku))
    console.see("Sold out")
    shop.adjust(sku, 2).ok()
    console.see("2 units for sale")
    console.resize(*NARROW_PHONE)
    console.go(order_address(order_id))
    console.click("Cancel")
    console.fill("Reason (optional)", "Asked", Keys.ENTER)
    console.see("Cancelled", ".summary")
