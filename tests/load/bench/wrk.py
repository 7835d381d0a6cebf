"""Submits orders through the gateway with `wrk`, and checks that they are there."""

import math
from pathlib import Path

from support.waiting import wait_until

from .gauges import UNPAID
from .measurement import Measurement
from .pace import Span
from .rig import Site
from .watch import BrokenRun

SCRIPT = Path(__file__).with_name("wrk.lua")
SKU_PREFIX, SKU_COUNT, UNITS = "wrk-", 10_000, 1_000_000
SKU_FORMAT = SKU_PREFIX + "%04d"


def _verify(site: Site, tag: str, run: Measurement, connections: int) -> None:
    """wrk hangs up on the calls that are in flight at its end, and those may still commit."""
    def count(pattern: str) -> int:
        return int(site.order_database.query(
            "SELECT COUNT(*) FROM orders WHERE state = %s AND order_id LIKE %s",
            UNPAID, pattern)[0][0])

    def is_all_locked() -> bool:
        levels = site.stock.rows("List", "levels", prefix=SKU_PREFIX, page_size=1000)
        return bool(sum(level["locked"] for level in levels) == count("%"))

    counted, stored = run.summary["orders"], count(f"%-{tag}-%")
    if not 0 < counted <= stored <= counted + run.summary["failures"] + connections:
        raise BrokenRun(f"wrk counted {counted:,} orders, and {stored:,} are stored")
    wait_until(is_all_locked, "a locked unit for each stored order")


def submit(site: Site, connections: int, span: Span) -> Measurement:
    """On a site with no orders yet. wrk has no warm-up, so it runs twice, for whole seconds."""
    def run(tag: str, seconds: float) -> Measurement:
        return site.watch(f"wrk --connections={connections}", [
            "wrk", "--threads=1", f"--connections={connections}", "--timeout=1m",
            f"--duration={math.ceil(seconds)}", f"--script={SCRIPT}", url,
            "--", tag, SKU_FORMAT, str(SKU_COUNT)])

    url = site.add_gateway().url
    site.stock_up([SKU_FORMAT % number for number in range(SKU_COUNT)], UNITS)
    site.rig.await_quiet()
    run("warm", span.warm_up_s)
    measured = run("timed", span.measure_s)
    _verify(site, "timed", measured, connections)
    return site.rig.keep(measured)
