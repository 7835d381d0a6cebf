"""How long a buyer waits, beside the monolith."""

from ..campaign import SCENARIOS, Campaign
from ..findings import Findings, at_most, steady_backlogs
from ..measurement import latencies, rates, ratio


def one_client(campaign: Campaign) -> Findings:
    """the p50 of a lone client"""
    rig, pace = campaign.rig, campaign.pace
    ours, monolith = [], []
    for _ in range(pace.rounds):
        ours.append(rig.ours("spread", pace.short, concurrency=1))
        monolith.append(rig.baseline("monolith", "spread", 1, pace.baseline))
    table = [["design", "p50 ms", "p99 ms"]] + [
        [name, f"{latencies(runs, 'p50'):.3f}", f"{latencies(runs, 'p99'):.3f}"]
        for name, runs in (("lockstock", ours), ("monolith", monolith))]
    found = ratio(latencies(ours, "p50").median, latencies(monolith, "p50").median)
    return Findings("One client", table, [at_most("one client: p50", found, 5, "the monolith's")])


def open_loop(campaign: Campaign) -> Findings:
    """the p99 of an open loop at the monolith's peak rate"""
    rig, pace = campaign.rig, campaign.pace
    table = [["scenario", "offered", "orders a second", "p50 ms", "p99 ms", "monolith's p99 ms",
              "its clients"]]
    targets = []
    for scenario in SCENARIOS:
        monolith = campaign.rounds(scenario, "monolith")["monolith"]
        peak = round(rates(monolith).median)
        ours = [rig.ours(scenario, pace.ours, rate=peak) for _ in range(pace.side_rounds)]
        our_p99, its_p99 = latencies(ours, "p99"), latencies(monolith, "p99")
        table.append([scenario, f"{peak:,}", f"{rates(ours):,.0f}",
                      f"{latencies(ours, 'p50'):.2f}", f"{our_p99:.2f}", f"{its_p99:.2f}",
                      str(monolith[0].clients)])
        what = f"{scenario}, open loop"
        targets += [
            at_most(f"{what}: p99", ratio(our_p99.median, its_p99.median), 1, "the monolith's"),
            steady_backlogs(what, ours),
        ]
    return Findings("An open loop at the monolith's peak rate", table, targets)
