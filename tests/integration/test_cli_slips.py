"""What `lockstock` refuses or warns of, though the services would take it."""

import json
import time

import pytest

from checks import order_in_state
from support.shop import line, unique
from support.waiting import now_ms, wait_until
from test_cli_support import REFUSED, USAGE, Cli

HOUR_MS = 3_600_000


def shown(time_ms):
    return time.strftime("%F %T", time.gmtime(time_ms // 1000))


@pytest.mark.parametrize("held, short", [(0, 2), (8, 10)])
def test_shipping_more_than_a_warehouse_has_free_warns(shop, held, short):
    cli, sku, depot = Cli(shop), shop.new_sku(11), unique("depot")
    order_id = order_in_state(shop, "PAID", sku, 11)
    shop.count(sku, 8, depot)
    if held:
        shop.submit(sku, held)
    assert not cli.run("order", "ship", order_id, f"{sku}:1", "--warehouse", "main").err
    output = cli.run("--json", "order", "ship", order_id, f"{sku}:10", "--warehouse", depot)
    assert f"{sku} in {depot} will be {short} short" in output.err
    assert json.loads(output.out) == shop.order.ok("Get", order_id=order_id)
    shop.wait_for_level(sku, -2, held, depot)
    assert cli.run("stock", "explain", sku).rows[0][0].endswith(f", but {depot} is {short} short.")


@pytest.mark.parametrize("verb, flag", [("ship", "--shipped-at"), ("return", "--returned-at")])
def test_a_date_long_before_the_order_is_refused_if_a_count_would_swallow_it(shop, verb, flag):
    cli, sku = Cli(shop), shop.new_sku(5)
    order_id = order_in_state(shop, "PAID", sku, 3)
    created_at_ms = cli.json("order", "ship", order_id, f"{sku}:2")["created_at_ms"]
    too_early_ms = created_at_ms - 25 * HOUR_MS
    command = ("order", verb, order_id, f"{sku}:1", flag, str(too_early_ms))
    error = cli.run(*command).err
    assert ("dated at their shipment" in error) == (verb == "return")
    # The count came before the order, so it cannot have seen these goods move.
    assert "counted later" not in error
    shop.wait_for_level(sku, *{"ship": (2, 0), "return": (4, 1)}[verb])

    shop.count(sku, 9)
    error = cli.run(*command, "--change-id", "again", status=USAGE).err
    assert shown(too_early_ms) in error and shown(created_at_ms) in error


def test_a_movement_that_a_later_count_took_in_is_pointed_out(shop):
    cli, sku = Cli(shop), shop.new_sku(5)
    order_id = order_in_state(shop, "PAID", sku, 2)
    then = now_ms()
    wait_until(lambda: now_ms() > then + 5, "a later moment")
    shop.count(sku, 7)
    for command in [("order", "ship", order_id, "--shipped-at"),
                    ("order", "return", order_id, f"{sku}:1", "--returned-at"),
                    ("stock", "adjust", sku, "4", "--happened-at")]:
        assert f"{sku} in main was counted later" in cli.run(*command, str(then)).err
    wait_until(lambda: len(shop.history(sku)) == 5, "all three movements")
    assert shop.level(sku) == (7, 0)


@pytest.mark.parametrize("verb, goods, other, flag", [
    ("ship", "2", "1", "--tracking"), ("return", "2,damaged=1", "2", "--reason"),
    ("amend", "-2", "-1", "--reason"), ("amend", "+1@0", "+1@5", "--reason"),
])
def test_a_change_that_is_entered_twice_needs_an_id(shop, verb, goods, other, flag):
    cli, sku = Cli(shop), shop.new_sku(30)
    order_id = order_in_state(shop, "PAID", sku, 20)
    cli.run("order", "ship", order_id, f"{sku}:10")
    command = ("order", verb, order_id, f"{sku}:{goods}", flag)
    version = cli.json(*command, "A")["version"]
    at_ms = shop.order.rows("History", "entries", order_id=order_id)[-1]["at_ms"]
    error = cli.run(*command, "A", status=REFUSED).err
    assert shown(at_ms) in error and "--change-id" in error
    cli.run(*command, "B")
    assert not cli.run(*command, "A", "--change-id", "second").err
    assert "Nothing was recorded" in cli.run(*command, "A", "--change-id", "second").err
    assert cli.json("order", verb, order_id, f"{sku}:{other}", flag, "A")["version"] == version + 3


def test_a_warehouse_that_does_not_exist_or_sell_is_named(shop):
    cli, depot = Cli(shop), unique("depot")
    sku = shop.new_sku(1, warehouse=depot)
    hint = f"There is no warehouse {depot.upper()}. Did you mean {depot}?"
    submit = ("order", "submit", unique("order"), f"{sku}:1", "--warehouses", depot.upper())
    assert hint in cli.run(*submit, status=REFUSED).err
    assert hint in cli.run("order", "list", "--warehouse", depot.upper()).err
    assert "no warehouse nowhere" in cli.run("order", "list", "--warehouse", "nowhere").err
    assert not cli.run("order", "list", "--warehouse", depot).err
    error = Cli(shop, token=shop.shop_token).run(*submit, status=REFUSED).err
    assert "OUT_OF_STOCK" in error and "no warehouse" not in error and "token" not in error
    shop.set_warehouse(depot, not_for_sale=True)
    assert f"{depot} is not for sale" in cli.run(*submit[:-1], depot, status=REFUSED).err
    assert not cli.run("order", "list", "--warehouse", depot).err


def test_a_payment_or_shipment_that_records_nothing_says_so(shop):
    cli, sku = Cli(shop), shop.new_sku(5)
    order_id = shop.submit(sku)
    pay = ("order", "pay", order_id)
    assert not cli.run(*pay, "p-1").err
    shop.order.ok("Amend", order_id=order_id, change_id="more", add=[line(sku, 1, 1000)])
    error = Cli(shop, token=shop.shop_token).run(*pay, "p-1").err
    assert "Nothing was recorded" in error and "1000 is still owing" in error
    assert not cli.run(*pay, "p-2").err
    assert not cli.run("order", "ship", order_id, "--tracking", "T1").err
    assert "Nothing was recorded" in cli.run("order", "ship", order_id, "--tracking", "T2").err


@pytest.mark.parametrize("has_address", [True, False])
def test_goods_ship_and_return_without_the_stock_service(shop, has_address):
    cli, sku = Cli(shop, stock_url=has_address and shop.spare_url()), shop.new_sku(5)
    order_id = order_in_state(shop, "PAID", sku, 2)
    for verb in ("ship", "return"):
        assert not cli.run("order", verb, order_id, f"{sku}:1", "--warehouse", "main").err
    shop.wait_for_level(sku, 5, 1)


def test_the_help_warns_of_what_removal_and_picking_lists_do(shop):
    amend, listing = (Cli(shop).run("order", verb, "--help").out for verb in ("amend", "list"))
    assert "write them off first" in amend and "last line backwards" in amend
    assert "--state confirmed --warehouse" in listing
