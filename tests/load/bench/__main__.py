"""The benchmark's command line."""

import argparse
import os
import signal
import sys
import time
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from support.stack import CHECKOUT, SERVICES

from . import record
from .findings import Findings, markdown, target_table
from .pace import FULL, QUICK
from .parts import PARTS
from .rig import Options, Rig, sized_stack
from .watch import BrokenRun

PROGRAMS = ("lockstock", "lockstock-order", "lockstock-stock", "lockstock-release-worker",
            "lockstock-gateway", "lockstock-webhook", "lockstock-baseline")
FEWEST_ORDERS = 1000

EPILOGUE = """
LOCKSTOCK_BIN_DIR names a folder of ready programs, so that nothing is built.
The stack's data goes under TMPDIR, which should be on a real disk.
A missed target is printed as such. The exit status is 1 only if a run broke.
"""


def read_arguments() -> argparse.Namespace:
    parts = "".join(f"  {name:<12}{part.__doc__}\n" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        prog="tests/load/run", formatter_class=argparse.RawDescriptionHelpFormatter,
        description="Measures Lockstock beside other designs, on a private stack. All the parts\n"
                    "take about 35 minutes, and need the machine to themselves.",
        epilog=f"parts:\n{parts}{EPILOGUE}")
    parser.add_argument("parts", nargs="*", metavar="PART", help="what to run (default: all)")
    parser.add_argument("--quick", action="store_true", help="one short round, for a rough idea")
    parser.add_argument("--invoices", type=Path, nargs="+", default=[], metavar="FILE",
                        help="CSV files of real invoices (default: generated baskets)")
    parser.add_argument("--stored", type=int, metavar="N",
                        help="the larger number of orders in `stored` (default: 2,000,000)")
    parser.add_argument("--audited", type=int, metavar="N",
                        help="the orders in `audit` (default: 1,000,000)")
    parser.add_argument("--against", type=lambda text: Path(text).resolve(), metavar="DIR",
                        help="another build's programs, for `compare` and `audit`")
    parser.add_argument("--out", type=Path, default=CHECKOUT / "build/load/results", metavar="DIR",
                        help="for results.json and throughput.svg (default: build/load/results)")
    parser.add_argument("--base-port", type=int, metavar="N",
                        help="use ports N to N+149 (default: any that are free)")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"unknown PART {min(unknown)}; the parts are: {' '.join(PARTS)}")
    if absent := [path for path in arguments.invoices if not path.is_file()]:
        parser.error(f"--invoices: {absent[0]} is not a file")
    if any(size is not None and size < FEWEST_ORDERS
           for size in (arguments.stored, arguments.audited)):
        parser.error(f"--stored and --audited take at least {FEWEST_ORDERS}")
    arguments.bin_dir = Path(os.environ.get("LOCKSTOCK_BIN_DIR", "")).resolve()
    if missing := [name for name in PROGRAMS if not (arguments.bin_dir / name).exists()]:
        parser.error(f"{arguments.bin_dir} has no {missing[0]}")
    if arguments.against:
        if missing := [name for name in SERVICES
                       if not (arguments.against / f"lockstock-{name}").exists()]:
            parser.error(f"{arguments.against} has no lockstock-{missing[0]}")
    elif "compare" in arguments.parts:
        parser.error("`compare` needs --against DIR")
    if not arguments.parts:
        arguments.parts = [name for name in PARTS if arguments.against or name != "compare"]
    return arguments


def run_parts(rig: Rig, names: Sequence[str], folder: Path) -> list[str]:
    """Returns the names of those that broke."""
    machine = record.describe_machine(rig)
    print(f"The {rig.pace.name} benchmark, on {machine}")
    start = time.monotonic()
    findings: dict[str, Findings] = {}
    for name in names:
        print(f"\n== {name}, at {time.monotonic() - start:.0f} s", file=sys.stderr)
        try:
            found = findings[name] = PARTS[name](rig)
        except (BrokenRun, AssertionError, OSError):
            traceback.print_exc()
            continue
        for title, table in ({found.title: found.table} | found.more_tables).items():
            print(f"\n{title}\n\n{markdown(table)}")
        # After each part, so that a later one that is interrupted loses nothing.
        record.save(folder, rig, machine, findings)
    targets = [target for each in findings.values() for target in each.targets]
    print(f"\nTargets\n\n{markdown(target_table(targets))}\n")
    print(f"{sum(target.is_met for target in targets)} of {len(targets)} targets are met.")
    return [name for name in names if name not in findings]


def main() -> int:
    arguments = read_arguments()
    names = [name for name in PARTS if name in arguments.parts]
    arguments.out.mkdir(parents=True, exist_ok=True)
    # So that the stack is taken down.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    pace = QUICK if arguments.quick else FULL
    pace = replace(pace, stored_orders=arguments.stored or pace.stored_orders,
                   audited_orders=arguments.audited or pace.audited_orders)
    options = Options(arguments.against, arguments.invoices, arguments.base_port)
    start = time.monotonic()
    try:
        with sized_stack(arguments.bin_dir, arguments.base_port) as stack:
            broken = run_parts(Rig(stack, pace, options), names, arguments.out)
    except KeyboardInterrupt:
        return 130
    print(f"It took {time.monotonic() - start:.0f} s. The results are in {arguments.out}")
    if broken:
        print(f"These parts broke: {' '.join(broken)}", file=sys.stderr)
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
