"""`lockstock order` for orders that ship in parts, change, come back, or are paid late."""

import csv
from contextlib import closing

import pytest

from checks import order_in_state
from support.server import Server
from support.shop import line, unique
from test_cli_support import DONE, REFUSED, UNKNOWN, USAGE, Cli


def test_an_order_on_account_from_submit_to_payment(shop):
    def order(verb, *arguments):
        return cli.run("order", verb, order_id, *arguments).rows

    cli, order_id = Cli(shop), unique("order")
    tea, mug, west = shop.new_sku(20), shop.new_sku(5), unique("west")
    shop.count(tea, 10, west)
    rows = order("submit", f"{tea}:10@450,ref=gid://1", "POST:1@395,no-stock",
                 "OFFER:1@-95,no-stock", "--warehouses", "main")
    assert [tea, "10", "450", "yes", "gid://1"] in rows and ["OFFER", "1", "-95", "no", "-"] in rows
    rows = order("confirm")
    assert ["State", "CONFIRMED"] in rows and "Pay by" not in [row[0] for row in rows]
    assert "never expires" in cli.run("order", "extend", order_id, "1d").err

    rows = order("ship", f"{tea}:6", "--tracking", "JD1", "--change-id", "box-1")
    assert ["Units", "6 shipped, 4 open, 0 returned"] in rows and ["Tracking", "JD1"] in rows
    assert [tea, "10", "main", "4", "6", "0"] in rows
    order("amend", f"{tea}:-1", f"{mug}:+1@900", "--reason", "by phone", "--if-version", "3")
    order("ship", f"{tea}:3", "--warehouse", west)
    assert ["State", "SHIPPED"] in order("ship")
    rows = order("return", f"{tea}:2,damaged=1", "--warehouse", "main", "--reason", "stale")
    assert ["Units", "10 shipped, 0 open, 2 returned"] in rows and ["Owing", "5250"] in rows
    assert "Owing" not in [row[0] for row in order("pay", "p-1")]
    shop.wait_for_level(tea, 15, 0)
    assert (shop.level(tea, west), shop.level(mug)) == ((7, 0), (4, 0))

    history = order("history")[1:]
    assert [row[2] for row in history[1:]] == [
        "confirmed", "partly_shipped", "amended", "partly_shipped", "shipped", "returned", "paid"]
    assert history[2][5] == "box-1" and history[2][6].endswith("; tracking JD1")
    assert history[3][6] == f"removed {tea}:1@450; added {mug}:1@900; reason: by phone"
    assert history[6][6].startswith(f"{tea}:2 in main (1 damaged); on ")
    assert cli.json("order", "history", order_id) == shop.order.ok("History", order_id=order_id)


def test_a_paid_order_shows_what_to_collect_or_refund(shop):
    cli, sku = Cli(shop), shop.new_sku(5)
    order_id = shop.submit(sku, lines=[line(sku, 2, 100)])
    shop.pay(order_id).ok()
    rows = cli.run("order", "amend", order_id, f"{sku}:-1").rows
    assert ["To refund once shipped", "100"] in rows
    assert ["Owing", "50"] in cli.run("order", "amend", order_id, f"{sku}:+1@150").rows
    assert "order confirm" in cli.run("order", "ship", order_id, status=REFUSED).err
    assert ["To refund", "200"] in cli.run("order", "cancel", order_id).rows


def test_a_refusal_names_the_sku_and_what_is_left(shop):
    def refusal(verb, *arguments, status=REFUSED):
        return cli.run("order", verb, order_id, *arguments, status=status).error_words

    cli, sku = Cli(shop), shop.new_sku(6)
    order_id = order_in_state(shop, "PAID", sku, 5)
    assert "order cancel" in refusal("amend", f"{sku}:-5")
    before = cli.json("order", "ship", order_id, f"{sku}:2")
    assert f"OPEN {sku} 4 3" in refusal("ship", f"{sku}:4")
    assert f"OPEN {sku} 4 3" in refusal("amend", f"{sku}:-4")
    assert f"LEFT TO RETURN {sku} 3 2" in refusal("return", f"{sku}:3")
    assert f"AVAILABLE {sku} 2 1 Nothing was changed" in refusal("amend", f"{sku}:+2@0")
    assert ",no-stock" in refusal("amend", "POST:+1@395")
    assert "order history" in refusal("amend", f"{sku}:-1", "--if-version", "1")
    assert "stock get" in refusal("ship", f"{sku}:1", "--warehouse", "nowhere")
    assert "--warehouse" in refusal("return", f"{sku}:1", "--warehouse", "nowhere")
    assert "order amend" in refusal("cancel")
    assert "SKU:QTY" in refusal("ship", "--warehouse", "main", status=USAGE)
    assert "is empty" in refusal("ship", "", status=USAGE)
    assert shop.order.ok("Get", order_id=order_id) == before


def test_a_late_payment_revives_an_order_while_there_is_stock(shop):
    cli, sku = Cli(shop), shop.new_sku(1)
    first, second = (order_in_state(shop, "EXPIRED", sku) for _ in range(2))
    assert "--revive" in cli.run("order", "pay", first, "p", status=REFUSED).err
    assert ["State", "PAID"] in cli.run("order", "pay", first, "p", "--revive").rows
    assert cli.run("order", "history", first).rows[-1][-1] == "revived by payment p"
    error = cli.run("order", "pay", second, "p", "--revive", status=REFUSED).err
    assert "Refund" in error and [sku, "1", "0"] in [row.split() for row in error.splitlines()]
    assert "REQUESTED  CAN TAKE" in error


def test_list_filters_by_warehouse_debt_and_day(shop):
    def listed(*flags):
        return {order["order_id"] for order in cli.json(*command, *flags)["orders"]}

    cli, warehouse = Cli(shop), unique("depot")
    command = ("order", "list", "--warehouse", warehouse)
    sku = shop.new_sku(2, warehouse=warehouse)
    paid, confirmed = (shop.submit(sku, lines=[line(sku, 1, 70)]) for _ in range(2))
    shop.submit(shop.new_sku(1))
    shop.pay(paid).ok()
    shop.order.ok("Confirm", order_id=confirmed)
    assert listed("--owing") == listed("--state", "confirmed") == {confirmed}
    assert listed("--created-from", "2020-01-01", "--created-before", "2200-01-01") == {
        paid, confirmed}
    assert listed("--created-from", "2200-01-01") == set()
    assert listed("--created-before", "2020-01-01T12:00") == set()
    rows = csv.DictReader(cli.run(*command, "--csv").out.splitlines())
    assert {row["order_id"]: (row["paid_total"], row["owing"]) for row in rows} == {
        paid: ("70", ""), confirmed: ("0", "70")}


@pytest.mark.parametrize("verb, goods, level", [
    ("ship", "1", (4, 2)), ("amend", "+1@0", (5, 4)), ("return", "1", (6, 3)),
])
def test_a_rerun_after_a_lost_reply_counts_once(shop, verb, goods, level):
    def pass_on(request):
        method = request["method"].split("/")[-1]
        if method in ("Get", "History"):
            return {"code": "OK", "body": shop.order.ok(method, **request["body"])}
        if method != verb.title():
            return {"code": "OK", "body": {}}
        return {"body": shop.order.ok(verb.title(), **request["body"]), "code": codes.pop(0)}

    sku, codes = shop.new_sku(7), ["UNAVAILABLE", "OK"]
    order_id = order_in_state(shop, "PAID", sku, 5)
    version = Cli(shop).json("order", "ship", order_id, f"{sku}:2")["version"]
    command = ("order", verb, order_id, f"{sku}:{goods}")
    with closing(Server(pass_on)) as server:
        cli = Cli(shop, order_url=server.url)
        assert "--change-id" in cli.run(*command, status=UNKNOWN).err
        assert cli.json(*command)["version"] == version + 1
        shop.wait_for_level(sku, *level)
        assert cli.json(*command, status=REFUSED)["reason"] == "ALREADY_RECORDED"


def test_an_amendment_that_was_refused_for_good_is_sent_anew(shop):
    def answer(request):
        return {"code": codes.pop(0) if request["method"].endswith("Amend") else "OK", "body": {}}

    codes = ["UNAVAILABLE", "ABORTED", "OK"]
    with closing(Server(answer)) as server:
        for status in (UNKNOWN, REFUSED, DONE):
            Cli(shop, order_url=server.url).run("order", "amend", "a", "TEA:+1@0", status=status)
    ids = [each["body"]["change_id"] for each in server.requests if "change_id" in each["body"]]
    assert ids[0] == ids[1] != ids[2]
