"""`lockstock status` fails, and says why, when the services are up but cannot do their work."""

import json
import subprocess
from contextlib import closing

import pytest

from support.proxy import Proxy
from support.server import Server
from support.waiting import PATIENCE_S, now_ms, wait_until
from test_cli_support import DONE, UNKNOWN, Cli


def wait_for_report(cli, exit_status, mention=""):
    def report():
        done = subprocess.run([cli.program, "status", "--json"], env=cli.environment,
                              capture_output=True, text=True, timeout=PATIENCE_S)
        return done.returncode == exit_status and mention in done.stdout and json.loads(done.stdout)

    found = wait_until(report, f"status to exit {exit_status} with {mention!r}")
    assert found["healthy"] == (exit_status == DONE) == (not found["faults"])
    return found


def test_it_sees_more_with_the_token_and_fails_with_a_wrong_one(shop):
    wait_for_report(Cli(shop), DONE, '"warnings":[]')
    for shop_token in (None, shop.shop_token):
        assert "LOCKSTOCK_TOKEN" in Cli(shop, token=None, shop_token=shop_token).run("status").err
    assert "UNAUTHENTICATED" in Cli(shop, token="revoked").run("status", status=UNKNOWN).err


def test_a_database_that_cannot_be_written_is_named_without_a_token(lab):
    lab.start_all()
    cli = Cli(lab, token=None)
    lab.database.query("SET GLOBAL read_only = 1")
    try:
        wait_until(lambda: all("read_only" in service["cause"] for service in
                               wait_for_report(cli, UNKNOWN)["services"]), "both causes")
        assert "read_only" in cli.run("status", status=UNKNOWN).out
    finally:
        lab.database.query("SET GLOBAL read_only = 0")
    wait_for_report(cli, DONE)


def test_an_order_service_that_cannot_reach_stock_is_named(lab):
    to_stock = lab.own(Proxy(lab.stock.url))
    lab.start_stock()
    lab.start_order(stock_url=to_stock.url)
    lab.start_worker()
    wait_for_report(Cli(lab), DONE)
    to_stock.go_down()
    report = wait_for_report(Cli(lab), UNKNOWN, "order cannot use stock")
    assert [service["status"] for service in report["services"]] == ["SERVING"] * 2
    to_stock.heal()
    wait_for_report(Cli(lab), DONE)


def test_every_replica_is_asked(lab):
    lab.start_all()
    one_is_down = Cli(lab, stock_url=f"{lab.spare_url()},{lab.stock.url}")
    assert [service["status"] for service in wait_for_report(one_is_down, DONE)["services"]] == [
        "SERVING", "UNREACHABLE", "SERVING"]
    cut_off = lab.add_order_replica(stock_url=lab.spare_url())
    wait_for_report(Cli(lab, order_url=f"{lab.order.url},{cut_off.url}"), UNKNOWN, "Submits fail")


def test_a_worker_that_consumes_but_cannot_reach_stock_does_not_count(lab):
    lab.start_stock()
    lab.start_order()
    lab.spawn("release-worker", stock_url=lab.spare_url()).wait_for_log("started")
    assert "no release worker reaches" in Cli(lab).run("status", status=UNKNOWN).err
    lab.start_worker()
    wait_for_report(Cli(lab), DONE)


def test_a_broker_that_stock_cannot_reach_is_named(lab):
    lab.start_stock(amqp_url=lab.spare_url().replace("tcp://", "amqp://user:password@"))
    lab.start_order()
    wait_for_report(Cli(lab), UNKNOWN, "the broker is unreachable")


@pytest.mark.parametrize("shift_ms, words", [(60_000, "s ahead of"), (-60_000, "s behind")])
def test_clocks_that_differ_are_shown_and_are_no_fault(lab, shift_ms, words):
    shifted_stock = lab.own(Server(lambda _: {
        "code": "OK", "body": {"status": "SERVING", "now_ms": now_ms() + shift_ms}}))
    lab.start_stock()
    lab.start_order(stock_url=shifted_stock.url)
    lab.start_worker()
    wait_for_report(Cli(lab), DONE, words)


@pytest.mark.parametrize("lag_ms, is_warned", [(60_000, False), (121_000, True)])
def test_stock_that_is_long_behind_a_journal_is_a_warning(shop, lag_ms, is_warned):
    stats = {"code": "OK", "body": {"status": "SERVING", "journal_lag_ms": lag_ms}}
    with closing(Server(lambda _: stats)) as order:
        report = wait_for_report(Cli(shop, order_url=order.url), DONE)
    assert any("lockstock audit" in warning for warning in report["warnings"]) == is_warned
