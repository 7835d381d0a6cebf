import pytest
from selenium.webdriver import Keys

from browser import Console, sku_address
from support.shop import Shop, unique


def test_a_search_is_paged_and_linkable(console: Console, shop: Shop) -> None:
    prefix = unique("mug")
    skus = [f"{prefix}-{number:02}" for number in range(30)]
    shop.stock.ok("Count", change_id=prefix, counts=[{"sku": sku, "on_hand": 1} for sku in skus])
    first, second = [[sku] for sku in skus[:25]], [[sku] for sku in skus[25:]]

    console.click("Stock")
    console.fill("SKU starts with", prefix, Keys.ENTER)
    console.see_rows("Levels", first, slice(1))
    console.click("Next")
    console.see_rows("Levels", second, slice(1))
    console.click("Previous")
    console.see_rows("Levels", first, slice(1))
    console.driver.back()
    console.driver.refresh()
    console.see_rows("Levels", second, slice(1))

    console.fill("SKU starts with", "nothing", Keys.ENTER)
    console.see("No SKU starts with “nothing”")
    console.driver.back()
    console.see_rows("Levels", second, slice(1))
    assert console.field("SKU starts with").get_property("value") == prefix


def test_a_sold_out_sku_names_its_holders(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(10)
    shop.count(sku, 4, "north")
    shipped = shop.sell(sku, 2)
    paid = shop.submit(sku, 7, customer_id="ann")
    shop.pay(paid).ok()
    unpaid = shop.submit(sku, 4, pay_window_ms=5 * 3_600_000)
    orphan = shop.orphan(sku, 1)

    console.go(sku_address(sku))
    console.see("Sold out\n\n12 on hand, and orders hold 12.")
    console.see_rows("Warehouses", [["main", "8", "8", "0"], ["north", "4", "4", "0"]], slice(4))
    console.wait_until_loaded()
    assert sorted(console.rows("Held by")) == sorted([
        [orphan, "No order", "", "main", "1", "at its check"],
        [unpaid, "Unpaid", "", "north", "4", "in 5 hours"],
        [paid, "Paid", "ann", "main", "7", "held until shipped"],
    ])
    assert [[row[0], *row[2:]] for row in console.rows("History")] == [
        [f"Shipped {shipped}", "main", "-2", "8"],
        ["Counted 4", "north", "+4", "4"],
        ["Counted 10", "main", "+10", "10"],
    ]
    assert console.run("return document.querySelectorAll('.chart .line').length") == 2


@pytest.mark.parametrize("text", ["<img src=x onerror=alert(1)>", "a/b?c=d#e%2F+f &  é", "../%"])
def test_any_name_shows_as_text_and_links(console: Console, shop: Shop, text: str) -> None:
    shop.count(text, 5, text)
    shop.submit(text, order_id=text, customer_id=text, note=text, currency=text)

    console.click("Stock")
    console.fill("SKU starts with", text, Keys.ENTER)
    console.see_rows("Levels", [[text, text, "5", "1", "4"]])
    console.click(text)
    console.see_rows("Held by", [[text, "Unpaid", text, text]], slice(4))
    assert console.text("h1") == text
    console.click(text)
    console.see(f"Note: {text}")
    console.driver.refresh()
    console.click("Cancel")
    console.fill("Reason (optional)", text, Keys.ENTER)
    console.see(f"Cancelled\n{text}", ".timeline")
    console.see("Stock released", ".timeline")
    assert console.run("return document.querySelector('main img')") is None
    console.click(text)
    console.see_rows("Orders", [[text, "Cancelled"]], slice(2))


def test_a_sku_that_a_url_cannot_hold_is_explained(console: Console) -> None:
    console.go(sku_address(".."))
    console.see("A browser cannot ask for “..”")


def test_an_adjustment_can_be_corrected_after_a_refusal(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(10)
    console.go(sku_address(sku))
    console.adjust("Remove", 11)
    console.see("too few to take 11", "dialog [role=alert]")
    console.fill("Units", "3", Keys.ENTER)
    console.see("7 units for sale")
    console.see("Adjustment · Dropped")
    assert shop.level(sku) == (7, 0)


def test_a_new_sku_goes_to_the_only_warehouse(console: Console, shop: Shop) -> None:
    shop.count(unique("other"), 1, "!first")
    # The page learns of only this one, whatever other tests have made.
    console.run("""
        const realFetch = fetch;
        window.fetch = async (url, options) => url.includes("/warehouses")
            ? Response.json({warehouses: [{warehouse: "!first"}], next_page_token: ""})
            : realFetch(url, options);
    """)
    console.go(sku_address(unique("new")))
    console.see("No warehouse has this SKU")
    console.adjust("Add", 2)
    console.see_rows("Warehouses", [["!first", "2", "0", "2", "never"]])


def test_a_warehouse_is_never_guessed(console: Console, shop: Shop) -> None:
    for warehouse in ("main", "west-yard"):
        shop.count(unique("other"), 1, warehouse)
    console.go(sku_address(unique("new")))
    console.click("Count")
    assert console.field("Warehouse").get_property("value") == ""
    console.fill("Warehouse", "west-yard")
    console.fill("Units counted", "2", Keys.ENTER)
    console.see_rows("Warehouses", [["west-yard", "2"]], slice(2))
