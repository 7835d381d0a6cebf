"""Gives each measurement a fair start on a private stack, and keeps them all."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from support.broker import QUEUES, Broker
from support.database import Database, database_name
from support.gateway import Gateway
from support.secure_servers import mariadb_options
from support.shop import Shop, unique
from support.stack import Stack, temporary_stack
from support.waiting import wait_until

from .audit import Audit, time_audit
from .gauges import Gauges
from .measurement import Measurement
from .pace import Pace, Span, milliseconds
from .processes import cores_used, cpu_seconds, peak_memory_mib
from .watch import BrokenRun, watch

SERVICES = ("order", "stock", "worker")
GATEWAY, WEBHOOK = "gateway", "webhook"
WEBHOOK_SECRET = "whsec_" + "A" * 32
SERVERS = ("mariadbd", "beam")

QUIET_CORES = 0.15
QUIET_PATIENCE_S = 30
DRAIN_PATIENCE_S = 300
MOST_COUNTS = 1000
# For every design alike. The pool holds 2,000,000 orders, as the sizing guide asks.
SERVER_SIZES = ("innodb-buffer-pool-size=4G", "innodb-log-file-size=1G")


@contextmanager
def sized_stack(bin_dir: Path, base_port: int | None = None) -> Iterator[Stack]:
    with temporary_stack(bin_dir, base_port) as stack, mariadb_options(stack, *SERVER_SIZES):
        yield stack


@contextmanager
def site_apart(bin_dir: Path, pace: Pace) -> Iterator["Site"]:
    """On new servers, so that of two sites neither pays for what earlier parts have left."""
    with sized_stack(bin_dir) as stack, Rig(stack, pace, None).site() as site:
        yield site


class Rig:
    def __init__(self, stack: Stack, pace: Pace, other_bin_dir: Path | None) -> None:
        self.stack = stack
        # Another build's programs, to compare with.
        self.other_bin_dir = other_bin_dir
        self.pace = pace
        self.database = Database(stack.settings["ADMIN_DB"])
        self.measurements: list[Measurement] = []
        self.server_pids = {
            name: int((stack.folder / f"{part}.pid").read_text())
            for name, part in zip(SERVERS, ("mariadb", "rabbitmq"))}

    def baseline(self, design: str, scenario: str, clients: int, span: Span) -> Measurement:
        self.await_quiet()
        command = [str(self.stack.bin_dir / "lockstock-baseline"), design, scenario,
                   "--concurrency", str(clients), *span.flags()]
        return self.keep(watch(f"{design} {scenario} --concurrency={clients}", command,
                               {"ADMIN_DB": self.stack.settings["ADMIN_DB"]}, self.server_pids))

    def ours(self, scenario: str, span: Span, **flags: object) -> Measurement:
        """One run on empty tables. Keywords are flags of `lockstock load`."""
        with self.site() as site:
            return site.load(scenario, span, **flags)

    @contextmanager
    def site(self) -> Iterator["Site"]:
        """Leaves no row or message behind, whose handling the next run would pay for."""
        with closing(Shop(self.stack, self.stack.folder, is_watched=True)) as shop:
            yield Site(self, shop)
        for url in (shop.order_db, shop.stock_db):
            self.database.recreate(database_name(url))
        with closing(Broker(shop.amqp_url)) as broker:
            for queue in QUEUES:
                broker.purge(queue)

    def await_quiet(self) -> None:
        """Lets the servers finish what the last run left them."""
        try:
            wait_until(lambda: sum(cores_used(self.server_pids, 0.1).values()) < QUIET_CORES,
                       "the servers to go quiet", QUIET_PATIENCE_S)
        except TimeoutError as error:
            print(f"  {error}; going on", file=sys.stderr)

    def keep(self, run: Measurement) -> Measurement:
        self.measurements.append(run)
        grown = [name for name, backlog in run.backlogs.items() if backlog.grew]
        print(f"  {run.label}: {run.rate:,.0f}/s, p99 {run.latency_ms('p99'):.1f} ms"
              + (f"; grew: {', '.join(grown)}" if grown else ""), file=sys.stderr)
        return run


class Site:
    """The services, newly started on empty tables."""

    def __init__(self, rig: Rig, shop: Shop) -> None:
        self._rig = rig
        self._shop = shop
        stock = shop.start_stock(delay=milliseconds(rig.pace.delay_s), recheck=None)
        processes = (shop.start_order(), stock, shop.start_worker())
        self.pids = {name: process.pid for name, process in zip(SERVICES, processes)}
        self.order, self.stock = shop.order, shop.stock
        self.order_database, self.stock_database = Database(shop.order_db), Database(shop.stock_db)
        self.stock_metrics_url = stock.settings["METRICS_LISTEN"] + "/metrics"
        self._program = rig.stack.bin_dir / "lockstock"
        self._settings = {"ORDER_URL": shop.order.url, "STOCK_URL": shop.stock.url,
                          "TOKEN": shop.token}
        self._gauges = Gauges(shop, rig.pace.delay_s)

    def add_gateway(self) -> Gateway:
        gateway = Gateway.before(self._shop)
        self.pids[GATEWAY] = gateway.process.pid
        self._settings["GATEWAY_URL"] = gateway.url
        return gateway

    def add_webhook(self, url: str) -> None:
        webhook = self._shop.spawn(WEBHOOK, webhook_url=url, webhook_secret=WEBHOOK_SECRET)
        webhook.wait_for_log("started")
        self.pids[WEBHOOK] = webhook.pid

    def peaks_mib(self) -> dict[str, float]:
        return {name: peak_memory_mib(pid) for name, pid in self.pids.items()}

    def load(self, scenario: str, span: Span | None, **flags: object) -> Measurement:
        rig = self._rig
        words = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
                 for name, value in flags.items()]
        command = [str(self._program), "load", "--json", "--keep", "--scenario", scenario,
                   *words, *(span.flags() if span else [])]
        rig.await_quiet()
        run = watch(" ".join(["lockstock", scenario, *words]), command, self._settings,
                    rig.server_pids | self.pids, self._gauges.read)
        if run.summary["failures"]:
            raise BrokenRun(f"{run.label} had failures: {run.summary['outcomes']}")
        return rig.keep(replace(run, peak_mib=self.peaks_mib()))

    def stock_up(self, skus: Sequence[str], units: int) -> None:
        for start in range(0, len(skus), MOST_COUNTS):
            self.stock.ok("Count", change_id=unique("count"), counts=[
                {"sku": sku, "on_hand": units} for sku in skus[start:start + MOST_COUNTS]])

    def cpu_s(self) -> float:
        """What the services and MariaDB have used so far."""
        return sum(map(cpu_seconds, [*self.pids.values(), self._rig.server_pids["mariadbd"]]))

    def audit(self) -> Audit:
        audit = time_audit(self._program, self._settings)
        print(f"  audit: {audit.seconds:.1f} s {audit.trouble}".rstrip(), file=sys.stderr)
        return audit

    def drain(self) -> None:
        self._gauges.read()
        wait_until(self._gauges.is_drained, "the backlogs to drain", DRAIN_PATIENCE_S)
