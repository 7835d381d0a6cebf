"""A plain order's three calls, beside those of another build."""

from dataclasses import dataclass

from support.shop import line
from support.wire import Body

from ..campaign import IN_FLIGHT, Campaign
from ..findings import Findings, at_least
from ..measurement import Spread, ratio
from ..pace import Pace
from ..pump import pump
from ..rig import Rig, Site, sized_stack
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


def _phase(site: Site, method: str, bodies: list[Body]) -> Phase:
    cpu_before_s = site.cpu_s()
    moments_s = pump(site.order, method, bodies, IN_FLIGHT)
    site.drain()
    return Phase(ratio(len(moments_s), moments_s[-1]),
                 (site.cpu_s() - cpu_before_s) * 1e6 / len(bodies))


def _bodies(method: str, numbers: range) -> list[Body]:
    bodies: list[Body] = []
    for number in numbers:
        order_id = f"plain-{number:07}"
        bodies.append({"order_id": order_id} | {
            "Submit": {"customer_id": f"customer-{number % 1000}",
                       "lines": [line(SKUS[number * STRIDE % len(SKUS)], 1, 250)]},
            "Pay": {"payment_id": f"pay-{order_id}"},
            "Ship": {}}[method])
    return bodies


def _sell(sites: list[Site], pace: Pace) -> list[list[dict[str, Phase]]]:
    """Each site's rounds. They take short turns, since the machine's speed drifts in seconds."""
    results: list[list[dict[str, Phase]]] = [[] for _ in sites]
    for site in sites:
        site.stock_up(SKUS, UNITS)
    for number in range(1 + pace.compared_rounds):
        orders = range(number * pace.compared_orders, (number + 1) * pace.compared_orders)
        turns = list(zip(sites, results))[::1 if number % 2 else -1]
        for _, rounds in turns:
            rounds.append({})
        for method in CALLS:
            for site, rounds in turns:
                rounds[-1][method] = _phase(site, method, _bodies(method, orders))
    for site in sites:
        if site.stock.ok("ListReservations", state="LOCKED", page_size=1)["reservations"]:
            raise BrokenRun("a shipped order was not deducted")
    # The first round warms up.
    return [rounds[1:] for rounds in results]


def beside_other_build(campaign: Campaign) -> Findings:
    """the rate and the CPU of Submit, Pay and Ship beside those of the build in --against"""
    rig = campaign.rig
    assert rig.other_bin_dir
    # Both get new servers, so that neither pays for what earlier parts have left.
    with (sized_stack(rig.stack.bin_dir) as our_stack, sized_stack(rig.other_bin_dir) as other,
          Rig(our_stack, rig.pace, None).site() as our_site,
          Rig(other, rig.pace, None).site() as their_site):
        ours, theirs = _sell([our_site, their_site], rig.pace)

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
