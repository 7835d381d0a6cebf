"""What a large order costs when it ships in ten times the parts."""

import sys
import time
from dataclasses import dataclass

from support.shop import line
from support.waiting import wait_until

from ..findings import Findings, Target, at_most
from ..measurement import Spread, ratio
from ..processes import peak_memory_mib
from ..rig import DRAIN_PATIENCE_S, Rig, Site
from .memory import MAX_MEMORY_MIB

SKUS = [f"part-{number:04}" for number in range(2000)]
FEW_PARTS, MANY_PARTS = 20, 200
MAX_RATIO = 15
ORDER_ID = "in-parts"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_s: float
    peak_mib: float


def _wait_until_applied(site: Site) -> None:
    """Entries apply in order, so the last SKU tells, and is cheap to read."""
    wait_until(lambda: site.stock.ok("Get", skus=SKUS[-1:])["levels"][0]["on_hand"] == 0,
               "stock to apply the last part", DRAIN_PATIENCE_S)


def _ship(rig: Rig, parts: int) -> Cost:
    size = len(SKUS) // parts
    bodies = [{"order_id": ORDER_ID, "change_id": f"part-{start}",
               "lines": [{"sku": sku, "quantity": 1} for sku in SKUS[start:start + size]]}
              for start in range(0, len(SKUS), size)]
    with rig.site() as site:
        site.stock_up(SKUS, 1)
        site.order.ok("Submit", order_id=ORDER_ID, lines=[line(sku, 1, 250) for sku in SKUS])
        site.order.ok("Pay", order_id=ORDER_ID, payment_id="payment")
        site.drain()
        rig.await_quiet()
        cpu_before_s, start_s = site.cpu_s(), time.monotonic()
        for body in bodies:
            # Not decoded, so that Python's time for 2,000 lines is not counted.
            last = site.order.start("Ship", **body)
            last.payload.result(DRAIN_PATIENCE_S)
        _wait_until_applied(site)
        cost = Cost(time.monotonic() - start_s, site.cpu_s() - cpu_before_s,
                    max(map(peak_memory_mib, site.pids.values())))
        assert last.reply().ok()["state"] == "SHIPPED"
        assert site.stock.ok("GetReservation", order_id=ORDER_ID)["applied"] == parts
    print(f"  {parts} parts: {cost.seconds:.2f} s, {cost.cpu_s:.2f} s of CPU", file=sys.stderr)
    return cost


def in_parts(rig: Rig) -> Findings:
    """an order of 2,000 lines that ships in 200 parts beside one that ships in 20"""
    runs: dict[int, list[Cost]] = {FEW_PARTS: [], MANY_PARTS: []}
    for _ in range(rig.pace.rounds):
        for parts, results in runs.items():
            results.append(_ship(rig, parts))
    seconds = {parts: Spread.of(run.seconds for run in runs[parts]) for parts in runs}
    cpu_s = {parts: Spread.of(run.cpu_s for run in runs[parts]) for parts in runs}
    peaks = {parts: max(run.peak_mib for run in runs[parts]) for parts in runs}
    table = [["parts", "seconds until applied", "CPU seconds", "peak MiB"]] + [
        [str(parts), f"{seconds[parts]:.2f}", f"{cpu_s[parts]:.2f}", f"{peaks[parts]:.1f}"]
        for parts in runs]
    peak = max(peaks.values())
    return Findings(f"An order of {len(SKUS):,} lines, shipped in parts", table, [
        *(at_most(f"{MANY_PARTS} parts: {name}",
                  ratio(costs[MANY_PARTS].median, costs[FEW_PARTS].median), MAX_RATIO,
                  f"{FEW_PARTS} parts") for name, costs in (("time", seconds), ("CPU", cpu_s))),
        Target("shipping in parts: peak memory", f"each service under {MAX_MEMORY_MIB} MiB",
               f"{peak:.1f} MiB", peak < MAX_MEMORY_MIB)])
