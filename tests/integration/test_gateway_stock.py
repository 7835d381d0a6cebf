"""Deliveries, transfers, rules, limits and availability over HTTP, with the real services."""

from urllib.parse import urlencode

import pytest

from support.gateway import Gateway
from support.shop import line, new_order, unique


@pytest.fixture(scope="module")
def gateway(shared_shop):
    return Gateway.before(shared_shop.open())


def write(gateway, path, body, other):
    """Sends `body` twice under one Idempotency-Key, which `other` may then not use."""
    key = {"Idempotency-Key": unique("change")}
    reply = gateway.request("POST", path, body, key).ok()
    assert gateway.request("POST", path, body, key).ok() == reply
    assert gateway.post(path, change_id=key["Idempotency-Key"], **body).ok() == reply
    gateway.request("POST", path, body | other, key).error(409, "ALREADY_EXISTS")
    return reply


def details(response, reason):
    refusal = response.error(409, "FAILED_PRECONDITION")
    assert refusal["reason"] == reason
    return refusal["details"]


def ask(shop, gateway, **query):
    return gateway.request("GET", f"/v1/availability?{urlencode(query, doseq=True)}",
                           headers={"Authorization": f"Bearer {shop.shop_token}"})


def sellable(shop, gateway, **query):
    return [each["sellable"] for each in ask(shop, gateway, **query).ok()["skus"]]


def test_a_delivery_is_booked_once(shop, gateway):
    mug, cup = unique("mug"), unique("cup")
    note = {"lines": [{"sku": mug, "quantity": 3}, {"sku": cup, "quantity": 4}]}
    assert len(write(gateway, "/v1/receipts", note, {"reason": "other"})["levels"]) == 2
    assert (shop.level(mug), shop.level(cup)) == ((3, 0), (4, 0))


def test_a_transfer_moves_once_and_names_what_is_locked(shop, gateway):
    sku, york = shop.new_sku(10), unique("york")
    shop.submit(sku, 7)
    move = {"destination": york, "lines": [{"sku": sku, "quantity": 2}]}
    write(gateway, "/v1/transfers", move, {"reason": "other"})
    refusal = gateway.post("/v1/transfers", change_id=unique("t"), **move)
    assert details(refusal, "NOT_AVAILABLE")["shortages"] == [
        {"sku": sku, "requested": 2, "available": 1}]
    assert (shop.level(sku), shop.level(sku, york)) == ((8, 7), (2, 0))


def test_a_removal_names_the_levels_that_are_not_empty(shop, gateway):
    empty, full = shop.new_sku(0), shop.new_sku(1)
    both = [{"sku": empty}, {"sku": full}]
    refusal = gateway.post("/v1/removals", change_id=unique("r"), levels=both)
    assert details(refusal, "NOT_EMPTY") == gateway.get(f"/v1/stock/{full}").ok()
    write(gateway, "/v1/removals", {"levels": both[:1]}, {"levels": both})
    assert gateway.get(f"/v1/stock/{empty}").ok() == {"levels": []}


def test_a_rule_that_is_left_out_stays_and_a_zero_ends_it(shop, gateway):
    sku = shop.new_sku(10)
    for rule, units in [({"keep_back": 2}, 8), ({"incoming": 5}, 13), ({"keep_back": 0}, 15)]:
        reply = write(gateway, "/v1/rules", {"rules": [{"sku": sku, **rule}]},
                      {"rules": [{"sku": sku, "low_at": 1}]})
        assert reply["levels"][0]["sellable"] == units


def test_a_limit_shows_in_availability_and_in_refusals(shop, gateway):
    sku = shop.new_sku(10)
    write(gateway, "/v1/limits", {"sku": sku, "per_customer": 2}, {"per_customer": 3})
    shop.submit(sku, customer_id="ann")
    assert ask(shop, gateway, skus=sku).ok()["skus"] == [
        {"sku": sku, "sellable": 9, "on_shelf": 9, "per_customer": 2}]
    assert sellable(shop, gateway, skus=sku, customer_id="ann") == [1]
    refusal = gateway.post("/v1/orders", **new_order(sku, 2, customer_id="ann"))
    assert details(refusal, "LIMIT_REACHED")["shortages"] == [
        {"sku": sku, "requested": 2, "available": 1}]
    refusal = gateway.post("/v1/orders", **new_order(sku))
    assert details(refusal, "CUSTOMER_REQUIRED")["shortages"][0]["sku"] == sku
    reply = gateway.post("/v1/limits", change_id=unique("l"), sku=sku)
    assert "per_customer" in reply.error(400, "INVALID_ARGUMENT")["message"]


def test_a_warehouse_keeps_what_is_left_out(shop, gateway):
    name = unique("van")
    sku = shop.new_sku(5, warehouse=name)
    for change, units in [({"not_for_sale": True}, 0), ({"priority": -3}, 0),
                          ({"not_for_sale": False}, 5)]:
        write(gateway, "/v1/warehouses", {"warehouse": name, **change}, {"priority": 9})
        assert sellable(shop, gateway, skus=sku) == [units]
    assert {"warehouse": name, "not_for_sale": False, "priority": -3} in gateway.get(
        "/v1/warehouses").ok()["warehouses"]


def test_a_warehouse_is_removed_by_name(shop, gateway):
    name = unique("van")
    gateway.post("/v1/warehouses", change_id=unique("w"), warehouse=name).ok()
    write(gateway, "/v1/removals", {"warehouses": [name]}, {"warehouses": ["other"]})
    assert name not in shop.warehouses()


def test_one_warehouse_is_listed_by_prefix_a_page_at_a_time(shop, gateway):
    stem, van = unique("sku"), unique("van 1/é")
    for warehouse in ("main", van):
        shop.write("Receive", warehouse=warehouse,
                   lines=[line(stem + name) for name in ("a", "b1", "b2", "b3", "c")]).ok()

    def page(**query):
        reply = gateway.get(f"/v1/stock?{urlencode({'warehouse': van, **query})}").ok()
        assert {level["warehouse"] for level in reply["levels"]} == {van}
        return [each["sku"][len(stem):] for each in reply["levels"]], reply["next_page_token"]

    assert page() == (["a", "b1", "b2", "b3", "c"], "")
    first, token = page(prefix=stem + "b", page_size=2)
    assert (first, page(prefix=stem + "b", page_token=token)) == (["b1", "b2"], (["b3"], ""))
    refusal = gateway.get("/v1/stock?warehouse=").error(400, "INVALID_ARGUMENT")
    assert "warehouse" in refusal["message"]


def test_availability_answers_in_order_for_the_warehouses_named(shop, gateway):
    sku, other = shop.new_sku(1), shop.new_sku(8)
    shop.count(sku, 2, "east")
    shop.count(sku, 4, "west")
    skus = [other, unique("unknown"), sku, other]
    assert sellable(shop, gateway, skus=skus) == [8, 0, 7, 8]
    assert sellable(shop, gateway, skus=skus, warehouses=["west", "east"]) == [0, 0, 6, 0]
    for field, query in [("skus", {"skus": [sku, ""]}), ("skus", {"skus": ["a"] * 1001}),
                         ("warehouses", {"skus": sku, "warehouses": ""})]:
        assert field in ask(shop, gateway, **query).error(400, "INVALID_ARGUMENT")["message"]


def test_availability_takes_the_pages_that_the_manual_promises(shop, gateway):
    def escaped_name(number, size):
        return "".join("/&=+%#?,;:"[int(digit)] for digit in f"{number:02}") + "é" * (size // 2 - 1)

    skus = [escaped_name(number, 128) for number in range(48)]
    warehouses = [escaped_name(number, 64) for number in range(32)]
    gateway.post("/v1/receipts", change_id=unique("page"), warehouse=warehouses[-1], lines=[
        {"sku": sku, "quantity": number} for number, sku in enumerate(skus, 1)]).ok()
    assert sellable(shop, gateway, skus=skus, warehouses=warehouses,
                    customer_id=escaped_name(0, 64)) == list(range(1, 49))
    assert sellable(shop, gateway, skus=[f"{number:022}" for number in range(1000)]) == [0] * 1000
