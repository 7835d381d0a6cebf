"""The backup and restore of docs/operating.md, taken while orders flow."""

import os
import re
import subprocess
from collections import Counter
from urllib.parse import urlsplit

from checks import HOUR_MS
from support.buyers import Buyers
from support.database import Database, database_name
from support.gateway import Gateway
from support.shop import new_order
from support.stack import CHECKOUT
from test_cli_support import REFUSED, Cli

AUDIT = ("audit", "--max-age", "0s", "--delay", "0s")
(PUT_OFF_EXPIRY,) = re.findall(r"mariadb lockstock_order -e '(.*)'",
                               (CHECKOUT / "docs/guarantees.md").read_text())


def run_client(lab, program, *arguments, stdin=b""):
    admin = urlsplit(lab.stack.settings["ADMIN_DB"])
    return subprocess.run(
        [program, "--no-defaults", f"--host={admin.hostname}", f"--port={admin.port}",
         f"--user={admin.username}", *arguments],
        env=os.environ | {"MYSQL_PWD": admin.password}, input=stdin, stdout=subprocess.PIPE,
        check=True).stdout


def dump(lab, *urls):
    return run_client(lab, "mariadb-dump", "--single-transaction", "--hex-blob", "--databases",
                      *map(database_name, urls))


def open_shop(lab):
    lab.start_all()
    sku = lab.new_sku(10**6)
    return sku, Buyers([Gateway.before(lab)], sku, lab.token, lab.shop_token)


def restore(lab, *dumps, then=""):
    """Leaves the worker stopped. `then` is SQL for the order database."""
    for process in lab.processes:
        process.stop()
    for each in dumps:
        for name in re.findall(rb"^USE `(\w+)`", each, re.MULTILINE):
            lab.database.recreate(name.decode())
        run_client(lab, "mariadb", stdin=each)
    run_client(lab, "mariadb", database_name(lab.order_db), stdin=then.encode())
    lab.start_stock()
    lab.start_order()


def faults(cli):
    """Each fault's kind, by its order."""
    return {each["order_id"]: each["kind"] for each in cli.json(*AUDIT, status=REFUSED)["faults"]}


def test_one_dump_of_both_databases_restores_like_a_crash(lab):
    sku, buyers = open_shop(lab)
    with buyers:
        buyers.wait_for_progress()
        # As a Submit that the dump catches between its two commits.
        halfway = lab.orphan(sku)
        saved = buyers.finished.copy()
        backup = dump(lab, lab.order_db, lab.stock_db)
        buyers.wait_for_progress()
    restore(lab, backup)

    orders = lab.order.rows("List", "orders", page_size=1000)
    states = {order["order_id"]: order["state"] for order in orders}
    assert saved.items() <= states.items()
    assert buyers.finished.keys() - states.keys(), "later orders are gone"
    cli = Cli(lab)
    assert set(faults(cli).values()) <= {"ORPHAN_LOCK", "UNSETTLED"}
    cli.run(*AUDIT, "--repair")
    assert cli.json(*AUDIT)["faults"] == []
    assert lab.reservation_state(halfway) == "RELEASED"
    counts = Counter(states.values())
    assert lab.level(sku) == (10**6 - counts["SHIPPED"], counts["UNPAID"] + counts["PAID"])

    lab.start_worker()
    lab.sell(sku, 1)


def test_two_dumps_disagree_only_about_the_orders_that_ended_between_them(lab):
    sku, buyers = open_shop(lab)
    with buyers:
        buyers.wait_for_progress()
        cancelled, saved = lab.submit(sku), buyers.finished.copy()
        orders = dump(lab, lab.order_db)
        shipped = lab.sell(sku, 1)
        lab.order.ok("Cancel", order_id=cancelled)
        lab.wait_for_reservation(cancelled, "RELEASED")
        stock = dump(lab, lab.stock_db)
    restore(lab, orders, stock)

    cli = Cli(lab)
    cli.run(*AUDIT, "--repair", status=REFUSED)
    left = faults(cli)
    assert (left[shipped], left[cancelled]) == ("WRONGLY_DEDUCTED", "UNBACKED_ORDER")
    assert set(left.values()) == {"WRONGLY_DEDUCTED", "UNBACKED_ORDER"}
    assert not left.keys() & saved.keys()


def test_a_lost_order_for_goods_from_a_lost_receipt_is_replayed(lab):
    lab.start_all()
    sku = lab.new_sku(1)
    backup = dump(lab, lab.order_db, lab.stock_db)
    lab.adjust(sku, 11).ok()
    order = new_order(sku, 10)
    lab.order.ok("Submit", **order)
    lab.pay(order["order_id"]).ok()
    restore(lab, backup)

    assert lab.order.call("Submit", **order).reason == "OUT_OF_STOCK"
    lab.adjust(sku, 9).ok()
    lab.order.ok("Submit", **order)
    lab.pay(order["order_id"]).ok()
    lab.start_worker()
    # The broker may still hold the lost lock's reminder.
    lab.run_check(order["order_id"])
    lab.count(sku, 12)
    assert (lab.order_state(order["order_id"]), lab.level(sku)) == ("PAID", (12, 10))
    assert Cli(lab).json(*AUDIT)["faults"] == []


def test_an_order_that_expired_after_the_dump_cannot_ship_goods_that_were_sold_again(lab):
    lab.start_stock()
    lab.start_worker()
    service = lab.start_order()
    sku = lab.new_sku(2)
    patient = lab.order.ok("Submit", **new_order(sku, pay_window_ms=100 * HOUR_MS))
    expired = new_order(sku)
    expired_id = lab.order.ok("Submit", **expired)["order_id"]
    service.stop()
    Database(lab.order_db).query(
        "UPDATE orders SET expires_at_ms = 1 WHERE order_id = %s", expired_id)
    backup = dump(lab, lab.order_db)
    lab.start_order()
    lab.wait_for_reservation(expired_id, "RELEASED")
    later = new_order(sku)
    lab.order.ok("Submit", **later)
    restore(lab, backup, then=PUT_OFF_EXPIRY)

    assert lab.order.ok("Get", order_id=patient["order_id"]) == patient
    lab.order.ok("Submit", **later)
    cli = Cli(lab)
    assert faults(cli) == {expired_id: "UNBACKED_ORDER"}
    assert lab.lock(expired)["outcome"] == "ENDED"
    lab.order.ok("Cancel", order_id=expired_id)
    assert cli.json(*AUDIT)["faults"] == []
    assert lab.level(sku) == (2, 2)
