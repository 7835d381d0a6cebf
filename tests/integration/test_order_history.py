"""What an order's changes leave to be read: History, the events, and List's filters."""

from checks import DAY_MS, assert_invalid, given, moment, pick
from support.broker import ORDER_EXCHANGE
from support.sale import Sale, postage, units
from support.shop import line, unique
from support.waiting import now_ms, wait_for_value


def assert_events(inbox, sale, expected):
    """`expected` has a routing key and an Order for each version."""
    def events():
        found = {(order["version"], message.routing_key): order
                 for message in inbox.messages(sale.id) for order in message.body["orders"]
                 if order["order_id"] == sale.id}
        return [(key, order) for (_, key), order in sorted(found.items())]

    wait_for_value(events, expected, "the order's events")


def test_each_change_has_one_version_one_event_and_one_entry_that_says_what_changed(shop):
    inbox = shop.broker.tap(ORDER_EXCHANGE)
    mug, jug = shop.new_sku(10), shop.new_sku(10)
    shop.count(mug, 10, "west")
    began_ms = now_ms()
    sale = Sale(shop, line(mug, 5, 100), postage(50))
    later_ms, left_ms = now_ms() + DAY_MS, moment()
    part, damaged = units(mug, 2, warehouse="west"), units(mug, 2, damaged=1)
    # A request, its routing key, and the rest of its entry.
    steps = [
        ("Extend", {"expires_at_ms": later_ms}, "order.extended", {"expires_at_ms": later_ms}),
        ("Confirm", {}, "order.confirmed", {}),
        ("Ship", {"change_id": "a", "lines": [part], "tracking": "T1", "shipped_at_ms": left_ms},
         "order.partly_shipped",
         {"change_id": "a", "lines": [part], "tracking": "T1", "happened_at_ms": left_ms}),
        ("Amend", {"change_id": "b", "add": [line(jug, 1, 7)], "remove": [units(mug, 1)],
                   "reason": "by phone"}, "order.amended",
         {"change_id": "b", "added": [line(jug, 1, 7)], "removed": [line(mug, 1, 100)],
          "reason": "by phone"}),
        ("Pay", {"payment_id": "p"}, "order.paid", {"payment_id": "p"}),
        ("Return", {"change_id": "c", "lines": [damaged], "returned_at_ms": left_ms + 1,
                    "reason": "chipped"}, "order.returned",
         {"change_id": "c", "lines": [damaged | {"warehouse": "west"}], "reason": "chipped",
          "happened_at_ms": left_ms + 1}),
        ("Ship", {"tracking": "T2", "shipped_at_ms": left_ms + 1}, "order.shipped",
         {"tracking": "T2", "happened_at_ms": left_ms + 1, "lines": sorted(
             [units(mug, 2, warehouse="main"), units(jug, 1, warehouse="main")],
             key=lambda each: each["sku"])}),
    ]
    events = [("order.created", sale.submitted)]
    details = [{"added": list(sale.request["lines"]),
                "expires_at_ms": sale.submitted["expires_at_ms"]}]
    for method, body, key, detail in steps:
        events.append((key, sale.call(method, **body).ok()))
        details.append(detail)
        assert sale.call(method, **body).ok() == events[-1][1]
    assert_events(inbox, sale, events)
    shop.broker.close()

    entries = given(sale.history())
    times = [began_ms, *(entry.pop("at_ms") for entry in entries), now_ms()]
    assert times == sorted(times)
    assert entries == [
        {"version": version, "kind": key, "state": order["state"], "total": order["total"]} | detail
        for version, ((key, order), detail) in enumerate(zip(events, details), start=1)]
    pages = list(shop.order.pages("History", "entries", order_id=sale.id, page_size=3))
    assert (list(map(len, pages)), sum(pages, [])) == ([3, 3, 2], sale.history())


def test_a_revival_is_a_payment_and_removing_the_rest_is_an_amendment(shop):
    inbox = shop.broker.tap(ORDER_EXCHANGE)
    sku = shop.new_sku(10)
    sale = Sale.expired(shop, line(sku, 3))
    events = [("order.created", sale.submitted), ("order.expired", sale.get()),
              ("order.paid", sale.revive().ok()),
              ("order.partly_shipped", sale.ship(units(sku, 1)).ok())]
    assert sale.ship(units(sku, 3)).outcome == "MORE_THAN_OPEN"
    events.append(("order.amended", sale.amend(remove=[units(sku, 2)]).ok()))
    assert_events(inbox, sale, events)
    shop.broker.close()
    assert [pick(each, "kind", "state", "revived") for each in sale.history()] == [
        (key, order["state"], key == "order.paid") for key, order in events]


def test_a_plain_order_has_a_history_too(shop):
    sku = shop.new_sku(10)
    shipped, cancelled = Sale.shipped(shop, line(sku, 2, 100)), Sale(shop, line(sku))
    created, paid, left = shipped.history()
    order = shipped.get()
    assert pick(created, "kind", "at_ms", "added") == (
        "order.created", order["created_at_ms"], order["lines"])
    assert pick(paid, "kind", "at_ms", "payment_id") == (
        "order.paid", order["paid_at_ms"], order["payment_id"])
    assert pick(left, "kind", "happened_at_ms") == ("order.shipped", order["shipped_at_ms"])
    assert given(left["lines"]) == [units(sku, 2, warehouse="main")]

    cancelled.call("Cancel", change_id="c", reason="too dear").ok()
    assert pick(cancelled.history()[-1], "version", "kind", "change_id", "reason") == (
        2, "order.cancelled", "c", "too dear")
    withdrawn = shop.order.ok("Cancel", order_id=unique("order"))["order_id"]
    (entry,) = shop.order.rows("History", "entries", order_id=withdrawn)
    assert pick(entry, "version", "kind", "state") == (1, "order.aborted", "ABORTED")
    assert_invalid(shipped.call("History", page_token="nonsense"), "page_token")


def test_lists_filters_work_alone_together_and_across_pages(shop):
    east, west, customer = unique("east"), unique("west"), unique("customer")
    sku = shop.new_sku(100, warehouse=east)
    shop.count(sku, 100, west)
    other = shop.new_sku(100, warehouse=west)
    began_ms, sales = moment(), {}
    for name in ("unpaid", "paid", "confirmed", "part", "moved", "grown", "on account",
                 "cancelled", "shipped"):
        sales[name] = Sale(shop, line(sku, 2, 100), customer_id=customer, warehouses=[east, west])
        moment()
    for name in ("paid", "part", "moved", "grown", "shipped"):
        sales[name].pay().ok()
    for name in ("confirmed", "on account", "cancelled"):
        sales[name].call("Confirm").ok()
    for name in ("on account", "shipped"):
        sales[name].ship().ok()
    sales["cancelled"].call("Cancel").ok()
    sales["part"].ship(units(sku, 1, warehouse=west)).ok()
    sales["moved"].amend(add=[line(other)]).ok()
    sales["moved"].ship(units(sku, 2)).ok()
    sales["grown"].amend(add=[line(other, 1, 5)]).ok()

    names = {sale.id: name for name, sale in sales.items()}
    created = {name: sale.submitted["created_at_ms"] for name, sale in sales.items()}
    for filters, expected in [
        ({"warehouse": east}, ["unpaid", "paid", "confirmed", "part", "grown"]),
        ({"warehouse": west}, ["moved", "grown"]),
        ({"warehouse": east, "state": "PAID"}, ["paid", "part", "grown"]),
        ({"warehouse": east, "owing": True}, ["unpaid", "confirmed", "grown"]),
        ({"warehouse": east, "state": "SHIPPED"}, []),
        ({"warehouse": east, "created_before_ms": created["confirmed"]}, ["unpaid", "paid"]),
        ({"owing": True, "created_from_ms": began_ms},
         ["unpaid", "confirmed", "grown", "on account"]),
        ({"owing": True, "state": "SHIPPED", "customer_id": customer}, ["on account"]),
        ({"state": "CONFIRMED", "created_from_ms": began_ms}, ["confirmed"]),
        ({"created_from_ms": created["paid"], "created_before_ms": created["moved"]},
         ["paid", "confirmed", "part"]),
        ({"created_from_ms": created["cancelled"], "customer_id": customer},
         ["cancelled", "shipped"]),
    ]:
        for page_size in (1, 2, 100):
            pages = list(shop.order.pages("List", "orders", page_size=page_size, **filters))
            assert max(map(len, pages)) <= page_size
            assert [names[each["order_id"]] for each in sum(pages, [])] == expected[::-1], filters
