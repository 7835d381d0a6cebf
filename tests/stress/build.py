"""Optimised builds."""

import subprocess
import sys
from pathlib import Path

from support.stack import CHECKOUT, SERVICES


def build_programs(source: Path, folder: Path, *extras: str) -> Path:
    """Returns the folder that has the programs."""
    print(f"Building in {folder}")
    commands: list[list[str | Path]] = [
        [CHECKOUT / "deploy/local/install-deps", "build", "servers"],
        ["cmake", "-G", "Ninja", "-S", source, "-B", folder, "-DCMAKE_BUILD_TYPE=RelWithDebInfo"],
        ["cmake", "--build", folder, "--target", "lockstock",
         *(f"lockstock-{name}" for name in (*SERVICES, "gateway", *extras))],
    ]
    for command in commands:
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            sys.exit(f"The build failed:\n{result.stdout[-4000:]}{result.stderr}")
    return folder / "bin"
