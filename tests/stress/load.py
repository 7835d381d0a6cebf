"""Runs `lockstock load` in the background."""

import json
import signal
import subprocess

from support.shop import Shop
from support.stack import neutral_environment
from support.waiting import wait_until
from support.wire import Body

from .report import Report

UNTIL_STOPPED = "24h"


class Load:
    """Returns once orders are coming in. A flag is a keyword: `warm_up="0s"`."""

    def __init__(self, shop: Shop, order_url: str = "", **flags: object) -> None:
        settings = {"LOCKSTOCK_ORDER_URL": order_url or shop.order.url,
                    "LOCKSTOCK_STOCK_URL": shop.stock.url, "LOCKSTOCK_TOKEN": shop.token}
        arguments = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
                     for name, value in flags.items() if value is not False]
        newest = self._newest_orders(shop)
        self._child = subprocess.Popen(
            [shop.stack.bin_dir / "lockstock", "load", "--json", "--keep", *arguments],
            env=neutral_environment() | settings, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        shop.own(self)
        wait_until(lambda: not self.is_running or self._newest_orders(shop) != newest,
                   "the load to begin")

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def summary(self) -> Body:
        """Waits for the end, and for the load tester's own check of the stock."""
        output, errors = self._child.communicate()
        summary = json.loads(output or "{}")
        if "check" not in summary:
            raise RuntimeError(f"lockstock load failed:\n{output}{errors}")
        return dict(summary)

    def stop(self) -> Body:
        self._child.send_signal(signal.SIGINT)
        return self.summary()

    def close(self) -> None:
        self._child.kill()
        self._child.wait()

    @staticmethod
    def _newest_orders(shop: Shop) -> list[Body]:
        return list(shop.order.ok("List", page_size=1)["orders"])


def report_books(report: Report, summary: Body) -> None:
    check = summary["check"]
    report.target("the stock agrees with the answers", "yes" if check["passed"] else str(check),
                  "yes", check["passed"])
