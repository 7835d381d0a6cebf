"""A field that is left out never counts as a zero that destroys something."""

import pytest

from checks import assert_invalid
from support.gateway import Gateway
from support.shop import unique
from test_cli_support import Cli

ABSENT = {"left out": {}, "null": {"on_hand": None}}


@pytest.fixture
def gateway(shop):
    gateway = Gateway.before(shop)
    yield gateway
    gateway.process.stop()


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize("fields", ABSENT.values(), ids=ABSENT)
def test_a_count_row_without_on_hand_is_refused_with_its_whole_request(shop, fields, dry_run):
    first, second, change_id = shop.new_sku(500), shop.new_sku(500), unique("count")
    counts = [{"sku": first, "on_hand": 0}, {"sku": second, **fields}]
    assert_invalid(shop.stock.call("Count", change_id=change_id, counts=counts, dry_run=dry_run),
                   "counts[1].on_hand")
    assert shop.level(first) == shop.level(second) == (500, 0)

    counts[1]["on_hand"] = 0
    shop.stock.ok("Count", change_id=change_id, counts=counts)
    assert shop.level(first) == shop.level(second) == (0, 0)


def test_over_http_it_is_refused_too_and_a_zero_is_counted(shop, gateway):
    sku = shop.new_sku(500)
    for fields in ABSENT.values():
        response = gateway.post("/v1/counts", change_id=unique("count"),
                                counts=[{"sku": sku, **fields}])
        assert "counts[0].on_hand" in response.error(400, "INVALID_ARGUMENT")["message"]
        assert shop.level(sku) == (500, 0)
    gateway.post("/v1/counts", change_id=unique("count"), counts=[{"sku": sku, "on_hand": 0}]).ok()
    assert shop.level(sku) == (0, 0)


def test_the_command_line_can_count_and_import_a_zero(shop):
    counted, imported = shop.new_sku(500), shop.new_sku(500)
    Cli(shop).run("stock", "count", counted, "0")
    Cli(shop).run("stock", "import", "-", stdin=f"sku,on_hand\n{imported},0\n")
    assert shop.level(counted) == shop.level(imported) == (0, 0)


def test_no_other_write_acts_on_a_number_or_a_verdict_that_is_left_out(shop):
    sku = shop.new_sku(10)
    order = shop.order.ok("Get", order_id=shop.submit(sku, 3))
    key = {"order_id": order["order_id"]}
    for client, method, body, field in (
        (shop.stock, "Adjust", {"change_id": unique("adjust"), "sku": sku}, "delta"),
        (shop.stock, "Count", {"change_id": unique("count")}, "counts"),
        (shop.stock, "Receive", {"change_id": unique("note"), "lines": [{"sku": sku}]}, "quantity"),
        (shop.stock, "SetLimit", {"change_id": unique("limit"), "sku": sku}, "per_customer"),
        (shop.stock, "Remove", {"change_id": unique("remove")}, "levels"),
        (shop.stock, "Settle", {"orders": [key]}, "verdict"),
        (shop.order, "Submit", {"order_id": unique("order"), "lines": [{"sku": sku}]}, "quantity"),
        (shop.order, "Pay", key, "payment_id"),
    ):
        assert_invalid(client.call(method, **body), field)
    shop.order.call("Extend", **key)
    assert shop.order.ok("Get", **key) == order
    assert shop.level(sku) == (10, 3)
