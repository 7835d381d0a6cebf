"""Far more buyers than the in-flight limit: some that back off, and some that do not."""

import itertools
import time
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass

from support.gateway import Gateway
from support.shop import Shop, new_order
from support.stack import Stack
from support.usage import peak_resident_mib
from support.wire import Body

from .fresh import fresh_shop
from .load import Load, report_books
from .probe import Probe, Sample, latency_ms
from .report import Report

FACTOR = 10
# Nearly all the connections that a gateway takes.
HTTP_FACTOR = 3
PENALTY_MS = 2000
LEAST_SHARE = 0.8
MOST_MIB = 100
MOST_REFUSAL_MS = 100
SUBMIT_PERIOD_S = 0.01
BYSTANDER_PERIOD_S = 0.1


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=1024, help="the services' --max-in-flight")
    parser.add_argument("--seconds", type=int, default=15, help="the length of each run")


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


def run_with(stack: Stack, options: Namespace, buyers: int, **flags: object) -> Run:
    """The bystanders take CPU too, so every run has them."""
    with fresh_shop(stack) as shop:
        shop.start_stock(max_in_flight=str(options.limit))
        shop.start_order(max_in_flight=str(options.limit))
        shop.start_worker()
        sku = shop.new_sku(10**9)
        calls = bystander_calls(shop, sku, int(options.seconds / BYSTANDER_PERIOD_S))
        if flags["http"]:
            flags["gateway_url"] = Gateway.before(shop).url
        load = Load(shop, scenario="spread", concurrency=buyers, duration=f"{options.seconds}s",
                    **flags)
        orders = (new_order(sku) for _ in itertools.count())
        probes = {"Submit": shop.own(Probe(shop.order, "Submit", orders, SUBMIT_PERIOD_S))}
        for method, bodies in calls.items():
            server = shop.stock if method == "Settle" else shop.order
            probes[method] = shop.own(Probe(server, method, bodies, BYSTANDER_PERIOD_S))
        time.sleep(options.seconds)
        samples = {method: probe.stop() for method, probe in probes.items()}
        return Run(load.summary(), samples,
                   {each.program.name: peak_resident_mib(each) for each in shop.processes})


def report_refusals(report: Report, submits: list[Sample], are_held: bool) -> None:
    refusals = [each for each in submits if each.code == "RESOURCE_EXHAUSTED"]
    report.figure("a bystander's refusals",
                  f"{len(refusals):,}, p50 {latency_ms(refusals, 0.5):.1f} ms")
    slow_ms, most_ms = latency_ms(refusals, 0.99), MOST_REFUSAL_MS + are_held * PENALTY_MS
    report.target("their p99", f"{slow_ms:.1f} ms", f"at most {most_ms} ms", slow_ms <= most_ms)


def report_bystanders(report: Report, bystanders: dict[str, list[Sample]]) -> None:
    for method, samples in bystanders.items():
        failed = sum(each.code != "OK" for each in samples)
        report.target(f"{method} calls that failed (p99 {latency_ms(samples, 0.99):.0f} ms)",
                      f"{failed} of {len(samples)}", "none", failed == 0)


def report_overload(report: Report, run: Run, are_held: bool) -> None:
    report.figure("rate", f"{run.rate:,.0f} orders/s")
    report.figure("answers to the buyers", str(run.summary["outcomes"]))
    report_refusals(report, run.bystanders.pop("Submit"), are_held)
    report_bystanders(report, run.bystanders)
    for name, mib in run.peak_mib.items():
        report.target(f"peak memory of {name}", f"{mib:.1f} MiB", f"under {MOST_MIB} MiB",
                      mib < MOST_MIB)
    report_books(report, run.summary)


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    """Each overload has a run within the limit on either side, since the machine's speed drifts."""
    def rate_within(**flags: object) -> float:
        # Not quite the limit, which the bystanders' Submits would then pass.
        rate = run_with(stack, options, max(options.limit * 15 // 16, 1), **flags).rate
        report.figure("within the limit", f"{rate:,.0f} orders/s")
        return rate

    crowds = [("back off", FACTOR, False, False), ("come back at once", FACTOR, True, False),
              ("come back at once, through the gateway", HTTP_FACTOR, True, True)]
    for manner, factor, is_impatient, is_http in crowds:
        report.heading(f"{factor * options.limit:,} buyers who {manner}")
        before = rate_within(http=is_http)
        run = run_with(stack, options, factor * options.limit, http=is_http, impatient=is_impatient)
        report_overload(report, run, is_impatient)
        share = run.rate / max(before, rate_within(http=is_http))
        report.target("share of the peak rate", f"{share:.0%}", f"at least {LEAST_SHARE:.0%}",
                      share >= LEAST_SHARE)
