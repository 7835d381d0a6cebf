"""What many stored orders cost: the rate of new ones, and the audit."""

import random
from collections.abc import Callable
from contextlib import ExitStack

from support.shop import line

from ..findings import Findings, Target, at_least
from ..measurement import Spread, ratio
from ..pace import IN_FLIGHT
from ..rig import SERVICES, Rig, Site
from ..scans import MANY_ROWS, scan_log
from ..turns import Phase, order_phase, take_turns

FILL_CONCURRENCY = 1000
# As in `spread`.
SKU_COUNT, UNIT_PRICE = 10_000, 999
GROWTH = 10
LEAST_KEPT = 0.8
# Each turn adds a tenth of the smaller shop's orders.
TURNS, TURN_SHARE = 6, 10
MAX_AUDIT_S, AUDIT_TARGET_ORDERS = 30, 1_000_000


def _fill(site: Site, orders: int) -> str:
    """Through the services, so that every table is as use leaves it. Returns the run's prefix."""
    run = site.load("spread", None, concurrency=FILL_CONCURRENCY, orders=orders)
    site.drain()
    return str(run.summary["prefix"])


def _seller(site: Site, prefix: str, orders: int) -> Callable[[int], Phase]:
    """Its orders have the fill's SKUs and customer, and ids that land among the fill's."""
    def sell(turn: int) -> Phase:
        return order_phase(site, "Submit", [
            {"order_id": f"{prefix}{random.getrandbits(40):010x}-{turn}-{number:x}",
             "customer_id": f"{prefix}0",
             "lines": [line(f"{prefix}{random.randrange(SKU_COUNT):04}", 1, UNIT_PRICE)]}
            for number in range(orders)])

    return sell


def _try_every_statement(site: Site, prefix: str) -> None:
    site.load("mixed", site.rig.pace.short, concurrency=IN_FLIGHT, id_prefix=prefix)
    sku, customer = f"{prefix}0000", f"{prefix}0"
    for state in ("ORDER_STATE_UNSPECIFIED", "UNPAID", "SHIPPED"):
        site.order.ok("List", state=state)
        site.order.ok("List", customer_id=customer, state=state)
    for state in ("RESERVATION_STATE_UNSPECIFIED", "LOCKED", "RELEASED"):
        site.stock.ok("ListReservations", state=state)
        site.stock.ok("ListReservations", sku=sku, state=state)
    site.stock.ok("Adjust", change_id=f"{prefix}adjust", sku=sku, delta=1)
    site.stock.ok("Get", skus=[sku])
    site.stock.ok("History", sku=sku)


def rate(rig: Rig) -> Findings:
    """the rate with 2,000,000 stored orders of the same SKUs beside 200,000, and table scans"""
    many = rig.pace.stored_orders
    few = many // GROWTH
    per_turn = few // TURN_SHARE
    # So that each shop has its size halfway through the turns that count.
    yet_to_come = (1 + TURNS // 2) * per_turn
    with (scan_log(rig.database) as log, rig.site() as large,
          rig.site_apart(rig.stack.bin_dir) as small):
        prefix = _fill(large, many - yet_to_come)
        turns = take_turns(TURNS, {
            "few": _seller(small, _fill(small, few - yet_to_come), per_turn),
            "many": _seller(large, prefix, per_turn)})
        _try_every_statement(large, prefix)
        scans = log.statements()

    table = [["stored", "orders a second", "CPU us, with the checks"]] + [
        [f"{size:,}", f"{Spread.of(each.rate for each in turns[name]):,.0f}",
         f"{Spread.of(each.cpu_us for each in turns[name]):,.0f}"]
        for name, size in (("few", few), ("many", many))]
    pairs = list(zip(turns["many"], turns["few"]))
    kept = Spread.of(ratio(a.rate, b.rate) for a, b in pairs)
    table.append(["ratio within a round", f"{kept:.2f}",
                  f"{Spread.of(ratio(a.cpu_us, b.cpu_us) for a, b in pairs):.2f}"])
    what = f"{many:,} stored orders"
    return Findings(f"Ten times the stored orders, {IN_FLIGHT} in flight", table, [
        at_least(what, kept.median, LEAST_KEPT, f"the rate with {few:,}"),
        Target(f"{what}: scans", f"no statement reads {MANY_ROWS:,} rows",
               "; ".join(scans) or "none did", not scans)])


def audit(rig: Rig) -> Findings:
    """the time and memory of an audit of 1,000,000 orders, also by the build in --against"""
    orders, other = rig.pace.audited_orders, rig.options.against
    # The other build goes first, since only an older schema can be migrated.
    builds = ({"the other": other} if other else {}) | {"this": rig.stack.bin_dir}
    table = [["build", "seconds", "peak MiB", "CPU seconds of the services and MariaDB",
              *(f"{name} MiB" for name in SERVICES)]]
    targets = []
    with ExitStack() as sites:
        with rig.stack.using(other or rig.stack.bin_dir):
            site = sites.enter_context(rig.site())
        _fill(site, orders)
        for name, bin_dir in builds.items():
            # Also so that the services' peaks leave out the fill.
            site.restart(bin_dir)
            rig.await_quiet()
            cpu_before_s = site.cpu_s()
            run = site.audit()
            table.append([name, f"{run.seconds:.1f}", f"{run.peak_mib:.1f}",
                          f"{site.cpu_s() - cpu_before_s:.1f}",
                          *(f"{mib:.1f}" for mib in site.peaks_mib().values())])
            targets.append(Target(f"{name} build's audit", f"reads {orders:,} orders; no fault",
                                  run.trouble or f"read {run.orders:,}", run.orders >= orders))
    if orders == AUDIT_TARGET_ORDERS:
        targets.append(Target("this build's audit: time", f"at most {MAX_AUDIT_S} s",
                              f"{run.seconds:.1f} s",
                              not run.trouble and run.seconds <= MAX_AUDIT_S))
    return Findings(f"An audit of {orders:,} orders", table, targets)
