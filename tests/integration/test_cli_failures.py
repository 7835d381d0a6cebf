"""`lockstock status`, and what commands do when a service is down, silent or newer."""

import os
import subprocess
import threading
from contextlib import closing

import pytest

from support.server import Server
from support.waiting import wait_for_value
from test_cli_support import REFUSED, UNKNOWN, USAGE, Cli


def statuses(reply):
    return {service["name"]: service["status"] for service in reply["services"]}


def test_status_needs_no_token(shop):
    cli = Cli(shop, token=None)
    assert [row[:2] for row in cli.run("status").rows[1:]] == [
        ["order", "SERVING"], ["stock", "SERVING"]]
    assert cli.json("status")["healthy"]


def test_status_names_the_service_that_is_down(shop):
    reply = Cli(shop, stock_url=shop.spare_url()).json("status", status=UNKNOWN)
    assert statuses(reply) == {"order": "SERVING", "stock": "UNREACHABLE"}
    assert not reply["healthy"]


def test_status_notices_a_url_that_leads_to_the_other_service(shop):
    reply = Cli(shop, stock_url=shop.order.url).json("status", status=UNKNOWN)
    assert statuses(reply) == {"order": "SERVING", "stock": "UNKNOWN"}


def test_status_asks_both_at_once_and_shows_their_causes(shop):
    both_asked = threading.Barrier(2)

    def answer(request):
        if request["body"]["service"] != "liveness":
            both_asked.wait()
        return {"code": "OK", "body": {"status": "NOT_SERVING", "cause": "no database"}}

    with closing(Server(answer)) as server:
        output = Cli(shop, order_url=server.url, stock_url=server.url).run("status", status=UNKNOWN)
    assert [(row[1], row[3]) for row in output.rows[1:]] == [("NOT_SERVING", "no database")] * 2


def test_a_service_that_is_down_exits_3(shop):
    cli = Cli(shop, order_url=shop.spare_url())
    assert cli.json("order", "get", "a", status=UNKNOWN)["code"] == "UNAVAILABLE"
    error = cli.run("order", "submit", "a", "TEA:1", status=UNKNOWN).err
    assert "lockstock order cancel" in error and "lockstock status" in error


def test_a_silent_service_is_given_up_on_at_the_timeout(shop):
    is_over = threading.Event()
    with closing(Server(lambda _: is_over.wait() and {"code": "OK"})) as server:
        cli = Cli(shop, order_url=server.url)
        error = cli.json("order", "get", "a", "--timeout", "900ms", status=UNKNOWN)
        is_over.set()
    assert error["code"] == "DEADLINE_EXCEEDED"
    assert server.requests[0]["timeout_ms"] <= 900


@pytest.mark.parametrize("command, method, on_hand, movements", [
    ("stock adjust {sku} 3", "Adjust", 8, 1),
    ("stock count {sku} 3", "Count", 3, 1),
    ("stock transfer main york {sku}:1", "Transfer", 4, 2),
    ("stock remove {sku} --warehouse york", "Remove", 5, 1),
    ("stock limit {sku} 1", "SetLimit", 5, 1),
    ("warehouse set {sku} --for-sale", "SetWarehouse", 5, 0),
    ("warehouse remove {sku}", "Remove", 5, 0),
])
def test_a_change_whose_reply_is_lost_is_retried_by_its_id(
    shop, command, method, on_hand, movements,
):
    def commit_and_fail(request):
        asked = request["method"].rpartition("/")[2]
        reply = shop.stock.call(asked, **request["body"])
        if asked == method:
            return {"code": "UNAVAILABLE", "message": "the reply was lost"}
        return {"code": reply.code, "body": reply.body}

    sku = shop.new_sku(5)
    shop.count(sku, 0, "york")
    shop.set_warehouse(sku)
    arguments = command.format(sku=sku).split()
    with closing(Server(commit_and_fail)) as server:
        cli = Cli(shop, stock_url=server.url)
        change_id = cli.json(*arguments, status=UNKNOWN)["details"]["change_id"]
        assert f"--change-id {change_id}" in cli.run(*arguments, status=UNKNOWN).err
    assert [each["body"]["change_id"] for each in server.requests
            if each["method"].endswith(method)] == [change_id] * 2
    Cli(shop).run(*arguments, "--change-id", change_id)
    assert shop.level(sku) == (on_hand, 0) and len(shop.history(sku)) == 2 + movements


def test_a_transfer_is_not_sent_unless_its_warehouses_could_be_checked(shop):
    def answer(request):
        is_list = request["method"].endswith("ListWarehouses")
        return {"code": "UNAVAILABLE" if is_list else "OK", "body": {}}

    with closing(Server(answer)) as server:
        Cli(shop, stock_url=server.url).run("stock", "transfer", "a", "b", "TEA:1", status=UNKNOWN)
    assert server.requests[-1]["method"].endswith("ListWarehouses")


class Middleman:
    """Passes Adjust on to stock, and then answers with `code`, once it `may_answer`."""

    def __init__(self, shop):
        self.code = "OK"
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._shop = shop
        self._turn = threading.Lock()
        self.passed = 0

    def __call__(self, request):
        if not request["method"].endswith("Adjust"):
            return {"code": "OK", "body": {}}
        if self.code == "UNAUTHENTICATED":
            return {"code": self.code}
        with self._turn:
            level = self._shop.stock.ok("Adjust", **request["body"])
            self.passed += 1
        self.may_answer.wait()
        return {"code": self.code, "body": level}


@pytest.fixture
def adjusting(shop):
    """A SKU with 10 units, the middleman, and a command line that goes through it."""
    middleman = Middleman(shop)
    with closing(Server(middleman)) as server:
        yield shop.new_sku(10), middleman, Cli(shop, stock_url=server.url)
        middleman.may_answer.set()


def test_a_plain_rerun_finishes_a_change_and_the_next_run_is_a_new_one(adjusting):
    sku, middleman, cli = adjusting
    for middleman.code, status in [("UNAVAILABLE", UNKNOWN), ("UNAUTHENTICATED", REFUSED)]:
        cli.run("stock", "adjust", sku, "-1", status=status)
    middleman.code = "OK"
    assert cli.json("stock", "adjust", sku, "-3")["on_hand"] == 6
    assert [cli.json("stock", "adjust", sku, "-1")["on_hand"] for _ in range(2)] == [6, 5]


def test_equal_runs_at_once_are_two_changes_and_killed_ones_are_finished(shop, adjusting):
    sku, middleman, cli = adjusting
    middleman.may_answer.clear()
    children = []
    try:
        for count in (1, 2):
            children.append(subprocess.Popen(
                [cli.program, "stock", "adjust", sku, "-1"], env=cli.environment))
            wait_for_value(lambda: middleman.passed, count, "the adjustments that arrived")
    finally:
        for child in children:
            child.kill()
            child.wait()
    middleman.may_answer.set()
    for _ in children:
        assert "finishes an earlier run" in cli.run("stock", "adjust", sku, "-1").err
    assert shop.level(sku) == (8, 0)


def test_a_much_later_rerun_asks_which_change_is_meant(shop, adjusting):
    sku, middleman, cli = adjusting
    middleman.code = "UNAVAILABLE"
    change_id = cli.json("stock", "adjust", sku, "-1", status=UNKNOWN)["details"]["change_id"]
    (marker,) = cli.state_folder.glob(f"lockstock-changes/*{change_id}")
    os.utime(marker, (0, 0))
    middleman.code = "OK"
    assert f"--change-id {change_id}" in cli.run("stock", "adjust", sku, "-1", status=USAGE).err
    assert shop.level(sku) == (9, 0)
    assert cli.json("stock", "adjust", sku, "-1")["on_hand"] == 8


def test_a_list_that_fails_halfway_prints_only_the_error(shop):
    def answer(request):
        if request["body"].get("page_token"):
            return {"code": "RESOURCE_EXHAUSTED", "message": "busy"}
        return {"code": "OK", "body": {"orders": [{"order_id": "a"}], "next_page_token": "2"}}

    with closing(Server(answer)) as server:
        cli = Cli(shop, order_url=server.url)
        assert cli.json("order", "list", status=UNKNOWN)["code"] == "RESOURCE_EXHAUSTED"
        assert cli.run("order", "list", status=UNKNOWN).out == ""


def test_a_list_keeps_the_damaged_ids_of_every_page(shop):
    def answer(request):
        token = request["body"].get("page_token")
        return {"code": "OK", "body": {
            "damaged_ids": [token or "a"], "next_page_token": "" if token else "b"}}

    with closing(Server(answer)) as server:
        assert Cli(shop, order_url=server.url).json("order", "list")["damaged_ids"] == ["a", "b"]


def test_a_newer_server_s_fields_and_states_get_through(shop):
    order = {"order_id": "a", "state": "RETURNED", "gift_wrap": True}
    with closing(Server(lambda _: {"code": "OK", "body": order})) as server:
        cli = Cli(shop, order_url=server.url)
        assert cli.json("order", "get", "a") == order
        assert ["State", "RETURNED"] in cli.run("order", "get", "a").rows
