"""Removes each safeguard in a scratch copy, and shows that a test then fails."""

import argparse
import sys
import tempfile
import textwrap
from pathlib import Path

from support.stack import CHECKOUT, Stack, temporary_stack

from .catalogue import CLUSTER_CONTROLS, CONTROLS, ClusterControl, Control
from .patch import StalePatch, patched_files
from .scratch import Scratch
from .trial import existing_tests, run_cluster_chaos, run_tests

ALL: list[Control | ClusterControl] = [*CONTROLS, *CLUSTER_CONTROLS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/controls/run", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="controls:\n" + "\n".join(f"  {each.name:24}{each.fault}" for each in ALL))
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="the controls; by default all but the cluster's, which need root")
    parser.add_argument("--check", action="store_true",
                        help="only check that the patches apply and that the tests exist")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {control.name for control in ALL}:
        parser.error(f"there is no control {', '.join(sorted(unknown))}")
    return arguments


def is_current(control: Control | ClusterControl, tests: set[str]) -> bool:
    try:
        patched_files(CHECKOUT, control.patches)
    except StalePatch as error:
        print(f"STALE   {control.name}: {error}")
        return False
    missing = set(control.tests) - tests if isinstance(control, Control) else set()
    for test in missing:
        print(f"STALE   {control.name}: there is no test {test}")
    return not missing


def passes_unpatched(stack: Stack, controls: list[Control]) -> bool:
    outcomes = run_tests(stack, (test for control in controls for test in control.tests))
    failed = {test: outcome for test, outcome in outcomes.items() if outcome.kind != "passed"}
    for test, outcome in failed.items():
        print(f"FAILED  {test}\n{textwrap.indent(outcome.message, ' ' * 8)}")
    print(f"With every safeguard, {len(outcomes) - len(failed)} of {len(outcomes)} tests pass.")
    return not failed


def is_caught(scratch: Scratch, stack: Stack, control: Control) -> bool:
    print(f"\n{control.name}: {control.fault}")
    with scratch.patched(control.patches):
        outcomes = run_tests(stack, control.tests, control.marker)
    misses = 0
    for test, symptom in control.tests.items():
        outcome = outcomes[test]
        if outcome.kind == "failure" and symptom in outcome.message:
            print(f"  caught  {test}\n          {outcome.message.splitlines()[0][:150]}")
        else:
            misses += 1
            print(f"  MISSED  {test}\n          wanted a failure with {symptom!r}, and got: "
                  f"{outcome.kind} {outcome.message}")
    return misses == 0


def is_caught_by_chaos(scratch: Scratch, control: ClusterControl) -> bool:
    print(f"\n{control.name}: {control.fault}")
    with scratch.patched(control.patches):
        verdict = run_cluster_chaos(scratch.bin_dir)
    is_found = verdict.startswith("FAILED seed") and bool({*control.checks} & {*verdict.split()})
    print(f"  {'caught' if is_found else 'MISSED'}  {verdict}")
    return is_found


def run_controls(controls: list[Control | ClusterControl]) -> bool:
    tested = [each for each in controls if isinstance(each, Control)]
    caught = 0
    with tempfile.TemporaryDirectory(prefix="lockstock-controls-") as folder:
        print("Building a scratch copy")
        scratch = Scratch(Path(folder))
        scratch.build()
        if tested:
            with temporary_stack(scratch.bin_dir) as stack:
                if not passes_unpatched(stack, tested):
                    return False
                caught = sum(is_caught(scratch, stack, control) for control in tested)
        caught += sum(is_caught_by_chaos(scratch, each) for each in controls
                      if isinstance(each, ClusterControl))
    print(f"\nThe tests caught {caught} of {len(controls)} removals.")
    return caught == len(controls)


def main() -> bool:
    arguments = parse_arguments()
    controls = [each for each in ALL if each.name in arguments.names] or [
        each for each in ALL if arguments.check or each in CONTROLS]
    tests = existing_tests()
    if [control for control in controls if not is_current(control, tests)]:
        print("Bring tests/controls/catalogue.py up to date.")
        return False
    print(f"The patches of {len(controls)} controls apply, and their tests exist.")
    return arguments.check or run_controls(controls)


sys.exit(0 if main() else 1)
