"""Orders a second at the loads that shops have, beside one transaction on the same MariaDB."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from support.shop import line

from .. import invoices, wrk
from ..findings import Curve, Findings, Target, at_least, at_most, steady_backlogs
from ..measurement import Measurement, Spread, fastest, latencies, rates, ratio
from ..pace import IN_FLIGHT
from ..rig import GATEWAY, SERVERS, SERVICES, Rig, Site
from ..turns import interleave

# By the number of clients. The monolith has as many, except that the last faces its best.
SPREAD_TARGETS = {1: 0.33, 16: 1, 64: 2.5, IN_FLIGHT: 5}
HTTP_TARGET = 3
BASKET_CLIENTS = 64
BASKET_TARGET, LIFE_TARGET = 1.5, 2
RULED_SKUS = [f"ruled-{number}" for number in range(100)]
PROCESSES = (*SERVERS, *SERVICES, GATEWAY, "load")

# What is run, and with how many clients.
Results = Mapping[tuple[str, int], list[Measurement]]


@dataclass(frozen=True)
class Row:
    load: str
    ours: list[Measurement]
    rival: str
    theirs: list[Measurement]
    target: float
    # The row compares p99, which should be low, and not the rate.
    is_latency: bool = False

    @property
    def ratio(self) -> float:
        figure = partial(latencies, percentile="p99") if self.is_latency else rates
        return ratio(figure(self.ours).median, figure(self.theirs).median)

    def judge(self) -> Target:
        if self.is_latency:
            return at_most(f"{self.load}: p99", self.ratio, self.target, self.rival)
        return at_least(self.load, self.ratio, self.target, self.rival)


@contextmanager
def _shop_with_rules(rig: Rig) -> Iterator[Site]:
    """Other SKUs have rules and a limit, and a warehouse is not for sale."""
    with rig.site() as site:
        site.stock_up(RULED_SKUS, 100)
        site.stock.ok("SetRules", change_id="rules", rules=[
            {"sku": sku, "keep_back": 2, "low_at": 3} for sku in RULED_SKUS])
        site.stock.ok("SetLimit", change_id="limit", sku=RULED_SKUS[0], per_customer=1)
        site.stock.ok("SetWarehouse", change_id="close", warehouse="damaged", not_for_sale=True)
        site.stock.ok("Receive", change_id="damage", warehouse="damaged",
                      lines=[line(sku) for sku in RULED_SKUS])
        yield site


def _load(rig: Rig, scenario: str | None, **flags: object) -> Measurement:
    with _shop_with_rules(rig) as site:
        return site.load(scenario, rig.pace.ours, **flags)


def _through_gateway(rig: Rig) -> Measurement:
    with _shop_with_rules(rig) as site:
        return wrk.submit(site, IN_FLIGHT, rig.pace.ours)


def _closed_loops(rig: Rig, baskets: invoices.Invoices) -> Results:
    """In an order that keeps each of our runs near those that it is compared with."""
    pace = rig.pace
    entrants = {}
    for clients in pace.monolith_clients:
        entrants["monolith", clients] = partial(rig.baseline, "monolith", "spread", clients)
        if clients in SPREAD_TARGETS:
            entrants["spread", clients] = partial(_load, rig, "spread", concurrency=clients)
    entrants["wrk", IN_FLIGHT] = partial(_through_gateway, rig)
    for design, flags in (("monolith", {}), ("life", {"ship": True})):
        entrants[f"replay beside {design}", BASKET_CLIENTS] = partial(
            _load, rig, None, replay=baskets.replay_path, concurrency=BASKET_CLIENTS, **flags)
        for clients in pace.basket_clients[design]:
            entrants[f"{design} with baskets", clients] = partial(
                rig.baseline, design, baskets.baskets_path, clients)
    return interleave(pace.rounds, entrants)


def _by_clients(results: Results, name: str) -> dict[int, list[Measurement]]:
    return {clients: runs for (each, clients), runs in results.items() if each == name}


def _rate_rows(results: Results, baskets: invoices.Invoices) -> Iterator[Row]:
    def best(name: str) -> tuple[str, list[Measurement]]:
        runs = fastest(_by_clients(results, name).values())
        return f"{name.split()[0]} at its best ({runs[0].clients})", runs

    for clients, target in SPREAD_TARGETS.items():
        rival = (best("monolith") if clients == IN_FLIGHT
                 else (f"monolith at {clients}", results["monolith", clients]))
        yield Row(f"spread, {clients}", results["spread", clients], *rival, target)
    yield Row(f"gateway, {IN_FLIGHT} connections of wrk", results["wrk", IN_FLIGHT],
              *best("monolith"), HTTP_TARGET)
    for design, what, target in (("monolith", "", BASKET_TARGET),
                                 ("life", ", paid and shipped", LIFE_TARGET)):
        yield Row(f"{baskets.name}{what}, {BASKET_CLIENTS}",
                  results[f"replay beside {design}", BASKET_CLIENTS],
                  *best(f"{design} with baskets"), target)


def _open_loop_row(rig: Rig, peak: list[Measurement]) -> Row:
    """The monolith keeps its closed loop: an open one at its very limit would only queue."""
    rate, clients = round(rates(peak).median), peak[0].clients
    results = interleave(rig.pace.rounds, {
        "ours": partial(_load, rig, "spread", rate=rate),
        "theirs": partial(rig.baseline, "monolith", "spread", clients)})
    return Row(f"open loop at {rate:,} a second", results["ours"],
               f"monolith at its best ({clients})", results["theirs"], 1, is_latency=True)


def _rate_table(rows: Sequence[Row]) -> list[list[str]]:
    return [["load", "orders a second", "p99 ms", "beside", "its orders a second", "its p99 ms",
             "ratio", "target", ""]] + [
        [row.load, f"{rates(row.ours):,.0f}", f"{latencies(row.ours, 'p99').median:.1f}",
         row.rival, f"{rates(row.theirs):,.0f}", f"{latencies(row.theirs, 'p99').median:.1f}",
         f"{'p99: ' * row.is_latency}{row.ratio:.2f}",
         f"{'at most ' * row.is_latency}{row.target:g}", "met" if row.judge().is_met else "missed"]
        for row in rows]


def _cpu_table(rows: Sequence[Row]) -> list[list[str]]:
    def cells(runs: list[Measurement]) -> list[str]:
        costs = [Spread.of(run.cpu_us(*names) for run in runs).median
                 for names in (*zip(PROCESSES), PROCESSES)]
        return [f"{cost:,.0f}" if cost else "" for cost in costs]

    return [["load", *PROCESSES, "all", "the baseline's"]] + [
        [row.load, *cells(row.ours), cells(row.theirs)[-1]] for row in rows]


def beside_monolith(rig: Rig) -> Findings:
    """spread, the gateway, baskets, whole lives and an open loop, beside the monolith"""
    baskets = invoices.prepare(rig.options.invoices, rig.stack.folder)
    results = _closed_loops(rig, baskets)
    monolith = _by_clients(results, "monolith")
    rows = [*_rate_rows(results, baskets), _open_loop_row(rig, fastest(monolith.values()))]
    return Findings(
        f"Throughput: the median of the rounds, and their range. The {baskets.name} have"
        f" {baskets.mean_lines:.0f} lines on average", _rate_table(rows),
        [target for row in rows for target in (row.judge(), steady_backlogs(row.load, row.ours))],
        {"Microseconds of CPU for an order": _cpu_table(rows)},
        [Curve.of("Lockstock", _by_clients(results, "spread")), Curve.of("monolith", monolith)])
