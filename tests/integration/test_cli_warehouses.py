"""`stock transfer`, `stock remove` and `lockstock warehouse`."""

from checks import HOUR_MS, ago
from support.shop import unique
from test_cli_support import REFUSED, Cli


def test_a_transfer_moves_once_and_history_names_its_other_side(shop):
    cli, york, van = Cli(shop), unique("york"), unique("van")
    tea, mug = sorted(shop.new_sku(10) for _ in range(2))
    shop.set_warehouse(york)
    command = ("stock", "transfer", "main", york, f"{tea}:3", f"{mug}:1", f"{tea}:1",
               "--reason", "restock")
    dry_run = cli.run(*command, "--dry-run")
    assert "nothing was stored" in dry_run.out and list(shop.levels(tea)) == ["main"]

    output = cli.run(*command, "--change-id", van)
    assert output.rows == dry_run.rows[1:] and not output.err
    assert output.column("ON HAND") == ["6", "4", "9", "1"]
    for flags in ((), ("--dry-run",)):
        assert "already recorded" in cli.run(*command, "--change-id", van, *flags).err
    assert [row[1:] for row in cli.run("stock", "history", tea).rows[1:3]] == [
        [york, "TRANSFER from main", "4", "+4", "4", van, "restock"],
        ["main", f"TRANSFER to {york}", "-4", "-4", "6", van, "restock"]]
    assert not cli.run(*command).err and shop.level(tea, york) == (8, 0)
    assert not cli.run("stock", "adjust", tea, "-1", "--warehouse", york).err


def test_a_refused_transfer_names_each_sku_and_what_can_move(shop):
    cli, tea, mug, cup = Cli(shop), shop.new_sku(10), shop.new_sku(1), shop.new_sku(1)
    shop.submit(tea, 8)
    shop.set_warehouse("york")
    output = cli.run("stock", "transfer", "main", "york", f"{tea}:10", f"{mug}:2", f"{cup}:1",
                     status=REFUSED)
    assert f"CAN MOVE {min(tea, mug)}" in output.error_words and cup not in output.err
    assert f"{tea} 10 2" in output.error_words and f"{mug} 2 1" in output.error_words
    assert "stock explain" in output.err and shop.level(cup) == (1, 0)
    stray = shop.new_sku(1, warehouse="york")
    error = cli.run("stock", "transfer", "main", "york", f"{cup}:1", f"{stray}:1",
                    status=REFUSED).err
    assert f"main has no level of {stray}\n" in error and shop.level(cup) == (1, 0)


def test_a_transfer_is_refused_unless_both_warehouses_exist(shop):
    cli, sku, misspelt = Cli(shop), shop.new_sku(5), unique("damged")
    shop.set_warehouse("a-damaged", not_for_sale=True)
    for sides in (("main", misspelt), (misspelt, "main"), ("main", misspelt, "--dry-run")):
        error = cli.run("stock", "transfer", *sides, f"{sku}:1", status=REFUSED).err
        assert f"no warehouse {misspelt}; the known ones are: a-damaged" in error
        assert "warehouse set NAME" in error
    assert shop.level(sku) == (5, 0) and misspelt not in shop.warehouses()


def test_a_transfer_is_still_a_repeat_once_its_source_is_gone(shop):
    depot = unique("depot")
    sku = shop.new_sku(1, warehouse=depot)
    shop.set_rules(sku, incoming=3)
    command = ("stock", "transfer", depot, "main", f"{sku}:1", "--change-id", depot)
    assert f"{sku} in main: incoming 3 to 2." in Cli(shop).run(*command).err
    shop.remove(sku, depot).ok()
    assert "already recorded" in Cli(shop).run(*command).err


def test_a_transfer_says_which_side_a_later_count_has_seen(shop):
    sku = shop.new_sku(10)
    shop.set_warehouse("york")
    command = ("stock", "transfer", "main", "york", f"{sku}:3", "--happened-at", str(ago(HOUR_MS)))
    output = Cli(shop).run(*command)
    assert output.column("ON HAND") == ["10", "3"] and output.err.count("counted later") == 1
    assert f"{sku} in main was counted later" in output.err
    assert "rises in york, and so does its total" in output.err
    shop.count(sku, 3, "york")
    error = Cli(shop).run(*command).err
    assert error.count("counted later") == 2 and "rises" not in error


def test_goods_that_a_count_may_have_taken_in_from_transit_are_pointed_out(shop):
    cli, sku, transit = Cli(shop), shop.new_sku(10), unique("transit")
    shop.set_warehouse(transit, not_for_sale=True)
    shop.count(sku, 1, "york")
    shop.transfer(sku, 4, "main", transit).ok()
    command = ("stock", "transfer", transit, "york", f"{sku}:2")
    assert not cli.run(*command).err
    shop.count(sku, 5, "york")
    assert "--happened-at, or they count twice" in cli.run(*command, "--dry-run").err
    assert f"A count has raised {sku} in york" in cli.run(*command).err


def test_remove_says_what_it_removed_and_where_else_a_sku_is(shop):
    cli, change_id = Cli(shop), unique("change")
    alone, twice, unknown = shop.new_sku(0), shop.new_sku(0), unique("sku")
    elsewhere = shop.new_sku(0, warehouse="leeds")
    shop.count(twice, 5, "leeds")
    command = ("stock", "remove", alone, twice, alone, elsewhere, unknown, "--change-id", change_id)
    output = cli.run(*command)
    assert output.out.splitlines() == [
        f"Removed {alone} from main.", f"Removed {twice} from main. It is still in leeds."]
    assert f"{elsewhere} has no level in main, so there was nothing to remove. It is in leeds" in (
        output.err)
    assert f"No warehouse has {unknown}" in output.err
    assert f"No warehouse has {alone}." in cli.run("stock", "get", alone).err
    assert cli.run("stock", "history", alone).rows[1][1:6] == ["main", "REMOVAL", "-", "-", "0"]

    shop.count(alone, 0)
    repeat = cli.run(*command)
    assert "already recorded" in repeat.err and repeat.column("SKU") == [alone]
    assert cli.json("stock", "remove", elsewhere, "--warehouse", "leeds")["levels"] == []
    assert shop.levels(elsewhere) == {}


def test_remove_takes_more_skus_than_one_read_does(shop):
    prefix = unique("many")
    skus = [f"{prefix}-{number}" for number in range(1001)]
    shop.write("Count", counts=[{"sku": sku, "on_hand": 0} for sku in skus]).ok()
    assert Cli(shop).run("stock", "remove", *skus).out.splitlines() == [
        f"Removed {sku} from main." for sku in skus]
    assert shop.stock.ok("List", prefix=prefix)["levels"] == []


def test_a_refused_removal_names_each_level_that_is_not_empty(shop):
    empty, stocked, held = shop.new_sku(0), shop.new_sku(3), shop.new_sku(0)
    shop.set_rules(held, incoming=5)
    shop.submit(held, 2)
    output = Cli(shop).run("stock", "remove", empty, stocked, held, status=REFUSED)
    assert f"{stocked} main 3 0" in output.error_words and f"{held} main 0 2" in output.error_words
    assert "Nothing was removed" in output.err and (output.out, shop.level(empty)) == ("", (0, 0))


def test_warehouse_set_keeps_what_is_left_out(shop):
    cli, name = Cli(shop), unique("depot")
    output = cli.run("warehouse", "set", name, "--not-for-sale")
    assert output.rows[1] == [name, "no", "0"] and "is a new warehouse" in output.err
    for flags, row in [("--priority -5", "no -5"), ("--for-sale", "yes -5"), ("", "yes -5"),
                       ("--not-for-sale --priority 0", "no 0")]:
        output = cli.run("warehouse", "set", name, *flags.split())
        assert (output.rows[1], output.err) == ([name, *row.split()], "")
    assert [name, "no", "0"] in cli.run("warehouse", "list").rows
    assert cli.json("warehouse", "list")["warehouses"] == list(shop.warehouses().values())
    assert "Spell NAME" in cli.run("warehouse", "set", name.upper(), status=REFUSED).err


def test_a_warehouse_is_removed_once_it_has_no_levels(shop):
    cli, name = Cli(shop), unique("depot")
    shop.set_warehouse(name)
    sku = shop.new_sku(0, warehouse=name)
    command = ("warehouse", "remove", name)
    error = cli.run(*command, status=REFUSED).err
    assert sku in error and "stock list --warehouse" in error and "stock remove" in error
    shop.remove(sku, name).ok()
    assert name in shop.warehouses()
    assert cli.run(*command, "--change-id", name).out == f"Removed the warehouse {name}.\n"
    assert name not in shop.warehouses()
    assert "already recorded" in cli.run(*command, "--change-id", name).err
    assert f"no warehouse {name}" in cli.run(*command, status=REFUSED).err
