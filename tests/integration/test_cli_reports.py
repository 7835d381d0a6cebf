"""`stock export`, `order list --csv` and `stock explain`."""

import csv
import io
from datetime import datetime, timezone

from support.shop import Shop, line, new_order, unique
from test_cli_support import REFUSED, UNKNOWN, Cli

NAMES = [
    "=1+1", "+1", "-1", "@A1", "＝1", "'x", "'", "'=1", "''-1", "' =1", '="007"', "007", "7",
    "1,200", 'a "b", c', '"', "a;=1+1", "a  b", "é", "É", "\ufeffa", "a\u202eb", "a\u2028b",
    "Total", "sku", "a\\n", "x" * 64,
]


def read_csv(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def all_levels(shop: Shop) -> dict[tuple[str, str], int]:
    return {(level["sku"], level["warehouse"]): level["on_hand"]
            for level in shop.stock.rows("List", "levels")}


def test_an_export_holds_no_formula_and_imports_back(shop: Shop) -> None:
    def count_all(on_hand: int) -> None:
        shop.stock.ok("Count", change_id=unique("count"), counts=[
            {"sku": sku, "warehouse": f"{warehouse:.60} {number}", "on_hand": on_hand - number}
            for number, (sku, warehouse) in enumerate(zip(NAMES, reversed(NAMES)))])

    cli = Cli(shop)
    count_all(2**53 - 1)
    before, exported = all_levels(shop), cli.run("stock", "export").out
    rows = read_csv(exported)
    assert len(rows) == len(before) and "007" in [row["sku"] for row in rows]
    assert not [row for row in rows if {row["sku"][0], row["warehouse"][0]} & set("=+-@＝")]
    count_all(100)
    cli.run("stock", "import", "-", "--counted-at", "now", stdin=exported)
    assert all_levels(shop) == before


def test_an_export_keeps_a_level_below_zero(shop: Shop) -> None:
    sku = shop.new_sku(2)
    order_id = shop.submit(sku, 2)
    shop.count(sku, 0)
    shop.pay(order_id).ok()
    shop.order.ok("Ship", order_id=order_id)
    shop.wait_for_level(sku, -2, 0)
    output = Cli(shop).run("stock", "export", "--prefix", sku)
    assert output.out.startswith(
        f"sku,warehouse,on_hand,locked,available,counted_at_utc\n{sku},main,-2,0,-2,")
    shop.count(sku, 0)


def test_orders_list_as_csv(shop: Shop) -> None:
    customer, sku = f"={unique('ada')}", shop.new_sku(5)
    order = shop.order.ok("Submit", order_id=unique("order"), customer_id=customer,
                          lines=[line(sku, 2, 450)], note='@door, "back"\nthanks')
    output = Cli(shop, zone="Asia/Tokyo").run("order", "list", "--csv", "--customer", customer)
    (row,) = read_csv(output.out)
    assert (row["order_id"], row["state"], row["total"], row["paid_at"]) == (
        order["order_id"], "UNPAID", "900", "")
    assert (row["customer_id"], row["note"]) == (f"'{customer}", f"'{order['note']}")
    assert round(datetime.fromisoformat(row["created_at"]).timestamp() * 1000) == (
        order["created_at_ms"])


def test_explain_says_who_holds_a_sold_out_sku_and_until_when(shop: Shop) -> None:
    cli, sku, other = Cli(shop), shop.new_sku(11), shop.new_sku(1)
    shipped = shop.sell(sku, 1)
    shop.count(sku, 2, "leeds")
    orphan, paid = shop.orphan(sku, 3), shop.submit(sku, 4)
    shop.pay(paid).ok()
    unpaid = shop.order.ok("Submit", order_id=unique("order"), customer_id="ada",
                           lines=[line(sku, 5), line(other)])
    expiry = datetime.fromtimestamp(unpaid["expires_at_ms"] // 1000, timezone.utc)

    rows = cli.run("stock", "explain", sku).rows
    assert rows[0] == [f"{sku} is sold out: 12 on hand, and orders hold 12."]
    assert [row[1:5] for row in rows[3:5]] == [["leeds", "2", "2", "0"], ["main", "10", "10", "0"]]
    assert rows[10:13] == [
        [orphan, "NO_ORDER", "-", "3 in main", "yes",
         "the delayed check, unless its Submit completes"],
        [paid, "PAID", "-", "4 in main", "yes", "it ships or is cancelled"],
        [unpaid["order_id"], "UNPAID", "ada", "2 in leeds, 3 in main", "yes",
         f"it expires at {expiry}"]]
    assert rows[-2][2:7] == ["DEDUCTION", "-1", "-1", "10", shipped]

    facts = cli.json("stock", "explain", sku, "--limit", "1")
    assert [each["order_id"] for each in facts["holders"]] == [orphan]
    assert facts["has_more_holders"] and facts["movements"] == shop.history(sku)
    newest = cli.json("stock", "explain", sku)["holders"][-1]
    assert newest["expires_at_ms"] == unpaid["expires_at_ms"]


def test_holders_hold_what_has_not_shipped(shop: Shop) -> None:
    cli, sku, other = Cli(shop), shop.new_sku(20), shop.new_sku(1)
    partly = shop.submit(sku, 10)
    wholly = shop.submit(sku, lines=[line(sku, 6), line(other)])
    goods = [{"sku": sku, "quantity": 6}]
    for order_id in (wholly, partly):
        shop.order.ok("Confirm", order_id=order_id)
        shop.order.ok("Ship", order_id=order_id, change_id="box", lines=goods)
    shop.order.ok("Return", order_id=partly, change_id="back", lines=[{"sku": sku, "quantity": 2}])
    shop.wait_for_level(sku, 10, 4)
    assert shop.lock(new_order(sku, 1, order_id=partly, hold="amend:slow"))["outcome"] == "HELD"

    rows = cli.run("stock", "explain", sku).rows
    assert rows[0] == [f"{sku} has 5 for sale: 10 on hand, and orders hold 5."]
    assert rows[9:11] == [
        [partly, "CONFIRMED", "-", "5 in main (1 pending, 6 shipped)", "yes",
         "it ships or is cancelled"],
        [""]]
    assert ["RETURN", "2", "+2", partly] in [
        row[2:5] + row[6:7] for row in cli.run("stock", "history", sku).rows]
    assert [partly, f"{sku}:5 in main (1 pending, 6 shipped, 2 returned)"] in [
        [row[0], row[-1]] for row in cli.run("stock", "reservations", sku).rows]


def test_explain_shows_what_stock_knows_while_the_order_service_is_down(shop: Shop) -> None:
    sku = shop.new_sku(1)
    order_id = shop.submit(sku)
    shop.count(sku, 0)
    shop.count(sku, 5, "leeds")
    output = Cli(shop, order_url=shop.spare_url()).run("stock", "explain", sku, status=UNKNOWN)
    assert "has 5 for sale" in output.out and "lockstock status" in output.err
    assert [order_id, "UNKNOWN", "-", "1 in main", "no", "-"] in output.rows


def test_explain_refuses_an_unknown_sku(shop: Shop) -> None:
    error = Cli(shop).run("stock", "explain", unique("sku"), status=REFUSED).err
    assert "NOT_FOUND" in error and "lockstock stock list" in error
