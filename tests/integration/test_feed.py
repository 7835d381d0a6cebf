"""What the two feeds tell, and how a reader pages through them."""

import pytest

from checks import DAY_MS, assert_invalid, largest_order, order_in_state, pick
from support.broker import STOCK_EXCHANGE
from support.database import Database
from support.feed import LONG_WAIT_MS, Reader, versions
from support.sale import Sale, units
from support.shop import line, new_order, unique
from support.waiting import now_ms, wait_for_value


@pytest.fixture
def orders(shop):
    return Reader.from_now(shop.order)


@pytest.fixture
def stock(shop):
    return Reader.from_now(shop.stock)


def told(reader, sku):
    """The kinds of a SKU's new events."""
    return [each["kind"].removeprefix("stock.") for each in reader.catch_up()
            if each["level"]["sku"] == sku]


def count_all(shop, skus, on_hand, warehouse="main"):
    shop.stock.ok("Count", change_id=unique("count"), counts=[
        {"sku": sku, "warehouse": warehouse, "on_hand": on_hand} for sku in skus])


def test_each_version_is_one_event_with_the_whole_order_and_a_repeat_is_none(shop, orders):
    sku, began_ms = shop.new_sku(10), now_ms()
    order = new_order(sku, 3, customer_id="ann")
    steps = [
        ("order.created", "Submit", order),
        ("order.extended", "Extend", {"expires_at_ms": now_ms() + DAY_MS}),
        ("order.amended", "Amend", {"change_id": "a", "add": [line(sku)]}),
        ("order.confirmed", "Confirm", {}),
        ("order.paid", "Pay", {"payment_id": "p"}),
        ("order.partly_shipped", "Ship", {"change_id": "s", "lines": [units(sku, 1)]}),
        ("order.shipped", "Ship", {}),
        ("order.returned", "Return", {"change_id": "r", "lines": [units(sku, 1)]}),
    ]
    expected = []
    for kind, method, body in steps:
        body = body | {"order_id": order["order_id"]}
        expected.append((kind, shop.order.ok(method, **body)))
        shop.order.ok(method, **body)
    assert shop.order.call("Cancel", order_id=order["order_id"]).code != "OK"
    assert shop.order.call("Submit", **new_order(sku, 99)).outcome == "OUT_OF_STOCK"

    events = orders.catch_up()
    assert [pick(each, "kind", "order") for each in events] == expected
    assert len({each["id"] for each in events}) == len(steps)
    assert all(began_ms <= each["at_ms"] <= now_ms() for each in events)


@pytest.mark.parametrize("state, kinds", [
    ("CANCELLED", ["order.created", "order.cancelled"]),
    ("EXPIRED", ["order.created", "order.expired"]),
    ("ABORTED", ["order.aborted"]),
])
def test_a_void_order_says_how_it_ended(shop, orders, state, kinds):
    order_id = order_in_state(shop, state, shop.new_sku(1))
    events = orders.catch_up()
    assert [each["kind"] for each in events] == kinds
    assert events[-1]["order"] == shop.order.ok("Get", order_id=order_id)


def test_a_level_has_an_event_for_each_line_that_it_crosses_also_on_the_broker(shop, stock):
    inbox = shop.broker.tap(STOCK_EXCHANGE)
    sku = shop.new_sku(5)
    assert told(stock, sku) == ["back"]
    shop.set_rules(sku, low_at=2)
    shipped = Sale.paid(shop, line(sku, 2))
    assert told(stock, sku) == []
    cancelled = Sale(shop, line(sku))
    assert told(stock, sku) == ["low"]
    Sale(shop, line(sku, 2))
    assert told(stock, sku) == ["sold_out"]
    assert stock.events[-1]["level"] == shop.levels(sku)["main"]

    # A shipment frees its units and deducts them, which puts none on sale.
    shipped.ship(units(sku, 1)).ok()
    shipped.ship().ok()
    assert (shipped.level(sku), told(stock, sku)) == ((3, 3), [])
    shop.count(sku, 2)
    assert told(stock, sku) == ["short"]
    shop.count(sku, 1)
    shop.write("Receive", lines=[line(sku, 9)], dry_run=True).ok()
    shop.receive(sku, 2).ok()
    assert told(stock, sku) == []
    cancelled.call("Cancel").ok()
    assert (cancelled.level(sku), told(stock, sku)) == ((3, 2), ["back"])

    def on_the_broker():
        return {(message.routing_key, str(level)) for message in inbox.messages(sku)
                for level in message.body["levels"] if level["sku"] == sku}

    wait_for_value(on_the_broker, {(each["kind"], str(each["level"])) for each in stock.events
                                   if each["level"]["sku"] == sku}, "the broker's events")
    shop.broker.close()


def test_each_kind_of_write_can_sell_a_level_out_or_bring_it_back(shop, stock):
    sku = shop.new_sku(1)
    sale = Sale.shipped(shop, line(sku))
    assert told(stock, sku) == ["back", "sold_out"]
    sale.take_back(units(sku, 1)).ok()
    assert (sale.level(sku), told(stock, sku)) == ((1, 0), ["back"])
    shop.set_rules(sku, keep_back=1)
    shop.set_rules(sku, keep_back=0)
    shop.adjust(sku, -1).ok()
    shop.set_rules(sku, incoming=1)
    assert told(stock, sku) == ["sold_out", "back"] * 2
    shop.receive(sku, 1).ok()
    shop.count(sku, 0, "depot")
    assert told(stock, sku) == []
    shop.transfer(sku, 1, "main", "depot").ok()
    assert {each["level"]["warehouse"]: each["kind"] for each in stock.catch_up()} == {
        "main": "stock.sold_out", "depot": "stock.back"}
    shop.set_rules(sku, backorder_limit=1)
    shop.remove(sku).ok()
    assert told(stock, sku) == ["back", "sold_out"]


def test_a_warehouse_that_goes_off_sale_and_on_tells_of_each_level_once(shop):
    warehouse = unique("yard")
    skus = [f"{warehouse}-{number:04}" for number in range(1200)]
    count_all(shop, skus[:600], 2, warehouse)
    count_all(shop, skus[600:], 2, warehouse)
    count_all(shop, [f"{warehouse}-empty"], 0, warehouse)
    reader = Reader.from_now(shop.stock)
    for not_for_sale, kind, sellable in [(True, "stock.sold_out", 0), (False, "stock.back", 3)]:
        shop.set_warehouse(warehouse, not_for_sale=not_for_sale)
        # This one changes before its turn, or else while the others are told.
        shop.count(skus[-1], 3, warehouse)
        events = reader.wait_for(len(skus))
        assert sorted((each["level"]["sku"], each["kind"]) for each in events) == [
            (sku, kind) for sku in skus]
        assert {each["level"]["sellable"] for each in events} <= {sellable, min(sellable, 2)}
    shop.set_warehouse(warehouse, priority=1)
    assert reader.catch_up() == []


def test_pages_of_any_size_give_the_same_events_even_from_the_middle_of_a_commit(shop, stock):
    start, skus = stock.cursor, sorted(unique("sku") for _ in range(600))
    count_all(shop, skus, 1)
    assert len(stock.page()) == 100
    stock.catch_up(page_size=1000)
    assert [each["level"]["sku"] for each in stock.events] == skus
    assert len({each["id"] for each in stock.events}) == len(skus)
    for page_size in (7, 255, 256, 257):
        reader = Reader(shop.stock, start)
        assert len(reader.page(page_size=page_size)) == page_size
        reader.catch_up(page_size=page_size)
        assert (reader.events, reader.cursor) == (stock.events, stock.cursor)
    assert Reader(shop.stock).catch_up(page_size=1000)[-len(skus):] == stock.events


def test_large_orders_come_whole_on_shorter_pages(shop, orders):
    sku = unique("sku").ljust(128, "x")
    shop.count(sku, 100_000)
    saved = [shop.order.ok("Submit", **order) for _ in range(8)
             for order in (largest_order(sku), new_order(sku))]
    assert 0 < len(orders.page(page_size=1000)) < len(saved)
    orders.catch_up(page_size=1000)
    assert [each["order"] for each in orders.events] == saved


def test_from_now_leaves_out_all_that_has_committed(shop):
    count_all(shop, [unique("sku") for _ in range(3)], 1)
    page = shop.stock.ok("Events", from_now=True, page_size=1)
    assert page["events"] == Reader(shop.stock, page["cursor"]).catch_up() == []


def test_a_long_poll_ends_with_the_next_event_or_empty_after_its_wait(shop, orders):
    sku = shop.new_sku(9)
    before = shop.submit(sku)
    late = Reader.from_now(shop.order)
    assert versions(orders.page(wait_ms=LONG_WAIT_MS)) == [(before, 1)]

    began_ms, cursor = now_ms(), orders.cursor
    assert (orders.page(wait_ms=300), orders.cursor) == ([], cursor)
    assert now_ms() - began_ms >= 299

    polls = [(reader, reader.start(wait_ms=LONG_WAIT_MS)) for reader in (orders, late)]
    after = shop.submit(sku)
    for reader, poll in polls:
        assert versions(reader.take(poll.reply())) == [(after, 1)]


def test_a_bad_request_names_its_field(shop, orders, stock):
    for field, body in [
        ("after", {"after": "yesterday"}), ("after", {"after": stock.cursor}),
        ("from_now", {"after": orders.cursor, "from_now": True}),
        ("page_size", {"page_size": -1}), ("page_size", {"page_size": 1001}),
        ("wait_ms", {"wait_ms": -1}), ("wait_ms", {"wait_ms": 60_001}),
    ]:
        assert_invalid(shop.order.call("Events", **body), field)
    for field, body in [("name", {"name": ""}), ("holder", {"holder": "x" * 65}),
                        ("cursor", {"cursor": stock.cursor})]:
        assert_invalid(shop.order.call("Bookmark", **{"name": "n", "holder": "h"} | body), field)


@pytest.mark.parametrize("service", ["order", "stock"])
def test_a_bookmark_has_one_holder_until_it_is_released_or_its_lease_ends(shop, service):
    def ask(holder, name=unique("reader"), **fields):
        return pick(client.ok("Bookmark", name=name, holder=holder, **fields), "is_held", "cursor")

    client = getattr(shop, service)
    first = Reader.from_now(client).cursor
    shop.submit(shop.new_sku(1))
    second = Reader.from_now(client).cursor
    assert first != second
    assert ask("a") == (True, "")
    assert ask("a", cursor=first) == (True, first)
    assert ask("b", cursor=second) == ask("b", release=True) == ask("b") == (False, first)
    assert ask("b", name=unique("other")) == (True, "")
    assert ask("a", cursor=second, release=True) == (False, second)
    assert ask("b") == (True, second)

    Database(getattr(shop, f"{service}_db")).query(
        "UPDATE bookmarks SET held_until_ms = held_until_ms - 5000")
    assert ask("a") == (True, second)
    assert ask("b", cursor=first) == (False, second)
