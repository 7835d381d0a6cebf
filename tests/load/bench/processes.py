"""What the kernel knows about a process."""

import re
import time
from collections.abc import Mapping
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    # The id that clock_getcpuclockid gives. /proc counts only in hundredths of a second.
    return time.clock_gettime(~pid << 3 | 2)


def peak_memory_mib(pid: int) -> float:
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    if not peak:
        raise ProcessLookupError(f"process {pid} has ended")
    return int(peak[1]) / 1024


def cores_used(pids: Mapping[str, int], window_s: float) -> dict[str, float]:
    """Watches for a while, and returns each process's share of one core."""
    start = time.monotonic()
    before = {name: cpu_seconds(pid) for name, pid in pids.items()}
    time.sleep(window_s)
    elapsed = time.monotonic() - start
    return {name: (cpu_seconds(pid) - before[name]) / elapsed for name, pid in pids.items()}
