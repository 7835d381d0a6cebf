"""What happens when orders, or the tables, are ten times as big."""

from ..audit import Audit
from ..campaign import IN_FLIGHT, Campaign
from ..findings import Findings, Target, at_least, at_most, steady_backlogs
from ..measurement import Measurement, Spread, latencies, ratio
from ..pace import Span
from ..rig import SERVERS, SERVICES, Site
from ..scans import MANY_ROWS, scan_log

FEW_LINES, MANY_LINES = 200, 2000
FILL_CONCURRENCY = 1000
# Shared by the runs, or each would write to a new and small corner of every index.
ID_PREFIX = "load-stored0-"


def lines(campaign: Campaign) -> Findings:
    """an order of 2,000 lines beside one of 200"""
    rig, pace = campaign.rig, campaign.pace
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


def _try_every_statement(site: Site, span: Span, fill: Measurement) -> None:
    site.load("mixed", span, concurrency=IN_FLIGHT, id_prefix=ID_PREFIX)
    prefix = fill.summary["prefix"]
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


def _audit_target(audit: Audit, stored_orders: int) -> Target:
    found = f"{audit.orders:,} orders in {audit.seconds:.1f} s and {audit.peak_mib:.1f} MiB"
    return Target(f"audit of {stored_orders:,} orders", "reads them all, and finds no fault",
                  audit.trouble or found, audit.orders >= stored_orders)


def stored(campaign: Campaign) -> Findings:
    """the rate with 2,000,000 stored orders beside 200,000, table scans, and the audit's cost"""
    rig, pace = campaign.rig, campaign.pace
    table = [["stored", "orders a second", "p99 ms", "stored after", "audit s", "audit MiB"]]
    runs, audits = [], []
    count = 0
    with scan_log(rig.database) as log, rig.site() as site:
        for size in sorted({*pace.stored_orders, *pace.audited_orders}):
            fill = site.load("spread", None, concurrency=FILL_CONCURRENCY,
                             orders=max(size - count, 1), id_prefix=ID_PREFIX)
            count += fill.summary["total_orders"]
            site.drain()
            if size in pace.audited_orders:
                # Reading every row is an audit's job.
                with log.paused():
                    audit = site.audit()
                audits.append(_audit_target(audit, count))
                table.append([f"{count:,}", "", "", "", f"{audit.seconds:.1f}",
                              f"{audit.peak_mib:.1f}"])
            if size in pace.stored_orders:
                run = site.load("spread", pace.ours, concurrency=IN_FLIGHT, id_prefix=ID_PREFIX)
                runs.append(run)
                before, count = count, count + run.summary["total_orders"]
                table.append([f"{before:,}", f"{run.rate:,.0f}", f"{run.latency_ms('p99'):.2f}",
                              f"{count:,}", "", ""])
        _try_every_statement(site, pace.short, fill)
        scans = log.statements()
    few, many = pace.stored_orders
    what = f"{many:,} stored orders"
    return Findings("Ten times the stored orders", table, [
        at_least(what, ratio(runs[1].rate, runs[0].rate), 0.8, f"the rate with {few:,}"),
        steady_backlogs(what, runs),
        Target(f"{what}: scans", f"no statement reads {MANY_ROWS:,} rows",
               "; ".join(scans) or "none did", not scans),
        *audits,
    ])
