"""Writes the results to files."""

import json
import os
import platform
import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from . import plot
from .findings import Findings
from .rig import Rig


def describe_machine(rig: Rig) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    version = rig.database.query("SELECT VERSION()")[0][0].partition("-")[0]
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()},"
            f" {memory_gib:.0f} GiB, MariaDB {version}")


def save(folder: Path, rig: Rig, machine: str, findings: Mapping[str, Findings]) -> None:
    results = {
        "machine": machine,
        "pace": asdict(rig.pace),
        "parts": {name: asdict(each) for name, each in findings.items()},
        "measurements": [asdict(run) for run in rig.measurements],
    }
    # JSON has no NaN.
    results = json.loads(json.dumps(results), parse_constant=lambda _: None)
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    if curves := [curve for each in findings.values() for curve in each.curves]:
        (folder / "throughput.svg").write_text(plot.draw(curves, machine))
