"""`lockstock order`."""

from datetime import datetime, timedelta, timezone

import pytest

from support.shop import line, unique
from support.waiting import now_ms
from test_cli_support import REFUSED, USAGE, Cli

HOUR_MS = 3_600_000


def test_an_order_is_submitted_paid_and_shipped(shop):
    cli, sku, order_id = Cli(shop), shop.new_sku(5), unique("order")
    assert ["State", "UNPAID"] in cli.run("order", "submit", order_id, f"{sku}:2").rows
    assert ["Payment", "p-1"] in cli.run("order", "pay", order_id, "p-1").rows
    shipped_at_ms = now_ms()
    order = cli.json("order", "ship", order_id, "--shipped-at", str(shipped_at_ms))
    assert (order["state"], order["shipped_at_ms"]) == ("SHIPPED", shipped_at_ms)
    assert cli.json("order", "get", order_id) == shop.order.ok("Get", order_id=order_id)
    shop.wait_for_level(sku, 3, 0)


def test_submit_sends_every_flag_and_splits_a_line_at_its_last_colon(shop):
    sku = unique("a:1@b:")
    shop.count(sku, 5, "east")
    shop.count(sku, 5, "west")
    order = Cli(shop).json(
        "--customer", "ada", "order", "--note=a=b", "submit", unique("order"), f"{sku}:2@450",
        "--currency", "GBP", f"{sku}:1", "--pay-window", "2h", "--warehouses", "west,east")
    plain = {"no_stock": False, "reference": ""}
    assert order["lines"] == [line(sku, 2, 450) | plain, line(sku, 1) | plain]
    assert [(each["sku"], each["warehouse"], each["quantity"])
            for each in order["allocations"]] == [(sku, "west", 3)]
    assert (order["customer_id"], order["note"], order["currency"]) == ("ada", "a=b", "GBP")
    assert order["expires_at_ms"] - order["created_at_ms"] == 2 * HOUR_MS


def test_every_shortage_is_listed(shop):
    cli, first, second = Cli(shop), shop.new_sku(1), shop.new_sku(2)
    command = ("order", "submit", unique("order"), f"{first}:7", f"{second}:8")
    output = cli.run(*command, status=REFUSED)
    rows = [row.split() for row in output.err.splitlines()]
    assert [first, "7", "1"] in rows and [second, "8", "2"] in rows
    assert output.out == ""
    error = cli.json(*command, status=REFUSED)
    assert (error["code"], error["reason"]) == ("FAILED_PRECONDITION", "OUT_OF_STOCK")
    assert len(error["details"]["shortages"]) == 2


def test_a_refusal_says_what_to_do_next(shop):
    cli, order_id = Cli(shop), shop.submit(shop.new_sku(1))
    assert "lockstock order pay" in cli.run("order", "ship", order_id, status=REFUSED).err
    assert "lockstock order list" in cli.run("order", "get", unique("no"), status=REFUSED).err
    error = cli.run("order", "submit", unique("order"), "none-1:1", "none-2:1", status=REFUSED).err
    assert "no warehouse has none-1, none-2\nNothing" in error and "lockstock stock count" in error
    many = [f"none-{number:03}" for number in range(100)]
    error = cli.run("order", "submit", unique("order"), *(f"{sku}:1" for sku in many),
                    status=REFUSED).err
    assert all(f"Unknown SKU: {sku}" in error for sku in many)


def test_cancel_keeps_its_reason_and_frees_the_stock(shop):
    sku = shop.new_sku(1)
    order = Cli(shop).json("order", "cancel", shop.submit(sku), "--reason", "twice")
    assert (order["state"], order["close_reason"]) == ("CANCELLED", "twice")
    shop.wait_for_level(sku, 1, 0)


def test_extend_counts_a_duration_from_now_and_never_shortens(shop):
    cli, order_id = Cli(shop), shop.submit(shop.new_sku(1))
    before_ms = now_ms()
    order = cli.json("order", "extend", order_id, "2h")
    assert before_ms <= order["expires_at_ms"] - 2 * HOUR_MS <= now_ms()
    assert "nothing changed" in cli.run("order", "extend", order_id, "1h").err
    cli.run("order", "extend", order_id, "106751991167d", status=USAGE)


@pytest.mark.parametrize("time, hours_after_midnight_utc", [
    ("T12:00:00Z", 12), ("T12:00:00+02:00", 10), ("T12:00-01:00", 13), ("T12:00:00", 3),
    (" 12:00", 3), ("", -9),
])
def test_a_date_is_local_unless_it_names_a_zone(shop, time, hours_after_midnight_utc):
    day = (datetime.now(timezone.utc) + timedelta(days=3)).date()
    midnight_ms = datetime.fromisoformat(f"{day}T00:00:00+00:00").timestamp() * 1000
    order_id = shop.submit(shop.new_sku(1))
    order = Cli(shop, zone="JST-9").json("order", "extend", order_id, f"{day}{time}")
    assert order["expires_at_ms"] == midnight_ms + hours_after_midnight_utc * HOUR_MS


def test_list_filters_and_limits(shop):
    cli, sku, customer = Cli(shop), shop.new_sku(3), unique("customer")
    order_ids = [shop.submit(sku, customer_id=customer) for _ in range(3)]
    shop.pay(order_ids[1]).ok()
    command = ("order", "list", "--customer", customer)
    assert cli.json(*command) == shop.order.ok("List", customer_id=customer)
    assert [row[0] for row in cli.run(*command, "--state", "paid").rows] == ["ORDER", order_ids[1]]
    assert cli.run(*command, "--state", "SHIPPED").out == "No orders.\n"
    limited = cli.run(*command, "--limit", "2")
    assert len(limited.rows) == 3 and "--limit" in limited.err


def test_a_note_cannot_drive_the_terminal(shop):
    note = "a\x1b[2J\nb\x9b\u202e"
    cli, order_id = Cli(shop), shop.submit(shop.new_sku(1), note=note)
    assert ["Note", r"a\u001b[2J\nb\u009b\u202e"] in cli.run("order", "get", order_id).rows
    assert cli.json("order", "get", order_id)["note"] == note
