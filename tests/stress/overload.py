"""Ten times the in-flight limit, from buyers that back off."""

import itertools
import time
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass

from support.shop import Shop, new_order
from support.stack import Stack
from support.usage import peak_resident_mib
from support.wire import Body

from .fresh import fresh_shop
from .load import Load, report_books
from .probe import Probe, Sample, latency_ms
from .report import Report

FACTOR = 10
LEAST_SHARE = 0.8
MOST_MIB = 100
MOST_REFUSAL_MS = 100
SUBMIT_PERIOD_S = 0.01
BYSTANDER_PERIOD_S = 0.1


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=1024, help="the services' --max-in-flight")
    parser.add_argument("--seconds", type=int, default=30, help="the length of each of four runs")


@dataclass
class Run:
    summary: Body
    bystanders: dict[str, list[Sample]]
    peak_mib: dict[str, float]

    @property
    def rate(self) -> float:
        return float(self.summary["orders_per_second"])


def bystander_calls(shop: Shop, sku: str, count: int) -> dict[str, list[Body]]:
    ids = [shop.submit(sku) for _ in range(count)]
    return {
        "Pay": [{"order_id": each, "payment_id": each} for each in ids],
        "Resolve": [{"order_ids": [each]} for each in ids],
        "Settle": [{"orders": [{"order_id": shop.orphan(sku), "verdict": "RELEASE"}]} for _ in ids],
    }


def run_with(stack: Stack, options: Namespace, buyers: int) -> Run:
    """The bystanders take CPU too, so every run has them."""
    with fresh_shop(stack) as shop:
        shop.start_stock(max_in_flight=str(options.limit))
        shop.start_order(max_in_flight=str(options.limit))
        shop.start_worker()
        sku = shop.new_sku(10**9)
        calls = bystander_calls(shop, sku, int(options.seconds / BYSTANDER_PERIOD_S))
        load = Load(shop, scenario="spread", concurrency=buyers, duration=f"{options.seconds}s")
        orders = (new_order(sku) for _ in itertools.count())
        probes = {"Submit": shop.own(Probe(shop.order, "Submit", orders, SUBMIT_PERIOD_S))}
        for method, bodies in calls.items():
            server = shop.stock if method == "Settle" else shop.order
            probes[method] = shop.own(Probe(server, method, bodies, BYSTANDER_PERIOD_S))
        time.sleep(options.seconds)
        samples = {method: probe.stop() for method, probe in probes.items()}
        return Run(load.summary(), samples,
                   {each.program.name: peak_resident_mib(each) for each in shop.processes})


def report_bystanders(report: Report, bystanders: dict[str, list[Sample]]) -> None:
    refusals = [each for each in bystanders.pop("Submit") if each.code == "RESOURCE_EXHAUSTED"]
    report.figure("a bystander's refusals",
                  f"{len(refusals):,}, p50 {latency_ms(refusals, 0.5):.1f} ms")
    slow_ms = latency_ms(refusals, 0.99)
    report.target("their p99", f"{slow_ms:.1f} ms", f"at most {MOST_REFUSAL_MS} ms",
                  slow_ms <= MOST_REFUSAL_MS)
    for method, samples in bystanders.items():
        failed = sum(each.code != "OK" for each in samples)
        report.target(f"{method} calls that failed (p99 {latency_ms(samples, 0.99):.0f} ms)",
                      f"{failed} of {len(samples)}", "none", failed == 0)


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    def rate_within(buyers: int) -> float:
        rate = run_with(stack, options, buyers).rate
        report.figure(f"{buyers:,} buyers", f"{rate:,.0f} orders/s")
        return rate

    report.heading(f"Within the limit of {options.limit:,}")
    # Not quite the limit, which the bystanders' Submits would then pass.
    rates = {buyers: rate_within(buyers)
             for buyers in (max(options.limit // 4, 1), max(options.limit * 15 // 16, 1))}

    report.heading(f"With {FACTOR * options.limit:,} buyers")
    run = run_with(stack, options, FACTOR * options.limit)
    report.figure("rate", f"{run.rate:,.0f} orders/s")
    report.figure("answers to the buyers", str(run.summary["outcomes"]))
    report_bystanders(report, run.bystanders)
    for name, mib in run.peak_mib.items():
        report.target(f"peak memory of {name}", f"{mib:.1f} MiB", f"under {MOST_MIB} MiB",
                      mib < MOST_MIB)
    report_books(report, run.summary)

    report.heading("Within the limit again, in case the machine has become faster")
    peak = max(*rates.values(), rate_within(max(rates, key=rates.__getitem__)))
    report.target("share of the peak rate", f"{run.rate / peak:.0%}",
                  f"at least {LEAST_SHARE:.0%}", run.rate / peak >= LEAST_SHARE)
