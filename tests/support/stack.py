"""Controls a private stack, for its MariaDB and RabbitMQ."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

from .ports import claim_block

CHECKOUT = Path(__file__).resolve().parents[2]
SERVICES = ("order", "stock", "release-worker")

MARIADB_NODES = ("mariadb-1", "mariadb-2", "mariadb-3")
RABBITMQ_NODES = ("rabbitmq-1", "rabbitmq-2", "rabbitmq-3")
PROXIES = ("proxy-1", "proxy-2")
REPLICAS = tuple(f"{name}-{number}" for name in (*SERVICES, "gateway") for number in (1, 2))
CLUSTER_PORT_COUNT = 100
# As in deploy/local/lib/ports.sh.
PORT_OFFSETS = {
    "gateway": 0, "order": 1, "stock": 2, "mariadb": 3, "rabbitmq": 4, "erlang-distribution": 6,
    "proxy": 7, "gateway-metrics": 10, "order-metrics": 11, "stock-metrics": 12,
    "release-worker-metrics": 13, "webhook-metrics": 14, "galera": 15, "galera-ist": 16,
    "galera-sst": 17, "rabbitmq-management": 18,
}
NUMBER_OFFSETS = {"1": 0, "2": 50, "3": 70}


def neutral_environment() -> dict[str, str]:
    """The caller's environment without Lockstock's settings, which could name a real shop."""
    return {key: value for key, value in os.environ.items() if not key.startswith("LOCKSTOCK_")}


class Stack:
    def __init__(self, folder: Path, base_port: int, bin_dir: Path) -> None:
        self.folder = folder
        self.base_port = base_port
        self.bin_dir = bin_dir
        self.rabbitmq = os.environ.get("LOCKSTOCK_RABBITMQ") or "system"
        self.spare_ports = range(base_port + 20, base_port + 50)
        # The stack's settings, without the LOCKSTOCK_ prefix.
        self.settings: dict[str, str] = {}
        # Settings for the programs that the stack itself starts from now on, likewise.
        self.overrides: dict[str, str] = {}
        self._stopped: set[str] = set()

    def up(self) -> None:
        """Leaves only the two servers running: a `Deployment` runs the services."""
        self.start("mariadb")
        self.start("rabbitmq")
        # The worker declares the queues, so that the first test finds them as the others do.
        self.start("release-worker")
        self._run("stop", "release-worker")
        self.read_settings()

    def read_settings(self) -> None:
        exports = subprocess.run(
            ["sh", "-c", '. "$0" && env -0', self.folder / "env"],
            env=neutral_environment(), capture_output=True, text=True, check=True,
        ).stdout
        for export in exports.split("\0"):
            key, _, value = export.partition("=")
            if key.startswith("LOCKSTOCK_"):
                self.settings[key.removeprefix("LOCKSTOCK_")] = value

    def metrics_url(self, number: int) -> str:
        """Each program gets a loopback address of its own, since spare ports are few."""
        return f"http://127.0.1.{number + 1}:{self.spare_ports[0]}"

    @contextmanager
    def using(self, bin_dir: Path) -> Iterator[None]:
        """Programs that start meanwhile come from this folder."""
        usual, self.bin_dir = self.bin_dir, bin_dir
        try:
            yield
        finally:
            self.bin_dir = usual

    def down(self) -> None:
        self._run("down")

    def start(self, name: str) -> None:
        self._run("start", name)
        self._stopped.discard(name)

    def stop(self, name: str) -> None:
        self._stopped.add(name)
        self._run("stop", name)

    def kill(self, name: str) -> None:
        self.signal(name, signal.SIGKILL)
        self.stop(name)

    def wipe_rabbitmq(self) -> None:
        """Kills the broker and erases its disk. `start` then brings up an empty one."""
        self.kill("rabbitmq")
        shutil.rmtree(self.folder / "rabbitmq/data")

    def pid(self, name: str) -> int:
        return int((self.folder / f"{name}.pid").read_text())

    def signal(self, name: str, number: signal.Signals) -> None:
        os.kill(self.pid(name), number)

    def restore(self) -> None:
        """Starts whatever was stopped or killed."""
        for name in sorted(self._stopped):
            self.start(name)

    def _run(self, *command: str) -> None:
        settings = self.overrides | {"BIN_DIR": str(self.bin_dir), "RABBITMQ": self.rabbitmq}
        result = subprocess.run(
            [CHECKOUT / "deploy/local/stack", *command,
             "--dir", self.folder, "--base-port", str(self.base_port)],
            env=neutral_environment() | {
                f"LOCKSTOCK_{name}": value for name, value in settings.items()},
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180,
        )
        if result.returncode != 0:
            raise RuntimeError(f"stack {' '.join(command)} failed:\n{result.stdout}{result.stderr}")


class ClusterStack(Stack):
    """Its parts have numbered names, and it runs the programs too."""

    def up(self) -> None:
        """Starts or wakes every part that is not running."""
        self._run("up")
        self._stopped.clear()
        self.read_settings()

    def restore(self) -> None:
        self.up()

    def stop_programs(self) -> None:
        """Leaves the servers and the proxies, for a `Deployment`."""
        for name in REPLICAS:
            self.stop(name)

    def port(self, name: str) -> int:
        """Of a part, such as `mariadb-2`, or another of its ports, such as `galera-2`."""
        kind, _, number = name.rpartition("-")
        return self.base_port + PORT_OFFSETS[kind] + NUMBER_OFFSETS[number]

    def url_at(self, setting: str, name: str) -> str:
        """With that part's address: `url_at("ORDER_DB", "mariadb-2")` passes by the proxies."""
        url = urlsplit(self.settings[setting].partition(",")[0])
        return url._replace(netloc=f"{url.netloc.rpartition(':')[0]}:{self.port(name)}").geturl()

    def _run(self, *command: str) -> None:
        super()._run(*command, "--cluster")


@contextmanager
def temporary_cluster(bin_dir: Path, wanted_port: int | None = None) -> Iterator[ClusterStack]:
    """Leaves nothing behind. It is not yet up, so that the caller can set it up first."""
    ports = claim_block(CLUSTER_PORT_COUNT) if wanted_port is None else nullcontext(wanted_port)
    with tempfile.TemporaryDirectory(prefix="lockstock-") as folder, ports as base_port:
        cluster = ClusterStack(Path(folder), base_port, bin_dir)
        try:
            yield cluster
        finally:
            cluster.down()


@contextmanager
def temporary_stack(bin_dir: Path, wanted_port: int | None = None) -> Iterator[Stack]:
    """A stack that is up, by default on free ports, and leaves nothing behind."""
    ports = claim_block() if wanted_port is None else nullcontext(wanted_port)
    with tempfile.TemporaryDirectory(prefix="lockstock-") as folder, ports as base_port:
        stack = Stack(Path(folder), base_port, bin_dir)
        try:
            stack.up()
            yield stack
        finally:
            stack.down()


@contextmanager
def lent_or_temporary_stack(bin_dir: Path) -> Iterator[Stack]:
    """A caller that makes many runs lends them one temporary stack: TEST_STACK=BASE_PORT:FOLDER."""
    if lent := os.environ.get("TEST_STACK"):
        base_port, _, folder = lent.partition(":")
        stack = Stack(Path(folder), int(base_port), bin_dir)
        stack.read_settings()
        yield stack
    else:
        with temporary_stack(bin_dir) as stack:
            yield stack
