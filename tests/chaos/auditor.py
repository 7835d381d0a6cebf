"""Runs `lockstock audit`, which must find no fault in a system that has none."""

import asyncio
import re
import subprocess
import time
from collections import Counter
from contextlib import suppress

from support.process import SANITIZER_OPTIONS, SANITIZER_REPORT
from support.stack import neutral_environment
from support.waiting import now_ms

from .cluster import DELAY, Cluster
from .records import Violation

CLEAN, UNREACHABLE = 0, 3
DURING = "during the faults"
FINDING = re.compile(r"; (--repair can put it right|a person must decide)$", re.MULTILINE)
LEAST_REST_S = 3
# An audit reads everything, so it rests in proportion, or it would take over a long run.
REST_FACTOR = 5


class Auditor:
    def __init__(self, cluster: Cluster, patience_s: float) -> None:
        self._patience_s = patience_s
        self._program = cluster.stack.bin_dir / "lockstock"
        settings = cluster.stack.settings | {
            "ORDER_URL": cluster.direct_urls("order"), "STOCK_URL": cluster.direct_urls("stock"),
            "DELAY": DELAY}
        self._environment = SANITIZER_OPTIONS | neutral_environment() | {
            f"LOCKSTOCK_{name}": value for name, value in settings.items()}
        # By when it ran, and its exit status.
        self.statuses: Counter[tuple[str, int]] = Counter()
        self.violations: list[Violation] = []

    @property
    def has_judged_faults(self) -> bool:
        return any(when == DURING and status != UNREACHABLE for when, status in self.statuses)

    async def keep_auditing(self) -> None:
        rest_s: float = LEAST_REST_S
        while True:
            await asyncio.sleep(rest_s)
            began = time.monotonic()
            await self.audit_under_faults()
            if self.has_judged_faults:
                rest_s = max(LEAST_REST_S, REST_FACTOR * (time.monotonic() - began))

    async def audit_under_faults(self) -> None:
        await self._audit(DURING, (CLEAN, UNREACHABLE))

    async def audit_at_rest(self) -> None:
        await self._audit("at the end", (CLEAN,))

    async def _audit(self, when: str, allowed: tuple[int, ...]) -> None:
        began_ms = now_ms()
        child = await asyncio.create_subprocess_exec(
            self._program, "audit", env=self._environment, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True)
        output = b"it did not finish in time"
        try:
            with suppress(TimeoutError):
                output, _ = await asyncio.wait_for(child.communicate(), self._patience_s)
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            status = await child.wait()
        self.statuses[when, status] += 1
        text = output.decode(errors="replace")
        # An audit that a fault cuts short exits 3, whatever it has printed by then.
        if status not in allowed or FINDING.search(text) or SANITIZER_REPORT.search(text):
            self.violations.append(Violation(
                "audit", when, f"exited with {status}:\n{text[:3000]}", (began_ms, now_ms())))
