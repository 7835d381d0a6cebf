"""Stock that sells by rules, or not at all."""

from browser import Console, order_address, sku_address
from support.shop import Shop, unique


def test_a_pre_order_is_no_fault_until_its_goods_are_not_coming(
    console: Console, shop: Shop
) -> None:
    sku = shop.new_sku(1)
    shop.set_rules(sku, incoming=10, backorder_limit=2)
    order_id = shop.submit(sku, 5)
    console.go(sku_address(sku))
    console.see("8 units for sale\n\n1 on hand, and orders hold 5. Pre-ordered or backordered: 4.",
                ".notice.good")
    console.see("main\nbackorders up to 2, expects 10\n", "[aria-label=Warehouses]")
    assert console.text(".short") == ""

    console.go(order_address(order_id))
    console.see("Backordered\n4 units", ".summary")
    console.see_rows("Reservation", [[sku, "main", "5", "4"]])

    shop.set_rules(sku, incoming=0)
    console.go(sku_address(sku))
    console.see("Held but missing: 2. Pre-ordered or backordered: 2.", ".notice.bad")
    console.see("2 short", ".short")

    shop.order.ok("Cancel", order_id=order_id)
    console.go(order_address(order_id))
    console.see("Stock released", ".timeline")
    assert "Backordered" not in console.text()


def test_goods_on_hand_may_be_sold_out_and_the_history_says_why(
    console: Console, shop: Shop
) -> None:
    sku, van, note = unique("sku"), unique("van"), unique("note")
    shop.set_limit(sku, 1)
    shop.set_warehouse(van, not_for_sale=True)
    shop.receive(sku, 5, change_id=note).ok()
    shop.transfer(sku, 3, "main", van).ok()
    shop.set_rules(sku, keep_back=4)
    shop.count(sku, 0, "typo")
    shop.remove(sku, "typo").ok()

    console.go(f"/stock?prefix={sku}")
    console.see_rows("Levels", [["2", "0", "0"], ["3", "0", "0"]], slice(2, None))
    console.see("main\nkeeps 4 back\n")
    console.see(f"{van}\nnot for sale\n")
    console.click(sku)
    console.see("Sold out\n\n5 on hand, and orders hold none. Kept back: 2. Not for sale: 3.")
    console.wait_until_loaded()
    assert [[row[0], *row[2:]] for row in console.rows("History")] == [
        ["Removed", "typo", "0", "0"],
        ["Counted 0", "typo", "0", "0"],
        ["Rules · kept back 0 to 4", "main", "0", "2"],
        ["Moved from main", van, "+3", "3"],
        [f"Moved to {van}", "main", "-3", "2"],
        [f"Received {note}", "main", "+5", "5"],
        ["Limit · for each customer 0 to 1", "all", "", ""],
    ]
    assert console.run("return document.querySelectorAll('.chart .line').length") == 3


def test_a_level_below_zero_is_explained(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(0)
    shop.set_rules(sku, backorder_limit=3)
    shop.sell(sku, 3)
    console.go(sku_address(sku))
    console.see("orders hold none.\n\nmain has sent out 3 units more than was ever booked in.")
