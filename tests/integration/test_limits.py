"""Each limit of the contract, from both sides."""

import struct
from urllib.parse import urlsplit

import pytest

from checks import (BILLION, DAY_MS, MIB, MINUTE_MS, RULES, ago, as_saved, assert_invalid,
                    assert_nothing_stored, open_allocation, order_in_state, pick)
from support import wire
from support.shop import line, new_order, unique
from support.waiting import PATIENCE_S, now_ms
from support.wire import pack

pytestmark = pytest.mark.capped

EXACT = 2**53
EXACT_LIMIT = r"2\^53|900719925474099[12]"


def padded(size):
    """A new name of exactly `size` bytes, but of fewer characters."""
    name = unique("n") + "é" * (size // 4)
    return name + "x" * (size - len(name.encode()))


def empty_row(**fields):
    return {"sku": unique("sku"), "on_hand": 0} | fields


def count(shop, rows, **fields):
    return shop.stock.call("Count", **{"change_id": unique("count"), "counts": rows} | fields)


def submit(shop, **fields):
    return shop.order.call("Submit", **new_order(shop.new_sku(BILLION)) | fields)


def adjust(shop, **fields):
    body = {"change_id": unique("adjust"), "sku": unique("sku"), "delta": 1}
    return shop.stock.call("Adjust", **body | fields)


def lock(shop, **fields):
    return shop.stock.call("Lock", orders=[new_order(shop.new_sku(BILLION)) | fields])


def receive(shop, **fields):
    return shop.write("Receive", **{"lines": [line(unique("sku"))]} | fields)


def transfer(shop, **fields):
    body = {"destination": "york", "lines": [line(shop.new_sku(BILLION))]}
    return shop.write("Transfer", **body | fields)


def set_rules(shop, **fields):
    return shop.write("SetRules", rules=[{"sku": unique("sku")} | fields])


# Each use of a name: its field, its limit, and a call that puts the name there.
NAMES = {
    "Submit order_id": ("order_id", 64, lambda shop, name: submit(shop, order_id=name)),
    "Submit customer_id": ("customer_id", 64, lambda shop, name: submit(shop, customer_id=name)),
    "Submit currency": ("currency", 64, lambda shop, name: submit(shop, currency=name)),
    "Submit warehouses": (
        "warehouses[1]", 64, lambda shop, name: submit(shop, warehouses=["main", name])),
    "Submit sku": ("lines[0].sku", 128, lambda shop, name: submit(shop, lines=[line(name)])),
    "Get order_id": ("order_id", 64, lambda shop, name: shop.order.call("Get", order_id=name)),
    "Pay payment_id": ("payment_id", 64, lambda shop, name: shop.order.call(
        "Pay", order_id=shop.submit(shop.new_sku(1)), payment_id=name)),
    "Pay order_id": (
        "order_id", 64, lambda shop, name: shop.order.call("Pay", order_id=name, payment_id="p")),
    "Extend order_id": ("order_id", 64, lambda shop, name: shop.order.call(
        "Extend", order_id=name, expires_at_ms=now_ms())),
    "Ship order_id": ("order_id", 64, lambda shop, name: shop.order.call("Ship", order_id=name)),
    "Cancel order_id": (
        "order_id", 64, lambda shop, name: shop.order.call("Cancel", order_id=name)),
    "List customer_id": (
        "customer_id", 64, lambda shop, name: shop.order.call("List", customer_id=name)),
    "Resolve order_ids": (
        "order_ids[0]", 64, lambda shop, name: shop.order.call("Resolve", order_ids=[name])),
    "Get skus": ("skus[0]", 128, lambda shop, name: shop.stock.call("Get", skus=[name])),
    "Count change_id": (
        "change_id", 64, lambda shop, name: count(shop, [empty_row()], change_id=name)),
    "Count sku": ("counts[0].sku", 128, lambda shop, name: count(shop, [empty_row(sku=name)])),
    "Count warehouse": ("counts[0].warehouse", 64, lambda shop, name: count(
        shop, [empty_row(warehouse=name)])),
    "Adjust change_id": ("change_id", 64, lambda shop, name: adjust(shop, change_id=name)),
    "Adjust sku": ("sku", 128, lambda shop, name: adjust(shop, sku=name)),
    "Adjust warehouse": ("warehouse", 64, lambda shop, name: adjust(shop, warehouse=name)),
    "GetReservation order_id": (
        "order_id", 64, lambda shop, name: shop.stock.call("GetReservation", order_id=name)),
    "ListReservations sku": (
        "sku", 128, lambda shop, name: shop.stock.call("ListReservations", sku=name)),
    "History sku": ("sku", 128, lambda shop, name: shop.stock.call("History", sku=name)),
    "Lock order_id": ("orders[0].order_id", 64, lambda shop, name: lock(shop, order_id=name)),
    "Lock sku": ("orders[0].lines[0].sku", 128, lambda shop, name: lock(shop, lines=[line(name)])),
    "Lock warehouses": (
        "orders[0].warehouses[0]", 64, lambda shop, name: lock(shop, warehouses=[name])),
    "Settle order_id": ("orders[0].order_id", 64, lambda shop, name: shop.stock.call(
        "Settle", orders=[{"order_id": name, "verdict": "RELEASE"}])),
    "Lock customer_id": (
        "orders[0].customer_id", 64, lambda shop, name: lock(shop, customer_id=name)),
    "Availability skus": (
        "skus[0]", 128, lambda shop, name: shop.stock.call("Availability", skus=[name])),
    "Availability warehouses": (
        "warehouses[0]", 64, lambda shop, name: shop.stock.call("Availability", warehouses=[name])),
    "Availability customer_id": (
        "customer_id", 64, lambda shop, name: shop.stock.call("Availability", customer_id=name)),
    "Receive change_id": ("change_id", 64, lambda shop, name: receive(shop, change_id=name)),
    "Receive warehouse": ("warehouse", 64, lambda shop, name: receive(shop, warehouse=name)),
    "Receive sku": ("lines[0].sku", 128, lambda shop, name: receive(shop, lines=[line(name)])),
    "Transfer change_id": ("change_id", 64, lambda shop, name: transfer(shop, change_id=name)),
    "Transfer source": ("source", 64, lambda shop, name: transfer(shop, source=name)),
    "Transfer destination": ("destination", 64, lambda shop, name: shop.transfer(
        shop.new_sku(1, warehouse="york"), 1, "york", name)),
    "Transfer sku": ("lines[0].sku", 128, lambda shop, name: transfer(shop, lines=[line(name)])),
    "Remove change_id": ("change_id", 64, lambda shop, name: shop.write(
        "Remove", change_id=name, levels=[{"sku": "any"}])),
    "Remove sku": ("levels[0].sku", 128, lambda shop, name: shop.remove(name)),
    "Remove warehouse": ("levels[0].warehouse", 64, lambda shop, name: shop.remove("any", name)),
    "Remove warehouses": (
        "warehouses[0]", 64, lambda shop, name: shop.write("Remove", warehouses=[name])),
    "List stock warehouse": (
        "warehouse", 64, lambda shop, name: shop.stock.call("List", warehouse=name)),
    "SetRules change_id": ("change_id", 64, lambda shop, name: shop.write(
        "SetRules", change_id=name, rules=[{"sku": unique("sku")}])),
    "SetRules sku": ("rules[0].sku", 128, lambda shop, name: set_rules(shop, sku=name)),
    "SetRules warehouse": (
        "rules[0].warehouse", 64, lambda shop, name: set_rules(shop, warehouse=name)),
    "SetLimit change_id": ("change_id", 64, lambda shop, name: shop.write(
        "SetLimit", change_id=name, sku="any", per_customer=0)),
    "SetLimit sku": (
        "sku", 128, lambda shop, name: shop.write("SetLimit", sku=name, per_customer=1)),
    "SetWarehouse change_id": (
        "change_id", 64, lambda shop, name: shop.write("SetWarehouse", change_id=name)),
    "SetWarehouse warehouse": (
        "warehouse", 64, lambda shop, name: shop.write("SetWarehouse", warehouse=name)),
}
OPTIONAL_NAMES = {"Submit customer_id", "Submit currency", "List customer_id", "Count warehouse",
                  "Adjust warehouse", "ListReservations sku", "Lock customer_id",
                  "Availability customer_id", "Receive warehouse", "Transfer source",
                  "Transfer destination", "Remove warehouse", "SetRules warehouse",
                  "SetWarehouse warehouse", "List stock warehouse"}
ACCEPTED = ("OK", "NOT_FOUND", "UNKNOWN_SKU", "NOT_AVAILABLE")


@pytest.mark.parametrize("use", NAMES)
def test_names(shop, use):
    field, limit, call = NAMES[use]
    assert call(shop, padded(limit)).outcome in ACCEPTED
    assert_invalid(call(shop, padded(limit + 1)), field, str(limit))
    for name in (" a", "a ", "a\tb", "a\nb", "a\x1fb", "a\x7fb", "a\x85b"):
        assert_invalid(call(shop, name), field)
    if use in OPTIONAL_NAMES:
        assert call(shop, "").code == "OK"
    else:
        assert_invalid(call(shop, ""), field)


@pytest.mark.parametrize("size", [1, 64])
def test_the_shortest_and_longest_names_come_back_whole(shop, size):
    name, sku = ("n", "s") if size == 1 else (padded(64), padded(128))
    shop.count(sku, 1, name)
    shop.submit(sku, order_id=name, customer_id=name, currency=name)
    shop.order.ok("Pay", order_id=name, payment_id=name)
    order = shop.order.ok("Get", order_id=name)
    assert {order[field] for field in ("order_id", "customer_id", "currency", "payment_id")} == {
        name}
    assert order["allocations"] == [open_allocation(sku, 1, name)]
    assert shop.stock.ok("GetReservation", order_id=name)["allocations"] == order["allocations"]


def test_a_prefix(shop):
    shop.stock.ok("List", prefix=padded(128))
    assert_invalid(shop.stock.call("List", prefix=padded(129)), "prefix", "128")


def test_lines_in_an_order(shop):
    skus = [padded(128) for _ in range(2001)]
    count(shop, [{"sku": sku, "on_hand": 1} for sku in skus]).ok()
    lines = [line(sku) for sku in skus]
    assert_invalid(submit(shop, lines=[]), "lines")
    assert_invalid(submit(shop, lines=lines), "lines", "2000")
    order = submit(shop, lines=lines[:2000]).ok()
    assert (order["lines"], len(order["allocations"])) == (as_saved(lines[:2000]), 2000)
    shop.pay(order["order_id"]).ok()
    shop.order.ok("Ship", order_id=order["order_id"])
    shop.wait_for_level(skus[1999], on_hand=0, locked=0)


def test_warehouses_in_a_submit(shop):
    names = ["main", *(f"w{n}" for n in range(32))]
    submit(shop, warehouses=names[:32]).ok()
    assert_invalid(submit(shop, warehouses=names), "warehouses", "32")
    assert shop.sellable(shop.new_sku(1), warehouses=names[:32]) == 1
    assert_invalid(shop.stock.call("Availability", warehouses=names), "warehouses", "32")
    assert_invalid(shop.write("Remove", warehouses=names), "warehouses", "32")


@pytest.mark.parametrize("field, limit, fill", [
    ("lines", 2000, lambda size: {"lines": [line("any")] * size}),
    ("warehouses", 32, lambda size: {"warehouses": [f"w{n}" for n in range(size)]}),
    ("quantity", BILLION, lambda size: {"lines": [line("any", size)]}),
], ids=["lines", "warehouses", "quantity"])
def test_a_lock_has_the_limits_of_a_submit(shop, field, limit, fill):
    lock(shop, **fill(limit)).ok()
    assert_invalid(lock(shop, **fill(limit + 1)), field, str(limit))


def test_allocations_of_an_order(shop):
    skus, extra = [unique("sku") for _ in range(1000)], shop.new_sku(1)
    count(shop, [{"sku": sku, "warehouse": f"w{n}", "on_hand": 1}
                 for sku in skus for n in range(10)]).ok()
    lines = [line(sku, 10) for sku in skus]
    too_many = new_order(extra, lines=[*lines, line(extra)])
    assert_invalid(shop.order.call("Submit", **too_many), "allocations", "10000")
    assert_nothing_stored(shop, too_many["order_id"])
    order = submit(shop, lines=lines).ok()
    assert len(order["allocations"]) == 10_000
    shop.order.ok("Cancel", order_id=order["order_id"])
    shop.wait_for_level(skus[-1], 1, 0, "w9")


@pytest.mark.parametrize("service, method, field, item", [
    ("stock", "Get", "skus", lambda: unique("sku")),
    ("stock", "Availability", "skus", lambda: padded(128)),
    ("order", "Resolve", "order_ids", lambda: unique("order")),
    ("stock", "Lock", "orders", lambda: new_order(unique("sku"))),
    ("stock", "Settle", "orders", lambda: {"order_id": unique("order"), "verdict": "RELEASE"}),
], ids=["Get", "Availability", "Resolve", "Lock", "Settle"])
def test_items_in_a_batch(shop, service, method, field, item):
    client, items = getattr(shop, service), [item() for _ in range(1001)]
    assert_invalid(client.call(method, **{field: items}), field, "1000")
    assert client.call(method, **{field: items[:1000]}).code == "OK"


@pytest.mark.parametrize("service, method, body", [
    ("order", "List", {}),
    ("stock", "List", {}),
    ("stock", "ListWarehouses", {}),
    ("stock", "ListReservations", {}),
    ("stock", "History", {"sku": "any"}),
])
def test_rows_in_a_page(shop, service, method, body):
    client = getattr(shop, service)
    assert client.call(method, page_size=1000, **body).code == "OK"
    assert_invalid(client.call(method, page_size=1001, **body), "page_size", "1000")
    assert_invalid(client.call(method, page_size=-1, **body), "page_size")


def test_a_full_page(shop):
    sku = unique("sku")
    count(shop, [{"sku": sku, "warehouse": f"w{n}", "on_hand": 1001} for n in range(1001)]).ok()
    for size in (500, 501):
        orders = [new_order(sku, customer_id=sku, warehouses=["w0"]) for _ in range(size)]
        assert {reply.code for reply in shop.order.call_all("Submit", orders)} == {"OK"}
    for client, method, rows, body in [
        (shop.order, "List", "orders", {"customer_id": sku}),
        (shop.stock, "List", "levels", {"prefix": sku}),
        (shop.stock, "ListReservations", "reservations", {"sku": sku}),
        (shop.stock, "History", "movements", {"sku": sku}),
    ]:
        assert list(map(len, client.pages(method, rows, page_size=1000, **body))) == [1000, 1]


def test_a_page_of_the_largest_orders_is_cut_to_fit_a_message(shop):
    skus, customer = [padded(128) for _ in range(2000)], unique("customer")
    count(shop, [{"sku": sku, "on_hand": 8} for sku in skus]).ok()
    for _ in range(8):
        submit(shop, lines=[line(sku) for sku in skus], customer_id=customer).ok()
    assert len(shop.order.rows("List", "orders", customer_id=customer, page_size=1000)) == 8
    assert len(shop.stock.rows("ListReservations", "reservations", sku=skus[0])) == 8


def test_a_quantity(shop):
    sku = shop.new_sku(10 * BILLION)
    assert_invalid(submit(shop, lines=[line(sku, 0)]), "lines[0].quantity", str(BILLION))
    reply = submit(shop, lines=[line(sku, BILLION + 1)])
    assert_invalid(reply, "lines[0].quantity", str(BILLION))
    # The limit is for each line, and the sum is past 32 bits.
    submit(shop, lines=[line(sku, BILLION)] * 5).ok()
    assert shop.level(sku) == (10 * BILLION, 5 * BILLION)


def test_a_delta(shop):
    sku = shop.new_sku(2 * BILLION)
    for delta in (0, BILLION + 1, -BILLION - 1, -2**63):
        assert_invalid(shop.adjust(sku, delta), "delta")
    assert shop.adjust(sku, BILLION).ok()["on_hand"] == 3 * BILLION
    assert shop.adjust(sku, -BILLION).ok()["on_hand"] == 2 * BILLION


def test_on_hand(shop):
    sku = unique("sku")
    for on_hand in (-1, EXACT):
        assert_invalid(count(shop, [{"sku": sku, "on_hand": on_hand}]), "on_hand", EXACT_LIMIT)
    for on_hand in (0, EXACT - 1):
        assert shop.count(sku, on_hand)["level"]["on_hand"] == on_hand
    assert_invalid(shop.adjust(sku, 1), "delta", EXACT_LIMIT)
    assert_invalid(shop.receive(sku, 1), sku, EXACT_LIMIT)
    shop.count(sku, 1, "york")
    assert_invalid(shop.transfer(sku, 1, "york", "main"), sku, EXACT_LIMIT)
    assert (shop.level(sku), shop.level(sku, "york")) == ((EXACT - 1, 0), (1, 0))


def test_availability_stops_at_what_one_order_can_ask_for(shop):
    sku = shop.new_sku(EXACT - 1)
    shop.count(sku, EXACT - 1, "york")
    assert pick(shop.availability(sku), "sellable", "on_shelf") == (2000 * BILLION,) * 2
    submit(shop, lines=[line(sku, BILLION)] * 2000).ok()


@pytest.mark.parametrize("move", [receive, transfer])
def test_a_quantity_that_moves(shop, move):
    sku = shop.new_sku(5 * BILLION)
    for quantity in (0, -1, BILLION + 1):
        assert_invalid(move(shop, lines=[line(sku), line(sku, quantity)]), "lines[1].quantity",
                       str(BILLION))
    move(shop, lines=[line(sku, BILLION)] * 5).ok()
    assert shop.history(sku)[0]["quantity"] == 5 * BILLION


@pytest.mark.parametrize("field, least, change", [
    *((rule, 0, set_rules) for rule in RULES),
    ("per_customer", 0, lambda shop, **limit: shop.write("SetLimit", sku=unique("sku"), **limit)),
    ("priority", -BILLION,
     lambda shop, **priority: shop.write("SetWarehouse", warehouse=unique("w"), **priority)),
], ids=[*RULES, "per_customer", "priority"])
def test_a_rule(shop, field, least, change):
    for value in (least - 1, BILLION + 1, -2**63):
        assert_invalid(change(shop, **{field: value}), field, str(BILLION))
    for value in (least, BILLION):
        saved = change(shop, **{field: value}).ok()
        assert saved.get("levels", [saved])[0][field] == value


def test_a_price(shop):
    sku = shop.new_sku(10)
    for price in (-1, EXACT):
        assert_invalid(submit(shop, lines=[line(sku, 1, price)]), "unit_price", EXACT_LIMIT)
    for price in (0, EXACT - 1):
        assert submit(shop, lines=[line(sku, 1, price)]).ok()["total"] == price


@pytest.mark.parametrize("priced", [
    pytest.param([(2, EXACT // 2)], id="one line"),
    pytest.param([(1, EXACT - 1), (1, 1)], id="the sum of lines"),
    pytest.param([(2**12, 2**52)], id="wraps to zero in 64 bits"),
    pytest.param([(BILLION, EXACT - 1)] * 2000, id="everything at its limit"),
])
def test_a_total_that_overflows(shop, priced):
    sku = shop.new_sku(EXACT - 1)
    order = new_order(sku, lines=[line(sku, *each) for each in priced])
    assert_invalid(shop.order.call("Submit", **order), "total", EXACT_LIMIT)
    assert_nothing_stored(shop, order["order_id"])


def date_a_count(shop, time):
    reply = count(shop, [empty_row()], counted_at_ms=time)
    return reply, lambda: reply.ok()["results"][0]["level"]["counted_at_ms"]


def date_an_adjustment(shop, time):
    reply = adjust(shop, happened_at_ms=time)
    return reply, lambda: shop.history(reply.ok()["sku"])[0]["happened_at_ms"]


def date_a_move(move):
    def date(shop, time):
        reply = move(shop, happened_at_ms=time)
        return reply, lambda: shop.history(reply.ok()["levels"][0]["sku"])[0]["happened_at_ms"]

    return date


def date_a_shipment(shop, time):
    order_id = order_in_state(shop, "PAID", shop.new_sku(1))
    reply = shop.order.call("Ship", order_id=order_id, shipped_at_ms=time)
    return reply, lambda: reply.ok()["shipped_at_ms"]


@pytest.mark.parametrize("field, date", [
    ("counted_at_ms", date_a_count),
    ("happened_at_ms", date_an_adjustment),
    ("happened_at_ms", date_a_move(receive)),
    ("happened_at_ms", date_a_move(transfer)),
    ("shipped_at_ms", date_a_shipment),
])
def test_the_time_of_a_movement(shop, field, date):
    # The clock moves on during the call, so a time near a limit keeps this margin.
    margin_ms = MINUTE_MS // 2
    oldest = ago(90 * DAY_MS - margin_ms)
    assert date(shop, oldest)[1]() == oldest
    before = now_ms()
    assert before <= date(shop, before + MINUTE_MS)[1]() <= now_ms()
    assert_invalid(date(shop, ago(90 * DAY_MS + 1))[0], field, "90 days")
    assert_invalid(date(shop, now_ms() + MINUTE_MS + margin_ms)[0], field, "minute|60")
    for time in (-1, now_ms() // 1000, -2**63, 2**63 - 1):
        assert_invalid(date(shop, time)[0], field)


@pytest.mark.parametrize("field, store", [
    ("note", lambda shop, text: submit(shop, note=text)),
    ("reason", lambda shop, text: shop.order.call("Cancel", order_id=unique("o"), reason=text)),
    ("reason", lambda shop, text: adjust(shop, reason=text)),
    ("reason", lambda shop, text: receive(shop, reason=text)),
    ("reason", lambda shop, text: transfer(shop, reason=text)),
], ids=["Submit", "Cancel", "Adjust", "Receive", "Transfer"])
def test_free_text(shop, field, store):
    text = "é" * 2048
    assert_invalid(store(shop, text + "x"), field, "4096|4 KiB")
    saved = store(shop, text).ok()
    if "order_id" in saved:
        assert text in shop.order.ok("Get", order_id=saved["order_id"]).values()
    else:
        assert shop.history(saved.get("levels", [saved])[0]["sku"])[0]["reason"] == text


def test_a_pay_window(shop):
    for window_ms in (100, 30 * DAY_MS):
        order = submit(shop, pay_window_ms=window_ms).ok()
        assert order["expires_at_ms"] - order["created_at_ms"] == window_ms
    for window_ms in (-1, 99, 30 * DAY_MS + 1):
        assert_invalid(submit(shop, pay_window_ms=window_ms), "pay_window_ms", "100")


def test_an_extension(shop):
    order_id = shop.submit(shop.new_sku(1))
    latest = now_ms() + 30 * DAY_MS
    for time in (latest + MINUTE_MS, 2**63 - 1):
        reply = shop.order.call("Extend", order_id=order_id, expires_at_ms=time)
        assert_invalid(reply, "expires_at_ms", "30 days")
    order = shop.order.ok("Extend", order_id=order_id, expires_at_ms=latest)
    assert order["expires_at_ms"] == latest


def with_metadata(client, padding):
    """A harmless request, with anything at all in a metadata key that nobody reads."""
    envelope = client.envelope("List", {"page_size": 1})
    envelope["metadata"]["x-padding"] = padding
    return pack(envelope)


@pytest.fixture(params=["order", "stock"])
def client(request, shop):
    return getattr(shop, request.param)


def test_the_size_of_a_message(client):
    def of_size(size):
        overhead = len(with_metadata(client, "x" * MIB)) - MIB
        return client.send(with_metadata(client, "x" * (size - overhead)))

    calls = [of_size(size) for size in (4 * MIB + 1, 15 * MIB, 4 * MIB)]
    for call in calls[:2]:
        assert_invalid(call.reply(), "message", f"4 MiB|{4 * MIB}")
    assert calls[2].reply().code == "OK"


@pytest.mark.parametrize("size", [1 << 31, (1 << 64) - 1])
def test_a_frame_that_claims_gigabytes_ends_only_its_own_connection(client, size):
    with wire.connect("127.0.0.1", urlsplit(client.url).port) as peer:
        peer.settimeout(PATIENCE_S)
        wire.shake_hands(peer, wire.REQUESTER, wire.REPLIER)
        peer.sendall(struct.pack(">Q", size))
        with pytest.raises(ConnectionError):
            wire.read_some(peer)
    client.ok("List", page_size=1)


@pytest.mark.parametrize("size", [100_000, 4_000_000])
def test_messages_of_one_byte_values_do_not_swell_past_the_cap(shop, size):
    # Each empty line is one byte on the wire, and a whole struct once decoded.
    payload = pack(shop.order.envelope("Submit", {"order_id": "o", "lines": [{}] * size}))
    calls = [shop.order.send(payload) for _ in range(20)]
    assert {call.reply().code for call in calls} == {"INVALID_ARGUMENT"}


def test_the_depth_of_a_message(client):
    def of_depth(depth):
        # The envelope and its metadata are the first two levels.
        padding = "core"
        for _ in range(depth - 2):
            padding = [padding]
        return client.send(with_metadata(client, padding)).reply()

    assert of_depth(16).code == "OK"
    assert_invalid(of_depth(17), "nest", "16")
