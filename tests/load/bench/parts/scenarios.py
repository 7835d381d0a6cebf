"""The scenarios that have no baseline."""

from ..findings import Findings, Target, at_least, steady_backlogs
from ..measurement import LAG, Spread, rates, ratio
from ..pace import IN_FLIGHT
from ..rig import Rig

FLASH_SALE_STOCK = 1000
MAX_EXPIRY_LAG_S = 1


def sustained(rig: Rig) -> Findings:
    """the backlogs over a longer run at 256 in flight"""
    runs = {scenario: rig.ours(scenario, rig.pace.sustained, concurrency=IN_FLIGHT)
            for scenario in ("spread", "hot")}
    table = [["scenario", "orders a second", *(f"peak {name}" for name in runs["hot"].backlogs)]]
    table += [
        [scenario, f"{run.rate:,.0f}", *(f"{each.peak:.1f}" for each in run.backlogs.values())]
        for scenario, run in runs.items()]
    return Findings("Sustained", table, [steady_backlogs("sustained", list(runs.values()))])


def sold_out(rig: Rig) -> Findings:
    """a flash sale's refusals beside hot's orders, and the units sold"""
    pace = rig.pace
    sales, hot = [], []
    for _ in range(pace.side_rounds):
        sales.append(rig.ours("sold-out", pace.ours, concurrency=IN_FLIGHT, stock=FLASH_SALE_STOCK))
        hot.append(rig.ours("hot", pace.ours, concurrency=IN_FLIGHT))
    refusals = Spread.of(run.summary["refusals_per_second"] for run in sales)
    sold = Spread.of(run.summary["total_orders"] for run in sales)
    table = [["refusals a second", "hot's orders a second", "units sold"],
             [f"{refusals:,.0f}", f"{rates(hot):,.0f}", f"{sold:,.0f}"]]
    return Findings("Sold out", table, [
        at_least("sold-out: refusals", ratio(refusals.median, rates(hot).median), 1, "hot's rate"),
        Target("sold-out: units sold", f"exactly {FLASH_SALE_STOCK:,}", f"{sold:,.0f}",
               sold.least == sold.most == FLASH_SALE_STOCK),
    ])


def mixed(rig: Rig) -> Findings:
    """baskets that are paid, shipped, cancelled or left to expire, and their backlogs"""
    with rig.site() as site:
        run = site.load("mixed", rig.pace.long, concurrency=IN_FLIGHT)
    table = [["call or backlog", "a second", "p50 ms", "p99 ms", "early", "late", "peak"]]
    table += [[name, f"{call['per_second']:,.0f}", f"{call['latency_ms']['p50']:.2f}",
               f"{call['latency_ms']['p99']:.2f}", "", "", ""]
              for name, call in run.summary["calls"].items()]
    table += [[name, "", "", "", f"{each.early:.1f}", f"{each.late:.1f}", f"{each.peak:.1f}"]
              for name, each in run.backlogs.items()]

    # A call that is not batched queues behind 255 others, and so takes longer than a Submit.
    slowest_ms = max(call["latency_ms"]["p50"] for name, call in run.summary["calls"].items()
                     if name != "submit")
    submit_ms = run.latency_ms("p50")
    expiry = run.backlogs.get(f"expiry {LAG}")
    expiry_s = expiry.late if expiry else float("nan")
    return Findings(f"Mixed, {IN_FLIGHT} in flight", table, [
        Target("mixed: Pay, Ship and Cancel", "p50 within Submit's",
               f"{slowest_ms:.1f} ms against {submit_ms:.1f} ms", slowest_ms <= submit_ms),
        Target("mixed: expiry", f"under {MAX_EXPIRY_LAG_S} s late", f"{expiry_s:.2f} s",
               expiry_s < MAX_EXPIRY_LAG_S),
        steady_backlogs("mixed", [run]),
    ])
