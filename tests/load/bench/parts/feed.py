"""How soon events arrive, whether their readers keep up, and what a purge and long polls cost."""

import re
import resource
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from urllib.request import ProxyHandler, build_opener

from support.gateway import Response, head
from support.shop import new_order
from support.waiting import now_ms, wait_for_value, wait_until

from ..arrivals import Arrivals, LongPoll, Receiver
from ..findings import Findings, Target, at_most
from ..measurement import LAG, Measurement, ratio, trend
from ..pace import IN_FLIGHT, Span
from ..rig import DRAIN_PATIENCE_S, Rig, Site
from ..watch import BrokenRun
from .memory import MAX_MEMORY_MIB

MAX_DELAY_MS = 250
DEFAULT_PAGE, LARGEST_PAGE = 100, 1000
# Of the orders that an open loop offers.
LEAST_TAKEN = 0.95
MAX_PURGE_SLOWDOWN = 2
EVENTS_IN_A_ROW, ROW_SIZE = 50, 8000
POLLS = 1000
LAST_SKU = "the-last-order"


@dataclass(frozen=True)
class Run:
    load: Measurement
    delays_ms: list[int]

    def delay_ms(self, share: float) -> int:
        return sorted(self.delays_ms)[int(share * (len(self.delays_ms) - 1))]


def _measure(site: Site, arrivals: Arrivals, scenario: str, span: Span, **flags: object) -> Run:
    """Waits for the last event, so that a reader which is behind shows all of its delay."""
    site.stock_up([LAST_SKU], 1_000)
    load = site.load(scenario, span, **flags)
    last_ms = site.order.ok("Submit", **new_order(LAST_SKU))["created_at_ms"]
    wait_until(lambda: arrivals.has_reached(last_ms), "the last event", DRAIN_PATIENCE_S)
    if not (delays_ms := arrivals.delays_ms(load)):
        raise BrokenRun(f"no event came of {load.label}")
    return Run(load, delays_ms)


def _polled(rig: Rig, page_size: int, scenario: str, span: Span, **flags: object) -> Run:
    with rig.site() as site, closing(LongPoll(site.order, page_size)) as poll:
        return _measure(site, poll.arrivals, scenario, span, **flags)


def _posted(rig: Rig, rate: int) -> Run:
    with closing(Receiver()) as receiver, rig.site() as site:
        site.add_webhook(receiver.url)
        return _measure(site, receiver.arrivals, "spread", rig.pace.sustained, rate=rate)


def _store_backlog(site: Site, rows: int) -> None:
    """All are old but the first, which holds back the purge. Nobody reads them."""
    site.order_database.query(
        "INSERT INTO events (place, placed_at_ms, name, count, size, body)"
        f" SELECT seq * {EVENTS_IN_A_ROW}, IF(seq = 1, {now_ms()}, 1), seq, {EVENTS_IN_A_ROW},"
        f" {ROW_SIZE}, REPEAT('x', {ROW_SIZE}) FROM seq_1_to_{rows}")
    site.order_database.query("UPDATE feed SET last_place = %s", rows * EVENTS_IN_A_ROW)


def _around_a_purge(rig: Rig, rate: int) -> tuple[Run, Run, int]:
    """A usual run, one during a purge, and the events that had gone by its end."""
    def purge_once_orders_flow(arrivals: Arrivals, known: int) -> None:
        wait_until(lambda: len(arrivals) > known + rate, "the load to begin", DRAIN_PATIENCE_S)
        site.order_database.query(
            "UPDATE events SET placed_at_ms = 1 WHERE place = %s", EVENTS_IN_A_ROW)

    with rig.site() as site, ThreadPoolExecutor(1) as thread:
        _store_backlog(site, rig.pace.purged_rows)
        with closing(LongPoll(site.order, LARGEST_PAGE)) as poll:
            usual = _measure(site, poll.arrivals, "spread", rig.pace.long, rate=rate)
            trigger = thread.submit(purge_once_orders_flow, poll.arrivals, len(poll.arrivals))
            purging = _measure(site, poll.arrivals, "spread", rig.pace.long, rate=rate)
            trigger.result()
        [(purged,)] = site.order_database.query("SELECT purged_place FROM feed")
    if not purged:
        raise BrokenRun("nothing was purged")
    return usual, purging, purged


def _peaks_with_long_polls(rig: Rig) -> dict[str, float]:
    """They all wait at the gateway, and then each gets a full page at once."""
    def waiting() -> list[bytes]:
        with build_opener(ProxyHandler({})).open(site.stock_metrics_url) as page:
            return re.findall(rb"(?m)^lockstock_feed_waiting_polls (\d+)", page.read())

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with rig.site() as site, ExitStack() as connections:
        gateway = site.add_gateway()
        cursor = site.stock.ok("Events")["cursor"]
        request = head("GET", f"/v1/events/stock?after={cursor}&wait_ms=60000",
                       f"Authorization: Bearer {gateway.token}")
        polls = [connections.enter_context(gateway.connect(request)) for _ in range(POLLS)]
        wait_for_value(waiting, [b"%d" % POLLS], "the polls that wait")
        site.stock_up([f"polled-{number}" for number in range(DEFAULT_PAGE)], 1)
        for poll in polls:
            assert Response.read(poll).ok()["events"]
        return site.peaks_mib()


def _is_prompt(what: str, run: Run) -> Target:
    return Target(f"{what}: an event's delay", f"at most {MAX_DELAY_MS} ms at p99",
                  f"{run.delay_ms(0.99):,} ms", run.delay_ms(0.99) <= MAX_DELAY_MS)


def _keeps_up(what: str, run: Run, rate: int) -> Target:
    lag = trend(LAG, [delay_ms / 1000 for delay_ms in run.delays_ms])
    return Target(f"{what} keeps up", f"{rate:,} orders a second; its delay does not grow",
                  f"{run.load.rate:,.0f}; {lag.early:.2f} s to {lag.late:.2f} s",
                  run.load.rate >= LEAST_TAKEN * rate and not lag.grew)


def _fit_in_memory(what: str, *peaks: dict[str, float]) -> Iterator[Target]:
    most = {name: max(each.get(name, 0) for each in peaks) for each in peaks for name in each}
    for name, mib in most.items():
        yield Target(f"{what}: {name}'s peak", f"under {MAX_MEMORY_MIB} MiB", f"{mib:.1f} MiB",
                     mib < MAX_MEMORY_MIB)


def events(rig: Rig) -> Findings:
    """the events' delay, readers at half the peak rate, a purge, and 1,000 long polls"""
    pace = rig.pace
    busiest = _polled(rig, LARGEST_PAGE, "mixed", pace.long, concurrency=IN_FLIGHT)
    mixed = {
        f"mixed, {IN_FLIGHT} in flight": busiest,
        "mixed, half that rate": _polled(rig, LARGEST_PAGE, "mixed", pace.long,
                                         rate=round(busiest.load.rate / 2))}
    peak = rig.ours("spread", pace.long, concurrency=IN_FLIGHT).rate
    half = round(peak / 2)
    readers = {f"a reader of pages of {size:,}": _polled(rig, size, "spread", pace.sustained,
                                                         rate=half)
               for size in (DEFAULT_PAGE, LARGEST_PAGE)} | {"the webhook": _posted(rig, half)}
    usual, purging, purged = _around_a_purge(rig, half)
    runs = mixed | readers | {"before a purge": usual, f"purging {purged:,} events": purging}

    table = [["run", "orders a second", "Submit's p99 ms", "events a second", "delay p50 ms",
              "p99 ms", "max ms"]] + [
        [name, f"{run.load.rate:,.0f}", f"{run.load.latency_ms('p99'):.1f}",
         f"{len(run.delays_ms) / run.load.summary['seconds']:,.0f}",
         *(f"{run.delay_ms(share):,}" for share in (0.5, 0.99, 1))] for name, run in runs.items()]
    slowdown = ratio(purging.load.latency_ms("p99"), usual.load.latency_ms("p99"))
    return Findings(f"The order feed; spread peaks at {peak:,.0f} orders a second", table, [
        *(_is_prompt(name, run) for name, run in mixed.items()),
        *(_keeps_up(name, run, half) for name, run in readers.items()),
        at_most("purging: Submit's p99", slowdown, MAX_PURGE_SLOWDOWN, "the usual"),
        _is_prompt("purging", purging),
        *_fit_in_memory("with a reader", *(run.load.peak_mib for run in runs.values())),
        *_fit_in_memory(f"{POLLS:,} long polls", _peaks_with_long_polls(rig)),
    ])
