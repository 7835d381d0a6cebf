"""`lockstock load --replay`, with files as people export them."""

from pathlib import Path

import pytest

from support.shop import Shop
from support.wire import Body
from test_cli_support import USAGE, Cli

HEADER = "InvoiceNo,StockCode,Description,Quantity,UnitPrice,CustomerID\n"
PLAIN = HEADER + """\
1,TEA,"Tea, green",2,2.55,17850.0
2,tea,12" tin,1,0.10,
C3,TEA,Returned,-1,2.55,17850.0
1,BIG MUG,"A ""big""
mug",3,10,17850.0
1,TEA,Again,4,2.10,17850.0
"""
ORDERS = [[("TEA", 2, 255), ("BIG MUG", 3, 1000), ("TEA", 4, 210)], [("tea", 1, 10)]]

VARIANTS = {
    "plain": PLAIN.encode(),
    "BOM and CRLF": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR, and none at the end": PLAIN.strip().replace("\n", "\r").encode(),
    "Latin-1 in a column that is not read": PLAIN.replace("green", "thé").encode("latin-1"),
    "a title and empty rows": f"Sales; December, 2010\n\n,,,\n{PLAIN}\n , ,\n".encode(),
    "semicolons, padding and other names": (
        " PRICE ; Qty ;stock code; Invoice No. \n2,55; 2 ; TEA\u00a0;1\n0,1;1,0;tea;2\n"
        '10;3; "BIG MUG" ;1\n2,10;4;TEA;1;;\n').encode(),
    "tabs in UTF-16": (
        "note\tsku\torder_id\tquantity\tprice\n\tTEA\t1\t2\t2.55\n\ttea\t2\t1\t.1\n"
        "\tBIG MUG\t1\t3\t10\n\tTEA\t1\t4\t2.1\n").encode("utf-16"),
}


def replayed(shop: Shop, run: Body) -> list[list[tuple[str, int, int]]]:
    prefix = run["prefix"]
    return sorted(
        [(line["sku"].removeprefix(prefix), line["quantity"], line["unit_price"])
         for line in order["lines"] if line["sku"].startswith(prefix)]
        for order in shop.order.rows("List", "orders") if order["order_id"].startswith(prefix))


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_invoice_becomes_an_order(shop: Shop, tmp_path: Path, variant: str) -> None:
    path = tmp_path / "invoices.csv"
    path.write_bytes(VARIANTS[variant])
    run = Cli(shop).json("load", "--keep", "--replay", path, "--orders", "2")
    assert replayed(shop, run) == ORDERS
    assert (run["check"]["skus"], run["check"]["locked"]) == (3, 10)


def test_a_replay_goes_round_again_and_may_come_from_a_pipe(shop: Shop) -> None:
    run = Cli(shop).json("load", "--replay", "-", "--orders", "4", stdin=PLAIN)
    assert replayed(shop, run) == sorted(ORDERS * 2)


def test_ship_takes_each_order_through_its_life(shop: Shop) -> None:
    run = Cli(shop).json("load", "--replay", "-", "--ship", "--orders", "4", stdin=PLAIN)
    assert [order["state"] for order in shop.order.rows("List", "orders")
            if order["order_id"].startswith(run["prefix"])] == ["SHIPPED"] * 4
    assert (run["orders"], run["check"]["locked"], run["check"]["deducted"]) == (4, 0, 20)


def test_ship_counts_an_order_when_it_ships(shop: Shop) -> None:
    """At the end of the warm-up some buyers have submitted, and have yet to ship."""
    run = Cli(shop).json("load", "--replay", "-", "--ship", "--warm-up", "200ms",
                         "--duration", "500ms", stdin=PLAIN)
    assert run["orders"] == run["calls"]["ship"]["outcomes"]["OK"] > 0
    assert run["check"]["passed"]


def test_ship_needs_a_replay(shop: Shop) -> None:
    assert "--ship needs --replay" in Cli(shop).run("load", "--ship", status=USAGE).err


FAULTS = {
    "no header names": b"",
    "StockCode or sku": b"InvoiceNo,Quantity\n1,2\n",
    "line 1: two columns": b"invoice,sku,qty,QTY\n1,A,1,2\n",
    "no row with a quantity": HEADER.encode(),
    'line 8: the quantity "many"': f"{PLAIN}4,A,,many,1,\n".replace("\n", "\r\n").encode(),
    'line 2: the quantity "1,000"': b'invoice,sku,qty\n1,A,"1,000"\n',
    "line 2: the row has more cells": b"invoice,sku,qty\n1,A,1,5\n",
    'line 2: the price "nan"': f"{HEADER}1,A,,1,nan,\n".encode(),
    "line 2: the SKU": f"{HEADER}1,,,1,1,\n".encode(),
    "line 2: with the run's prefix": f"{HEADER}1,{'A' * 128},,1,1,\n".encode(),
    "line 2: StockCode is not UTF-8": f"{HEADER}1,THÉ,,1,1,\n".encode("latin-1"),
    "line 3: a quote is never closed": b'invoice,sku,qty\n1,A,1\n2,"B,1\n3,C,1\n',
    "more than 2000 lines": b"invoice,sku,qty\n" + b"1,A,1\n" * 2001,
    "not text": b"\x01\x00\x00",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_file_is_refused_with_its_place(shop: Shop, tmp_path: Path, fault: str) -> None:
    path = tmp_path / "bad.csv"
    path.write_bytes(FAULTS[fault])
    error = Cli(shop).run("load", "--replay", path, status=USAGE).err
    assert fault in error and "bad.csv" in error


def test_a_missing_file_is_named(shop: Shop, tmp_path: Path) -> None:
    assert "none.csv" in Cli(shop).run("load", "--replay", tmp_path / "none.csv", status=USAGE).err


def test_a_file_is_read_in_the_encoding_that_its_error_asks_for(shop, tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text("InvoiceNo,StockCode,Quantity\n1,TEA,2\n", encoding="utf-16-le")
    replay = ("load", "--replay", str(path), "--orders", "2")
    assert "--encoding UTF-16LE" in Cli(shop).run(*replay, status=USAGE).error_words
    assert Cli(shop).json(*replay, "--encoding", "UTF-16LE")["orders"] == 2
