"""`lockstock stock`."""

from support.shop import unique
from support.waiting import now_ms
from test_cli_support import REFUSED, Cli


def test_count_creates_a_level_that_get_shows(shop):
    cli, sku = Cli(shop), unique("sku")
    assert "new" in cli.run("stock", "count", sku, "7", "--warehouse", "east").out
    output = cli.run("stock", "get", sku, "never-seen")
    assert output.rows[1][:5] == [sku, "east", "7", "0", "7"]
    assert "never-seen" in output.err
    assert cli.json("stock", "get", sku) == shop.stock.ok("Get", skus=[sku])


def test_a_dry_run_and_an_older_count_say_that_they_change_nothing(shop):
    cli, sku = Cli(shop), shop.new_sku(5)
    assert "nothing was stored" in cli.run("stock", "count", "--dry-run", sku, "9").out
    assert "ignored" in cli.run(
        "stock", "count", sku, "9", "--counted-at", str(now_ms() - 60_000)).out
    assert shop.level(sku) == (5, 0)


def test_a_count_below_what_is_locked_warns(shop):
    sku = shop.new_sku(5)
    shop.submit(sku, 4)
    assert "hold 3 more" in Cli(shop).run("stock", "count", sku, "1").err


def test_adjust_takes_a_negative_delta_and_history_shows_it(shop):
    cli, sku, change_id = Cli(shop), shop.new_sku(5, warehouse="east"), unique("change")
    happened_at_ms = now_ms()
    command = ("stock", "adjust", sku, "-2", "--warehouse", "east", "--reason", "broken",
               "--change-id", change_id, "--happened-at", str(happened_at_ms))
    assert [cli.json(*command)["on_hand"] for _ in range(2)] == [3, 3]
    assert cli.run("stock", "history", sku).rows[1][1:] == [
        "east", "ADJUSTMENT", "-2", "-2", "3", change_id, "broken"]
    movements = cli.json("stock", "history", sku)["movements"]
    assert movements == shop.history(sku) and movements[0]["happened_at_ms"] == happened_at_ms


def test_each_adjustment_gets_its_own_change_id(shop):
    cli, sku = Cli(shop), shop.new_sku(0)
    assert [cli.json("stock", "adjust", sku, "+2")["on_hand"] for _ in range(2)] == [2, 4]
    assert cli.json("stock", "adjust", sku, "-5", status=REFUSED)["reason"] == "BELOW_ZERO"


def test_list_follows_pages(shop):
    cli, prefix = Cli(shop), unique("many")
    skus = [f"{prefix}-{number:04}" for number in range(2100)]
    shop.stock.ok("Count", change_id=prefix, counts=[{"sku": sku, "on_hand": 1} for sku in skus])
    assert [row[0] for row in cli.run("stock", "list", prefix).rows[1:]] == skus
    reply = cli.json("stock", "list", prefix, "--limit", "1001")
    assert [level["sku"] for level in reply["levels"]] == skus[:1001]
    rest = shop.stock.ok("List", prefix=prefix, page_token=reply["next_page_token"])
    assert rest["levels"][0]["sku"] == skus[1001]


def test_list_and_export_take_one_warehouse(shop):
    cli, sku, depot = Cli(shop), shop.new_sku(1), unique("depot")
    shop.count(sku, 7, depot)
    assert [row[:3] for row in cli.run("stock", "list", "--warehouse", depot).rows[1:]] == [
        [sku, depot, "7"]]
    (_, row) = cli.run("stock", "export", "--warehouse", depot).out.splitlines()
    assert row.startswith(f"{sku},{depot},7,")
    assert f"Did you mean {depot}?" in cli.run("stock", "export", "--warehouse", depot.upper()).err


def test_columns_are_aligned_by_display_width(shop):
    prefix = unique("wide")
    four_columns_wide = ["abcd", "cafe\u0301", "緑茶"]
    for name in four_columns_wide:
        shop.count(prefix + name, 1)
    lines = Cli(shop).run("stock", "list", prefix).out.splitlines()[1:]
    assert [line.split("main")[0] for line in lines] == [
        f"{prefix}{name}  " for name in four_columns_wide]


def test_reservations_show_who_holds_a_sku(shop):
    cli, sku = Cli(shop), shop.new_sku(5)
    held, sold = shop.submit(sku, 2), shop.sell(sku, 1)
    (_, row) = cli.run("stock", "reservations", sku, "--state", "locked").rows
    assert (row[0], row[1], row[-1]) == (held, "LOCKED", f"{sku}:2 in main")
    everything = cli.json("stock", "reservations")["reservations"]
    assert {held, sold} <= {reservation["order_id"] for reservation in everything}


def test_an_operand_that_looks_like_a_flag_follows_two_dashes(shop):
    sku = unique("--odd")
    Cli(shop).run("stock", "count", "--", sku, "3")
    assert shop.level(sku) == (3, 0)


def test_a_forgotten_warehouse_and_a_mistyped_name_are_pointed_out(shop):
    sku, cli = unique("sku"), Cli(shop)
    assert not cli.run("stock", "count", sku, "5", "--warehouse", "leeds").err
    assert "also in leeds" in cli.run("stock", "adjust", sku, "-1", status=REFUSED).err
    assert "also in leeds" in cli.run("stock", "count", sku, "1").err
    assert "never been counted" in cli.run("stock", "adjust", unique("sku"), "1").err
    assert "No order was ever taken" in cli.run("order", "cancel", unique("order")).err


def test_a_warehouse_that_is_spelt_another_way_is_refused_with_advice(shop):
    cli, sku, warehouse = Cli(shop), unique("sku"), unique("depot")
    shop.count(sku, 10, warehouse)
    for command in ("count", "adjust"):
        error = cli.run("stock", command, sku, "8", "--warehouse", warehouse.upper(),
                        status=REFUSED).err
        assert "SIMILAR_WAREHOUSE" in error and warehouse in error and "--warehouse" in error
