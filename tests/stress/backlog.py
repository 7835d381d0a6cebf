"""One worker and several drain a backlog of locks with no order, while submits go on."""

import time
from argparse import ArgumentParser, Namespace

from support.broker import DELAY_QUEUE
from support.database import Database
from support.shop import Shop, new_order
from support.stack import Stack
from support.usage import peak_resident_mib
from support.waiting import wait_until

from .fresh import fresh_shop
from .load import UNTIL_STOPPED, Load, report_books
from .report import Report

SKUS = [f"backlog-{n}" for n in range(1000)]
# As from a busy shop's group commit.
LOCKS_PER_CALL = 100
DELAY = "5s"
DRAIN_PATIENCE_S = 900


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--locks", type=int, default=200_000, help="the size of the backlog")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 3], help="one run with each")
    parser.add_argument("--buyers", type=int, default=64, help="the load in the background")


def pile_up(shop: Shop, locks: int) -> None:
    shop.stock.ok("Count", change_id="backlog",
                  counts=[{"sku": sku, "on_hand": locks} for sku in SKUS])
    for start in range(0, locks, LOCKS_PER_CALL):
        numbers = range(start, min(start + LOCKS_PER_CALL, locks))
        shop.stock.ok("Lock", orders=[new_order(SKUS[n % len(SKUS)]) for n in numbers])
    wait_until(lambda: shop.outbox_size(shop.stock_db) == 0, "the reminders to be published")
    wait_until(lambda: shop.broker.depth(DELAY_QUEUE) == 0, "the reminders to fall due")


def drain(shop: Shop, workers: int) -> float:
    """Returns the seconds that it took."""
    with Database(shop.stock_db).connect() as connection, connection.cursor() as cursor:
        started_s = time.monotonic()
        for _ in range(workers):
            shop.spawn("release-worker")
        wait_until(lambda: not cursor.execute(
            "SELECT 1 FROM levels WHERE sku LIKE 'backlog-%' AND locked > 0 LIMIT 1"),
            "the backlog to drain", DRAIN_PATIENCE_S)
        return time.monotonic() - started_s


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    for workers in options.workers:
        report.heading(f"{options.locks:,} locks and {workers} worker(s)")
        with fresh_shop(stack) as shop:
            shop.start_stock(delay=DELAY)
            shop.start_order()
            pile_up(shop, options.locks)
            load = Load(shop, scenario="spread", concurrency=options.buyers, warm_up="0s",
                        duration=UNTIL_STOPPED)
            seconds = drain(shop, workers)
            summary = load.stop()

            report.figure("drained in", f"{seconds:.1f} s, {options.locks / seconds:,.0f} locks/s")
            report.figure("submits meanwhile", f"{summary['orders_per_second']:,.0f} orders/s, "
                                               f"p99 {summary['latency_ms']['p99']:.0f} ms")
            pauses = [each["cause"] for process in shop.processes
                      for each in process.records("pausing")]
            report.figure("times that a worker paused", "; ".join([str(len(pauses)), *pauses[:1]]))
            report.figure("most memory in one process",
                          f"{max(map(peak_resident_mib, shop.processes)):.1f} MiB")
            failed = summary["failures"] + summary["refusals"]
            report.target("submits that failed", f"{failed} of {summary['orders'] + failed:,}",
                          "none", failed == 0 < summary["orders"])
            report_books(report, summary)
