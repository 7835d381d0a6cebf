"""The lists that staff work from: levels that need care, the oldest orders, and limits."""

from checks import assert_invalid, moment, pick
from support.sale import Sale
from support.shop import line, unique


def test_a_level_is_listed_as_low_or_short_for_as_long_as_it_is(shop):
    def listed(concern, **filters):
        levels = shop.stock.rows("List", "levels", prefix=prefix, concern=concern, page_size=1,
                                 **filters)
        return [f"{each['sku'].removeprefix(prefix)}@{each['warehouse']}" for each in levels]

    prefix = unique("sku")
    a, b, c, d = (prefix + letter for letter in "abcd")
    for sku in (a, b, c):
        shop.count(sku, 5)
        shop.set_rules(sku, low_at=2)
    shop.count(d, 0)
    assert listed("LOW") == listed("SHORT") == []

    sale = Sale(shop, line(a, 3), line(b, 4), line(c, 2))
    shop.count(b, 3)
    shop.count(a, 1, "depot")
    shop.set_rules(a, "depot", low_at=1)
    assert (listed("LOW"), listed("SHORT")) == (["a@depot", "a@main"], ["b@main"])
    assert (listed("LOW", warehouse="depot"), listed("SHORT", warehouse="depot")) == (
        ["a@depot"], [])

    shop.set_rules(b, backorder_limit=1)
    shop.count(a, 0, "depot")
    shop.remove(a, "depot").ok()
    assert (listed("LOW"), listed("SHORT")) == (["a@main", "b@main"], [])
    sale.call("Cancel").ok()
    sale.wait_for_stock()
    assert listed("LOW") == []
    assert_invalid(shop.stock.call("List", concern="URGENT"), "concern")


def test_orders_are_listed_oldest_first_with_any_filter(shop):
    def listed(**filters):
        def read(**order):
            return [each["order_id"] for each in shop.order.rows(
                "List", "orders", page_size=2, **{"created_from_ms": times[0]} | filters | order)]

        oldest_first = read(oldest_first=True)
        assert read() == oldest_first[::-1]
        return [ids.index(order_id) for order_id in oldest_first]

    sku, customer = shop.new_sku(10), unique("customer")
    shop.count(sku, 10, "depot")
    times, ids = [], []
    for number in range(7):
        times.append(moment())
        sale = Sale(shop, line(sku, 1, 100), customer_id=customer if number < 5 else "other",
                    warehouses=["depot" if number % 2 else "main"])
        if number % 3:
            sale.call("Pay" if number % 3 == 1 else "Confirm").ok()
        ids.append(sale.id)
    assert listed() == [0, 1, 2, 3, 4, 5, 6]
    assert listed(customer_id=customer) == [0, 1, 2, 3, 4]
    assert listed(warehouse="depot") == [1, 3, 5]
    assert listed(state="PAID") == [1, 4]
    assert listed(state="PAID", warehouse="main") == [4]
    assert listed(owing=True) == [0, 2, 3, 5, 6]
    assert listed(created_from_ms=times[1], created_before_ms=times[6]) == [1, 2, 3, 4, 5]


def test_only_the_limits_in_force_are_listed(shop):
    def listed():
        return [pick(each, "sku", "per_customer")
                for each in shop.stock.rows("ListLimits", "limits", page_size=2)]

    skus = sorted(shop.new_sku(1) for _ in range(4))
    assert listed() == []
    for number, sku in enumerate(skus, 1):
        shop.set_limit(sku, number)
    shop.set_limit(skus[1], 0)
    assert listed() == [(skus[0], 1), (skus[2], 3), (skus[3], 4)]
    shop.set_limit(skus[1], 9)
    assert listed()[1] == (skus[1], 9)
    assert shop.availability(skus[1], customer_id="ann")["sellable"] == 1
