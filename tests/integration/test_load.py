"""`lockstock load`: its scenarios and its output. Runs end by a count, so speed decides nothing."""

import pty
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import pytest

from support.shop import Shop
from support.waiting import PATIENCE_S
from support.wire import Body
from test_cli_support import REFUSED, UNKNOWN, USAGE, Cli


def load(shop: Shop, flags: str, **options: Any) -> Any:
    return Cli(shop).json("load", "--keep", *flags.split(), **options)


def levels_of(shop: Shop, run: Body) -> list[Body]:
    return shop.stock.rows("List", "levels", prefix=run["prefix"], page_size=1000)


def orders_of(shop: Shop, run: Body) -> list[Body]:
    orders = shop.order.rows("List", "orders", page_size=1000)
    return [order for order in orders if order["order_id"].startswith(run["prefix"])]


@pytest.mark.parametrize("scenario, skus", [("spread", 10_000), ("hot", 1)])
def test_each_order_locks_one_unit(shop: Shop, scenario: str, skus: int) -> None:
    run = load(shop, f"--scenario {scenario} --orders 200 --concurrency 16")
    levels = levels_of(shop, run)
    assert (len(levels), sum(level["locked"] for level in levels)) == (skus, 200)
    assert run["orders"] == len(orders_of(shop, run)) == 200
    assert run["outcomes"] == {"OK": 200}
    assert run["orders_per_second"] == pytest.approx(200 / run["seconds"])
    latency = [run["latency_ms"][name] for name in ("p50", "p90", "p99", "p999", "max")]
    assert latency[0] > 0 and latency == sorted(latency)
    assert run["check"]["passed"] and run["check"]["locked"] == 200


def test_a_flash_sale_sells_exactly_its_stock_and_refusals_are_not_orders(shop: Shop) -> None:
    run = load(shop, "--scenario sold-out --stock 30 --orders 200")
    assert run["outcomes"] == {"OK": 30, "OUT_OF_STOCK": 170}
    assert run["orders_per_second"] == pytest.approx(30 / run["seconds"])
    assert [level["available"] for level in levels_of(shop, run)] == [0]


def test_a_flash_sale_with_a_limit_gives_each_buyer_one_of_four_tries(shop: Shop) -> None:
    run = load(shop, "--scenario flash-sale --orders 200")
    assert run["outcomes"] == {"OK": 50, "LIMIT_REACHED": 150}
    assert (run["refusals"], run["failures"], run["first_error"]) == (150, 0, "")
    assert len({order["customer_id"] for order in orders_of(shop, run)}) == 50
    assert run["check"]["passed"] and run["check"]["customers_over_limit"] == 0

    run = load(shop, "--scenario flash-sale --orders 200 --stock 10")
    assert run["outcomes"].keys() == {"OK", "LIMIT_REACHED", "OUT_OF_STOCK"}
    assert (run["orders"], run["refusals"]) == (10, 190)


def test_mixed_buyers_pay_ship_cancel_and_walk_away(shop: Shop) -> None:
    run = load(shop, "--scenario mixed --orders 400")
    orders = orders_of(shop, run)
    assert {order["state"] for order in orders} == {"SHIPPED", "PAID", "CANCELLED", "EXPIRED"}
    assert {len(order["lines"]) for order in orders} <= set(range(1, 21))
    assert run["calls"].keys() == {"submit", "pay", "ship", "cancel"}
    for state, figure in (("PAID", "locked"), ("SHIPPED", "deducted")):
        assert run["check"][figure] == sum(
            line["quantity"] for order in orders if order["state"] == state
            for line in order["lines"])


def test_lines_are_of_different_skus(shop: Shop) -> None:
    run = load(shop, "--lines 2000 --orders 1")
    (order,) = orders_of(shop, run)
    assert len(order["allocations"]) == 2000


def test_a_run_keeps_to_its_own_prefix_and_scatters_its_ids(shop: Shop) -> None:
    sku = shop.new_sku(5)
    shop.submit(sku, 2)
    first = load(shop, "--scenario hot --orders 20")
    before = shop.stock.rows("List", "levels", page_size=1000)
    second = load(shop, "--scenario hot --orders 50")
    after = shop.stock.rows("List", "levels", page_size=1000)
    assert first["prefix"] != second["prefix"]
    assert [level for level in after if not level["sku"].startswith(second["prefix"])] == before
    serials = [int(order["order_id"].rpartition("-")[2], 16)
               for order in sorted(orders_of(shop, second), key=lambda order: order["order_id"])]
    assert sorted(serials) == list(range(50)) != serials


def test_the_warm_up_is_verified_but_not_measured(shop: Shop) -> None:
    run = load(shop, "--scenario hot --warm-up 1h --orders 20")
    assert (run["orders"], run["orders_per_second"], run["outcomes"]) == (0, 0, {})
    assert run["total_orders"] == run["check"]["locked"] == 20


def test_a_closed_loop_lasts_its_duration(shop: Shop) -> None:
    run = load(shop, "--scenario hot --concurrency 4 --warm-up 0s --duration 300ms")
    assert run["seconds"] >= 0.3 and run["orders"] == run["check"]["locked"]


def test_an_open_loop_accounts_for_every_buyer_on_its_schedule(shop: Shop) -> None:
    run = load(shop, "--scenario hot --rate 100 --warm-up 0s --duration 500ms")
    assert run["orders"] + run["unsent"] == 50


def test_a_search_ends_between_a_rate_that_held_and_one_that_did_not(shop: Shop) -> None:
    search = load(shop, "--scenario hot --max-p99 20s --rate 100 --concurrency 1 --warm-up 0s"
                        " --duration 50ms")["search"]
    held = [trial["rate"] for trial in search["trials"] if trial["held"]]
    failed = [trial["rate"] for trial in search["trials"] if not trial["held"]]
    assert search["best_rate"] == max(held, default=0) < min(failed)


def test_the_table_has_rates_percentiles_and_outcomes(shop: Shop) -> None:
    output = Cli(shop).run("load", "--scenario", "sold-out", "--stock", "5", "--orders", "20")
    assert output.rows[2][1:] == [
        "PER SECOND", "P50 MS", "P99 MS", "P99.9 MS", "MAX MS", "OUTCOMES"]
    assert "OK 5" in output.out and "OUT_OF_STOCK 15" in output.out
    assert "Check passed: 5 units are locked" in output.out
    assert output.err == "", "progress is only for a terminal"


def test_a_terminal_shows_progress(shop: Shop) -> None:
    cli = Cli(shop)
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stderr:
        subprocess.run([cli.program, "load", "--scenario", "hot", "--orders", "5"], check=True,
                       env=cli.environment | {"TERM": "xterm"}, stdout=subprocess.DEVNULL,
                       stderr=stderr, timeout=PATIENCE_S)
        stderr.write(b"end")
        stderr.flush()
        text = b""
        while not text.endswith(b"end"):
            text += shown.read(4096)
    assert b"creating stock" in text and b"in flight" in text and b"cleaning up" in text


def test_the_report_is_one_page_with_three_plots(shop: Shop, tmp_path: Path) -> None:
    path = tmp_path / "report.html"
    run = Cli(shop).json("load", "--scenario", "hot", "--orders", "100", "--report", path)
    page = path.read_text()
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert [tag for tag, _ in tags].count("svg") == 3
    assert {each[key] for _, each in tags for key in ("src", "href") if key in each} <= {"data:,"}
    assert run["prefix"] in page and not re.search(r"\b(nan|inf)\b", page)


@pytest.mark.parametrize("flags, named", [
    ("--scenario tepid", "--scenario"),
    ("--concurrency 0", "--concurrency"),
    ("--rate fast", "--rate"),
    ("--duration 10", "--duration"),
    ("--lines 2001", "--lines"),
    ("--replay a.csv --scenario hot", "--scenario"),
    ("--replay a.csv --lines 2", "--lines"),
    ("--max-p99 5ms --orders 5", "--orders"),
    (f"--id-prefix {'x' * 33}", "--id-prefix"),
    ("--report /dev/null/report.html", "--report"),
    ("--scenario flash-sale --lines 2", "--lines"),
    ("--clean load-", "--clean takes"),
    ("--clean=", "--clean is empty"),
    ("--clean all --scenario hot", "--scenario"),
    ("hot", "hot"),
])
def test_a_bad_flag_is_named_before_any_call(shop: Shop, flags: str, named: str) -> None:
    cli = Cli(shop, order_url=None, stock_url=None)
    assert named in cli.run("load", *flags.split(), status=USAGE).err


def test_a_token_that_may_not_count_stock_is_refused(shop: Shop) -> None:
    output = Cli(shop, token=shop.shop_token).run("load", status=REFUSED)
    assert "PERMISSION_DENIED" in output.err and "clean" not in output.err


def test_an_absent_order_service_is_found_before_any_stock_is_made(lab: Shop) -> None:
    lab.start_stock()
    assert "order service" in Cli(lab, timeout="1s").run("load", status=UNKNOWN).err
    assert lab.stock.rows("List", "levels") == []
