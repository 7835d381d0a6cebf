"""What the HTTP gateway costs."""

from ..campaign import IN_FLIGHT, Campaign
from ..findings import Findings, at_least, steady_backlogs
from ..measurement import Measurement, Spread, latencies, rates, ratio
from ..rig import GATEWAY, SERVERS, SERVICES


def over_http(campaign: Campaign) -> Findings:
    """the rate through the gateway beside the direct rate"""
    rig, pace = campaign.rig, campaign.pace
    direct: list[Measurement] = []
    http: list[Measurement] = []
    for _ in range(pace.side_rounds):
        direct.append(rig.ours("spread", pace.ours, concurrency=IN_FLIGHT))
        with rig.site() as site:
            site.add_gateway()
            http.append(site.load("spread", pace.ours, concurrency=IN_FLIGHT, http=True))
    groups = {"gateway": (GATEWAY,), "load": ("load",), "other": (*SERVERS, *SERVICES)}
    table = [["way", "orders a second", "x direct", "p50 ms", "p99 ms",
              *(f"{name} CPU us" for name in groups)]]
    for way, runs in (("direct", direct), ("HTTP", http)):
        table.append([
            way, f"{rates(runs):,.0f}", f"{ratio(rates(runs).median, rates(direct).median):.2f}",
            f"{latencies(runs, 'p50').median:.2f}", f"{latencies(runs, 'p99').median:.2f}",
            *(f"{Spread.of(run.cpu_us(*names) for run in runs).median:.1f}"
              for names in groups.values())])
    return Findings(f"Through the gateway: spread, {IN_FLIGHT} in flight", table, [
        at_least("over HTTP", ratio(rates(http).median, rates(direct).median), 0.7,
                 "the direct rate"),
        steady_backlogs("over HTTP", http),
    ])
