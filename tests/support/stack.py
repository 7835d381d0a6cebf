"""Controls a private stack, for its MariaDB and RabbitMQ."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from .ports import claim_block

CHECKOUT = Path(__file__).resolve().parents[2]
SERVICES = ("order", "stock", "release-worker")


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

    def signal(self, name: str, number: signal.Signals) -> None:
        os.kill(int((self.folder / f"{name}.pid").read_text()), number)

    def restore(self) -> None:
        """Starts whatever was stopped or killed."""
        for name in sorted(self._stopped):
            self.start(name)

    def _run(self, *command: str) -> None:
        result = subprocess.run(
            [CHECKOUT / "deploy/local/stack", *command,
             "--dir", self.folder, "--base-port", str(self.base_port)],
            env=neutral_environment() | {
                "LOCKSTOCK_BIN_DIR": str(self.bin_dir), "LOCKSTOCK_RABBITMQ": self.rabbitmq},
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180,
        )
        if result.returncode != 0:
            raise RuntimeError(f"stack {' '.join(command)} failed:\n{result.stdout}{result.stderr}")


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
