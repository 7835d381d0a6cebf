"""Times `lockstock audit`."""

import json
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .processes import peak_memory_mib
from .watch import environment

PERIOD_S = 0.02
# Keeps a slow audit from taking over the benchmark.
PATIENCE_S = 600


@dataclass(frozen=True)
class Audit:
    seconds: float
    peak_mib: float
    # 0 if it did not finish.
    orders: int
    # Empty if it finished and found no fault.
    trouble: str


def time_audit(program: Path, settings: Mapping[str, str]) -> Audit:
    peak_mib = 0.0
    start = time.monotonic()
    with tempfile.TemporaryFile("w+") as output, subprocess.Popen(
        [program, "audit", "--json"], env=environment(settings), stdin=subprocess.DEVNULL,
        stdout=output,
    ) as child:
        try:
            while child.poll() is None and time.monotonic() - start < PATIENCE_S:
                # Sampled, because the peak in a child's rusage includes Python's from before exec.
                with suppress(ProcessLookupError):
                    peak_mib = peak_memory_mib(child.pid)
                time.sleep(PERIOD_S)
            status = child.poll()
        finally:
            child.kill()
        seconds = time.monotonic() - start
        output.seek(0)
        printed = output.read()
    if status is None:
        return Audit(seconds, peak_mib, 0, f"stopped after {PATIENCE_S} s")
    if status != 0:
        return Audit(seconds, peak_mib, 0, f"exit {status}: {printed[:200].strip()}")
    return Audit(seconds, peak_mib, json.loads(printed)["orders"], "")
