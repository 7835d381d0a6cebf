"""A plain order's three calls, beside those of another build."""

import sys
from dataclasses import dataclass

from support.shop import line
from support.wire import Body

from ..campaign import IN_FLIGHT, Campaign
from ..findings import Findings, at_least
from ..measurement import Spread, ratio
from ..pump import pump
from ..rig import Rig, Site
from ..watch import BrokenRun

SKUS = [f"plain-{number:04}" for number in range(10_000)]
UNITS = 1000
CALLS = ("Submit", "Pay", "Ship")
# A prime, so that orders visit every SKU, and neighbours are far apart.
STRIDE = 7919


@dataclass(frozen=True)
class Phase:
    rate: float
    # For each order, with the checks and deductions that the call causes.
    cpu_us: float


def _phase(rig: Rig, site: Site, method: str, bodies: list[Body]) -> Phase:
    rig.await_quiet()
    cpu_before_s = site.cpu_s()
    moments_s = pump(site.order, method, bodies, IN_FLIGHT)
    site.drain()
    # The first third warms up, and lets the checks begin.
    measured = moments_s[len(moments_s) // 3:]
    return Phase(ratio(len(measured) - 1, measured[-1] - measured[0]),
                 (site.cpu_s() - cpu_before_s) * 1e6 / len(bodies))


def _sell(rig: Rig) -> dict[str, Phase]:
    ids = [f"plain-{number:07}" for number in range(rig.pace.compared_orders)]
    bodies: dict[str, list[Body]] = {
        "Submit": [{"order_id": each, "customer_id": f"customer-{number % 1000}",
                    "lines": [line(SKUS[number * STRIDE % len(SKUS)], 1, 250)]}
                   for number, each in enumerate(ids)],
        "Pay": [{"order_id": each, "payment_id": f"pay-{each}"} for each in ids],
        "Ship": [{"order_id": each} for each in ids]}
    with rig.site() as site:
        site.stock_up(SKUS, UNITS)
        phases = {method: _phase(rig, site, method, bodies[method]) for method in CALLS}
        if site.stock.ok("ListReservations", state="LOCKED", page_size=1)["reservations"]:
            raise BrokenRun("a shipped order was not deducted")
    print(f"  {rig.stack.bin_dir}: "
          + ", ".join(f"{method} {phase.rate:,.0f}/s" for method, phase in phases.items()),
          file=sys.stderr)
    return phases


def beside_other_build(campaign: Campaign) -> Findings:
    """the rate and the CPU of Submit, Pay and Ship beside those of the build in --against"""
    rig = campaign.rig
    assert rig.other_bin_dir
    ours: list[dict[str, Phase]] = []
    theirs: list[dict[str, Phase]] = []
    turns = [(rig.stack.bin_dir, ours), (rig.other_bin_dir, theirs)]
    for _ in range(rig.pace.rounds):
        for bin_dir, results in turns:
            with rig.stack.using(bin_dir):
                results.append(_sell(rig))
        turns.reverse()

    table = [["figure", "this build", "the other", "ratio within a round"]]

    def add_row(name: str, these: list[float], those: list[float]) -> float:
        ratios = Spread.of(map(ratio, these, those))
        table.append([name, f"{Spread.of(these):,.0f}", f"{Spread.of(those):,.0f}",
                      f"{ratios:.2f}"])
        return ratios.median

    targets = []
    for method in CALLS:
        gain = add_row(f"{method}s a second",
                       *([each[method].rate for each in side] for side in (ours, theirs)))
        targets.append(at_least(f"plain {method}", gain, 1, "the other build's rate"))
    for methods in (*zip(CALLS), CALLS):
        add_row(f"CPU us for {', '.join(methods)}",
                *([sum(each[method].cpu_us for method in methods) for each in side]
                  for side in (ours, theirs)))
    return Findings(f"Plain orders, {IN_FLIGHT} in flight, beside {rig.other_bin_dir}", table,
                    targets)
