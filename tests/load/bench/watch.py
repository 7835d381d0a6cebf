"""Runs a program that makes load, and samples the machine meanwhile."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from support.stack import neutral_environment

from .measurement import Measurement, Sample, digest
from .processes import cpu_seconds

PERIOD_S = 0.25


class BrokenRun(Exception):
    """The figures of this run would mean nothing."""


def environment(settings: Mapping[str, str]) -> dict[str, str]:
    """`settings` are variables without the LOCKSTOCK_ prefix."""
    return neutral_environment() | {f"LOCKSTOCK_{name}": value for name, value in settings.items()}


def watch(
    label: str, command: Sequence[str | Path], settings: Mapping[str, str], pids: Mapping[str, int],
    read_backlogs: Callable[[], dict[str, float]] = dict,
) -> Measurement:
    """The program's last line is its summary. Unless that says when, it measures from its start."""
    samples = []
    launch = {"started_at_ms": time.time() * 1000}
    with subprocess.Popen(
        command, env=environment(settings), text=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    ) as child, ThreadPoolExecutor(1) as reader:
        output = reader.submit(child.communicate)
        try:
            while not output.done():
                # The child's clock goes when it does.
                with suppress(OSError):
                    cpu_s = {name: cpu_seconds(pid)
                             for name, pid in {**pids, "load": child.pid}.items()}
                    samples.append(Sample(time.time(), cpu_s, read_backlogs()))
                with suppress(TimeoutError):
                    output.result(PERIOD_S)
        finally:
            child.kill()
    out, err = output.result()
    if child.returncode != 0:
        raise BrokenRun(f"{label} exited with {child.returncode}:\n{out}{err}")
    return digest(label, launch | json.loads(out.splitlines()[-1]), samples)
