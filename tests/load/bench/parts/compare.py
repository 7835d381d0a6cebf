"""A plain order's three calls, beside those of another build."""

from support.shop import line
from support.wire import Body

from ..findings import Findings, at_least
from ..measurement import Spread, ratio
from ..pace import IN_FLIGHT, Pace
from ..rig import Rig, Site
from ..turns import Phase, order_phase
from ..watch import BrokenRun

SKUS = [f"plain-{number:04}" for number in range(10_000)]
UNITS = 1000
CALLS = ("Submit", "Pay", "Ship")
# A prime, so that orders visit every SKU, and neighbours are far apart.
STRIDE = 7919


def plain_bodies(method: str, numbers: range) -> list[Body]:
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
                rounds[-1][method] = order_phase(site, method, plain_bodies(method, orders))
    for site in sites:
        if site.stock.ok("ListReservations", state="LOCKED", page_size=1)["reservations"]:
            raise BrokenRun("a shipped order was not deducted")
    # The first round warms up.
    return [rounds[1:] for rounds in results]


def beside_other_build(rig: Rig) -> Findings:
    """the rate and the CPU of Submit, Pay and Ship beside those of the build in --against"""
    assert rig.options.against
    with (rig.site_apart(rig.stack.bin_dir) as our_site,
          rig.site_apart(rig.options.against) as their_site):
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
    return Findings(f"Plain orders, {IN_FLIGHT} in flight, beside {rig.options.against}", table,
                    targets)
