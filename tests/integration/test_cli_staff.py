"""The command line for people with roles: their tokens, their commands, and their lists."""

import re
import subprocess

import pytest

from support.database import Database
from support.shop import line, unique
from support.staffed import hashed
from support.waiting import wait_until
from test_cli_support import REFUSED, UNKNOWN, Cli


def cli_as(shop, role):
    return Cli(shop, token=shop.tokens[role])


def test_a_new_token_is_appended_as_it_is_and_works(staffed):
    def append(*arguments):
        with staffed.tokens_file.open("a") as file:
            return subprocess.run(
                [offline.program, "token", "new", *arguments], env=offline.environment, check=True,
                stdout=file, stderr=subprocess.PIPE, encoding="utf-8").stderr.removesuffix("\n")

    offline = Cli(staffed, order_url=None, stock_url=None, amqp_url=None, token=None)
    before = staffed.tokens_file.read_text("utf-8")
    # As some editors leave it.
    staffed.tokens_file.write_text(before.rstrip("\n"), "utf-8")
    secret, plain = append("josé", "Support"), append("till", "shop", "--plain")
    assert re.fullmatch("[0-9a-f]{48}", secret) and secret != plain
    assert staffed.tokens_file.read_text("utf-8") == (
        f"{before}josé support {hashed(secret)}\ntill shop {plain}\n")
    for server in (staffed.order, staffed.stock):
        client = staffed.client(server, plain)
        wait_until(lambda: client.call("Whoami").code == "OK", "the new token to count")

    rows = dict(Cli(staffed, token=secret).run("whoami").rows)
    assert (rows["Name"], rows["Role"]) == ("josé", "support")
    assert "Cancel" in rows["On orders"].split() and "Count" not in rows["On stock"].split()
    assert Cli(staffed, token=plain, order_url=None).json("whoami")["name"] == "till"
    assert Cli(staffed, stock_url=staffed.spare_url(), timeout="100ms").json(
        "whoami", "--service", "stock", status=UNKNOWN)
    made = offline.json("token", "new", "a", "viewer")
    assert made["line"] == f"a viewer {hashed(made['token'])}"


# Most of these make other calls beside their own.
DAY = """
    warehouse  stock count {sku} 20
    warehouse  stock import {counts} --dry-run
    warehouse  stock import {counts}
    warehouse  stock receive {sku}:2 --change-id {id}-note
    warehouse  stock adjust {sku} -1
    admin      warehouse set {id}
    warehouse  stock transfer main {id} {sku}:1
    warehouse  stock transfer {id} main {sku}:1 --change-id {id}-back
    admin      stock rules {sku} --incoming 1 --warehouse main
    admin      stock limit {sku} 9
    admin      stock remove {sku} --warehouse {id}
    admin      warehouse remove {id}
    shop       stock availability {sku} nothing --warehouses main
    shop       stock get {sku}
    shop       order submit {id} {sku}:2@5 --customer {id}
    shop       order amend {id} {sku}:+1@5
    shop       order confirm {id}
    shop       order pay {id} first
    shop       order list --customer {id} --warehouse nowhere
    support    order amend {id} {sku}:+2@5
    support    order pay {id} second
    warehouse  order ship {id} {sku}:1 --warehouse main
    warehouse  order ship {id}
    warehouse  order return {id} {sku}:1
    support    order return {id} {sku}:2
    shop       order submit {id}-2 {sku}:1 --customer {id}
    support    order extend {id}-2 2h
    support    order cancel {id}-2
    viewer     stock explain {sku}
    viewer     stock export
    viewer     audit
    shop       status
    shop       call --list
"""


def test_each_role_can_do_its_days_work_and_the_histories_say_who(staffed, tmp_path):
    names = {"sku": unique("sku"), "id": unique("id"), "counts": tmp_path / "counts.csv"}
    names["counts"].write_text(f"sku,on_hand\n{names['sku']},21\n")
    for step in DAY.format(**names).strip().splitlines():
        role, *arguments = step.split()
        assert "PERMISSION_DENIED" not in cli_as(staffed, role).run(*arguments).err, step
    vic = cli_as(staffed, "viewer")
    assert vic.run("order", "history", names["id"]).column("BY") == (
        ["storefront"] * 4 + ["sam"] * 2 + ["wanda"] * 3 + ["sam"])
    assert {"wanda", "zoë"} <= set(vic.run("stock", "history", names["sku"]).column("BY"))
    assert "BY" not in vic.run("stock", "history", staffed.new_sku(1)).rows[0]


@pytest.mark.parametrize("role, command, words", [
    ("viewer", "stock count TEA 1", "role viewer"), ("shop", "order list", "--customer")])
def test_a_refusal_names_the_role_and_the_way_on(staffed, role, command, words):
    error = cli_as(staffed, role).run(*command.split(), status=REFUSED).err
    assert words in error and "lockstock whoami" in error


def test_an_admins_audit_repairs_levels_and_leaves_orders_to_a_service(staffed):
    def repair(role, **options):
        report = cli_as(staffed, role).json(
            "audit", "--repair", "--max-age", "0s", "--delay", "0s", **options)
        return {fault["order_id"] or fault["sku"]: fault["remedy"] for fault in report["faults"]}

    sku, orphan = staffed.new_sku(1), staffed.orphan(staffed.new_sku(1))
    Database(staffed.stock_db).query("UPDATE levels SET locked = 1 WHERE sku = %s", sku)
    assert repair("admin", status=REFUSED).items() >= {(sku, "REPAIRED"), (orphan, "REPAIR")}
    assert repair("service")[orphan] == "REPAIRED"


def test_the_lists_of_what_needs_attention(staffed):
    vic, prefix, customer = cli_as(staffed, "viewer"), unique("sku"), unique("customer")
    low, short, fine = (f"{prefix}-{name}" for name in ("low", "short", "fine"))
    for sku in (low, short, fine):
        staffed.count(sku, 5)
    staffed.set_rules(low, low_at=5)
    first = staffed.submit(short, 2, customer_id=customer)
    Database(staffed.order_db).query(
        "UPDATE orders SET created_at_ms = created_at_ms - 1000 WHERE order_id = %s", first)
    second = staffed.submit(fine, lines=[line(fine)], customer_id=customer)
    staffed.count(short, 1)
    staffed.set_limit(fine, 3)
    assert vic.run("stock", "list", prefix, "--low").column("SKU") == [low]
    assert vic.run("stock", "list", prefix, "--short").column("SKU") == [short]
    orders = "order", "list", "--customer", customer
    assert vic.run(*orders).column("ORDER") == [second, first]
    assert vic.run(*orders, "--oldest-first").column("ORDER") == [first, second]
    assert [fine, "3"] in [row[:2] for row in vic.run("stock", "limits").rows]
