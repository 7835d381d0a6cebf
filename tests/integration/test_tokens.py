"""Who may call what."""

from contextlib import closing

import pytest

from support.client import Client
from support.shop import new_order

METHODS = {
    "order": ["Submit", "Get", "Pay", "Extend", "Cancel", "Ship", "List", "Resolve", "Confirm",
              "Amend", "Return", "History"],
    "stock": ["Get", "List", "Count", "Adjust", "GetReservation", "ListReservations", "History",
              "Lock", "Locate", "Settle", "Availability", "ListWarehouses", "Receive", "Transfer",
              "Remove", "SetRules", "SetLimit", "SetWarehouse", "Verify", "Repair"],
}
FOR_THE_SHOP = {"order": {"Submit", "Get", "Pay", "Extend", "Cancel"},
                "stock": {"Get", "Availability"}}
DENIALS = ("UNAUTHENTICATED", "PERMISSION_DENIED")


def codes(client, service, token):
    with closing(Client(client.url, client.service, token)) as caller:
        return {method: caller.call(method).code for method in METHODS[service]}


@pytest.mark.parametrize("service", METHODS)
def test_the_shop_token_opens_only_the_shops_methods(shop, service):
    client = getattr(shop, service)
    by_master = codes(client, service, shop.token)
    assert not set(by_master.values()) & set(DENIALS)
    assert codes(client, service, shop.shop_token) == {
        method: code if method in FOR_THE_SHOP[service] else "PERMISSION_DENIED"
        for method, code in by_master.items()}


@pytest.mark.parametrize("service", METHODS)
def test_a_missing_or_wrong_token_opens_nothing(shop, service):
    for token in (None, "", "wrong", shop.token[:-1], shop.token + "x"):
        assert set(codes(getattr(shop, service), service, token).values()) == {"UNAUTHENTICATED"}


def test_the_shop_can_buy_but_not_ship(shop):
    sku = shop.new_sku(1)
    buyer = shop.client(shop.order, shop.shop_token)
    order_id = buyer.ok("Submit", **new_order(sku))["order_id"]
    buyer.ok("Pay", order_id=order_id, payment_id="p")
    assert buyer.call("Ship", order_id=order_id).code == "PERMISSION_DENIED"
    assert buyer.ok("Get", order_id=order_id)["state"] == "PAID"


def test_with_no_shop_token_set_an_empty_one_opens_nothing(lab):
    lab.start_stock(shop_token=None)
    for token in (None, "", lab.shop_token):
        assert set(codes(lab.stock, "stock", token).values()) == {"UNAUTHENTICATED"}
