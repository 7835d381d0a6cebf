"""Memory and descriptors under steady shopping, while every connection is cut again and again."""

import itertools
import statistics
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import closing

from support.client import HEALTH_CHECK, Client
from support.proxy import Proxy
from support.shop import Shop
from support.stack import Stack
from support.usage import descriptors, resident_mib

from .fresh import fresh_shop
from .load import UNTIL_STOPPED, Load, report_books
from .report import Report

TICK_S = 0.1
TICKS_PER_CUT = 20
# Medians are compared, since the allocator and the connections that are down move single samples.
MOST_GROWTH = 0.1
MOST_MORE_DESCRIPTORS = 2


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=int, default=600, help="the length of the soak")
    parser.add_argument("--rate", type=int, default=200, help="buyers a second")


def start_behind_proxies(shop: Shop) -> list[Proxy]:
    urls = {"order_db": shop.order_db, "stock_db": shop.stock_db, "amqp_url": shop.amqp_url,
            "order_url": shop.order.url, "stock_url": shop.stock.url}
    proxies = {setting: shop.own(Proxy(url)) for setting, url in urls.items()}
    routes = {setting: proxy.url for setting, proxy in proxies.items()}
    shop.start_stock(delay="10s", recheck="30s", **routes)
    shop.start_order(**routes)
    shop.start_worker(**routes)
    return list(proxies.values())


def come_and_go(like: Client) -> None:
    """A client that leaves with a call in flight."""
    with closing(Client(like.url, like.service, like.token)) as client:
        client.ok(HEALTH_CHECK, service="liveness")
        client.start("List", page_size=10)


def early_and_late(samples: Sequence[float]) -> tuple[float, float]:
    """The medians of the second fifth and of the last: the first fifth warms up."""
    fifth = max(len(samples) // 5, 1)
    return statistics.median(samples[fifth:2 * fifth]), statistics.median(samples[-fifth:])


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    with fresh_shop(stack) as shop:
        proxies = itertools.cycle(start_behind_proxies(shop))
        load = Load(shop, scenario="mixed", rate=options.rate, duration=UNTIL_STOPPED)
        memory: dict[int, list[float]] = {process.pid: [] for process in shop.processes}
        files: dict[int, list[float]] = {process.pid: [] for process in shop.processes}
        ticks, end_s = 0, time.monotonic() + options.seconds
        while time.monotonic() < end_s:
            time.sleep(TICK_S)
            ticks += 1
            for process in shop.processes:
                memory[process.pid].append(resident_mib(process))
                files[process.pid].append(descriptors(process))
            come_and_go(shop.order)
            come_and_go(shop.stock)
            if ticks % TICKS_PER_CUT == 0:
                next(proxies).cut()
        summary = load.stop()

        report.heading(f"{options.seconds} s, {summary['total_orders']:,} orders, "
                       f"{ticks // TICKS_PER_CUT} cuts, {2 * ticks:,} passing clients")
        for process in shop.processes:
            early, late = early_and_late(memory[process.pid])
            report.target(f"memory of {process.program.name}", f"{early:.1f} to {late:.1f} MiB",
                          f"at most {MOST_GROWTH:.0%} more", late <= early * (1 + MOST_GROWTH))
            early, late = early_and_late(files[process.pid])
            report.target(f"descriptors of {process.program.name}", f"{early:.0f} to {late:.0f}",
                          f"at most {MOST_MORE_DESCRIPTORS} more",
                          late <= early + MOST_MORE_DESCRIPTORS)
        report_books(report, summary)
