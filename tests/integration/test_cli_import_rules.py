"""`lockstock stock rules`, and what `stock import` makes of rules."""

from contextlib import closing
from pathlib import Path

import pytest

from support.proxy import Fault
from support.rpc_proxy import RpcProxy
from support.shop import Shop, unique
from test_cli_import import CHUNK, IMPORT, levels
from test_cli_support import REFUSED, UNKNOWN, USAGE, Cli

RULES = ("stock", "rules")


def rules_of(shop: Shop, sku: str) -> tuple[int, ...]:
    [level] = shop.stock.rows("List", "levels", prefix=sku)
    return tuple(level[key] for key in ("keep_back", "backorder_limit", "incoming", "low_at"))


def test_flags_set_one_sku_s_rules_and_leave_the_others(shop: Shop) -> None:
    cli, sku = Cli(shop), shop.new_sku(10)
    cli.run(*RULES, sku, "--keep-back", "2", "--backorder-limit", "3", "--low-at", "4")
    command = (*RULES, sku, "--backorder-limit", "0", "--incoming", "20")
    assert "nothing was stored" in cli.run(*command, "--dry-run").out
    assert rules_of(shop, sku) == (2, 3, 0, 4)
    assert cli.run(*command).rows[1:] == [
        [sku, "main", "2", "0", "20", "4", "28", "backorder_limit 3, incoming 0"]]
    assert rules_of(shop, sku) == (2, 0, 20, 4)


def test_file_a_then_b_then_a_ends_with_a_but_for_incoming(shop: Shop) -> None:
    cli, sku = Cli(shop), shop.new_sku(10)
    a, b = (f"sku,keep_back,incoming,low_at\n{sku},{cells}\n" for cells in ("2,50,", "3,0,7"))
    for text in (a, b, a):
        assert cli.json(*RULES, "-", stdin=text)["changed"] == 1
    assert rules_of(shop, sku) == (2, 0, 0, 7)
    assert cli.json(*RULES, "-", stdin=a)["unchanged"] == 1


@pytest.mark.parametrize("arrived", [40, 100])
def test_a_file_reopens_a_pre_order_only_on_purpose(shop: Shop, arrived: int) -> None:
    cli, sku, waiting = Cli(shop), shop.new_sku(0), shop.new_sku(0)
    cli.run(*RULES, "-", stdin=f"sku,incoming\n{sku},100\n{waiting},5\n")
    cli.run("stock", "receive", f"{sku}:{arrived}", "--change-id", sku)
    edited = f"sku,incoming,keep_back\n{waiting},6,\n{sku},100,1\n"
    for flags in (["--dry-run"], []):
        output = cli.run(*RULES, "-", *flags, stdin=edited)
        assert ["3", sku, "main", "100", str(100 - arrived)] in output.rows
        assert output.column("SET NOW") == [str(100 - arrived)]
        assert "STILL to come" in output.out and "--reopen" not in output.out
        assert ["2", waiting, "main", "6", "incoming 5"] in output.rows
    assert [each["line"] for each in cli.json(*RULES, "-", stdin=edited)["not_raised"]] == [3]
    assert rules_of(shop, sku) == (1, 0, 100 - arrived, 0)
    assert rules_of(shop, waiting) == (0, 0, 6, 0)
    reply = cli.json(*RULES, "-", "--reopen", stdin=edited)
    assert (reply["not_raised"], [each["sku"] for each in reply["raised"]]) == ([], [sku])
    assert rules_of(shop, sku) == (1, 0, 100, 0)
    cli.run(*RULES, sku, "--incoming", "200")
    assert rules_of(shop, sku) == (1, 0, 200, 0)


def test_a_file_does_not_reopen_a_pre_order_that_was_closed_by_hand(shop: Shop) -> None:
    cli, sku = Cli(shop), shop.new_sku(0)
    text = f"sku,incoming\n{sku},100\n"
    assert "Incoming is raised" in cli.run(*RULES, "-", stdin=text).out
    cli.run(*RULES, sku, "--incoming", "0")
    report = cli.run(*RULES, "-", stdin=text).out
    assert "a rule or a removal has lowered it" in report and shop.sellable(sku) == 0


def test_incoming_needs_the_warehouse_of_a_sku_that_is_elsewhere(shop: Shop) -> None:
    cli, kept, expected = Cli(shop), shop.new_sku(1, warehouse="york"), shop.new_sku(0)
    prefix = unique("a")
    shop.set_rules(expected, "leeds", incoming=100)
    assert f"{kept} (kept in york)" in cli.run(*RULES, kept, "--incoming", "5", status=REFUSED).err
    assert "--warehouse" in cli.run(*RULES, expected, "--incoming", "0", status=REFUSED).err
    rows = "".join(f"{prefix}{number},1\n" for number in range(CHUNK))
    assert f"{expected} (expected in leeds)" in cli.run(
        *RULES, "-", stdin=f"sku,incoming\n{rows}{expected},100\n", status=REFUSED).err
    assert (levels(shop, prefix), shop.sellable(kept), shop.sellable(expected)) == ({}, 1, 100)
    cli.run(*RULES, expected, "--low-at", "5")
    cli.run(*RULES, kept, "--incoming", "5", "--warehouse", "main")
    assert shop.sellable(kept) == 6


def test_new_levels_are_named_first_by_a_dry_run(shop: Shop) -> None:
    cli, sku, prefix, depot = Cli(shop), shop.new_sku(1), unique("zku"), unique("depot")
    text = (f"sku,warehouse,low_at\n{sku},main,1\n{sku},{depot},1\n"
            f"{prefix}A,main,0\n{prefix}B,main,\n")
    output = cli.run(*RULES, "-", "--dry-run", stdin=text)
    assert "2 new, 1 changed, 0 unchanged" in output.out and levels(shop, prefix) == {}
    assert output.rows[-3:-1] == [
        [sku, depot, "the SKU is kept in main"], [f"{prefix}A", "main", "the SKU is new"]]
    reply = cli.json(*RULES, "-", stdin=text)
    assert [each["line"] for each in reply["new_levels"]] == [3, 4] and reply["created"] == 2
    assert levels(shop, prefix) == {("A", "main"): 0}


def test_the_printed_command_finishes_a_large_file_without_reopening_twice(shop: Shop) -> None:
    prefix = unique("sku")
    text = "sku,incoming\n" + "".join(f"{prefix}{number:05},10\n" for number in range(CHUNK + 1))
    first, last = f"{prefix}00000", f"{prefix}{CHUNK:05}"
    with closing(RpcProxy(shop.stock.url)) as proxy:
        proxy.trap(Fault.CUT_REPLY, "SetRules", mentioning=last)
        error = Cli(shop, stock_url=proxy.url).run(
            *RULES, "-", "--reopen", stdin=text, status=UNKNOWN).err
    assert "Stored 1000 of 1001 levels, and perhaps the next 1" in error
    shop.adjust(first, 4).ok()
    assert Cli(shop).json(*error.splitlines()[-1].split()[1:], stdin=text)["repeated"] == CHUNK + 1
    assert (rules_of(shop, first), rules_of(shop, last)) == ((0, 0, 6, 0), (0, 0, 10, 0))


def test_shopify_s_incoming_opens_no_pre_order(shop: Shop) -> None:
    cli, sku = Cli(shop), unique("sku")
    text = f"Handle,SKU,Incoming,Committed,Available,On hand\nh,{sku},40,0,3,3\n"
    cli.run(*IMPORT, "-", stdin=text)
    assert "--incoming-column" in cli.run(*RULES, "-", stdin=text, status=USAGE).err
    cli.run(*IMPORT, "-", stdin=f"sku,qty,keep_back,backorder_limit,low_at\n{sku},3,1,1,1\n")
    assert (shop.level(sku), rules_of(shop, sku)) == ((3, 0), (0, 0, 0, 0))


def test_an_import_lists_backorders_only_if_it_deepens_them_or_they_pass_the_rules(
    shop: Shop
) -> None:
    cli, waiting, robbed, closed = Cli(shop), shop.new_sku(0), shop.new_sku(4), shop.new_sku(0)
    cli.run(*RULES, "-", stdin=f"sku,incoming,backorder_limit\n{waiting},9,\n{robbed},,9\n"
                               f"{closed},,9\n")
    for sku in (waiting, robbed, closed):
        shop.submit(sku, 4)
    cli.run(*RULES, closed, "--backorder-limit", "3")
    reply = cli.json(*IMPORT, "-", stdin=f"sku,qty\n{waiting},0\n{robbed},3\n{closed},0\n")
    assert {each["sku"] for each in reply["below_locked"]} == {robbed, closed}
    assert reply["backordered"] == 1 and rules_of(shop, waiting) == (0, 0, 9, 0)


@pytest.mark.parametrize("arguments, mention", [
    ("SKU", "For one SKU, give --keep-back"),
    ("SKU --keep-back -1", "--keep-back must be"),
    ("SKU --low-at 1 --sku-column a", "--sku-column is only for a FILE"),
    ("FILE --low-at 1", "is a file"),
    ("FILE", 'line 3: low_at "x"'),
])
def test_bad_input_is_named_and_sets_nothing(
    shop: Shop, tmp_path: Path, arguments: str, mention: str
) -> None:
    sku, path = unique("sku"), tmp_path / "rules.csv"
    path.write_text(f"sku,low_at\n{sku},1\nB,x\n")
    words = [{"SKU": sku, "FILE": path}.get(word, word) for word in arguments.split()]
    assert mention in Cli(shop).run(*RULES, *words, status=USAGE).err
    assert levels(shop, sku) == {}
