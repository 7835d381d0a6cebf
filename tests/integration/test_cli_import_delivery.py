"""`lockstock stock receive`. The unit tests have the many forms that a note may take."""

import shlex
from contextlib import closing
from pathlib import Path

import pytest

from support.proxy import Fault
from support.rpc_proxy import RpcProxy
from support.shop import Shop, unique
from support.waiting import now_ms
from test_cli_import import IMPORT, levels, numbered
from test_cli_import_workbook import HEADER, row, workbook
from test_cli_support import REFUSED, UNKNOWN, USAGE, Cli

RECEIVE = ("stock", "receive")
MOST_SKUS = 10_000


def test_a_note_is_booked_under_its_number_and_new_levels_are_named(shop: Shop) -> None:
    cli, known, new, number = Cli(shop), shop.new_sku(5), unique("zku"), unique("note")
    text = f"Note\nSKU;Ordered;Delivered\n{new};4;4\n{known};9;2\nGONE;1;0\n{known};1;1\n"
    dry = cli.run(*RECEIVE, "-", "--dry-run", stdin=text)
    assert "Would book 7 units of 2 SKUs into main." in dry.out and shop.level(known) == (5, 0)
    output = cli.run(*RECEIVE, "-", "--change-id", number, "--reason", "van", stdin=text)
    assert output.rows[1:3] == dry.rows[1:3] == [
        [known, "3", "8", "0", "0", "8"], [new, "4", "4", "0", "0", "4"]]
    assert "Line 5: skipped" in output.out and 'Not read: "Ordered"' in output.out
    assert output.rows[-1] == [new, "main", "the SKU is new"] and "New levels: 1" in output.out
    entry = shop.history(known)[0]
    assert [entry[key] for key in ("kind", "quantity", "change_id", "reason")] == [
        "RECEIPT", 3, number, "van"]


def test_the_same_note_in_any_form_is_booked_once_and_another_number_again(
    shop: Shop, tmp_path: Path
) -> None:
    cli, prefix, number = Cli(shop), unique("sku"), unique("note")
    a, b, path = f"{prefix}A", f"{prefix}:B", tmp_path / "note 9:30.csv"
    first = cli.json(*RECEIVE, f"{a}:1", f"{b}:2", f"{a}:2", "--change-id", number)
    assert (first["already_booked"], first["units"]) == (False, 5)
    assert [(each["sku"], each["is_new"]) for each in first["levels"]] == [(b, True), (a, True)]
    path.write_text(f"qty\tsku\twarehouse\n3\t{a}\tMAIN\n2\t{b}\tmain\n")
    for form in (path, workbook(tmp_path, note=HEADER + row(4, b, "2") + row(5, a, "3"))):
        again = cli.json(*RECEIVE, form, "--change-id", number)
        assert (again["already_booked"], again["recorded_at_ms"]) == (True, first["recorded_at_ms"])
    assert f"{number} was already booked at 20" in cli.run(
        *RECEIVE, path, "--change-id", number).out
    assert levels(shop, prefix) == {("A", "main"): 3, (":B", "main"): 2}
    cli.run(*RECEIVE, path, "--change-id", unique("note"))
    assert levels(shop, prefix) == {("A", "main"): 6, (":B", "main"): 4}


def test_a_corrected_note_is_not_booked_on_top_of_the_first(shop: Shop) -> None:
    cli, sku, number = Cli(shop), shop.new_sku(0), unique("note")
    cli.run(*RECEIVE, f"{sku}:10", "--change-id", number)
    error = cli.run(*RECEIVE, f"{sku}:12", "--change-id", number, status=REFUSED).err
    assert "already booked at 20" in error and "stock adjust SKU DELTA --warehouse" in error
    assert "--incoming N" in error
    assert shop.level(sku) == (10, 0)


def test_a_number_in_another_letter_case_is_the_same_note(shop: Shop) -> None:
    cli, sku = Cli(shop), shop.new_sku(0)
    for booked, typed in [(str.lower, str.upper), (str.upper, str.title),
                          (str.capitalize, str.lower)]:
        number = unique("acme")
        cli.run(*RECEIVE, f"{sku}:1", "--change-id", booked(number))
        error = cli.run(*RECEIVE, f"{sku}:1", "--change-id", typed(number), status=REFUSED).err
        assert f"already booked as {booked(number)}" in error
    assert shop.level(sku) == (3, 0)


def test_goods_that_are_expected_or_kept_elsewhere_need_their_warehouse(shop: Shop) -> None:
    cli, plain, expected, kept = Cli(shop), shop.new_sku(0), shop.new_sku(0), unique("sku")
    shop.set_rules(expected, "leeds", incoming=100)
    shop.count(kept, 1, "york")
    shop.count(plain, 1, "york")
    skus = (plain, expected, kept)
    for note in ([f"{sku}:100" for sku in skus], ["-"], ["-", "--dry-run"]):
        error = cli.run(*RECEIVE, *note, "--change-id", plain, status=REFUSED,
                        stdin="sku,qty\n" + "".join(f"{sku},100\n" for sku in skus)).err
        assert f"{expected} (expected in leeds)" in error and f"{kept} (kept in york)" in error
        assert "--warehouse" in error and plain not in error
    assert [shop.sellable(sku) for sku in skus] == [1, 100, 1]

    command = (*RECEIVE, f"{plain}:2", "--change-id", plain)
    cli.run(*command)
    shop.set_rules(plain, "york", incoming=5)
    assert "was already booked" in cli.run(*command).out and shop.level(plain) == (2, 0)


def test_the_printed_command_closes_a_pre_order_whose_goods_came_elsewhere(shop: Shop) -> None:
    cli, sku = Cli(shop), unique("--tom's")
    shop.set_rules(sku, "north yard", incoming=100)
    error = cli.run(*RECEIVE, "--change-id", unique("note"), "--warehouse", "main", "--",
                    f"{sku}:60").err
    assert "north yard still expects 100" in error and shop.sellable(sku) == 160
    cli.run(*shlex.split(error.rpartition("run: lockstock ")[2]))
    assert shop.sellable(sku) == 100


def test_a_receipt_says_how_far_it_lowered_incoming_even_under_a_later_count(shop: Shop) -> None:
    cli, sku = Cli(shop), shop.new_sku(0)
    for warehouse in ("main", "york"):
        shop.set_rules(sku, warehouse, incoming=100)
    error = cli.run(*RECEIVE, f"{sku}:60", "--change-id", unique("note")).err
    assert f"{sku} in main: incoming 100 to 40." in error and "york" not in error
    shop.count(sku, 70)
    command = (*RECEIVE, f"{sku}:10", "--change-id", sku, "--happened-at", str(now_ms() - 60_000))
    error = cli.run(*command).err
    assert "counted later" in error and "incoming 30 to 20" in error and "--incoming N" in error
    assert not cli.run(*command).err


def test_goods_that_a_count_has_seen_or_that_go_elsewhere_are_pointed_out(shop: Shop) -> None:
    cli, sku, depot = Cli(shop), shop.new_sku(10), unique("depot")
    report = cli.run(*RECEIVE, f"{sku}:4", "--change-id", unique("note"),
                     "--happened-at", str(now_ms() - 60_000)).err
    assert "was counted later" in report and shop.level(sku) == (10, 0)
    output = cli.run(*RECEIVE, f"{sku}:4", "--change-id", unique("note"), "--warehouse", depot)
    assert output.rows[-1] == [sku, depot, "the SKU is kept in main"]


def test_after_an_unknown_outcome_the_same_command_counts_once(shop: Shop) -> None:
    sku = shop.new_sku(0)
    command = (*RECEIVE, f"{sku}:3", "--change-id", unique("note"))
    with closing(RpcProxy(shop.stock.url)) as proxy:
        trap = proxy.trap(Fault.CUT_REPLY, "Receive")
        trap.matches = lambda request: b"/Receive" in request and b"dry_run" not in request
        assert "may or may not" in Cli(shop, stock_url=proxy.url).run(*command, status=UNKNOWN).err
    assert "already booked" in Cli(shop).run(*command).out and shop.level(sku) == (3, 0)


def test_an_export_is_no_delivery_and_a_delivery_is_no_count(shop: Shop) -> None:
    cli, sku = Cli(shop), shop.new_sku(50)
    export = cli.run("stock", "export", "--prefix", sku).out
    assert "stock import" in cli.run(
        *RECEIVE, "-", "--change-id", sku, stdin=export, status=USAGE).err
    assert "stock receive" in cli.run(
        *IMPORT, "-", stdin=f"sku,Qty,Received\n{sku},6,5\n", status=USAGE).err
    assert shop.level(sku) == (50, 0)


def test_the_largest_note_is_taken_and_a_larger_one_is_refused(shop: Shop) -> None:
    cli, prefix = Cli(shop), unique("sku")
    text = numbered(prefix, MOST_SKUS) + f"{prefix}00000,1\n"
    assert cli.json(*RECEIVE, "-", "--dry-run", stdin=text)["units"] == 10 * MOST_SKUS + 1
    error = cli.run(*RECEIVE, "-", "--change-id", prefix, stdin=f"{text}Z,1\n", status=USAGE).err
    assert "10001 SKUs, and at most 10000" in error and levels(shop, prefix) == {}


@pytest.mark.parametrize("arguments, mention", [
    ("SKU:1", "--change-id acme-1042"),
    ("note-7 SKU:1", "The note's number goes after --change-id"),
    ("SKU:1 SKU:-1 --change-id SKU", "the quantity"),
    ("SKU:1 --sheet a --change-id SKU", "--sheet is only for a FILE"),
    ("none.csv --change-id SKU", "none.csv: No such file"),
    ("- --change-id SKU", "line 3: the quantity -2 is negative"),
])
def test_bad_input_is_named_and_books_nothing(shop: Shop, arguments: str, mention: str) -> None:
    sku = unique("sku")
    output = Cli(shop).run(*RECEIVE, *arguments.replace("SKU", sku).split(),
                           stdin=f"sku,qty\n{sku},1\nB,-2\n", status=USAGE)
    assert mention in output.err and levels(shop, sku) == {}
