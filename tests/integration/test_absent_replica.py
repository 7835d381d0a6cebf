"""Semi-synchronous replication, while the replica that a commit waits for is not there."""

import itertools
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor

from support.client import ORDER_SERVICE, RETRYABLE, STOCK_SERVICE, Client
from support.shop import call_until_known, new_order, unique
from support.spare_database import DURABLE_BINARY_LOG, SpareDatabase
from support.waiting import wait_for_value

WAIT_POINTS = ("AFTER_SYNC", "AFTER_COMMIT")
NEVER_ASYNCHRONOUS = "--rpl-semi-sync-master-timeout=4000000000"
# Twice the time after which a service gives up on a silent connection, and a little more.
OUTAGE_S = 23
# After the first such time, and well before the second.
MIDWAY_S = 16
# The connections that docs/settings.md allows a replica.
MOST_THREADS = {"order_db": 19, "stock_db": 17}
# A connection is opened when it is first needed, which may be late.
LATE_THREADS = 2


class Site:
    """Both services on a server of their own."""

    def __init__(self, lab, wait_point):
        self.wait_point = wait_point
        self.server = server = lab.own(SpareDatabase(
            *DURABLE_BINARY_LOG, NEVER_ASYNCHRONOUS,
            f"--rpl-semi-sync-master-wait-point={wait_point}"))
        self.order = lab.own(Client(lab.spare_url(), ORDER_SERVICE, lab.token))
        self.stock = lab.own(Client(lab.spare_url(), STOCK_SERVICE, lab.token))
        lab.spawn("stock", stock_listen=self.stock.url, stock_db=server.create("stock_db"))
        lab.spawn("order", order_listen=self.order.url, order_db=server.create("order_db"),
                  stock_url=self.stock.url)

    def wait_until_serving(self):
        for client in (self.stock, self.order):
            wait_for_value(client.health, "SERVING", f"the health of {client.service}")

    def new_writes(self):
        """One of each kind, on rows of their own."""
        sku, order = unique("sku"), new_order("MUG")
        return [
            (self.stock, "Adjust", {"change_id": sku, "sku": sku, "delta": 1}),
            (self.stock, "Lock", {"orders": [new_order("CUP")]}),
            (self.order, "Submit", order),
            (self.order, "Cancel", {"order_id": unique("order")}),
            (self.order, "Resolve", {"order_ids": [unique("order")]}),
        ]

    def outlast_the_outage(self):
        self.wait_until_serving()
        self.stock.ok("Count", change_id="c",
                      counts=[{"sku": sku, "on_hand": 1000} for sku in ("MUG", "CUP")])
        paid = self.order.ok("Submit", **new_order("MUG"))["order_id"]
        retried = [(self.order, "Pay", {"order_id": paid, "payment_id": "p"}), *self.new_writes()]

        codes, peak, latest = Counter(), Counter(), deque(maxlen=3)
        patient, health = [], {self.order: [], self.stock: []}
        with self.server.setting("rpl_semi_sync_master_enabled", 1):
            started_s = time.monotonic()
            while (elapsed_s := time.monotonic() - started_s) < OUTAGE_S:
                calls = [(method, client.start(method, timeout_ms=500, **body))
                         for client, method, body in retried + self.new_writes()]
                patient += [(method, client.start(method, **body))
                            for client, method, body in self.new_writes()]
                for client, statuses in health.items():
                    statuses.append(client.health())
                # A retry that is refused at once would otherwise come thousands of times.
                time.sleep(0.2)
                latest.append(Counter({name: self.server.threads(name) for name in MOST_THREADS}))
                if elapsed_s < MIDWAY_S:
                    peak |= latest[-1]
                codes.update((method, call.reply().code) for method, call in calls)
            codes.update((method, call.reply().code)
                         for method, call in patient if call.payload.done())
        assert [each for each in codes if each[1] not in RETRYABLE] == [], self.wait_point
        for name, most in MOST_THREADS.items():
            # For a moment, a connection and its successor both have one.
            lasting = min(threads[name] for threads in latest)
            assert lasting <= min(peak[name] + LATE_THREADS, most), (self.wait_point, name)
        for statuses in health.values():
            changes = [status for status, _ in itertools.groupby(statuses)]
            assert changes == ["SERVING", "NOT_SERVING"], self.wait_point

        self.wait_until_serving()
        for client, method, body in retried + self.new_writes():
            call_until_known(client, method, **body).ok()
        assert self.order.ok("Get", order_id=paid)["version"] == 2
        assert self.stock.ok("Get", skus=[retried[1][2]["sku"]])["levels"][0]["on_hand"] == 1
        assert self.stock.ok("Verify", page_size=1000)["faults"] == []


def test_nothing_is_acknowledged_threads_stay_bounded_and_all_recovers(lab):
    """Both wait points at once, since nearly all of the time is spent waiting."""
    sites = [Site(lab, wait_point) for wait_point in WAIT_POINTS]
    with ThreadPoolExecutor(len(sites)) as threads:
        runs = [threads.submit(site.outlast_the_outage) for site in sites]
    for run in runs:
        run.result()
