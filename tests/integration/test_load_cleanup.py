"""`lockstock load` removes what it made, and nothing else."""

import shlex
import signal
from pathlib import Path

import pytest

from support.client import ORDER_SERVICE
from support.monitored import Monitored
from support.proxy import Fault
from support.shop import Shop, line, unique
from support.wire import Body
from test_cli_support import REFUSED, UNKNOWN, USAGE, Cli
from test_load_faults import Load

HOT = ("load", "--scenario", "hot", "--orders", "5")


@pytest.fixture
def load(shop: Shop, tmp_path: Path) -> Load:
    return Load(shop, tmp_path / "load.log")


def levels(shop: Shop, prefix: str = "") -> list[Body]:
    return shop.stock.rows("List", "levels", prefix=prefix, page_size=1000)


def advised(text: str) -> list[str]:
    """The arguments of the last command that a run has given."""
    return shlex.split(text.rpartition("run: lockstock ")[2].splitlines()[0])


def test_a_run_leaves_the_stock_as_it_was(shop: Shop) -> None:
    shop.submit(shop.new_sku(5), 2)
    before = levels(shop)
    # More orders than a page has, and one to a wave.
    for flags, orders in (("--orders 1000", 250), ("--orders 12 --concurrency 1", 3)):
        run = Cli(shop).json("load", "--scenario", "flash-sale", *flags.split())
        assert run["check"]["locked"] == orders
        assert levels(shop) == before
        (sku,) = shop.stock.ok("Availability", skus=[f"{run['prefix']}0000"])["skus"]
        assert sku["per_customer"] == 0
        assert [order["state"] for order in shop.order.rows("List", "orders", page_size=1000)
                if order["order_id"].startswith(run["prefix"])] == ["CANCELLED"] * orders


def test_a_replay_spares_the_shops_own_skus_and_orders(shop: Shop) -> None:
    sku = shop.new_sku(5)
    order_id = shop.submit(sku, order_id="web-0123456789-0")
    before = levels(shop)
    output = Cli(shop).run("load", "--replay", "-", "--orders", "3", "--id-prefix", "web-",
                           stdin=f"invoice,sku,qty\n1,{sku},1\n1,B,2\n")
    assert "cancelled 3 orders, and removed 2 levels" in output.out
    assert (levels(shop), shop.order_state(order_id)) == (before, "UNPAID")


def test_a_failed_run_cleans_up_but_for_what_others_made(shop: Shop, load: Load) -> None:
    trap = load.proxy.trap(Fault.HOLD_REPLY, "Submit")
    with load.running("--orders 5 --timeout 30s", REFUSED, keep=False):
        sku = load.first_submit()["lines"][0]["sku"]
        shop.count(sku, 3, "yard")
        shop.count(f"{sku}-mine", 4)
        trap.lift()
    assert [(level["sku"], level["warehouse"], level["on_hand"]) for level in levels(shop, sku)
            ] == [(sku, "yard", 3), (f"{sku}-mine", "main", 4)]


@pytest.mark.parametrize("looks_like_the_runs", [False, True])
def test_a_level_that_another_order_holds_stays(shop: Shop, looks_like_the_runs: bool) -> None:
    cli = Cli(shop)
    prefix = cli.json(*HOT, "--keep", "--stock", "9")["prefix"]
    sku = f"{prefix}0000"
    order_id, lines = unique("order"), [line(sku)]
    if looks_like_the_runs:
        order_id, lines = f"{prefix}0123456789-ff", [line(sku), line(shop.new_sku(1))]
    shop.order.ok("Submit", order_id=order_id, lines=lines)
    error = cli.run("load", "--clean", prefix, status=REFUSED).err
    assert f"{sku} is held by order {order_id}" in error
    assert shop.order_state(order_id) == "UNPAID"
    shop.wait_for_level(sku, 9, 1)

    shop.order.ok("Cancel", order_id=order_id)
    shop.wait_for_level(sku, 9, 0)
    cli.run(*advised(error))
    assert levels(shop, prefix) == []


def test_an_order_in_doubt_is_cancelled_though_it_holds_nothing_yet(shop: Shop, load: Load) -> None:
    load.proxy.trap(Fault.HOLD_REQUEST, "Submit")
    cancels = load.proxy.trap(Fault.HOLD_REQUEST, "Cancel")
    with load.running("--orders 1 --timeout 200ms", UNKNOWN, keep=False):
        order_id = load.first_submit()["order_id"]
        load.wait_for_summary()
        cancels.lift()
    assert load.summary["check"]["unknown_orders"] == 1
    assert [each for each in load.proxy.requests("Cancel") if each["timeout_ms"] > 200]
    assert (shop.order_state(order_id), levels(shop, load.summary["prefix"])) == ("ABORTED", [])


def test_an_interrupted_run_cleans_up(shop: Shop, load: Load) -> None:
    with load.running("--concurrency 2 --warm-up 0s --duration 1h --timeout 30s", keep=False):
        load.first_submit()
        load.process.signal(signal.SIGINT)
    assert load.summary["check"]["locked"] > 0
    assert levels(shop, load.summary["prefix"]) == []


def test_a_second_interrupt_skips_it_and_loses_no_result(shop: Shop, load: Load) -> None:
    trap = load.proxy.trap(Fault.HOLD_REQUEST, "Cancel")
    with load.running("--concurrency 2 --duration 1h --timeout 30s --id-prefix it's",
                      -signal.SIGINT, keep=False):
        load.first_submit()
        load.process.signal(signal.SIGINT)
        trap.wait_until_sprung()
        load.process.signal(signal.SIGINT)
    (level,) = levels(shop, load.summary["prefix"])
    assert level["locked"] == load.summary["check"]["locked"] > 0
    assert Cli(shop).json(*advised(load.process.log())) == {
        "cancelled_orders": level["locked"], "removed_levels": 1, "left_levels": 0,
        "left_locked": 0}


def test_a_later_clean_up_goes_by_history_and_not_by_name(shop: Shop) -> None:
    cli = Cli(shop)
    kept = cli.json(*HOT, "--keep")["prefix"]
    # As the first releases named things.
    old, sold, remade = (f"load-earlier-{number:04}" for number in range(3))
    shop.stock.ok("Count", change_id="load-earlier-count-0", counts=[
        {"sku": sku, "on_hand": 1000} for sku in (old, sold, remade)])
    order_id = shop.submit(sold, order_id="load-earlier-00c0ffee00-1f")
    shop.pay(order_id).ok()
    for reply in shop.stock.call_all("Adjust", [
            {"change_id": unique("sale"), "sku": sold, "delta": -1} for _ in range(101)]):
        reply.ok()
    shop.count(remade, 0)
    shop.stock.ok("Remove", change_id=unique("remove"), levels=[{"sku": remade}])
    mine = ["load-bearing-wall", remade, "load-earlier-mine"]
    for sku in mine:
        shop.count(sku, 7)

    assert cli.json("load", "--clean", "load-earlier-")["removed_levels"] == 2
    assert shop.order_state(order_id) == "CANCELLED"
    assert shop.level(f"{kept}0000")[1] == 5
    cli.run("load", "--clean", "all")
    assert levels(shop, kept) == []
    assert [shop.level(sku) for sku in mine] == [(7, 0)] * 3


def test_without_a_worker_it_says_what_is_left_and_how_to_finish(lab: Shop) -> None:
    lab.start_stock()
    lab.start_order()
    cli = Cli(lab)
    error = cli.run("load", "--replay", "-", "--orders", "1",
                    stdin="invoice,sku,qty\n1,A,2\n2,B,1\n").err
    assert "no release worker is running" in error and "1 level, with 2 units locked" in error
    assert [level["locked"] for level in levels(lab)] == [2]
    assert cli.json(*advised(error), status=UNKNOWN)["left_levels"] == 1
    lab.start_worker()
    cli.run(*advised(error))
    assert levels(lab) == []


def test_the_clean_up_sends_no_more_than_a_small_server_takes(lab: Shop) -> None:
    lab.start_stock()
    lab.start_worker()
    order = Monitored(lab, "order", max_in_flight="4")
    order.wait_until_ready()
    Cli(lab).run("load", "--scenario", "hot", "--orders", "120", "--concurrency", "2", "--keep")
    Cli(lab).run("load", "--clean", "all", "--concurrency", "120")
    cancels = {"method": f"{ORDER_SERVICE}/Cancel"}
    assert order.value("lockstock_calls_total", code="OK", **cancels) == 120
    assert order.value("lockstock_calls_total", **cancels) < 3 * 120


def test_a_gateway_that_would_go_unused_is_refused(shop: Shop) -> None:
    assert "needs --http" in Cli(shop).run(
        *HOT, "--gateway-url", "http://127.0.0.1:1", status=USAGE).err
