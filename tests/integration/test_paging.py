"""The four lists: their order, filters and page tokens."""

import pytest

from checks import assert_invalid, order_in_state
from support.database import Database
from support.shop import line, new_order, unique
from support.waiting import now_ms, wait_for_clock

LISTS = ["orders", "levels", "reservations", "movements"]


def ids(rows):
    return [row["order_id"] for row in rows]


def fill(shop, kind, name, count):
    """Adds rows to the list that `name` selects. Many of them share a millisecond."""
    if kind == "levels":
        batch = unique("")
        counts = [{"sku": f"{name}{batch}{n // 3}", "warehouse": f"w{n % 3}", "on_hand": n}
                  for n in range(count)]
        shop.stock.ok("Count", change_id=unique("count"), counts=counts)
    elif kind == "movements":
        counts = [{"sku": name, "warehouse": unique("w"), "on_hand": n} for n in range(count)]
        shop.stock.ok("Count", change_id=unique("count"), counts=counts)
    else:
        shop.adjust(name, count).ok()
        orders = [new_order(name, customer_id=name) for _ in range(count)]
        for reply in shop.order.call_all("Submit", orders):
            reply.ok()


def query(shop, kind, name):
    return {
        "orders": (shop.order, "List", {"customer_id": name}),
        "levels": (shop.stock, "List", {"prefix": name}),
        "reservations": (shop.stock, "ListReservations", {"sku": name}),
        "movements": (shop.stock, "History", {"sku": name}),
    }[kind]


@pytest.mark.parametrize("kind", LISTS)
def test_pages_of_any_size_hold_every_row_once(shop, kind):
    name = unique("list")
    fill(shop, kind, name, 120)
    client, method, filters = query(shop, kind, name)
    whole = client.rows(method, kind, page_size=1000, **filters)
    assert len({repr(row) for row in whole}) == len(whole) == 120
    for page_size in (0, 1, 7, 60, 120):
        pages = list(client.pages(method, kind, page_size=page_size, **filters))
        assert max(map(len, pages)) <= (page_size or 100)
        assert sum(pages, []) == whole


@pytest.mark.parametrize("kind", LISTS)
def test_rows_added_between_pages_neither_repeat_nor_hide_any(shop, kind):
    name = unique("list")
    fill(shop, kind, name, 12)
    client, method, filters = query(shop, kind, name)
    original = client.rows(method, kind, **filters)
    pages = client.pages(method, kind, page_size=5, **filters)
    seen = next(pages)
    fill(shop, kind, name, 6)
    seen += sum(pages, [])
    assert [row for row in seen if row in original] == original


@pytest.mark.parametrize("token", ["!", "not a token", "A" * 5000], ids=["short", "words", "long"])
@pytest.mark.parametrize("kind", LISTS)
def test_a_made_up_page_token_is_refused(shop, kind, token):
    client, method, filters = query(shop, kind, "anything")
    assert_invalid(client.call(method, page_token=token, **filters), "page_token")


def test_orders_and_reservations_come_newest_first(shop):
    sku = shop.new_sku(10)
    submitted = []
    # Ids in no order, so that only the time can sort them.
    for letter in "cadb":
        submitted.append(shop.submit(sku, order_id=unique(letter), customer_id=sku))
        wait_for_clock(now_ms() + 1)
    newest_first = submitted[::-1]
    assert ids(shop.order.rows("List", "orders", customer_id=sku)) == newest_first
    assert ids(shop.order.ok("List", page_size=4)["orders"]) == newest_first
    assert ids(shop.stock.rows("ListReservations", "reservations", sku=sku)) == newest_first
    assert ids(shop.stock.ok("ListReservations", page_size=4)["reservations"]) == newest_first


def test_reservations_can_come_oldest_first_under_any_filter_and_page_size(shop):
    sku = unique("sku")
    shop.count(sku, 1, "east")
    shop.count(sku, 100, "west")
    # The first is split across two warehouses. Their ids are in no order.
    submitted = [shop.submit(sku, 101)]
    shop.adjust(sku, 100).ok()
    for letter in "cadb":
        wait_for_clock(now_ms() + 2)
        submitted.append(shop.submit(sku, order_id=unique(letter)))
    shop.order.ok("Cancel", order_id=submitted[2])
    shop.wait_for_reservation(submitted[2], "RELEASED")
    assert ids(shop.stock.rows("ListReservations", "reservations", sku=sku,
                               oldest_first=True)) == submitted
    # Many of these share a millisecond.
    fill(shop, "reservations", sku, 12)

    for filters, sizes in [({"sku": sku}, (1, 5)), ({"sku": sku, "state": "LOCKED"}, (1, 5)),
                           ({"state": "LOCKED"}, (11,)), ({}, (11,))]:
        newest_first = shop.stock.rows("ListReservations", "reservations", **filters)
        for page_size in sizes:
            assert shop.stock.rows("ListReservations", "reservations", oldest_first=True,
                                   page_size=page_size, **filters) == newest_first[::-1]


def test_orders_are_filtered_by_state_and_customer(shop):
    sku, ann = shop.new_sku(10), unique("ann")
    unpaid, paid = shop.submit(sku, customer_id=ann), shop.submit(sku, customer_id=ann)
    shop.pay(paid).ok()
    strangers = order_in_state(shop, "PAID", sku)

    assert ids(shop.order.rows("List", "orders", customer_id=ann, state="UNPAID")) == [unpaid]
    assert shop.order.rows("List", "orders", customer_id=ann, state="PAID") == [
        shop.order.ok("Get", order_id=paid)]
    assert shop.order.rows("List", "orders", customer_id=ann, state="SHIPPED") == []
    all_paid = shop.order.rows("List", "orders", state="PAID")
    assert {order["state"] for order in all_paid} == {"PAID"}
    assert {paid, strangers} <= set(ids(all_paid))


def test_reservations_are_filtered_by_state_and_sku(shop):
    sku, other = shop.new_sku(1, warehouse="east"), shop.new_sku(10)
    shop.count(sku, 3, "west")
    released = order_in_state(shop, "CANCELLED", sku)
    deducted = order_in_state(shop, "SHIPPED", other)
    # Split across two warehouses, and still listed once.
    locked = shop.submit(sku, lines=[line(sku, 4), line(other)])

    def listed(**filters):
        return shop.stock.rows("ListReservations", "reservations", **filters)

    assert listed(sku=sku, state="LOCKED") == [shop.stock.ok("GetReservation", order_id=locked)]
    assert ids(listed(sku=sku, state="RELEASED")) == [released]
    assert listed(sku=sku, state="DEDUCTED") == []
    assert set(ids(listed(sku=other))) == {deducted, locked}
    assert {row["state"] for row in listed(state="DEDUCTED")} == {"DEDUCTED"}
    assert deducted in ids(listed(state="DEDUCTED"))


@pytest.mark.parametrize("prefix", ["", "a", "A", "a%", "a_", "a\\", "é", "BANK ", "z"])
def test_a_prefix_is_plain_bytes_and_levels_are_sorted(shop, prefix):
    stem = unique("sku")
    names = ["a", "ab", "Ab", "a%b", "a_b", "a\\b", "a🍣", "b", "e", "éa", "BANK FEE", "BANKS"]
    levels = [(stem + name, warehouse) for name in names for warehouse in ("west", "North")]
    shop.stock.ok("Count", change_id=unique("count"), counts=[
        {"sku": sku, "warehouse": warehouse, "on_hand": 0} for sku, warehouse in levels])
    listed = shop.stock.rows("List", "levels", prefix=stem + prefix, page_size=3)
    assert [(level["sku"], level["warehouse"]) for level in listed] == sorted(
        level for level in levels if level[0].startswith(stem + prefix))


def test_one_warehouses_levels_are_listed_by_prefix_a_page_at_a_time(shop):
    stem, van = unique("sku"), unique("van")
    skus = [stem + name for name in ("a", "b1", "b2", "b3", "b4", "c")]
    shop.write("Count", counts=[{"sku": sku, "warehouse": warehouse, "on_hand": 0}
                                for sku in skus for warehouse in ("main", van, van + "2")]).ok()
    shop.remove(skus.pop(2), van).ok()
    shop.set_limit(skus[0], 1)
    levels = [shop.levels(sku)[van] for sku in skus]
    for page_size in (1, 2, 100):
        for prefix, expected in [("", levels), (stem + "b", levels[1:4]), (stem + "d", [])]:
            assert shop.stock.rows("List", "levels", warehouse=van, prefix=prefix,
                                   page_size=page_size) == expected
    assert shop.stock.rows("List", "levels", warehouse=van.upper()) == []


def test_a_page_of_one_warehouse_reads_few_rows(shop):
    stem, small, large = unique("sku"), unique("small"), unique("large")
    skus = [f"{stem}{number:04}" for number in range(3000)]
    shop.write("Receive", warehouse=large, lines=[*map(line, skus)]).ok()
    shop.write("Receive", warehouse=small, lines=[*map(line, skus[::1000])]).ok()
    far_on = shop.stock.ok("List", warehouse=large, page_size=1000)["next_page_token"]
    for filters, expected in [({"warehouse": small}, skus[::1000]),
                              ({"warehouse": small, "prefix": stem}, skus[::1000]),
                              ({"warehouse": large}, skus[:5]),
                              ({"warehouse": large, "prefix": stem + "2"}, skus[2000:2005]),
                              ({"warehouse": large, "page_token": far_on}, skus[1000:1005])]:
        before = shop.database.rows_read()
        page = shop.stock.ok("List", page_size=5, **filters)
        assert 0 < shop.database.rows_read() - before < 500, filters
        assert [level["sku"] for level in page["levels"]] == expected


@pytest.mark.parametrize("oldest_first", [False, True])
def test_a_filter_that_few_orders_match_reads_a_bounded_part_for_each_page(lab, oldest_first):
    lab.start_stock()
    lab.start_order()
    first = lab.submit(lab.new_sku(1, warehouse="van"), customer_id="market")
    common = lab.submit(lab.new_sku(1), customer_id="market")
    orders = Database(lab.order_db)
    own = {"order_id": "CONCAT('copy-', seq)"}
    values = ", ".join(own.get(name, name) for name, *_ in orders.query("SHOW COLUMNS FROM orders"))
    orders.query(f"INSERT INTO orders SELECT {values} FROM seq_1_to_45000, orders"
                 " WHERE order_id = %s", common)
    last = lab.submit(lab.new_sku(1, warehouse="van"), customer_id="market")
    lab.pay(first).ok()
    for filters, expected in [({"customer_id": "market", "state": "PAID"}, [first]),
                              ({"warehouse": "van"}, [last, first])]:
        found, before = [], lab.database.rows_read()
        for page in lab.order.pages("List", "orders", oldest_first=oldest_first, **filters):
            assert lab.database.rows_read() - before < 25_000, filters
            found, before = found + ids(page), lab.database.rows_read()
        assert found == (expected[::-1] if oldest_first else expected)
