"""The migration of many orders that release 0.2.0 stored, beside that of few."""

import time
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from support import releases
from support.database import Database
from support.monitored import Monitored
from support.process import Process
from support.shop import Shop
from support.stack import Stack
from support.usage import peak_resident_mib
from support.waiting import wait_until

from .fresh import fresh_shop
from .report import Report

SERVICES = ("stock", "order")
# The recorded orders that each 20 copies come from.
ORIGINALS = ("unpaid", "split", "cancelled", "expired", "hook-refused", "split-shipped",
             *["shipped"] * 14)
ORDERS_PER_STATEMENT = 50_000
MAX_SECONDS = 300
MAX_SILENCE_S = 10
# Two starts on the same rows differ by up to this.
MEMORY_NOISE_MIB = 1
PATIENCE_S = 3600


@dataclass(frozen=True)
class Migration:
    seconds: float
    peak_mib: float
    progress_entries: int
    longest_silence_s: float


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--orders", type=int, default=1_000_000, help="the many")
    parser.add_argument("--few", type=int, default=10_000, help="the few")


def copy_id(number: int) -> str:
    return f"copy-{number:08}"


def multiply(url: str, table: str, orders: int) -> None:
    """Each copy is older than the one after it, and no live one falls due."""
    database = Database(url)
    order_id = "CONCAT('copy-', LPAD(seq, 8, '0'))"
    age_ms = f"10 * ({orders} - CAST(seq AS SIGNED))"
    own_values = {
        "id": "NULL", "order_id": order_id,
        "customer_id": "CONCAT('customer-', CRC32(seq) % 50000)",
        # The content begins with the id, after a tag and a length.
        "content": f"IF(content = '', '', CONCAT(x'0a', CHAR(LENGTH({order_id})), {order_id},"
                   " SUBSTRING(content, 3 + LENGTH(order_id))))",
        **{moment: f"{moment} - {age_ms}"
           for moment in ("created_at_ms", "locked_at_ms", "happened_at_ms")}}
    values = ", ".join(own_values.get(column, column)
                       for column, *_ in database.query(f"SHOW COLUMNS FROM {table}"))
    originals = ", ".join(f"'{each}'" for each in ORIGINALS)
    database.query(f"CREATE TABLE originals SELECT * FROM {table} WHERE order_id IN ({originals})")
    for start in range(0, orders, ORDERS_PER_STATEMENT):
        last = min(start + ORDERS_PER_STATEMENT, orders) - 1
        database.query(
            f"INSERT INTO {table} SELECT {values} FROM seq_{start}_to_{last}"
            f" STRAIGHT_JOIN originals ON order_id = ELT(1 + seq % {len(ORIGINALS)}, {originals})")
    database.query("DROP TABLE originals")


def store(shop: Shop, orders: int) -> None:
    releases.restore(shop, releases.RELEASE)
    multiply(shop.order_db, "orders", orders)
    for table in ("reservations", "allocations", "movements"):
        multiply(shop.stock_db, table, orders)


def digest(process: Process) -> Migration:
    moments_s = [datetime.fromisoformat(each["time"]).timestamp() for each in process.records()
                 if each["message"] in ("started", "migrating", "database migrated")]
    return Migration(moments_s[-1] - moments_s[0], peak_resident_mib(process),
                     len(process.records("migrating")),
                     max(later - earlier for earlier, later in pairwise(moments_s)))


def copies_read_as_originals(shop: Shop, orders: int) -> bool:
    def facts(order_id: str) -> object:
        order = shop.order.ok("Get", order_id=order_id)
        return ([order[key] for key in ("state", "version", "lines", "allocations", "paid_total")],
                shop.reservation_state(order_id))

    return all(facts(copy_id(number)) == facts(ORIGINALS[number % len(ORIGINALS)])
               for number in range(orders - 1, -1, -101))


def migrate(stack: Stack, orders: int, report: Report) -> dict[str, Migration]:
    """Both services start together, as they do in an upgrade."""
    def are_ready() -> bool:
        liveness.extend(service.status("/healthz") for service in services)
        return all(service.status("/readyz") == 200 for service in services)

    report.heading(f"{orders:,} orders")
    with fresh_shop(stack) as shop:
        started_s = time.monotonic()
        store(shop, orders)
        report.figure("copied in", f"{time.monotonic() - started_s:.0f} s")
        liveness: list[int] = []
        started_s = time.monotonic()
        services = [Monitored(shop, name) for name in SERVICES]
        wait_until(are_ready, "the migrations", PATIENCE_S)
        seconds = time.monotonic() - started_s
        migrations = {service.name: digest(service.process) for service in services}

        report.target("both are ready after", f"{seconds:.1f} s", f"{MAX_SECONDS} s at most",
                      seconds <= MAX_SECONDS)
        for name, each in migrations.items():
            report.figure(f"{name} migrated in", f"{each.seconds:.1f} s, {each.peak_mib:.1f} MiB")
            report.target(f"{name}'s progress",
                          f"{each.progress_entries}, {each.longest_silence_s:.1f} s apart",
                          f"entries at most {MAX_SILENCE_S} s apart",
                          each.progress_entries > 0 and each.longest_silence_s <= MAX_SILENCE_S)
        report.target("liveness probes that passed", f"{liveness.count(200)} of {len(liveness)}",
                      "all", set(liveness) == {200})
        is_whole = copies_read_as_originals(shop, orders)
        report.target("every 101st copy reads as its original", "yes" if is_whole else "no", "yes",
                      is_whole)
    return migrations


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    few, many = (migrate(stack, orders, report) for orders in (options.few, options.orders))
    report.heading("Peak memory")
    for name in SERVICES:
        growth_mib = many[name].peak_mib - few[name].peak_mib
        report.target(f"{name}, with the many beside the few", f"{growth_mib:+.1f} MiB",
                      f"no more, within {MEMORY_NOISE_MIB} MiB", growth_mib <= MEMORY_NOISE_MIB)
