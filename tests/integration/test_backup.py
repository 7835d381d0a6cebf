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
from support.shop import line, new_order
from support.stack import CHECKOUT
from support.waiting import wait_for_value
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


class ChangedOrders:
    """A shop's own record of its orders' changes, which it can send again."""

    def __init__(self, lab):
        self._lab = lab
        self.sku = lab.new_sku(100)
        self.sent = []

    def send(self, method, order_id, **body):
        self.sent.append((method, {"order_id": order_id, **body}))
        order = self._lab.order.ok(method, order_id=order_id, **body)
        wait_for_value(lambda: self._lab.stock.ok("GetReservation", order_id=order_id)["applied"],
                       order["journal_length"], "the entries applied")

    def place(self, *order_ids):
        for order_id in order_ids:
            self.send("Submit", order_id, lines=[line(self.sku, 10)])
            self.send("Confirm", order_id)

    def change(self, method, order_id, quantity, member="lines"):
        self.send(method, order_id, change_id=f"{method}-{member}",
                  **{member: [{"sku": self.sku, "quantity": quantity}]})


def left_after_repair(cli, *flags):
    report = cli.json(*AUDIT, "--repair", *flags, status=REFUSED)
    return {each["order_id"]: each["kind"]
            for each in report["faults"] if each["remedy"] != "REPAIRED"}


def lose_stock_changes(lab):
    """Restores a stock database from before some orders and all of their changes."""
    lab.start_all()
    shop = ChangedOrders(lab)
    shop.place("partly", "grown")
    backup = dump(lab, lab.stock_db)
    shop.place("new", "shipped", "cancelled")
    shop.change("Amend", "grown", 5, "add")
    shop.change("Ship", "grown", 12)
    for order_id in ("partly", "new"):
        shop.change("Ship", order_id, 6)
        shop.change("Return", order_id, 2)
    shop.send("Ship", "shipped")
    shop.change("Amend", "cancelled", 1, "remove")
    shop.send("Cancel", "cancelled")
    assert lab.level(shop.sku) == (70, 11)
    restore(lab, backup)
    return shop, Cli(lab)


def test_a_restored_stock_database_catches_up_once_its_lost_locks_are_made_again(lab):
    shop, cli = lose_stock_changes(lab)
    assert left_after_repair(cli) == {"grown": "STOCK_BEHIND", "cancelled": "STOCK_BEHIND",
                                      "new": "UNBACKED_ORDER", "shipped": "UNDEDUCTED"}
    for order_id in ("new", "shipped", "grown"):
        for entry in cli.json("order", "history", order_id)["entries"]:
            if entry["added"]:
                hold = entry["change_id"] and f"amend:{entry['change_id']}"
                lock = {"order_id": order_id, "lines": entry["added"], "hold": hold}
                assert lab.lock(lock)["outcome"] == "HELD"
    cli.run(*AUDIT, "--repair", "--skip-contradictions")
    assert (cli.json(*AUDIT)["faults"], lab.level(shop.sku)) == ([], (70, 11))

    lab.start_worker()
    shop.change("Return", "shipped", 1)
    shop.send("Ship", "grown")
    assert lab.level(shop.sku) == (68, 8)


def test_a_restored_stock_database_skips_what_was_not_locked_again(lab):
    shop, cli = lose_stock_changes(lab)
    lab.order.ok("Amend", order_id="new", change_id="rest",
                 remove=[{"sku": shop.sku, "quantity": 4}])
    assert left_after_repair(cli, "--skip-contradictions") == faults(cli) == {
        "grown": "UNBACKED_ORDER", "shipped": "UNDEDUCTED"}
    lab.count(shop.sku, 70)
    lab.order.ok("Amend", order_id="grown", change_id="rest",
                 remove=[{"sku": shop.sku, "quantity": 3}])
    lab.order.ok("Return", order_id="shipped", change_id="back",
                 lines=[{"sku": shop.sku, "quantity": 1}])
    assert left_after_repair(cli, "--skip-contradictions") == {"shipped": "UNDEDUCTED"}
    assert (lab.level(shop.sku), lab.order.ok("Stats")["journal_lag_ms"]) == ((71, 4), 0)


def test_a_restored_order_database_is_given_its_changes_again_or_its_stock_is_freed(lab):
    lab.start_all()
    shop = ChangedOrders(lab)
    shop.place("partly", "grown")
    backup = dump(lab, lab.order_db)
    shop.sent.clear()
    shop.place("new")
    shop.change("Ship", "new", 6)
    shop.change("Ship", "partly", 6)
    shop.change("Amend", "partly", 1, "remove")
    shop.change("Return", "partly", 2)
    shop.change("Amend", "grown", 5, "add")
    restore(lab, backup, then=PUT_OFF_EXPIRY)
    cli = Cli(lab)
    assert left_after_repair(cli) == dict.fromkeys(("new", "partly", "grown"), "STOCK_AHEAD")

    assert {(method, body["order_id"]) for method, body in shop.sent
            if lab.order.call(method, **body).code == "ABORTED"} == {
        ("Submit", "new"), ("Amend", "grown")}
    assert faults(cli).keys() == {"new", "grown"} and lab.level(shop.sku) == (90, 22)
    for order_id in ("new", "grown"):
        applied = lab.stock.ok("GetReservation", order_id=order_id)["applied"]
        entries = [{"number": applied + 1, "rest": "RELEASE"}]
        assert lab.settle(order_id, "REPLAY", entries=entries) == "SETTLED"
        lab.order.ok("Cancel", order_id=order_id)
    lab.start_worker()
    shop.send("Ship", "partly")
    assert (faults(cli), lab.level(shop.sku)) == ({"new": "WRONGLY_DEDUCTED"}, (87, 0))
