"""The stall that others see when one of two replicas is killed or frozen, on a hot SKU."""

import itertools
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass

from support.process import Process
from support.shop import Shop, new_order
from support.stack import SERVICES, Stack

from .fresh import fresh_shop
from .load import UNTIL_STOPPED, Load
from .probe import Probe, longest_gap_s
from .report import Report

STRIKES = {"killed": Process.kill, "frozen": Process.freeze}
MOST_STALL_S = 5
SUBMIT_PERIOD_S = 0.02
CANCEL_PERIOD_S = 0.1
LEAD_IN_S = 1


@dataclass(frozen=True)
class Round:
    # The longest times with no Submit accepted, and with no cancelled order's stock released.
    submit_stall_s: float
    release_stall_s: float
    failed_submits: int
    submits: int


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=int, default=20, help="how long to watch each fault")
    parser.add_argument("--rounds", type=int, default=3,
                        help="of each fault; what the victim holds at that moment is chance")
    parser.add_argument("--buyers", type=int, default=64, help="the load in the background")
    parser.add_argument("--victim", choices=SERVICES, help="only this one")


def start_replicas(shop: Shop) -> tuple[str, dict[str, Process]]:
    """Returns the order replicas' URLs, and the second replica of each program."""
    victims = {}
    shop.start_stock()
    stock_url = f"{shop.stock.url},{shop.add_stock_replica().url}"
    victims["stock"] = shop.processes[-1]
    shop.start_order(stock_url=stock_url)
    order_url = f"{shop.order.url},{shop.add_order_replica(stock_url=stock_url).url}"
    victims["order"] = shop.processes[-1]
    for _ in range(2):
        victims["release-worker"] = shop.start_worker(order_url=order_url, stock_url=stock_url)
    return order_url, victims


def run_round(
    shop: Shop, options: Namespace, victim: str, strike: Callable[[Process], None]
) -> Round:
    order_url, victims = start_replicas(shop)
    load = Load(shop, order_url, scenario="hot", concurrency=options.buyers, duration=UNTIL_STOPPED)
    (level,) = shop.stock.ok("List")["levels"]
    sku = level["sku"]
    cancel_count = int((LEAD_IN_S + options.seconds) / CANCEL_PERIOD_S) + 1
    doomed = [{"order_id": reply.ok()["order_id"]} for reply in shop.order.call_all(
        "Submit", [new_order(sku) for _ in range(cancel_count)])]
    orders = (new_order(sku) for _ in itertools.count())
    submits = shop.own(Probe(shop.order, "Submit", orders, SUBMIT_PERIOD_S))
    cancels = shop.own(Probe(shop.order, "Cancel", doomed, CANCEL_PERIOD_S))

    time.sleep(LEAD_IN_S)
    strike(victims[victim])
    start_s = time.time()
    time.sleep(options.seconds)
    end_s = time.time()
    victims[victim].thaw()
    cancels.stop()
    samples = submits.stop()
    released = shop.stock.rows("ListReservations", "reservations", state="RELEASED")
    # With no closing check, to which the probes' locks would look like leaks.
    load.close()
    return Round(
        longest_gap_s((each.ended_s for each in samples if each.code == "OK"), start_s, end_s),
        longest_gap_s((each["settled_at_ms"] / 1000 for each in released), start_s, end_s),
        sum(each.code != "OK" for each in samples), len(samples))


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    for victim, fault in itertools.product([options.victim] if options.victim else SERVICES,
                                           STRIKES):
        report.heading(f"One {victim} {fault}")
        rounds = []
        for _ in range(options.rounds):
            with fresh_shop(stack) as shop:
                rounds.append(run_round(shop, options, victim, STRIKES[fault]))
        for name, stalls in [("Submit", [each.submit_stall_s for each in rounds]),
                             ("release", [each.release_stall_s for each in rounds])]:
            report.target(f"longest time with no {name}",
                          ", ".join(f"{stall:.1f}" for stall in stalls) + " s",
                          f"at most {MOST_STALL_S} s", max(stalls) <= MOST_STALL_S)
        report.figure("a bystander's Submits that need a retry",
                      ", ".join(f"{each.failed_submits} of {each.submits}" for each in rounds))
