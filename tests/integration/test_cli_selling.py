"""How the command line shows rules, limits and pre-orders."""

from checks import pick
from support.shop import unique
from test_cli_support import REFUSED, Cli


def verdict(cli, sku):
    rows = cli.run("stock", "explain", sku).rows
    return [row[0] for row in rows[:rows.index([""])]]


def test_a_table_of_levels_has_only_the_rules_that_some_row_has(shop):
    cli, plain, ruled = Cli(shop), shop.new_sku(10), shop.new_sku(10)
    shop.set_rules(ruled, keep_back=2, low_at=8)
    usual = ["SKU", "WAREHOUSE", "ON HAND", "LOCKED", "AVAILABLE"]
    assert cli.run("stock", "list", plain).rows[0] == [*usual, "SELLABLE", "COUNTED"]
    rows = cli.run("stock", "get", plain, ruled).rows
    assert rows[0] == [*usual, "KEEP BACK", "SELLABLE", "LOW AT", "COUNTED", "NOTE"]
    assert {row[0]: row[5:8] + row[9:] for row in rows[1:]} == {
        plain: ["0", "10", "0", "-"], ruled: ["2", "8", "8", "low"]}


def test_only_what_no_rule_accounts_for_is_short(shop):
    cli, sku = Cli(shop), shop.new_sku(4)
    shop.set_rules(sku, incoming=5, backorder_limit=3)
    order_id = shop.submit(sku, 10)
    output = cli.run("stock", "count", sku, "3")
    assert (output.column("NOTE"), output.err) == (["5 pre-ordered, 2 backordered"], "")
    output = cli.run("stock", "count", sku, "1")
    assert output.column("NOTE") == ["5 pre-ordered, 3 backordered, 1 short"]
    assert "hold 9 more" in output.err and verdict(cli, sku)[0].endswith("but main is 1 short.")

    shop.set_rules(sku, backorder_limit=4)
    shop.pay(order_id).ok()
    assert not cli.run("order", "ship", order_id, f"{sku}:1", "--warehouse", "main").err
    shop.wait_for_level(sku, 0, 9)
    assert "will be 2 short" in cli.run(
        "order", "ship", order_id, f"{sku}:2", "--warehouse", "main").err
    shop.wait_for_level(sku, -2, 7)
    assert cli.run("stock", "get", sku).column("NOTE") == ["5 pre-ordered, 2 backordered, 2 short"]


def test_orders_show_their_backordered_units(shop):
    cli, sku, customer = Cli(shop), shop.new_sku(3), unique("ada")
    shop.set_rules(sku, backorder_limit=5)
    first, second = (shop.submit(sku, 2, customer_id=customer) for _ in range(2))
    assert "BACKORDERED" not in cli.run("order", "get", first).out
    assert cli.run("order", "get", second).column("BACKORDERED") == ["1"]
    assert cli.run("order", "list", "--customer", customer).column("BACKORDERED") == ["1", "0"]
    assert cli.run("stock", "reservations", sku, "--oldest-first").column("GOODS") == [
        f"{sku}:2 in main", f"{sku}:2 in main (1 backordered)"]


def test_a_limit_is_set_and_lifted_and_history_shows_both(shop):
    cli, sku = Cli(shop), shop.new_sku(5)
    output = cli.run("stock", "limit", sku, "2")
    assert "limited to 2 per customer" in output.out and not output.err
    assert shop.availability(sku)["per_customer"] == 2
    shop.set_rules(sku, keep_back=1)
    assert cli.run("stock", "limit", sku, "0").out == f"{sku} has no limit.\n"
    assert [row[1:6] + row[7:] for row in cli.run("stock", "history", sku).rows[1:4]] == [
        ["-", "LIMIT", "-", "-", "-", "per_customer 2 to 0"],
        ["main", "RULES", "-", "-", "5", "keep_back 0 to 1"],
        ["-", "LIMIT", "-", "-", "-", "per_customer 0 to 2"]]
    assert "spelling" in cli.run("stock", "limit", unique("sku"), "1").err


def test_a_refusal_by_a_limit_names_each_sku(shop):
    def refusal(*arguments):
        return cli.run("order", *arguments, status=REFUSED).error_words

    cli, (tea, mug) = Cli(shop), sorted(shop.new_sku(9) for _ in range(2))
    anonymous = shop.submit(tea)
    for sku in (tea, mug):
        shop.set_limit(sku, 2)
    order_id = shop.submit(tea, customer_id="ada")
    submit = ("submit", unique("order"), f"{tea}:2", f"{mug}:3")
    assert f"STILL ALLOWED {tea} 2 1 {mug} 3 2 Nothing" in refusal(*submit, "--customer", "ada")
    assert f"STILL ALLOWED {tea} 2 1 Nothing" in refusal("amend", order_id, f"{tea}:+2@0")
    error = refusal(*submit)
    assert f"REQUESTED {tea} 2 {mug} 3 Nothing" in error and "with --customer" in error
    assert "as a new order" in refusal("amend", anonymous, f"{mug}:+1@0")


def test_availability_goes_by_warehouses_and_customer(shop):
    def row(*flags):
        return cli.run("stock", "availability", sku, *flags).rows[1][1:]

    cli, sku, sold_out, unknown = Cli(shop), shop.new_sku(4), shop.new_sku(0), unique("sku")
    shop.set_rules(sku, "leeds", incoming=10)
    assert (row(), row("--warehouses", "leeds")) == (["14", "4"], ["10", "0"])
    shop.set_limit(sku, 3)
    shop.submit(sku, customer_id="ada")
    assert (row(), row("--customer", "ada")) == (["13", "3", "3"], ["2", "2", "3"])
    assert "Did you mean leeds" in cli.run(
        "stock", "availability", sku, "--warehouses", "Leeds").err

    storefront = Cli(shop, token=None, shop_token=shop.shop_token)
    output = storefront.run("stock", "availability", unknown, sku, sold_out)
    assert output.column("SELLABLE") == ["0", "13", "0"]
    assert unknown in output.err and sold_out not in output.err
    assert storefront.json("stock", "availability", sku)["skus"] == [shop.availability(sku)]


def test_explain_gives_each_reason_that_a_sku_sells_or_not(shop):
    cli, sku, damaged = Cli(shop), unique("sku"), unique("damaged")
    shop.set_warehouse(damaged, not_for_sale=True)
    shop.count(sku, 3, damaged)
    unsold = f"{damaged} is not for sale, and has 3 on hand."
    assert verdict(cli, sku) == [f"{sku} is not for sale: 3 on hand, and orders hold 0.", unsold]
    assert cli.run("stock", "get", sku).column("NOTE") == ["not for sale"]
    shop.count(sku, 2)
    shop.set_rules(sku, keep_back=2)
    assert verdict(cli, sku) == [
        f"{sku} is sold out: 5 on hand, and orders hold 0.", unsold, "main keeps 2 back."]

    shop.set_rules(sku, "york", incoming=10, backorder_limit=5)
    shop.submit(sku, 12)
    shop.count(sku, 3)
    shop.set_limit(sku, 1)
    assert verdict(cli, sku) == [
        f"{sku} has 4 for sale (1 from the shelf): 6 on hand, and orders hold 12.",
        unsold, "main keeps 2 back.", "york has 10 on the way, with 10 pre-ordered.",
        "york may sell 5 beyond its shelf, with 2 backordered.",
        "It is limited to 1 per customer, so an order must name its customer."]
    facts = cli.json("stock", "explain", sku)
    assert facts["per_customer"] == 1 and shop.sellable(sku) == 4
    assert [pick(each, "warehouse", "not_for_sale") for each in facts["warehouses"]] == [
        (damaged, True), ("main", False), ("york", False)]


def test_each_shelf_covers_its_own_holders_oldest_first(shop):
    def covered(*flags):
        return cli.run("stock", "explain", sku, *flags).column("COVERED")

    cli, sku = Cli(shop), unique("sku")
    for warehouse in ("main", "york"):
        shop.set_rules(sku, warehouse, incoming=20)
    # Their ids sort as their turns do, in case two lock in one millisecond.
    ids = [f"{sku}-{turn}" for turn in range(4)]
    for order_id, quantity, warehouse in zip(ids, (3, 5, 2, 1), ("main", "main", "york", "main")):
        shop.submit(sku, quantity, order_id=order_id, warehouses=[warehouse])
    assert cli.run("stock", "explain", sku).column("ORDER") == ids
    assert covered() == ["no"] * 4
    shop.receive(sku, 5).ok()
    shop.receive(sku, 9, warehouse="york").ok()
    assert covered() == ["yes", "2 of 5", "yes", "no"]
    assert covered("--limit", "2") == ["yes", "2 of 5"]
    assert [each["allocations"][0]["covered"]
            for each in cli.json("stock", "explain", sku)["holders"]] == [3, 2, 2, 0]

    # Shipping out of turn takes the goods of the orders before it.
    shop.pay(ids[1]).ok()
    shop.order.ok("Ship", order_id=ids[1], change_id="box", lines=[{"sku": sku, "quantity": 4}])
    shop.wait_for_level(sku, 1, 5)
    assert covered() == ["1 of 3", "no", "yes", "no"]


def test_an_older_order_s_backorder_does_not_take_a_newer_order_s_goods(shop):
    cli, sku = Cli(shop), shop.new_sku(2)
    shop.set_rules(sku, backorder_limit=5)
    first, _ = (shop.submit(sku, order_id=f"{sku}-{turn}") for turn in "ab")
    cli.run("order", "amend", first, f"{sku}:+1@0")
    assert cli.run("stock", "explain", sku).column("COVERED") == ["1 of 2", "yes"]
