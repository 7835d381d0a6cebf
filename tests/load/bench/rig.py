"""Gives each measurement a fair start on a private stack, and keeps them all."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from support.broker import QUEUES, Broker
from support.client import Client
from support.database import Database, database_name
from support.gateway import Gateway
from support.ports import BLOCK_SIZE
from support.process import Process
from support.secure_servers import mariadb_options
from support.shop import Shop, unique
from support.stack import (MARIADB_NODES, PROXIES, RABBITMQ_NODES, ClusterStack, Stack,
                           temporary_cluster, temporary_stack)
from support.waiting import wait_for_value, wait_until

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
MIGRATION_PATIENCE_S = 600
MOST_COUNTS = 1000
# For every design alike. The pool holds 2,000,000 orders, as the sizing guide asks.
SERVER_SIZES = ("innodb-buffer-pool-size=4G", "innodb-log-file-size=1G")


@contextmanager
def sized_stack(bin_dir: Path, base_port: int | None = None) -> Iterator[Stack]:
    with temporary_stack(bin_dir, base_port) as stack, mariadb_options(stack, *SERVER_SIZES):
        yield stack


@contextmanager
def sized_cluster(bin_dir: Path, base_port: int | None) -> Iterator[Stack]:
    with temporary_cluster(bin_dir, base_port) as cluster:
        for node in MARIADB_NODES:
            (cluster.folder / node).mkdir()
            (cluster.folder / node / "extra.cnf").write_text(
                "\n".join(["[mariadbd]", *SERVER_SIZES, ""]))
        cluster.up()
        cluster.stop_programs()
        yield cluster


def _server_pids(stack: Stack) -> dict[str, int]:
    if isinstance(stack, ClusterStack):
        return {part: stack.pid(part) for part in (*MARIADB_NODES, *RABBITMQ_NODES, *PROXIES)}
    return {name: stack.pid(part) for name, part in zip(SERVERS, ("mariadb", "rabbitmq"))}


@dataclass(frozen=True)
class Options:
    # Another build's programs, to compare with.
    against: Path | None
    invoices: Sequence[Path]
    # None takes any ports that are free.
    base_port: int | None


class Rig:
    def __init__(self, stack: Stack, pace: Pace, options: Options) -> None:
        self.stack = stack
        self.options = options
        self._sites_apart = 0
        self.pace = pace
        self.database = Database(stack.settings["ADMIN_DB"])
        self.measurements: list[Measurement] = []
        self.server_pids = _server_pids(stack)

    def baseline(self, design: str, orders: str | Path, clients: int) -> Measurement:
        """`orders` is a scenario, or a file of baskets."""
        self.await_quiet()
        command = [str(self.stack.bin_dir / "lockstock-baseline"), design, str(orders),
                   "--concurrency", str(clients), *self.pace.baseline.flags()]
        return self.keep(watch(f"{design} {Path(orders).name} --concurrency={clients}", command,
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

    @contextmanager
    def site_apart(self, bin_dir: Path) -> Iterator["Site"]:
        """On new servers, so that of two sites neither pays for what the other has left."""
        self._sites_apart += 1
        first_port = self.options.base_port
        base_port = first_port and first_port + self._sites_apart * BLOCK_SIZE
        try:
            with (sized_stack(bin_dir, base_port) as stack,
                  Rig(stack, self.pace, self.options).site() as site):
                yield site
        finally:
            self._sites_apart -= 1

    @contextmanager
    def cluster_site(self) -> Iterator["Site"]:
        """The same services, one replica of each, on a cluster's servers."""
        base_port = self.options.base_port and self.options.base_port + BLOCK_SIZE
        with sized_cluster(self.stack.bin_dir, base_port) as cluster:
            rig = Rig(cluster, self.pace, self.options)
            rig.measurements = self.measurements
            with rig.site() as site:
                yield site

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
        failures = run.summary.get("failures")
        print(f"  {run.label}: {run.rate:,.0f}/s, p99 {run.latency_ms('p99'):.1f} ms"
              + (f"; {failures:,} failed, and are not counted" if failures else "")
              + (f"; grew: {', '.join(grown)}" if grown else ""), file=sys.stderr)
        return run


def _await_serving(process: Process, client: Client) -> None:
    def is_ready() -> bool:
        process.check()
        return bool(process.records("database ready"))

    wait_until(is_ready, f"{process.program.name}'s tables", MIGRATION_PATIENCE_S)
    wait_for_value(client.health, "SERVING", f"the health of {process.program.name}")


class Site:
    """The services, newly started on empty tables."""

    def __init__(self, rig: Rig, shop: Shop) -> None:
        self.rig = rig
        self._shop = shop
        self.order, self.stock = shop.order, shop.stock
        self.order_database, self.stock_database = Database(shop.order_db), Database(shop.stock_db)
        self._settings = {"ORDER_URL": shop.order.url, "STOCK_URL": shop.stock.url,
                          "TOKEN": shop.token}
        self._start()
        self._gauges = Gauges(shop, rig.pace.delay_s)

    def _start(self) -> None:
        shop = self._shop
        stock = shop.spawn("stock", delay=milliseconds(self.rig.pace.delay_s), recheck=None)
        _await_serving(stock, shop.stock)
        order = shop.spawn("order")
        _await_serving(order, shop.order)
        self._services = (order, stock, shop.start_worker())
        self.pids = {name: process.pid for name, process in zip(SERVICES, self._services)}
        self.stock_metrics_url = stock.settings["METRICS_LISTEN"] + "/metrics"
        self._program = self.rig.stack.bin_dir / "lockstock"

    def restart(self, bin_dir: Path) -> None:
        """These programs take over the tables."""
        for process in reversed(self._services):
            process.stop()
        with self.rig.stack.using(bin_dir):
            self._start()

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

    def watch(self, label: str, command: Sequence[str]) -> Measurement:
        run = watch(label, command, self._settings, self.rig.server_pids | self.pids,
                    self._gauges.read)
        return replace(run, peak_mib=self.peaks_mib())

    def load(self, scenario: str | None, span: Span | None, **flags: object) -> Measurement:
        """A replay has no scenario."""
        words = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
                 for name, value in ({"scenario": scenario} | flags).items() if value is not None]
        command = [str(self._program), "load", "--json", *words, *(span.flags() if span else [])]
        # Another build may have no clean-up to leave out.
        if b"--keep" in subprocess.check_output([self._program, "load", "--help"]):
            command.append("--keep")
        self.rig.await_quiet()
        run = self.watch(" ".join(["lockstock", *words]), command)
        if run.summary["failures"]:
            raise BrokenRun(f"{run.label} had failures: {run.summary['calls']}")
        return self.rig.keep(run)

    def stock_up(self, skus: Sequence[str], units: int) -> None:
        for start in range(0, len(skus), MOST_COUNTS):
            self.stock.ok("Count", change_id=unique("count"), counts=[
                {"sku": sku, "on_hand": units} for sku in skus[start:start + MOST_COUNTS]])

    def cpu_s(self) -> float:
        """What the services and MariaDB have used so far."""
        return sum(map(cpu_seconds, [*self.pids.values(), self.rig.server_pids["mariadbd"]]))

    def audit(self) -> Audit:
        audit = time_audit(self._program, self._settings)
        print(f"  audit: {audit.seconds:.1f} s {audit.trouble}".rstrip(), file=sys.stderr)
        return audit

    def drain(self) -> None:
        self._gauges.read()
        wait_until(self._gauges.is_drained, "the backlogs to drain", DRAIN_PATIENCE_S)
