"""What a process uses, as the kernel counts it."""

import os
import re
from pathlib import Path

from .process import Process


def resident_mib(process: Process) -> float:
    return _status_mib(process, "VmRSS")


def peak_resident_mib(process: Process) -> float:
    return _status_mib(process, "VmHWM")


def processor_s(process: Process) -> float:
    """Unlike time on the clock, this does not grow when the machine is busy."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = map(int, fields[11:13])
    return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")


def descriptors(process: Process) -> int:
    return len(list(Path(f"/proc/{process.pid}/fd").iterdir()))


def threads(process: Process) -> int:
    return len(list(Path(f"/proc/{process.pid}/task").iterdir()))


def _status_mib(process: Process, key: str) -> float:
    process.check()
    (kib,) = re.findall(rf"{key}:\s+(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    return int(kib) / 1024
