"""Runs other programs, out of reach of the terminal's signals and of the caller's settings."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from waiting import PATIENCE_S, Failure

# Environment variables, without their LOCKSTOCK_ prefix.
Settings = Mapping[str, str]
Command = Sequence[str | Path]

PREFIX = "LOCKSTOCK_"
# The caller's other settings could name a real shop.
INHERITED = {"LOCKSTOCK_RABBITMQ"}


def run(
    command: Command, settings: Settings, timeout_s: float | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, env=_environment(settings), stdin=subprocess.DEVNULL, capture_output=True,
            text=True, errors="replace", timeout=timeout_s, start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(error) from error


@contextmanager
def running(command: Command, settings: Settings, log: Path) -> Iterator[None]:
    try:
        with log.open("wb") as output:
            child = subprocess.Popen(
                command, env=_environment(settings), stdin=subprocess.DEVNULL, stdout=output,
                stderr=output, start_new_session=True,
            )
    except OSError as error:
        raise Failure(error) from error
    try:
        yield
    finally:
        child.terminate()
        try:
            child.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def _environment(settings: Settings) -> dict[str, str]:
    inherited = {
        name: value for name, value in os.environ.items()
        if name in INHERITED or not name.startswith(PREFIX)
    }
    return inherited | {PREFIX + name: value for name, value in settings.items()}
