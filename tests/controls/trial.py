"""Runs named integration tests or the chaos run, and tells how each ended."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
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


def run_cluster_chaos(bin_dir: Path) -> str:
    """Returns the summary's last row, which names the checks that failed."""
    with tempfile.TemporaryDirectory(prefix="lockstock-") as folder:
        output = subprocess.run(
            [CHECKOUT / "tests/chaos/run", "--cluster", "--short"],
            env=os.environ | {"LOCKSTOCK_BIN_DIR": str(bin_dir), "TMPDIR": folder},
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        ).stdout
    verdict = re.search(r"^(PASSED|FAILED)  .*(\n .*)*", output, re.MULTILINE)
    return " ".join(verdict[0].split()) if verdict else output[-2000:]


def _pytest(arguments: list[str], variables: Mapping[str, str]) -> str:
    environment = {"TEST_PATIENCE_S": PATIENCE_S, **os.environ, "PYTEST_ADDOPTS": "", **variables}
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *arguments], cwd=CHECKOUT / "tests/integration",
        env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
    ).stdout
