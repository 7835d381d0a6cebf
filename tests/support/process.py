"""Runs one Lockstock program and watches its log."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .caps import Caps
from .stack import neutral_environment
from .waiting import PATIENCE_S, wait_until
from .wire import Body

# Without these, leaks and undefined behaviour would exit 0.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "abort_on_error=1:detect_leaks=1",
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "TSAN_OPTIONS": "halt_on_error=1",
}
SANITIZER_REPORT = re.compile(r"^.*(\w+Sanitizer|: runtime error: )", re.MULTILINE)


class Process:
    """`settings` are environment variables without the LOCKSTOCK_ prefix."""

    def __init__(
        self, program: Path, log_path: Path, settings: Mapping[str, str], flags: Sequence[str] = (),
        caps: Caps | None = None,
    ) -> None:
        self.program = program
        self.log_path = log_path
        self.settings = dict(settings)
        self._is_ending = False
        variables = {f"LOCKSTOCK_{name}": value for name, value in settings.items()}
        environment = SANITIZER_OPTIONS | neutral_environment() | variables
        if caps:
            environment["ASAN_OPTIONS"] += f":{caps.sanitizer_options()}"
        with log_path.open("wb") as log:
            self._child = subprocess.Popen(
                [str(program), *flags], env=environment,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            )
        if caps:
            caps.impose(program, self.pid)

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def records(self, message: str | None = None) -> list[Body]:
        whole_lines = self.log().split("\n")[:-1]
        records = [json.loads(line) for line in whole_lines if line.startswith("{")]
        return [record for record in records if message in (None, record["message"])]

    def wait_for_log(self, message: str, times: int = 1) -> None:
        def is_logged() -> bool:
            assert self.is_running, self._describe(f"exited before logging {message!r}")
            return len(self.records(message)) >= times

        wait_until(is_logged, f"{self.program.name} to log {message!r}")

    def signal(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def freeze(self) -> None:
        """Returns once every thread has stopped."""
        self.signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def thaw(self) -> None:
        self.signal(signal.SIGCONT)

    def kill(self) -> None:
        self.check()
        self._is_ending = True
        self._child.kill()
        self._child.wait()

    def terminate(self) -> None:
        """Asks the program to stop, without waiting for it."""
        if self.is_running and not self._is_ending:
            self._is_ending = True
            self.signal(signal.SIGTERM)
            self.signal(signal.SIGCONT)

    def wait(self) -> int:
        """Returns the status of a program that is expected to exit."""
        self._is_ending = True
        try:
            status = self._child.wait(PATIENCE_S)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(self._describe("did not exit")) from None
        self.check()
        return status

    def stop(self) -> None:
        """Ends the program with SIGTERM, and insists on a clean exit."""
        self.terminate()
        self.check()
        status = self.wait()
        assert status == 0, self._describe(f"exited with {status} after SIGTERM")

    def check(self) -> None:
        """Fails if a sanitizer has reported, or the program has died unasked."""
        log = self.log()
        if report := SANITIZER_REPORT.search(log):
            raise AssertionError(f"{self.log_path}:\n{log[report.start():][:6000]}")
        assert self._is_ending or self.is_running, self._describe(
            f"died with status {self._child.returncode}")

    def _describe(self, event: str) -> str:
        return f"{self.program.name} {event}; {self.log_path} ends:\n{self.log()[-4000:]}"
