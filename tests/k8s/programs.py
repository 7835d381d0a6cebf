"""Finds the program that a manifest names, and the settings that it reads."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

from manifests import Overlay, Workload
from support.stack import CHECKOUT, neutral_environment

BIN_DIR = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
IMAGE_BIN_DIR = "/usr/bin"


def command(workload: Workload) -> tuple[Path, list[str]]:
    program, *arguments = workload.container["command"] + workload.container.get("args", [])
    return BIN_DIR / Path(program).relative_to(IMAGE_BIN_DIR), arguments


@cache
def known_variables(workload: Workload) -> set[str]:
    program, arguments = command(workload)
    text = subprocess.check_output(
        [program, *arguments, "--help"], env=neutral_environment(), text=True, timeout=60)
    found = re.findall(r"^  --.* (LOCKSTOCK_\w+)(\[_FILE\])?$", text, re.MULTILINE)
    # A secret's plain variable is left out, since a manifest must not use it.
    return {f"{name}_FILE" if is_secret else name for name, is_secret in found}


def settings(overlay: Overlay, workload: Workload) -> dict[str, str]:
    """The variables that the program reads, with a file's content in place of its path."""
    files = overlay.files(workload)
    return {name: files[value] if value.startswith("/") else value
            for name, value in overlay.environment(workload).items()
            if name in known_variables(workload)}
