"""The HTTP API, in front of the real services."""

import json
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from support.gateway import Gateway, Response, head
from support.proxy import Fault
from support.rpc_proxy import RpcProxy
from support.shop import line, new_order, unique
from support.stack import CHECKOUT
from support.waiting import wait_until


@pytest.fixture(scope="module")
def gateway(shared_shop):
    return Gateway.before(shared_shop.open())


def send_submits(opened, gateway, sku, count):
    """Returns a connection for each, with its answer still unread."""
    body = json.dumps({"lines": [line(sku)]}).encode()
    return [
        opened.enter_context(gateway.connect(head(
            "POST", "/v1/orders", f"Authorization: Bearer {gateway.token}",
            f"Idempotency-Key: {unique('order')}", f"Content-Length: {len(body)}") + body))
        for _ in range(count)]


def test_an_order_from_count_to_history(shop, gateway):
    sku, order_id = unique("sku"), unique("order")
    order = f"/v1/orders/{order_id}"
    gateway.post("/v1/counts", change_id=unique("c"), counts=[{"sku": sku, "on_hand": 9}]).ok()
    level = gateway.post("/v1/adjustments", change_id=unique("a"), sku=sku, delta=1).ok()
    assert gateway.get(f"/v1/stock/{sku}").ok() == {"levels": [level]}
    assert gateway.get(f"/v1/stock?prefix={sku}").ok()["levels"] == [level]

    placed = gateway.post("/v1/orders", order_id=order_id, lines=[line(sku, 1, 2**53 - 1)],
                          note='"é\\\n\U0001f375').ok()
    assert placed == gateway.get(order).ok() == shop.order.ok("Get", order_id=order_id)
    assert (placed["total"], placed["note"]) == (2**53 - 1, '"é\\\n\U0001f375')
    reservation = gateway.get(f"{order}/reservation").ok()
    holders = gateway.get(f"/v1/stock/{sku}/reservations?state=LOCKED").ok()
    assert holders["reservations"] == [reservation]

    later_ms = placed["expires_at_ms"] + 1
    assert gateway.post(f"{order}/extend", expires_at_ms=later_ms).ok()["expires_at_ms"] == later_ms
    assert gateway.post(f"{order}/pay", payment_id="p").ok()["state"] == "PAID"
    assert gateway.request("POST", f"{order}/ship").ok()["state"] == "SHIPPED"
    refusal = gateway.post(f"{order}/cancel").error(409, "FAILED_PRECONDITION")
    assert refusal["reason"] == "ALREADY_SHIPPED"
    shop.wait_for_level(sku, 9, 0)
    movements = gateway.get(f"/v1/stock/{sku}/history").ok()["movements"]
    assert [each["kind"] for each in movements] == ["DEDUCTION", "ADJUSTMENT", "COUNT"]


def test_an_order_is_changed_once_for_each_idempotency_key(shop, gateway):
    sku = shop.new_sku(10)
    order = f"/v1/orders/{shop.submit(sku, 5)}"
    assert gateway.post(f"{order}/confirm").ok()["state"] == "CONFIRMED"
    for action, member, quantity in [("amend", "add", 2), ("ship", "lines", 3),
                                     ("return", "lines", 1)]:
        body, key = {member: [{"sku": sku, "quantity": quantity}]}, {"Idempotency-Key": action}
        first = gateway.request("POST", f"{order}/{action}", body, key).ok()
        assert gateway.request("POST", f"{order}/{action}", body, key).ok() == first
    shop.wait_for_level(sku, 8, 4)
    refusal = gateway.post(f"{order}/ship", change_id="more", lines=[{"sku": sku, "quantity": 5}])
    assert refusal.error(409, "FAILED_PRECONDITION")["details"]["shortages"] == [
        {"sku": sku, "requested": 5, "available": 4}]

    first = gateway.get(f"{order}/history?page_size=2").ok()
    rest = gateway.get(f"{order}/history?page_token={first['next_page_token']}").ok()
    assert [each["change_id"] for each in first["entries"] + rest["entries"]] == [
        "", "", "amend", "ship", "return"]


def test_orders_are_filtered_by_warehouse_debt_and_age(shop, gateway):
    def listed(query):
        orders = gateway.get(f"/v1/orders?warehouse={warehouse}&{query}").ok()["orders"]
        return {order["order_id"] for order in orders}

    warehouse = unique("depot")
    sku = shop.new_sku(2, warehouse=warehouse)
    paid, confirmed = shop.submit(sku), shop.submit(sku)
    shop.submit(shop.new_sku(1))
    created_ms = shop.pay(paid).ok()["created_at_ms"]
    shop.order.ok("Confirm", order_id=confirmed)
    assert listed("owing=true") == listed("state=CONFIRMED") == {confirmed}
    assert listed("owing=false") == listed(f"created_from_ms={created_ms}") == {paid, confirmed}
    assert listed(f"created_before_ms={created_ms}") == set()


def test_pages_follow_their_tokens(shop, gateway):
    sku, customer = shop.new_sku(3), unique("customer")
    ids = [shop.submit(sku, customer_id=customer) for _ in range(3)]
    path = f"/v1/orders?state=UNPAID&customer_id={customer}&page_size=2"
    first = gateway.get(path).ok()
    second = gateway.get(f"{path}&page_token={first['next_page_token']}").ok()
    assert len(first["orders"]) == 2
    assert {order["order_id"] for order in first["orders"] + second["orders"]} == set(ids)


@pytest.mark.parametrize("odd", ["a/b", "a/history", "a+b c", "100%", "%2F", "why?#&=", "é/../茶"])
def test_a_name_may_hold_any_separator(shop, gateway, odd):
    name = f"{unique('x')}{odd}"
    escaped = quote(name, safe="")
    shop.count(name, 1)
    shop.submit(name, order_id=name)
    assert gateway.get(f"/v1/stock/{escaped}").ok()["levels"][0]["sku"] == name
    assert gateway.get(f"/v1/stock?prefix={escaped}").ok()["levels"][0]["sku"] == name
    assert gateway.post(f"/v1/orders/{escaped}/cancel").ok()["state"] == "CANCELLED"


def test_an_idempotency_key_names_the_order(shop, gateway):
    sku, key = shop.new_sku(5), {"Idempotency-Key": unique("order")}
    first = gateway.request("POST", "/v1/orders", {"lines": [line(sku)]}, key).ok()
    assert first["order_id"] == key["Idempotency-Key"]
    assert gateway.request("POST", "/v1/orders", {"lines": [line(sku)]}, key).ok() == first
    gateway.request("POST", "/v1/orders", {"lines": [line(sku, 2)]}, key).error(
        409, "ALREADY_EXISTS")
    assert shop.level(sku) == (5, 1)


def test_an_idempotency_key_names_a_change_of_stock(shop, gateway):
    sku, key = shop.new_sku(5), {"Idempotency-Key": unique("change")}
    for _ in range(2):
        gateway.request("POST", "/v1/adjustments", {"sku": sku, "delta": -2}, key).ok()
    renamed = {"change_id": unique("change"), "sku": sku, "delta": -2}
    gateway.request("POST", "/v1/adjustments", renamed, key).error(400, "INVALID_ARGUMENT")
    assert shop.level(sku) == (3, 0)


def test_refusals_keep_their_details(shop, gateway):
    sku = shop.new_sku(1)
    refusal = gateway.post("/v1/orders", **new_order(sku, 2)).error(409, "FAILED_PRECONDITION")
    assert refusal["details"]["shortages"] == [{"sku": sku, "requested": 2, "available": 1}]
    gateway.get("/v1/orders/absent").error(404, "NOT_FOUND")
    for order, field in [(new_order(sku, colour="red"), "colour"),
                         (new_order(sku, 1.5), "lines[0].quantity")]:
        reply = gateway.post("/v1/orders", **order)
        assert field in reply.error(400, "INVALID_ARGUMENT")["message"]
    assert "state" in gateway.get("/v1/orders?state=LOST").error(400, "INVALID_ARGUMENT")["message"]


@pytest.mark.parametrize("row", [{}, {"on_hand": None}], ids=str)
def test_a_count_without_a_number_changes_nothing(shop, gateway, row):
    sku = shop.new_sku(500)
    reply = gateway.post("/v1/counts", change_id=unique("c"), counts=[{"sku": sku, **row}])
    assert "on_hand" in reply.error(400, "INVALID_ARGUMENT")["message"]
    assert shop.level(sku) == (500, 0)


def test_only_the_callers_token_counts(shop, gateway):
    def get(path, authorization):
        return gateway.request("GET", path, headers={"Authorization": authorization})

    for authorization in (None, "Bearer wrong", "Bearer \xff", "Bearer", f"Basic {shop.token}"):
        response = get("/v1/stock/any", authorization)
        response.error(401, "UNAUTHENTICATED")
        assert response.headers["WWW-Authenticate"].startswith("Bearer")
    get("/v1/stock/any", f"bearer  {shop.shop_token} ").ok()


def test_another_gateway_carries_on_where_one_was_killed(shop, gateway):
    order, doomed = new_order(shop.new_sku(1)), Gateway.before(shop)
    placed = doomed.post("/v1/orders", **order).ok()
    doomed.process.kill()
    assert gateway.post("/v1/orders", **order).ok() == placed


def test_a_rush_sells_each_unit_once(shop, gateway):
    sku = shop.new_sku(60)
    with ExitStack() as opened:
        buyers = send_submits(opened, gateway, sku, 100)
        statuses = sorted(Response.read(buyer).status for buyer in buyers)
    assert statuses == [200] * 60 + [409] * 40
    assert shop.level(sku) == (60, 60)


def test_the_console_is_built_in_and_locked_down(gateway):
    types = {".html": "text/html", ".js": "text/javascript", ".css": "text/css",
             ".svg": "image/svg+xml"}
    for file in (CHECKOUT / "services/gateway/console").glob("*"):
        response = gateway.get("/" if file.name == "index.html" else f"/console/{file.name}")
        if file.suffix not in types:
            response.error(404, "NOT_FOUND")
            continue
        assert (response.status, response.headers.get_content_type()) == (200, types[file.suffix])
        assert response.data == file.read_bytes()
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
    gateway.get("/console/..%2Fmain.c").error(404, "NOT_FOUND")


def test_a_service_that_is_not_serving_is_503(lab):
    lab.start_stock()
    lab.start_order()
    gateway, paths = Gateway.before(lab), ("/v1/health/order", "/v1/health/stock")

    def wait_for(status, word):
        for path in paths:
            wait_until(lambda: gateway.get(path).body.get("status") == word, f"{path} to be {word}")
            assert gateway.get(path).status == status

    wait_for(200, "SERVING")
    lab.database.query("SET GLOBAL read_only = 1")
    try:
        wait_for(503, "NOT_SERVING")
        assert "read_only" in gateway.get(paths[0]).body["cause"]
    finally:
        lab.database.query("SET GLOBAL read_only = 0")


def test_concurrent_requests_share_a_batch(lab):
    lab.start_stock()
    to_stock = lab.own(RpcProxy(lab.stock.url))
    lab.start_order(stock_url=to_stock.url)
    to_order = lab.own(RpcProxy(lab.order.url))
    gateway, sku = Gateway.before(lab, ORDER_URL=to_order.url), lab.new_sku(100)
    held = to_stock.trap(Fault.HOLD_REQUEST, "Lock")
    with ExitStack() as opened:
        buyers = send_submits(opened, gateway, sku, 100)
        wait_until(lambda: len(to_order.requests("Submit")) == 100, "every call to be passed on")
        # This follows them on their connection, so they have been read when it is answered.
        gateway.get("/v1/health/order").ok()
        held.lift()
        assert [Response.read(buyer).status for buyer in buyers] == [200] * 100
    assert 0 < len(to_stock.requests("Lock")) <= 25
