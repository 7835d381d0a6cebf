"""Help, settings, bad input and `lockstock call`."""

import json
import shlex

import pytest

from support.shop import unique
from test_cli_support import REFUSED, USAGE, Cli

GET_ORDER = "lockstock.v1.OrderService/Get"
GET_STOCK = "lockstock.v1.StockService/Get"

# A command, and what its error must mention.
BAD_INPUT = {
    "": "name a command",
    "order": "order submit",
    "orders list": "'orders'",
    "order lst": "'lst'",
    "order get": "needs ID",
    "order get a b": "'b'",
    "order get a --colour": "--colour",
    "order get a --dry-run": "--dry-run",
    "order get a --timeout": "needs a value",
    "order get a --timeout 5": "--timeout",
    "order get a --order-url localhost": "--order-url",
    "order get ''": "ID is empty",
    "order get \udcff": "order_id",
    "order submit a": "SKU:QTY",
    "order submit a TEA": "'TEA'",
    "order submit a :1": "':1'",
    "order submit a TEA:": "quantity",
    "order submit a TEA:0": "quantity",
    "order submit a TEA:1.5": "quantity",
    "order submit a TEA:1000000001": "quantity",
    "order submit a TEA:1@": "price",
    "order submit a TEA:1@4.50": "minor units",
    "order submit a TEA:1 --pay-window 0s": "--pay-window",
    "order submit a TEA:1 --warehouses a,,b": "warehouses",
    "order extend a 30": "duration",
    "order extend a ''": "TIME is empty",
    "order ship a --shipped-at yesterday": "--shipped-at",
    "order ship a --shipped-at 1800000000": "milliseconds",
    "order ship a --shipped-at 1970-01-01T00:00:00Z": "--shipped-at",
    "order list --state open": "UNPAID",
    "order list --limit 0": "--limit",
    "stock count TEA -1": "QTY",
    "stock count TEA 1,200": "QTY",
    "stock count TEA 1 --counted-at 2030-02-30T12:00": "--counted-at",
    "stock count TEA 1 --counted-at 2001-01-01T12:00": "counted_at_ms",
    "stock adjust TEA 0": "delta",
    "stock adjust TEA 99999999999999999999": "DELTA",
    "stock transfer a b": "SKU:QTY",
    "stock transfer a TEA:1 MUG": "'MUG'",
    "stock transfer a a TEA:1": "SOURCE and DESTINATION are both a",
    "stock remove \udcff": "sku",
    "stock list --low --short": "not both",
    "events": "events stock",
    "events orders --after a --from-now": "not both",
    "events stock --after nonsense": "cursor",
    "token new ann": "NAME ROLE",
    "token new 'ann lee' viewer": "NAME must be one word",
    "token new '#ann' viewer": "NAME must be one word",
    "token new \udcff viewer": "UTF-8",
    "token new ann boss": "ROLE must be one of shop, viewer",
    "whoami --service shop": "--service",
    "stock limit TEA -1": "N must be",
    "warehouse set a --for-sale --not-for-sale": "not both",
    "warehouse set a --priority high": "--priority",
    "stock reservations --state paid": "LOCKED",
    "parked list --amqp-url rabbit": "--amqp-url",
    "call": "--list",
    "call Get": "full name",
    "call --list a/b": "--list",
    "call --list --service shop": "--service",
    "call lockstock.v1.OrderService/Nothing": "--list",
    f"call {GET_ORDER} '{{'": "line 1",
    f"call {GET_ORDER} []": "object",
    f"call {GET_ORDER} '{{\"id\": 1}}'": "id",
}


@pytest.mark.parametrize("command, mention", BAD_INPUT.items(), ids=map(ascii, BAD_INPUT))
def test_bad_input_is_named(shop, command, mention):
    output = Cli(shop).run("--json", *shlex.split(command), status=USAGE)
    assert mention in output.err
    assert output.out == ""


@pytest.mark.parametrize("command, mention", [
    ("stock count SKU ''", "QTY is empty"),
    ("stock count SKU 0 --warehouse ''", "--warehouse is empty"),
    ("stock count SKU 0 --warehouse --dry-run", "--warehouse needs a value"),
    ("stock count SKU 0 --dry-run=", "--dry-run is empty"),
    ("stock count SKU 0 --counted-at ''", "--counted-at is empty"),
    ("stock adjust SKU -1 --change-id=", "--change-id is empty"),
    ("stock adjust SKU -1 --reason --warehouse=leeds", "--reason needs a value"),
    ("stock transfer main '' SKU:1", "DESTINATION is empty"),
    ("stock remove SKU --warehouse ''", "--warehouse is empty"),
    ("stock availability SKU --customer ''", "--customer is empty"),
    ("warehouse set '' --not-for-sale", "NAME is empty"),
    ("stock import - --warehouse ''", "--warehouse is empty"),
    ("stock export --prefix ''", "--prefix is empty"),
    ("stock list ''", "is empty"),
    ("stock list --tls-ca ''", "--tls-ca is empty"),
    ("stock reservations ''", "is empty"),
    ("order submit a SKU:1 --warehouses ''", "--warehouses is empty"),
    ("order list --customer ''", "--customer is empty"),
    ("order list --state ''", "--state is empty"),
    ("order list --limit ''", "--limit is empty"),
    ("parked discard ''", "one operand too many"),
    ("audit --repair --max-age ''", "--max-age is empty"),
])
def test_an_unset_shell_variable_widens_and_destroys_nothing(shop, command, mention):
    sku = shop.new_sku(5)
    output = Cli(shop).run(*shlex.split(command.replace("SKU", sku)), status=USAGE,
                           stdin=f"sku,on_hand\n{sku},0\n")
    assert mention in output.err
    assert len(shop.stock.ok("Get", skus=[sku])["levels"]) == 1 and shop.level(sku) == (5, 0)


def test_text_that_is_only_kept_may_be_empty_or_look_like_a_flag(shop):
    order = Cli(shop).json("order", "submit", unique("order"), f"{shop.new_sku(1)}:1",
                           "--customer", "", "--currency=", "--note=--json")
    assert (order["customer_id"], order["note"]) == ("", "--json")


def test_every_command_has_help_with_an_example(shop):
    cli = Cli(shop, timeout="not even a time")
    listed = cli.run("--help").out.split("Commands:\n")[1].split("\n\n")[0]
    names = [line.strip().split("  ")[0] for line in listed.splitlines()]
    assert {"order submit", "parked replay", "status"} <= set(names)
    for name in names:
        assert f"Examples:\n  lockstock {name}" in cli.run(*name.split(), "--help").out
    assert cli.run("--version").out.startswith("lockstock ")


@pytest.mark.parametrize("setting, command", [
    ("order_url", "order list"), ("stock_url", "stock list"), ("amqp_url", "parked list"),
])
def test_a_missing_url_is_named_and_a_flag_supplies_it(shop, setting, command):
    cli = Cli(shop, **{setting: None})
    assert f"LOCKSTOCK_{setting.upper()}" in cli.run(*command.split(), status=USAGE).err
    url = {"order_url": shop.order.url, "stock_url": shop.stock.url, "amqp_url": shop.amqp_url}
    cli.run("--" + setting.replace("_", "-"), url[setting], *command.split())


def test_the_shop_token_is_sent_only_if_there_is_no_other(shop):
    storefront = Cli(shop, token=None, shop_token=shop.shop_token)
    storefront.run("stock", "get", "TEA")
    assert storefront.json("stock", "list", status=REFUSED)["code"] == "PERMISSION_DENIED"
    storefront.run("stock", "list", "--token", shop.token)
    assert "LOCKSTOCK_TOKEN" in Cli(shop, token=None).run("order", "list", status=REFUSED).err


def test_call_chooses_the_service_by_the_name_of_the_method(shop):
    cli, sku = Cli(shop), shop.new_sku(1)
    request = json.dumps({"order_id": shop.submit(sku)})
    assert json.loads(cli.run("call", GET_ORDER, request).out)["state"] == "UNPAID"
    reply = cli.json("call", GET_STOCK, "-", stdin=json.dumps({"skus": [sku]}))
    assert reply == shop.stock.ok("Get", skus=[sku])
    assert cli.json("call", GET_ORDER, '{"order_id": "no"}', status=REFUSED)["code"] == "NOT_FOUND"
    health = Cli(shop, order_url=None).json(
        "call", "grpc.health.v1.Health/Check", "--service", "stock")
    assert health["status"] == "SERVING"


def test_call_lists_each_method_once(shop):
    cli = Cli(shop)
    rows = cli.run("call", "--list").rows
    assert [GET_ORDER, "order_id"] in rows and [GET_STOCK, "skus[]"] in rows
    assert len({row[0] for row in rows}) == len(rows)
    methods = cli.json("call", "--list", "--service", "stock")["methods"]
    assert GET_ORDER not in [method["name"] for method in methods]
