"""The backups of docs/recovery.md, taken while orders flow."""

import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager
from urllib.parse import urlsplit

from support.buyers import Buyers
from support.dumps import dump, restore, stop_programs
from support.feed import Reader, versions
from support.gateway import Gateway
from support.spare_database import SpareDatabase
from support.stack import CHECKOUT
from support.waiting import wait_until
from test_cli_support import Cli

MANUAL = (CHECKOUT / "docs/recovery.md").read_text()
ON_HAND = 10**6


def shown_under(heading):
    return re.search(rf"^#+ {heading}\n.*?^```\w+\n(.*?)^```", MANUAL, re.M | re.S)[1]


class LoggingServer:
    """A server with the manual's options, and a shell for the manual's commands."""

    def __init__(self, lab, folder):
        self.logs, self.followed = folder / "logs", folder / "followed"
        self.logs.mkdir()
        self.followed.mkdir()
        self.options = [
            f"--{name}={value.replace('/var/log/mysql', str(self.logs))}" for name, value in
            re.findall(r"^(\w+) = (.*)", shown_under("A backup that loses nothing"), re.M)]
        self.server = lab.own(SpareDatabase(*self.options))
        lab.order_db, lab.stock_db = map(self.server.create, ("orders", "stock"))
        self.data = self.server.home / "data"
        address = urlsplit(lab.order_db)
        (folder / "my.cnf").write_text(f"[client]\nhost={address.hostname}\nport={address.port}\n"
                                       f"user=admin\npassword={address.password}\n")
        # These read no other option file, which might name the machine's own server.
        for program in ("mariadb", "mariadb-backup", "mariadb-binlog"):
            assert shutil.which(program), f"{program} is missing; run install-deps tests"
            (folder / program).write_text(
                f'#!/bin/sh\nexec {shutil.which(program)} --defaults-file={folder}/my.cnf "$@"\n')
            (folder / program).chmod(0o700)
        self._environment = {"PATH": f"{folder}:{os.environ['PATH']}", "BACKUP": folder / "backup",
                             "DATA": self.data, "LOGS": self.logs, "COPY": folder / "copy"}

    def run(self, heading):
        result = subprocess.run(["bash", "-ec", shown_under(heading)], env=self._environment,
                                stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr

    @contextmanager
    def following(self):
        with subprocess.Popen(
                ["bash", "-c", f"exec {shown_under('Keep the log off the machine')}"],
                env=self._environment | {"COPY": self.followed, "FIRST": "binlog.000001"},
                stdin=subprocess.DEVNULL) as follower:
            try:
                yield
            finally:
                follower.kill()

    def wait_for_follower(self):
        ((name, size, *_),) = self.server.admin.query("SHOW MASTER STATUS")
        copy = self.followed / name
        wait_until(lambda: copy.exists() and copy.stat().st_size >= size, "the log's copy")


def open_shop(lab):
    lab.start_all()
    sku = lab.new_sku(ON_HAND)
    return sku, Buyers([Gateway.before(lab)], sku, lab.token, lab.shop_token)


def order_states(lab):
    orders = lab.order.rows("List", "orders", page_size=1000)
    return {order["order_id"]: order["state"] for order in orders}


def wait_for_agreement(lab, sku):
    counts = Counter(order_states(lab).values())
    lab.wait_for_level(sku, ON_HAND - counts["SHIPPED"], counts["UNPAID"] + counts["PAID"])
    assert Cli(lab).json("audit", "--max-age", "0s", "--delay", "0s")["faults"] == []


def test_a_physical_backup_and_the_log_restore_the_last_commit(lab, tmp_path):
    machine = LoggingServer(lab, tmp_path)
    sku, buyers = open_shop(lab)
    orders, stock = Reader(lab.order), Reader(lab.stock)
    with buyers:
        with machine.following():
            buyers.wait_for_progress()
            machine.server.admin.query("FLUSH BINARY LOGS")
            machine.run("Back up")
            buyers.wait_for_progress()
            machine.server.admin.query("FLUSH BINARY LOGS")
            late_sku = lab.new_sku(1)
            buyers.wait_for_progress()
            machine.wait_for_follower()
        orders.page(page_size=1000)
        stock.wait_for(2)
        last = lab.submit(late_sku)
        machine.server.kill()
        acknowledged = buyers.finished.copy() | {last: "UNPAID"}

        # The gateway stays, for the buyers to keep trying.
        gateway = lab.processes.pop()
        stop_programs(lab)
        lab.processes.append(gateway)
        shutil.rmtree(machine.data)
        machine.run("Restore")
        machine.server.start(*machine.options)
        assert not machine.server.admin.query(
            "SELECT 1 FROM stock.levels WHERE sku = %s", late_sku), "only the log has it"
        machine.run("Replay the log")
        lab.start_all()
        assert acknowledged.items() <= order_states(lab).items()
        # The buyers send again what had no answer.
        buyers.wait_for_progress()

    assert order_states(lab) == buyers.finished | {last: "UNPAID"}
    assert lab.level(late_sku) == (1, 1)
    assert [each["kind"] for each in stock.wait_for(1)] == ["stock.sold_out"]
    lab.order.ok("Cancel", order_id=last)
    lab.wait_for_level(late_sku, 1, 0)
    wait_for_agreement(lab, sku)
    every_version = sorted(
        (order["order_id"], version) for order in lab.order.rows("List", "orders", page_size=1000)
        for version in range(1, order["version"] + 1))
    orders.wait_for(len(every_version) - len(orders.events))
    assert sorted(versions(orders.events)) == every_version


def test_two_dumps_of_different_moments_are_brought_to_agree(lab):
    sku, buyers = open_shop(lab)
    with buyers:
        buyers.wait_for_progress()
        stock = dump(lab, lab.stock_db)
        buyers.wait_for_progress()
        saved = buyers.finished.copy()
        orders = dump(lab, lab.order_db)
        buyers.wait_for_progress()
    restore(lab, orders, stock, recovery="dumps")

    assert saved.items() <= order_states(lab).items()
    assert buyers.finished.keys() - order_states(lab).keys(), "later orders are gone"
    report = Cli(lab).json("recover", "--apply", "--finish")
    assert {case["remedy"] for case in report["cases"]} == {"APPLIED"}
    wait_for_agreement(lab, sku)
