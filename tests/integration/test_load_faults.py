"""`lockstock load` when answers are lost or late, and when something else moves its stock."""

import json
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from support.database import database_name
from support.process import Process
from support.proxy import Fault
from support.rpc_proxy import RpcProxy
from support.server import Server
from support.shop import Shop, unique
from support.waiting import now_ms, wait_for_clock, wait_until
from test_cli_support import DONE, REFUSED, UNKNOWN, Cli


class Load:
    """A run on one SKU in the background, whose calls to the order service pass a proxy."""

    def __init__(self, shop: Shop, log_path: Path) -> None:
        self._shop = shop
        self._log_path = log_path
        self.proxy = shop.own(RpcProxy(shop.order.url))

    @contextmanager
    def running(self, flags: str, status: int = DONE, keep: bool = True,
                scenario: str = "hot") -> Iterator[None]:
        """Afterwards, `summary` is what it printed."""
        shop = self._shop
        self.process = Process(
            shop.stack.bin_dir / "lockstock", self._log_path,
            {"ORDER_URL": self.proxy.url, "STOCK_URL": shop.stock.url, "TOKEN": shop.token},
            ["load", "--json", "--scenario", scenario, *flags.split(), *["--keep"] * keep])
        try:
            yield
            assert self.process.wait() == status, self.process.log()
        finally:
            if self.process.is_running:
                self.process.kill()
        self.summary = self.wait_for_summary()

    def wait_for_summary(self) -> Any:
        return json.loads(wait_until(
            lambda: re.search("^{.*\n", self.process.log(), re.MULTILINE), "the summary")[0])

    def first_submit(self) -> Any:
        return wait_until(lambda: self.proxy.requests("Submit"), "a Submit")[0]["body"]


@pytest.fixture
def load(shop: Shop, tmp_path: Path) -> Load:
    return Load(shop, tmp_path / "load.log")


@pytest.mark.parametrize("meddling, locked", [("lock", 6), ("cancel", 4), ("write off", 5)])
def test_the_verdict_fails_when_something_else_moves_the_stock(
    shop: Shop, load: Load, meddling: str, locked: int,
) -> None:
    trap = load.proxy.trap(Fault.HOLD_REPLY, "Submit")
    with load.running("--orders 5 --timeout 30s", status=REFUSED):
        order = load.first_submit()
        sku = order["lines"][0]["sku"]
        shop.wait_for_order(order["order_id"], "UNPAID")
        if meddling == "lock":
            shop.submit(sku)
        elif meddling == "cancel":
            shop.order.ok("Cancel", order_id=order["order_id"])
            shop.wait_for_reservation(order["order_id"], "RELEASED")
        else:
            shop.adjust(sku, -1).ok()
        trap.lift()
    check = load.summary["check"]
    assert (check["passed"], check["locked"], check["expected_locked"]) == (False, locked, 5)
    assert sku in check["fault"]


@pytest.mark.parametrize("method, fault, customers", [
    ("SetLimit", "has a limit of 1, but 3 of its customers got more", 3),
    ("SetRules", "had 2 units, but 3 were sold", 0),
])
def test_a_flash_sale_fails_when_a_buyer_gets_two_or_too_many_are_sold(
    shop: Shop, load: Load, method: str, fault: str, customers: int,
) -> None:
    trap = load.proxy.trap(Fault.HOLD_REQUEST, "Submit")
    stock = 12 if customers else 2
    with load.running(f"--orders 12 --stock {stock} --timeout 30s", REFUSED, scenario="flash-sale"):
        sku = load.first_submit()["lines"][0]["sku"]
        shop.stock.ok(method, change_id=unique("meddle"), **{
            "SetLimit": {"sku": sku, "per_customer": 2},
            "SetRules": {"rules": [{"sku": sku, "backorder_limit": 1}]}}[method])
        trap.lift()
    check = load.summary["check"]
    assert (check["passed"], check["customers_over_limit"]) == (False, customers)
    assert check["fault"] == f"{sku} {fault}"


def test_a_submit_whose_reply_is_lost_is_sent_again_and_counted_once(load: Load) -> None:
    trap = load.proxy.trap(Fault.CUT_REPLY, "Submit")
    with load.running("--orders 1 --timeout 30s"):
        trap.wait_until_sprung(2)
        trap.lift()
    assert load.summary["outcomes"]["UNAVAILABLE"] >= 1
    assert load.summary["orders"] == load.summary["check"]["locked"] == 1


def test_a_submit_that_stays_unknown_is_withdrawn(shop: Shop, load: Load) -> None:
    load.proxy.trap(Fault.CUT_REPLY, "Submit")
    with load.running("--orders 1 --duration 30s --timeout 2s"):
        order_id = load.first_submit()["order_id"]
    assert shop.order_state(order_id) in ("CANCELLED", "ABORTED")
    assert (load.summary["orders_per_second"], load.summary["failures"]) == (0, 1)
    assert load.summary["check"]["passed"] and load.summary["check"]["locked"] == 0


def test_an_order_that_cannot_be_withdrawn_leaves_the_verdict_open(load: Load) -> None:
    load.proxy.trap(Fault.CUT_REPLY, "Submit")
    load.proxy.trap(Fault.CUT_REQUEST, "Cancel")
    with load.running("--orders 1 --timeout 300ms", status=UNKNOWN):
        pass
    check = load.summary["check"]
    assert (check["passed"], check["unknown_orders"], check["wrong_skus"]) == (False, 1, 0)


def test_a_stall_shows_in_the_latency_of_the_buyers_who_could_not_start(load: Load) -> None:
    trap = load.proxy.trap(Fault.HOLD_REQUEST, "Submit")
    with load.running("--rate 1000 --concurrency 1 --orders 20 --timeout 30s"):
        trap.wait_until_sprung()
        wait_for_clock(now_ms() + 500)
        trap.lift()
    assert load.summary["latency_ms"]["p50"] >= 480


def test_an_interrupted_run_still_reports_and_verifies(load: Load) -> None:
    with load.running("--concurrency 2 --warm-up 0s --duration 1h --timeout 30s"):
        load.first_submit()
        load.process.signal(signal.SIGINT)
    assert load.summary["interrupted"] and load.summary["check"]["passed"]
    assert load.summary["orders"] == load.summary["check"]["locked"] > 0


def test_calls_that_are_shed_are_sent_again(lab: Shop, tmp_path: Path) -> None:
    lab.start_stock()
    lab.start_order(max_in_flight="1")
    load = Load(lab, tmp_path / "load.log")
    with lab.database.connect() as connection, connection.cursor() as cursor:
        trap = load.proxy.trap(Fault.HOLD_REQUEST, "Submit")
        with load.running("--orders 4 --timeout 30s"):
            trap.wait_until_sprung()
            # The first Submit waits for this lock, and so keeps the only place.
            cursor.execute(f"LOCK TABLES {database_name(lab.order_db)}.orders WRITE")
            trap.lift()
            wait_until(lambda: load.proxy.answered("Submit") >= 3, "three calls to be shed")
            cursor.execute("UNLOCK TABLES")
    assert load.summary["outcomes"]["RESOURCE_EXHAUSTED"] >= 1
    assert load.summary["orders"] == load.summary["check"]["locked"] == 4


def test_buyers_who_are_turned_away_keep_their_turn_and_leave_at_the_end(lab: Shop) -> None:
    def answer(request):
        if request["method"].endswith("/Get"):
            return {"code": "NOT_FOUND"}
        return {"code": "RESOURCE_EXHAUSTED", "details": {"retry_after_ms": 60_000}}

    full = lab.own(Server(answer))
    lab.start_stock()
    run = Cli(lab, order_url=full.url).json(
        "load", "--keep", "--scenario=hot", "--concurrency=3", "--duration=500ms", "--warm-up=0s")
    assert run["outcomes"] == {"RESOURCE_EXHAUSTED": 3}
    assert (run["orders"], run["unsent"], run["seconds"]) == (0, 3, 0.5)
    assert run["check"]["passed"]


def test_buyers_whom_a_hook_refuses_are_failures(lab: Shop, tmp_path: Path) -> None:
    hook = lab.own(Server(lambda _: {"code": "FAILED_PRECONDITION", "message": "no"}))
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    lab.start_worker()
    load = Load(lab, tmp_path / "load.log")
    with load.running("--orders 5"):
        pass
    assert [load.summary[key] for key in ("orders", "refusals", "failures")] == [0, 0, 5]


def test_a_verdict_that_waits_in_vain_points_to_the_worker(lab: Shop) -> None:
    lab.start_stock()
    lab.start_order()
    run = Cli(lab).run("load", "--keep", "--scenario=mixed", "--orders=40", "--settle=100ms",
                       status=REFUSED)
    assert "The worker may be stopped" in run.out
