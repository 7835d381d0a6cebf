from selenium.webdriver import Keys

from browser import Console, token_of
from support.shop import Shop


def test_only_staff_sign_in_and_the_link_is_kept(console: Console, shop: Shop) -> None:
    console.load("/stock")
    assert console.focus().startswith("Token")
    for token, message in [
        ("wrong", "token is wrong"), (shop.shop_token, "a shop’s token"),
        ("пароль", "is wrong"), (token_of("shop"), "a shop’s token"),
    ]:
        console.fill("Token", token, Keys.ENTER)
        console.see(message, "[role=alert]")
        assert console.run("return sessionStorage.length") == 0

    console.fill("Token", f" {shop.token} ", Keys.ENTER)
    console.see("Stock", "h1")
    console.driver.refresh()
    console.see("Stock", "h1")

    console.click("Sign out")
    console.see("Sign in", "h1")
    assert console.run("return sessionStorage.length + localStorage.length") == 0


def test_a_token_that_was_replaced_leads_back_to_signing_in(console: Console) -> None:
    console.load("/orders", "replaced")
    console.see("no longer accepted")
