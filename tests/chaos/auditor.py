"""Runs `lockstock audit`, which must find no fault in a system that has none."""

import asyncio
import subprocess
import time
from collections import Counter
from contextlib import suppress

from support.process import SANITIZER_OPTIONS, SANITIZER_REPORT
from support.stack import neutral_environment
from support.waiting import now_ms

from .cluster import Cluster
from .records import Violation

CLEAN, UNREACHABLE = 0, 3
PATIENCE_S = 600
LEAST_REST_S = 3
# An audit reads everything, so it rests in proportion, or it would take over a long run.
REST_FACTOR = 5


class Auditor:
    def __init__(self, cluster: Cluster) -> None:
        self._program = cluster.stack.bin_dir / "lockstock"
        settings = cluster.stack.settings | {
            "ORDER_URL": cluster.direct_urls("order"), "STOCK_URL": cluster.direct_urls("stock")}
        self._environment = SANITIZER_OPTIONS | neutral_environment() | {
            f"LOCKSTOCK_{name}": value for name, value in settings.items()}
        self.is_available = self._program.exists() and b"audit" in subprocess.run(
            [self._program, "--help"], env=self._environment, capture_output=True).stdout
        self.statuses: Counter[int] = Counter()
        self.violations: list[Violation] = []

    async def keep_auditing(self) -> None:
        rest_s: float = LEAST_REST_S
        while self.is_available:
            await asyncio.sleep(rest_s)
            began = time.monotonic()
            await self._audit("during the faults", (CLEAN, UNREACHABLE))
            rest_s = max(LEAST_REST_S, REST_FACTOR * (time.monotonic() - began))

    async def audit_at_rest(self) -> None:
        if self.is_available:
            await self._audit("at the end", (CLEAN,))

    async def _audit(self, when: str, allowed: tuple[int, ...]) -> None:
        began_ms = now_ms()
        child = await asyncio.create_subprocess_exec(
            self._program, "audit", env=self._environment, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True)
        try:
            output, _ = await asyncio.wait_for(child.communicate(), PATIENCE_S)
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            status = await child.wait()
        self.statuses[status] += 1
        text = output.decode(errors="replace")
        if status not in allowed or SANITIZER_REPORT.search(text):
            self.violations.append(Violation(
                "audit", when, f"exited with {status}:\n{text[:3000]}", (began_ms, now_ms())))
