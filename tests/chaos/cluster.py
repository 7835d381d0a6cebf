"""Two replicas of each service on a private stack, with every connection through a proxy."""

import asyncio
import signal
from collections.abc import Callable, Sequence
from pathlib import Path

from support.process import Process
from support.stack import Stack

from .network import Network
from .records import Violation
from .tasks import Work, alongside

REPLICAS = (1, 2)
SERVERS = ("mariadb", "rabbitmq")
EXTRA_STARTS = 3

DELAY = "2s"
RECHECK = "3s"
PAY_WINDOW = "6s"
REMIND = "2s"


class Cluster:
    servers: tuple[str, ...] = SERVERS

    def __init__(self, stack: Stack, log_dir: Path) -> None:
        self.stack = stack
        self.violations: list[Violation] = []
        self._log_dir = log_dir
        self._launches = 0
        self._running: dict[str, Process] = {}
        spare_ports = iter(stack.spare_ports)
        self.network = Network(spare_ports)
        self.hook_port = next(spare_ports)
        self._urls = {f"{service}-{number}": f"tcp://127.0.0.1:{next(spare_ports)}"
                      for service in ("order", "stock") for number in REPLICAS}
        self._lay_routes()

    def _lay_routes(self) -> None:
        self._connect_by(self.network.route)
        for service in ("order", "stock"):
            self._dial("clients", service)

    async def carry(self, work: Work) -> None:
        """Runs the proxies for as long as the work takes."""
        async with self.network.running():
            await alongside(work, self.network.attend())

    def bypass_proxies(self) -> None:
        """For what starts from now on. Their latency would be most of the time spent checking."""
        self._connect_by(lambda name, url: url)

    def client_ports(self, service: str, replicas: Sequence[int]) -> list[int]:
        urls = dict(zip(REPLICAS, self._dial("clients", service).split(",")))
        return [int(urls[number].rpartition(":")[2]) for number in replicas]

    def direct_urls(self, service: str) -> str:
        return ",".join(self._urls[f"{service}-{number}"] for number in REPLICAS)

    async def start(self, name: str) -> None:
        service = name.partition("-")[0].replace("worker", "release-worker")
        self._launches += 1
        program = self.stack.bin_dir / f"lockstock-{service}"
        # A session of its own, as in the stack: Linux shares out the processors by session.
        process = self._running[name] = Process(
            Path("setsid"), self._log_dir / f"{self._launches:04}-{name}.log",
            self._settings[name], [*self._launcher(name), str(program)])
        process.program = program
        await asyncio.to_thread(process.wait_for_log, "started")

    async def start_all(self) -> None:
        await asyncio.gather(*map(self.start, self._settings))

    async def restart_server(self, name: str) -> None:
        """On a busy machine a start may outlast the stack's patience."""
        for _ in range(EXTRA_STARTS):
            try:
                return await asyncio.to_thread(self.stack.start, name)
            except RuntimeError as error:
                if "is not ready after" not in str(error):
                    raise
        await asyncio.to_thread(self.stack.start, name)

    def signal(self, name: str, number: signal.Signals) -> None:
        if name in self.servers:
            self.require_server(name)
            self.stack.signal(name, number)
        else:
            self._running[name].signal(number)

    def kill(self, name: str) -> None:
        process = self._running.pop(name)
        self._retire(name, process, process.kill)

    async def stop_all(self) -> None:
        """A clean exit is what lets the sanitizer look for leaks."""
        for process in self._running.values():
            if process.is_running:
                process.terminate()
        for name, process in list(self._running.items()):
            await asyncio.to_thread(self._retire, name, process, process.stop)
            del self._running[name]

    async def revive_crashed(self) -> None:
        """Reports a crash, and lets the run go on to show what came of it."""
        for name, process in list(self._running.items()):
            if self._running.get(name) is process and not process.is_running:
                self.kill(name)
                await self.start(name)

    def require_server(self, name: str) -> None:
        if not self.is_alive(name):
            raise RuntimeError(f"{name} has died by itself")

    def is_alive(self, server: str) -> bool:
        try:
            return bool(Path(f"/proc/{self.stack.pid(server)}/cmdline").read_bytes())
        except (FileNotFoundError, ProcessLookupError):
            return False

    def close(self) -> None:
        for process in self._running.values():
            process.signal(signal.SIGKILL)
        for name, process in self._running.items():
            self._retire(name, process, process.wait)
        self._running.clear()

    def _launcher(self, name: str) -> list[str]:
        return []

    def _retire(self, name: str, process: Process, end: Callable[[], object]) -> None:
        try:
            end()
        except AssertionError as error:
            self.violations.append(Violation("crash", name, str(error)))
            process.signal(signal.SIGKILL)
        errors = [line for line in process.log().splitlines() if '"level":"error"' in line]
        if errors:
            self.violations.append(Violation("alarm", name, f"{process.log_path}: {errors[0]}"))

    def _connect_by(self, route: Callable[[str, str], str]) -> None:
        self._route = route
        self._settings = {f"{service}-{number}": self._configure(service, f"{service}-{number}")
                          for service in ("stock", "order", "worker") for number in REPLICAS}
        for number, settings in enumerate(self._settings.values()):
            settings["METRICS_LISTEN"] = self.stack.metrics_url(number)

    def _dial(self, caller: str, service: str) -> str:
        names = (f"{service}-{number}" for number in REPLICAS)
        return ",".join(self._route(f"rpc {caller}>{name}", self._urls[name]) for name in names)

    def _configure(self, service: str, name: str) -> dict[str, str]:
        given, route = self.stack.settings, self._route
        shared = {"TOKEN": given["TOKEN"], "AMQP_URL": route(f"amqp {name}", given["AMQP_URL"])}
        if service == "stock":
            return shared | {
                "STOCK_LISTEN": self._urls[name], "DELAY": DELAY, "RECHECK": RECHECK,
                "STOCK_DB": route(f"sql {name}", given["STOCK_DB"])}
        if service == "order":
            return shared | {
                "ORDER_LISTEN": self._urls[name], "PAY_WINDOW": PAY_WINDOW, "REMIND": REMIND,
                "ORDER_DB": route(f"sql {name}", given["ORDER_DB"]),
                "STOCK_URL": self._dial("orders", "stock"),
                "HOOK_URL": route(f"rpc {name}>hook", f"tcp://127.0.0.1:{self.hook_port}")}
        return shared | {"ORDER_URL": self._dial("workers", "order"),
                         "STOCK_URL": self._dial("workers", "stock")}
