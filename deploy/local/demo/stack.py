"""Controls a private stack through the `stack` script."""

import os
import shlex
import signal
from pathlib import Path

import programs
from programs import Settings
from waiting import Failure, check_signals, wait_until

SCRIPT = Path(__file__).resolve().parents[1] / "stack"


class Stack:
    def __init__(self, folder: Path, base_port: int, bin_dir: Path) -> None:
        self._folder = folder
        self._base_port = base_port
        self._bin_dir = bin_dir
        self._overrides: dict[str, Settings] = {}

    def start(self, name: str, **overrides: str) -> None:
        """A part that starts again keeps the overrides of its first start."""
        check_signals()
        self._run(["start", name], self._overrides.setdefault(name, overrides))

    def kill(self, name: str) -> None:
        os.kill(int((self._folder / f"{name}.pid").read_text()), signal.SIGKILL)

    def require_all_running(self) -> None:
        self._run(["status"], {})

    def down(self) -> None:
        self._run(["down"], {})

    def settings(self) -> Settings:
        exports = shlex.split((self._folder / "env").read_text())
        pairs = (word.split("=", 1) for word in exports if word.startswith(programs.PREFIX))
        return {name.removeprefix(programs.PREFIX): value for name, value in pairs}

    def log_of(self, name: str) -> Path:
        return self._folder / f"{name}.log"

    def wait_for_log(self, name: str, message: str) -> None:
        record = f'"message":"{message}"'.encode()
        wait_until(lambda: record in self.log_of(name).read_bytes(), f"{name} to log {message!r}")

    def _run(self, words: list[str], overrides: Settings) -> None:
        result = programs.run(
            [SCRIPT, *words, "--dir", self._folder, "--base-port", str(self._base_port)],
            {"BIN_DIR": str(self._bin_dir), **overrides},
        )
        if result.returncode != 0:
            raise Failure(f"stack {' '.join(words)}:\n{result.stdout}{result.stderr}".rstrip())
