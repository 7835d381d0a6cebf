"""Runs named integration tests, and tells how each ended."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from xml.etree import ElementTree

from support.stack import CHECKOUT, Stack

# Some tests fail by waiting in vain. The unpatched run shows that this is long enough to pass.
PATIENCE_S = "15"


@dataclass(frozen=True)
class Outcome:
    # "passed"; "failure" in the test itself; or "error" around it, such as a service that crashed.
    kind: str
    message: str = ""


def existing_tests() -> set[str]:
    return set(_pytest(["--collect-only"], {}).splitlines())


def run_tests(stack: Stack, tests: Iterable[str], marker: str = "") -> dict[str, Outcome]:
    tests = list(dict.fromkeys(tests))
    variables = {"LOCKSTOCK_BIN_DIR": str(stack.bin_dir),
                 "TEST_STACK": f"{stack.base_port}:{stack.folder}"}
    with tempfile.NamedTemporaryFile(suffix=".xml") as report:
        output = _pytest([f"--junitxml={report.name}", "-m", marker, *tests], variables)
        cases = ElementTree.fromstring(report.read() or b"<empty/>").iter("testcase")
    outcomes = {test: Outcome("error", f"it did not run; is it marked?\n{output}")
                for test in tests}
    # An error in the teardown comes after the test's own result, and replaces it.
    for case in cases:
        trouble = next((each for each in case if each.tag in ("failure", "error", "skipped")), None)
        outcomes[f"{case.get('classname')}.py::{case.get('name')}"] = (
            Outcome("passed") if trouble is None
            else Outcome(trouble.tag, trouble.get("message", "")))
    return outcomes


def _pytest(arguments: list[str], variables: Mapping[str, str]) -> str:
    environment = {"TEST_PATIENCE_S": PATIENCE_S, **os.environ, "PYTEST_ADDOPTS": "", **variables}
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *arguments], cwd=CHECKOUT / "tests/integration",
        env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    ).stdout
