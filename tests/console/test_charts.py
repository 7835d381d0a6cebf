import re

from browser import Console, sku_address
from support.shop import Shop
from support.waiting import now_ms

HOUR_MS = 3_600_000
LINES = "return [...document.querySelectorAll('.chart .line')].map((at) => at.getAttribute('d'))"


def test_a_quiet_warehouse_stays_on_the_chart(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(7, warehouse="quiet")
    for _ in range(201):
        shop.adjust(sku, 1).ok()
    console.go(sku_address(sku))
    console.see("latest 200 movements\nmain\nquiet", "figcaption")


def test_a_backdated_movement_is_drawn_when_it_happened(console: Console, shop: Shop) -> None:
    sku = shop.new_sku(10, counted_at_ms=now_ms() - 100 * HOUR_MS)
    shop.adjust(sku, -4, happened_at_ms=now_ms() - 25 * HOUR_MS).ok()
    shop.adjust(sku, -2, happened_at_ms=now_ms() - 50 * HOUR_MS).ok()
    console.go(sku_address(sku))
    console.see("On hand", "figcaption")
    [path] = console.run(LINES)
    # From 10 to 8 half way along, and then to 4. The present is at 98.
    assert [int(float(n) + 0.1) for n in re.findall(r"[\d.]+", path)] == [0, 0, 49, 20, 73, 60, 100]


def test_the_rate_has_a_gap_where_it_was_not_measured(console: Console) -> None:
    console.go("/")
    console.see("Orders a minute")
    console.go("/nowhere")
    console.run("const realNow = Date.now; window.Date.now = () => realNow() + 300_000")
    console.go("/")
    console.see("Orders a minute")
    [path] = console.run(LINES)
    assert path.count("M") >= 2
