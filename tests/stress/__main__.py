"""Measures an optimised build on a temporary stack. Exits 1 if a target is missed.

It builds in build/release, unless LOCKSTOCK_BIN_DIR names a folder of ready programs.
"""

import argparse
import os
import sys
from pathlib import Path

from support.caps import is_sanitized
from support.stack import CHECKOUT, lent_or_temporary_stack

from . import backlog, freeze, memory, migration, overload, soak, stalls, upgrade
from .build import build_programs
from .report import Report

MEASUREMENTS = {"overload": overload, "freeze": freeze, "backlog": backlog, "soak": soak,
                "stalls": stalls, "upgrade": upgrade, "migration": migration, "memory": memory}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/stress/run", description=__doc__)
    commands = parser.add_subparsers(dest="name", required=True)
    for name, module in MEASUREMENTS.items():
        module.add_options(commands.add_parser(
            name, help=module.__doc__, description=module.__doc__,
            formatter_class=argparse.ArgumentDefaultsHelpFormatter))
    return parser.parse_args()


def provide_programs() -> Path:
    if ready := os.environ.get("LOCKSTOCK_BIN_DIR"):
        return Path(ready).resolve()
    return build_programs(CHECKOUT, CHECKOUT / "build/release")


def main() -> bool:
    options = parse_arguments()
    bin_dir = provide_programs()
    if is_sanitized(bin_dir / "lockstock-order"):
        sys.exit(f"The programs in {bin_dir} have a sanitizer, which would distort every figure.")
    print(f"{options.name} on {os.cpu_count()} cores, at a load average of "
          f"{os.getloadavg()[0]:.1f} before the start")
    report = Report()
    with lent_or_temporary_stack(bin_dir) as stack:
        MEASUREMENTS[options.name].measure(stack, options, report)
    return report.conclude()


sys.exit(0 if main() else 1)
