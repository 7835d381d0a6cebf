"""Runs the tools that these tests need, and reads a program's --help."""

import re
import subprocess
from collections.abc import Collection
from pathlib import Path

from support.stack import neutral_environment

SERVERS = ("order", "stock", "release-worker", "gateway", "webhook")
PROGRAMS = ("lockstock", *(f"lockstock-{name}" for name in SERVERS))
# Long enough to download Debian, or to build, on a slow machine.
TIMEOUT_S = 1800


def run(*command: str | Path, cwd: Path | str = "/") -> str:
    """Returns what the command wrote to standard output, and insists that it succeeds."""
    result = subprocess.run(
        command, cwd=cwd, env=neutral_environment(), stdin=subprocess.DEVNULL,
        capture_output=True, text=True, errors="replace", timeout=TIMEOUT_S,
    )
    assert result.returncode == 0, f"{command}:\n{result.stdout[-4000:]}{result.stderr[-4000:]}"
    return result.stdout


def variables_in(text: str) -> set[str]:
    return set(re.findall(r"LOCKSTOCK_\w+", text))


def allowed_variables(help_text: str) -> set[str]:
    """A deployment must keep its secrets in files, so their plain variables are left out."""
    found = re.findall(r"^  --.* (LOCKSTOCK_\w+)(\[_FILE\])?$", help_text, re.MULTILINE)
    return {f"{name}_FILE" if is_secret else name for name, is_secret in found}


def check_variables(variables: Collection[str], help_text: str) -> None:
    """A program ignores a misspelt variable, so only its --help can show one up."""
    required = re.findall(r"(LOCKSTOCK_\w+).*\n.*\(required\)", help_text)
    unknown = set(variables) - allowed_variables(help_text)
    assert not unknown, f"unknown, or a secret that is not in a file: {unknown}"
    missing = set(required) - {name.removesuffix("_FILE") for name in variables}
    assert not missing, f"required: {missing}"
