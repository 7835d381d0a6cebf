"""Finds the program that a manifest names, and the settings that it reads."""

import os
from functools import cache
from pathlib import Path

from manifests import Overlay, Workload
from support.commands import allowed_variables, run
from support.stack import CHECKOUT

BIN_DIR = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
IMAGE_BIN_DIR = "/usr/bin"


@cache
def known_variables(workload: Workload) -> set[str]:
    program, *arguments = workload.container["command"] + workload.container.get("args", [])
    return allowed_variables(
        run(BIN_DIR / Path(program).relative_to(IMAGE_BIN_DIR), *arguments, "--help"))


def settings(overlay: Overlay, workload: Workload) -> dict[str, str]:
    """The variables that the program reads, with a file's content in place of its path."""
    files = overlay.files(workload)
    return {name: files[value] if value.startswith("/") else value
            for name, value in overlay.environment(workload).items()
            if name in known_variables(workload)}
