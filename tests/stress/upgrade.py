"""A rolling upgrade from an older commit and back, under load, in the order of the docs."""

import subprocess
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from support.buyers import Buyers
from support.gateway import Gateway
from support.process import Process
from support.shop import Shop
from support.stack import CHECKOUT, Stack

from .build import build_programs
from .fresh import fresh_shop
from .report import Report

UNITS = 10**6


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("commit", help="the release to come from")


def build_commit(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", "--end-of-options", commit],
                             stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-xC", folder], input=archive, check=True)
    (folder / ".deps").symlink_to(CHECKOUT / ".deps")
    return build_programs(folder, folder / "build")


class Fleet:
    """Two replicas of each program. Each starts from the stack's `bin_dir` of the moment."""

    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        listeners = {"stock": [shop.stock.url, shop.spare_url()],
                     "order": [shop.order.url, shop.spare_url()]}
        self._peers = {f"{name}_url": ",".join(urls) for name, urls in listeners.items()}
        self.gateways: dict[int, Gateway] = {}
        self.starters: list[Callable[[], Process]] = [
            *(partial(self._start_service, name, url)
              for name, urls in listeners.items() for url in urls),
            *[partial(shop.start_worker, **self._peers)] * 2,
            *(partial(self._start_gateway, urlsplit(shop.spare_url()).port or 0) for _ in range(2))]
        self.processes = [start() for start in self.starters]

    def replace(self, index: int) -> None:
        self.processes[index].stop()
        self.processes[index] = self.starters[index]()

    def _start_service(self, name: str, url: str) -> Process:
        process = self._shop.spawn(name, delay="200ms", **self._peers, **{f"{name}_listen": url})
        process.wait_for_log("database ready")
        process.wait_for_log("started")
        return process

    def _start_gateway(self, port: int) -> Process:
        peers = {name.upper(): urls for name, urls in self._peers.items()}
        self.gateways[port] = Gateway.before(self._shop, port, **peers)
        return self.gateways[port].process


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    newer = stack.bin_dir
    with tempfile.TemporaryDirectory(prefix="lockstock-older-") as folder:
        older = stack.bin_dir = build_commit(options.commit, Path(folder))
        with fresh_shop(stack) as shop:
            fleet = Fleet(shop)
            sku = shop.new_sku(UNITS)
            turns = range(len(fleet.processes))
            steps = [(newer, index) for index in turns] + [(older, index) for index in turns[::-1]]
            with Buyers(list(fleet.gateways.values()), sku, shop.token, shop.shop_token) as buyers:
                for bin_dir, index in steps:
                    stack.bin_dir = bin_dir
                    orphan = shop.orphan(sku)
                    fleet.replace(index)
                    buyers.wait_for_progress()
                    shop.wait_for_reservation(orphan, "RELEASED")
            shipped = Counter(buyers.finished.values())["SHIPPED"]
            shop.wait_for_level(sku, UNITS - shipped, locked=0)
            stored = {order["order_id"]: order["state"]
                      for order in shop.order.rows("List", "orders", page_size=1000)}
    stack.bin_dir = newer
    wrong = len(buyers.finished.items() - stored.items())
    report.heading(f"{len(steps)} replicas replaced, and {len(buyers.finished):,} orders")
    report.target("orders that are not as their buyer was told", str(wrong), "none", wrong == 0)
