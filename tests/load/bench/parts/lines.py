"""What happens when an order is ten times as big."""

from ..findings import Findings, at_most
from ..measurement import Measurement, Spread, latencies, ratio
from ..rig import SERVERS, SERVICES, Rig

FEW_LINES, MANY_LINES = 200, 2000


def large_orders(rig: Rig) -> Findings:
    """an order of 2,000 lines beside one of 200"""
    pace = rig.pace
    runs: dict[int, list[Measurement]] = {FEW_LINES: [], MANY_LINES: []}
    for _ in range(pace.side_rounds):
        for count, results in runs.items():
            results.append(rig.ours("spread", pace.short, concurrency=1, lines=count))
    p50 = {count: latencies(results, "p50") for count, results in runs.items()}
    cpu = {count: Spread.of(run.cpu_us(*SERVICES, *SERVERS) / 1000 for run in results)
           for count, results in runs.items()}
    table = [["lines", "p50 ms", "CPU ms an order"]] + [
        [f"{count:,}", f"{p50[count]:.2f}", f"{cpu[count]:.2f}"] for count in runs]
    return Findings("Large orders, one at a time", table, [
        at_most(f"{MANY_LINES:,} lines: {name}",
                ratio(costs[MANY_LINES].median, costs[FEW_LINES].median), 12, f"{FEW_LINES} lines")
        for name, costs in (("p50", p50), ("CPU", cpu))])
