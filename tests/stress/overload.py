"""Ten times the in-flight limit, from buyers that back off."""

import itertools
import time
from argparse import ArgumentParser, Namespace

from support.shop import Shop, new_order
from support.stack import Stack
from support.usage import peak_resident_mib
from support.wire import Body

from .fresh import fresh_shop
from .load import Load, report_books
from .probe import Probe, latency_ms
from .report import Report

FACTOR = 10
LEAST_SHARE = 0.8
MOST_MIB = 100
MOST_REFUSAL_MS = 100
SUBMIT_PERIOD_S = 0.01
BYSTANDER_PERIOD_S = 0.1


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=1024, help="the services' --max-in-flight")
    parser.add_argument("--seconds", type=int, default=30, help="the length of each of three runs")


def start_services(shop: Shop, limit: int) -> None:
    shop.start_stock(max_in_flight=str(limit))
    shop.start_order(max_in_flight=str(limit))
    shop.start_worker()


def start_load(shop: Shop, buyers: int, seconds: int) -> Load:
    return Load(shop, scenario="spread", concurrency=buyers, duration=f"{seconds}s")


def describe(summary: Body) -> str:
    return f"{summary['orders_per_second']:,.0f} orders/s"


def peak_rate(stack: Stack, options: Namespace, report: Report) -> float:
    rates = []
    for buyers in (max(options.limit // 4, 1), options.limit):
        with fresh_shop(stack) as shop:
            start_services(shop, options.limit)
            summary = start_load(shop, buyers, options.seconds).summary()
        report.figure(f"{buyers:,} buyers", describe(summary))
        rates.append(float(summary["orders_per_second"]))
    return max(rates)


def bystander_calls(shop: Shop, sku: str, count: int) -> dict[str, list[Body]]:
    ids = [shop.submit(sku) for _ in range(count)]
    return {
        "Pay": [{"order_id": each, "payment_id": each} for each in ids],
        "Resolve": [{"order_ids": [each]} for each in ids],
        "Settle": [{"orders": [{"order_id": shop.orphan(sku), "verdict": "RELEASE"}]} for _ in ids],
    }


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    report.heading(f"Within the limit of {options.limit:,}")
    peak = peak_rate(stack, options, report)

    report.heading(f"With {FACTOR * options.limit:,} buyers")
    with fresh_shop(stack) as shop:
        start_services(shop, options.limit)
        sku = shop.new_sku(10**9)
        calls = bystander_calls(shop, sku, int(options.seconds / BYSTANDER_PERIOD_S))
        load = start_load(shop, FACTOR * options.limit, options.seconds)
        orders = (new_order(sku) for _ in itertools.count())
        submits = shop.own(Probe(shop.order, "Submit", orders, SUBMIT_PERIOD_S))
        bystanders = {
            method: shop.own(Probe(shop.stock if method == "Settle" else shop.order, method, bodies,
                                   BYSTANDER_PERIOD_S))
            for method, bodies in calls.items()}
        time.sleep(options.seconds)
        refusals = [each for each in submits.stop() if each.code == "RESOURCE_EXHAUSTED"]
        summary = load.summary()

        share = summary["orders_per_second"] / peak
        report.figure("rate", describe(summary))
        report.figure("answers to the buyers", str(summary["outcomes"]))
        report.target("share of the peak rate", f"{share:.0%}", f"at least {LEAST_SHARE:.0%}",
                      share >= LEAST_SHARE)
        report.figure("a bystander's refusals",
                      f"{len(refusals):,}, p50 {latency_ms(refusals, 0.5):.1f} ms")
        slow_ms = latency_ms(refusals, 0.99)
        report.target("their p99", f"{slow_ms:.1f} ms", f"at most {MOST_REFUSAL_MS} ms",
                      slow_ms <= MOST_REFUSAL_MS)
        for method, probe in bystanders.items():
            samples = probe.stop()
            failed = sum(each.code != "OK" for each in samples)
            report.target(f"{method} calls that failed (p99 {latency_ms(samples, 0.99):.0f} ms)",
                          f"{failed} of {len(samples)}", "none", failed == 0)
        for process in shop.processes:
            mib = peak_resident_mib(process)
            report.target(f"peak memory of {process.program.name}", f"{mib:.1f} MiB",
                          f"under {MOST_MIB} MiB", mib < MOST_MIB)
        report_books(report, summary)
