"""Runs the services on a private stack's servers, with whatever settings a test needs."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

from .broker import QUEUES, Broker
from .caps import Caps
from .client import ORDER_SERVICE, STOCK_SERVICE, Client
from .database import Database, database_name
from .process import Process
from .stack import Stack
from .waiting import wait_for_value


class Closeable(Protocol):
    def close(self) -> None:
        ...


C = TypeVar("C", bound=Closeable)

# So long that nothing happens by itself, unless a test shortens it.
NEVER = "1h"


class Deployment:
    """Begins with empty databases and queues, and no service running.

    A setting is a keyword in lower case: `start_stock(delay="200ms")`. None leaves it unset.
    With `is_watched` each program has a metrics port, and so the threads that feed it.
    """

    def __init__(self, stack: Stack, log_dir: Path, caps: Caps | None = None,
                 is_watched: bool = False) -> None:
        self.stack = stack
        self.caps = caps
        self.log_dir = log_dir
        self._is_watched = is_watched
        self.token = stack.settings["TOKEN"]
        self.shop_token = f"shop-{self.token[::-1]}"
        self.order_db = stack.settings["ORDER_DB"]
        self.stock_db = stack.settings["STOCK_DB"]
        self.amqp_url = stack.settings["AMQP_URL"]
        self.processes: list[Process] = []
        self._ports = iter(stack.spare_ports)
        self._resources = ExitStack()
        self.database = Database(stack.settings["ADMIN_DB"])
        self.broker = self.own(Broker(self.amqp_url))
        self.order = self.own(Client(self.spare_url(), ORDER_SERVICE, self.token))
        self.stock = self.own(Client(self.spare_url(), STOCK_SERVICE, self.token))
        for url in (self.order_db, self.stock_db):
            self.database.recreate(database_name(url))
        for queue in QUEUES:
            self.broker.purge(queue)

    def own(self, resource: C) -> C:
        """Closes a client, hook or proxy once the services have stopped."""
        return self._resources.enter_context(closing(resource))

    def spare_url(self) -> str:
        return f"tcp://127.0.0.1:{next(self._ports)}"

    def client(self, like: Client, token: str | None) -> Client:
        """Opens another connection to the same server."""
        return self.own(Client(like.url, like.service, token))

    def spawn(self, name: str, *flags: str, **changes: str | None) -> Process:
        """Runs `lockstock-NAME` without waiting for it."""
        chosen = self._settings(name) | changes
        settings = {key.upper(): value for key, value in chosen.items() if value is not None}
        log_path = self.log_dir / f"{len(self.processes)}-{name}.log"
        program = self.stack.bin_dir / f"lockstock-{name}"
        process = Process(program, log_path, settings, flags, self.caps)
        self.processes.append(process)
        return process

    def start_order(self, **changes: str | None) -> Process:
        return self._await_serving(self.spawn("order", **changes), self.order)

    def start_stock(self, **changes: str | None) -> Process:
        return self._await_serving(self.spawn("stock", **changes), self.stock)

    def start_worker(self, **changes: str | None) -> Process:
        worker = self.spawn("release-worker", **changes)
        worker.wait_for_log("consuming")
        return worker

    def start_all(self) -> None:
        self.start_stock()
        self.start_order()
        self.start_worker()

    @contextmanager
    def without_worker(self) -> Iterator[None]:
        """Stock hears of nothing that orders do meanwhile."""
        for process in self.processes:
            if process.program.name == "lockstock-release-worker" and process.is_running:
                process.stop()
        try:
            yield
        finally:
            self.start_worker()

    def add_order_replica(self, **changes: str | None) -> Client:
        client = self.own(Client(self.spare_url(), ORDER_SERVICE, self.token))
        self._await_serving(self.spawn("order", order_listen=client.url, **changes), client)
        return client

    def add_stock_replica(self, **changes: str | None) -> Client:
        client = self.own(Client(self.spare_url(), STOCK_SERVICE, self.token))
        self._await_serving(self.spawn("stock", stock_listen=client.url, **changes), client)
        return client

    def outbox_size(self, database_url: str) -> int:
        return int(Database(database_url).query("SELECT COUNT(*) FROM outbox")[0][0])

    def check(self) -> None:
        for process in self.processes:
            process.check()

    def close(self) -> None:
        """Stops every service, and fails unless each ran and ended cleanly."""
        with ExitStack() as steps:
            steps.callback(self.stack.restore)
            steps.callback(self._resources.close)
            for process in self.processes:
                steps.callback(process.stop if process.is_running else process.check)
                process.terminate()

    def _settings(self, name: str) -> dict[str, str]:
        shared = {"amqp_url": self.amqp_url, "token": self.token}
        if self._is_watched:
            shared["metrics_listen"] = self.stack.metrics_url(len(self.processes))
        return shared | {
            "order": {
                "order_listen": self.order.url, "order_db": self.order_db,
                "stock_url": self.stock.url, "shop_token": self.shop_token,
            },
            "stock": {
                "stock_listen": self.stock.url, "stock_db": self.stock_db,
                "delay": NEVER, "recheck": NEVER, "shop_token": self.shop_token,
            },
            "release-worker": {"order_url": self.order.url, "stock_url": self.stock.url},
            "webhook": {"order_url": self.order.url, "stock_url": self.stock.url},
            "gateway": {"order_url": self.order.url, "stock_url": self.stock.url},
        }[name]

    @staticmethod
    def _await_serving(process: Process, client: Client) -> Process:
        process.wait_for_log("started")
        process.wait_for_log("database ready")
        wait_for_value(client.health, "SERVING", f"the health of {process.program.name}")
        return process
