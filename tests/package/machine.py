"""Boots a Debian root with systemd-nspawn. Its only network is a loopback of its own."""

import ctypes
import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from support.commands import run
from support.waiting import wait_until

T = TypeVar("T")

BOOT_TIMEOUT_S = 600
EXIT_FOR_REBOOT = 133
# nspawn sees only a cgroup v2 tree and a /run of its own, so the host needs no systemd, may be on
# cgroup v1, and keeps no trace.
BOOT = """
    echo $$ >"$1/cgroup.procs"
    exec setpriv --pdeathsig KILL unshare --cgroup --pid --kill-child --mount-proc sh -ec '
        mount -t cgroup2 cgroup2 /sys/fs/cgroup
        mount -t tmpfs tmpfs /run
        exec systemd-nspawn --boot --directory "$0" --private-network \
            --keep-unit --register=no --link-journal=no --resolv-conf=off --console=read-only
    ' "$0"
"""


def own_cgroup() -> Path:
    tree = run("findmnt", "--types=cgroup2", "--first-only", "--noheadings", "--output=TARGET")
    return Path(tree.strip() + Path("/proc/self/cgroup").read_text().split("0::")[1].strip())


class Machine:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._console = root.with_name("console.log")
        self._cgroup = own_cgroup() / f"lockstock-machine-{os.getpid()}"
        self._cgroup.mkdir()

    def boot(self) -> None:
        with self._console.open("wb") as console:
            self._nspawn = subprocess.Popen(
                ["sh", "-ec", BOOT, self.root, self._cgroup],
                stdin=subprocess.DEVNULL, stdout=console, stderr=console)
        self._init = wait_until(self._find_init, "systemd to start", BOOT_TIMEOUT_S)
        # A unit of Debian's that fails in a container does not matter; the tests check their own.
        self.shell("systemctl is-system-running --wait || true")

    def reboot(self) -> None:
        self.shell("systemd-run --on-active=1ms --timer-property=AccuracySec=1ms systemctl reboot")
        assert self._nspawn.wait(BOOT_TIMEOUT_S) == EXIT_FOR_REBOOT, self._console.read_text()
        self._clear_cgroup()
        self._cgroup.mkdir()
        self.boot()

    def close(self) -> None:
        self._clear_cgroup()
        self._nspawn.wait()

    def shell(self, script: str) -> str:
        """Runs as root, in its home folder."""
        return run("nsenter", "--all", f"--target={self._init}", "env", "-i", "-C", "/root",
                   "HOME=/root", "PATH=/usr/sbin:/usr/bin", "LANG=C.UTF-8",
                   "bash", "-euo", "pipefail", "-c", script)

    def in_network(self, make: Callable[[], T]) -> T:
        """The sockets that `make` opens are on the machine's loopback, until it reboots."""
        def enter_and_make() -> T:
            with open(f"/proc/{self._init}/ns/net") as network:
                assert ctypes.CDLL(None).setns(network.fileno(), 0) == 0
            return make()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(enter_and_make).result()

    def _find_init(self) -> str | None:
        assert self._nspawn.poll() is None, self._console.read_text()
        scope = self._cgroup / "payload/init.scope/cgroup.procs"
        pids = scope.read_text().split() if scope.exists() else []
        return next((pid for pid in pids[:1]
                     if Path(f"/proc/{pid}/root/run/systemd/private").exists()), None)

    def _clear_cgroup(self) -> None:
        (self._cgroup / "cgroup.kill").write_text("1")
        wait_until(lambda: "populated 0" in (self._cgroup / "cgroup.events").read_text(),
                   "the machine's processes to end")
        run("find", self._cgroup, "-type", "d", "-delete")
