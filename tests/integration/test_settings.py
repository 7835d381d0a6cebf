"""Flags, variables and secrets, as an operator meets them."""

import json
import re
from urllib.parse import unquote, urlsplit

import pytest

from checks import MINUTE_MS
from support.process import Process
from support.shop import new_order
from support.stack import SERVICES
from support.waiting import wait_for_value, wait_until

SETTINGS = {
    "order": ["order-listen", "order-db", "stock-url", "amqp-url", "token", "shop-token",
              "pay-window", "hook-url", "hook-token", "max-in-flight"],
    "stock": ["stock-listen", "stock-db", "amqp-url", "token", "shop-token", "delay", "recheck",
              "max-in-flight"],
    "release-worker": ["order-url", "stock-url", "amqp-url", "token"],
}


def run(shop, name, *flags, **changes):
    """Runs a program that exits by itself, and returns its status and output."""
    process = shop.spawn(name, *flags, **changes)
    return process.wait(), process.log()


def names(output, setting):
    return setting in output.lower().replace("-", "_")


def password(url):
    return unquote(urlsplit(url).password)


@pytest.mark.parametrize("name", SERVICES)
def test_help_and_version_need_no_settings(stack, tmp_path, name):
    program = stack.bin_dir / f"lockstock-{name}"
    usage = Process(program, tmp_path / "help", {}, ["--help"])
    assert usage.wait() == 0
    assert {f"--{each}" for each in SETTINGS[name]} <= set(re.findall(r"--[a-z-]+", usage.log()))
    version = Process(program, tmp_path / "version", {}, ["--version"])
    assert version.wait() == 0
    assert re.search(r"\d+\.\d+\.\d+", version.log())


@pytest.mark.parametrize("name, setting, value", [
    ("order", "order_db", None),
    ("order", "order_db", "postgres://127.0.0.1/orders"),
    ("order", "order_db", "mariadb://user@127.0.0.1,127.0.0.2/orders"),
    ("order", "stock_url", None),
    ("order", "stock_url", "127.0.0.1"),
    ("order", "hook_url", "http://127.0.0.1/hook"),
    ("order", "token", None),
    ("order", "pay_window", "30"),
    ("order", "pay_window", "99ms"),
    ("order", "pay_window", "721h"),
    ("order", "max_in_flight", "0"),
    ("stock", "stock_listen", "tcp://127.0.0.1:99999"),
    ("stock", "token", ""),
    ("stock", "amqp_management_url", "amqp://127.0.0.1"),
    ("stock", "delay", "soon"),
    ("stock", "delay", "-1s"),
    ("stock", "recheck", "99999999999999999999h"),
    ("stock", "max_in_flight", "many"),
    ("release-worker", "amqp_url", None),
    ("release-worker", "amqp_url", "http://127.0.0.1"),
    ("release-worker", "order_url", "tcp://"),
])
def test_a_bad_setting_exits_2_and_is_named(shop, name, setting, value):
    status, output = run(shop, name, **{setting: value})
    assert status == 2
    assert names(output, setting), output


@pytest.mark.parametrize("name", SERVICES)
def test_an_unknown_flag_exits_2_and_is_named(shop, name):
    status, output = run(shop, name, "--pay-windoww", "1s")
    assert status == 2
    assert "--pay-windoww" in output


def test_a_secret_file_that_cannot_be_read_exits_2(shop, tmp_path):
    status, output = run(shop, "stock", token=None, token_file=str(tmp_path / "missing"))
    assert status == 2
    assert names(output, "token"), output


def test_a_port_that_is_taken_stops_the_start(shop):
    status, output = run(shop, "stock")
    assert status > 0
    assert str(urlsplit(shop.stock.url).port) in output


def test_a_flag_beats_its_variable(lab):
    lab.start_stock()
    lab.spawn("order", "--pay-window", "5m", pay_window="7m")
    wait_for_value(lab.order.health, "SERVING", "the order service's health")
    order = lab.order.ok("Submit", **new_order(lab.new_sku(1)))
    assert order["expires_at_ms"] - order["created_at_ms"] == 5 * MINUTE_MS


def test_secrets_can_come_from_files(lab, tmp_path):
    settings = {}
    for setting in ("token", "shop_token", "stock_db", "amqp_url"):
        (tmp_path / setting).write_text(getattr(lab, setting) + "\n")
        settings |= {setting: None, f"{setting}_file": str(tmp_path / setting)}
    lab.start_stock(**settings)
    sku = lab.new_sku(1)
    assert lab.client(lab.stock, lab.shop_token).ok("Get", skus=[sku])["levels"]


def test_logs_are_json_lines_without_secrets(lab):
    def with_password(url, secret):
        return url.replace(f":{urlsplit(url).password}@", f":{secret}@")

    wrong = "a-wrong-secret-0123456789"
    lab.start_all()
    lab.sell(lab.new_sku(1), 1)
    assert lab.client(lab.order, wrong).call("List").code == "UNAUTHENTICATED"
    refused = lab.spawn("stock", stock_listen=lab.spare_url(),
                        stock_db=with_password(lab.stock_db, wrong),
                        amqp_url=with_password(lab.amqp_url, wrong))
    wait_until(lambda: "denied" in refused.log(), "the database's refusal")
    for process in lab.processes:
        process.stop()
        assert all("message" in json.loads(line) for line in process.log().splitlines())
    run(lab, "order", order_db=f"mariadb://user:{wrong}@127.0.0.1:port/orders")
    run(lab, "release-worker", amqp_url=f"amqp://user:{wrong}@127.0.0.1:port")
    run(lab, "order", "--help")

    secrets = [wrong, lab.token, lab.shop_token,
               *map(password, (lab.order_db, lab.stock_db, lab.amqp_url))]
    for process in lab.processes:
        assert not [secret for secret in secrets if secret in process.log()], process.log_path
