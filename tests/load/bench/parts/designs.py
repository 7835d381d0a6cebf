"""One-line orders beside the other ways to keep two databases in step."""

from functools import partial

from ..findings import Findings, at_least, steady_backlogs
from ..measurement import fastest, latencies, rates, ratio
from ..pace import IN_FLIGHT
from ..rig import Rig
from ..turns import interleave

OURS = "lockstock"
LEAST_HOT_RATIO = 3


def beside_other_designs(rig: Rig) -> Findings:
    """spread and hot beside the monolith, the usual recipe, XA and the database's limit"""
    pace = rig.pace
    table = [["scenario", "design", "clients", "orders a second", "x monolith", "p50 ms", "p99 ms"]]
    targets = []
    for scenario in ("spread", "hot"):
        results = interleave(pace.rounds, {
            (OURS, IN_FLIGHT): partial(rig.ours, scenario, pace.ours, concurrency=IN_FLIGHT),
            **{(design, clients): partial(rig.baseline, design, scenario, clients)
               for design, counts in pace.design_clients.items() for clients in counts}})
        best = {design: fastest(runs for (each, _), runs in results.items() if each == design)
                for design in (OURS, *pace.design_clients)}
        gains = {design: ratio(rates(runs).median, rates(best["monolith"]).median)
                 for design, runs in best.items()}
        table += [[scenario, design, str(runs[0].clients), f"{rates(runs):,.0f}",
                   f"{gains[design]:.2f}", f"{latencies(runs, 'p50').median:.2f}",
                   f"{latencies(runs, 'p99').median:.2f}"] for design, runs in best.items()]
        if scenario == "hot":
            what = f"hot, {IN_FLIGHT}"
            targets += [at_least(what, gains[OURS], LEAST_HOT_RATIO, "the monolith at its best"),
                        steady_backlogs(what, best[OURS])]
    return Findings("Other designs: the median of the rounds, and their range", table, targets)
