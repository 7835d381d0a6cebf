"""Runs a program with a network, or host names, of its own."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import pytest

from .deployment import Deployment
from .process import Process

# In place of `ip link set lo up`: SIOCSIFFLAGS with IFF_UP.
RAISE_LOOPBACK = ("/usr/bin/python3 -c 'import fcntl, socket, struct;"
                  ' fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))\'')


def spawn_off_network(shop: Deployment, name: str, settings: Mapping[str, str]) -> Process:
    """Its only interface is a loopback of its own. `beside` runs a client there."""
    return _spawn(shop, name, settings, "--net", RAISE_LOOPBACK)


def beside(process: Process) -> list[str]:
    return ["nsenter", f"--target={process.pid}", "--user", "--net", "--preserve-credentials"]


def spawn_with_hosts(
    shop: Deployment, name: str, settings: Mapping[str, str], hosts: Path
) -> Process:
    """It finds names in the file `hosts`, and asks no DNS server."""
    switch = hosts.with_name("nsswitch.conf")
    switch.write_text("hosts: files\n")
    return _spawn(shop, name, settings, "--mount",
                  f"mount --bind '{hosts}' /etc/hosts && mount --bind '{switch}' /etc/nsswitch.conf"
                  " && export RESOLV_MULTI=on")


def _spawn(
    shop: Deployment, name: str, settings: Mapping[str, str], kind: str, setup: str
) -> Process:
    unshare = Path(shutil.which("unshare") or "unshare")
    flags = ["--map-root-user", kind, "sh", "-c"]
    trial = subprocess.run([unshare, *flags, setup], capture_output=True, text=True)
    if trial.returncode != 0:
        pytest.skip(f"unshare {kind} is not allowed here: {trial.stderr.strip()}")
    process = Process(unshare, shop.log_dir / f"{len(shop.processes)}-{name}.log", settings,
                      [*flags, f'{setup} && exec "$0"', f"{shop.stack.bin_dir}/lockstock-{name}"])
    shop.processes.append(process)
    process.wait_for_log("started")
    return process
