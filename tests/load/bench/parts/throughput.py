"""Orders a second, beside the baselines."""

from ..campaign import BASELINES, IN_FLIGHT, OURS, OURS_AT_BEST, SCENARIOS, Campaign
from ..findings import Bar, Findings, at_least, steady_backlogs
from ..measurement import latencies, rates, ratio

LEAST_RATIOS = {"spread": 2, "hot": 3}
AIM = 5


def beside_baselines(campaign: Campaign) -> Findings:
    """orders a second at 256 in flight and at the best concurrency, beside the baselines"""
    table = [["scenario", "design", "clients", "orders a second", "x monolith", "p50 ms", "p99 ms"]]
    targets, bars = [], []
    for scenario in SCENARIOS:
        results = campaign.rounds(scenario, OURS, *BASELINES, OURS_AT_BEST)
        monolith = rates(results["monolith"]).median
        gains = {name: ratio(rates(runs).median, monolith) for name, runs in results.items()}
        for name in (OURS, OURS_AT_BEST, *BASELINES):
            runs = results[name]
            table.append([
                scenario, name, str(runs[0].clients), f"{rates(runs):,.0f}", f"{gains[name]:.2f}",
                f"{latencies(runs, 'p50').median:.2f}", f"{latencies(runs, 'p99').median:.2f}"])
            bars.append(Bar(scenario, f"{name} ({runs[0].clients})", name not in BASELINES,
                            rates(runs)))
        usual = f"{scenario}, {IN_FLIGHT} in flight"
        best = f"{scenario}, at its best ({results[OURS_AT_BEST][0].clients})"
        targets += [
            at_least(usual, gains[OURS], LEAST_RATIOS[scenario], "the monolith"),
            steady_backlogs(usual, results[OURS]),
            at_least(best, gains[OURS_AT_BEST], AIM, "the monolith"),
            steady_backlogs(best, results[OURS_AT_BEST]),
        ]
    return Findings("Throughput: the median of the rounds, and their range", table, targets, bars)


def sustained(campaign: Campaign) -> Findings:
    """the backlogs over a longer run at 256 in flight"""
    runs = [campaign.rig.ours(scenario, campaign.pace.sustained, concurrency=IN_FLIGHT)
            for scenario in SCENARIOS]
    table = [["scenario", "orders a second", *(f"peak {name}" for name in runs[0].backlogs)]] + [
        [scenario, f"{run.rate:,.0f}", *(f"{each.peak:.1f}" for each in run.backlogs.values())]
        for scenario, run in zip(SCENARIOS, runs)]
    return Findings("Sustained", table, [steady_backlogs("sustained", runs)])
