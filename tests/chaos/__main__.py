"""Sets up a private stack, runs a trial on it, reports, and leaves nothing running."""

import asyncio
import gc
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from support import ports
from support.stack import ClusterStack, Stack

from . import options, report
from .cluster import Cluster
from .clustered.deployment import PARTS, Deployment
from .clustered.firewall import Firewall
from .clustered.trial import ClusterTrial
from .records import Violation
from .trial import Trial

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# Apart from the integration tests' ports.
BASE_PORTS = range(24_000, 25_000, ports.BLOCK_SIZE)
# Each fault may be waiting for a silent server.
THREADS = 32
PASSED, FAILED, INTERRUPTED = 0, 1, 130


class Run:
    def __init__(self) -> None:
        self._options = options.parse()
        self._began = time.monotonic()
        self._folder = Path(tempfile.mkdtemp(prefix="lockstock-chaos-"))
        self._trial: Trial | None = None
        self._cluster: Cluster | None = None
        self._is_interrupted = False

    def main(self) -> int:
        print(f"Seed {self._options.seed}, in {self._folder}")
        failure = ""
        with ExitStack() as cleanup:
            try:
                asyncio.run(self._start(cleanup))
            except (Exception, asyncio.CancelledError):
                failure = traceback.format_exc()
            finally:
                _ignore_signals()
        status = INTERRUPTED if self._is_interrupted else self._report(failure)
        if status == FAILED or self._options.keep:
            print(f"The logs, the faults and the data are in {self._folder}")
        else:
            shutil.rmtree(self._folder)
        return status

    async def _start(self, cleanup: ExitStack) -> None:
        self._cancel_on_signals()
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(THREADS))
        bin_dir = Path(os.environ["LOCKSTOCK_BIN_DIR"]).resolve()
        (log_dir := self._folder / "logs").mkdir()
        deploy = self._deploy_cluster if self._options.cluster else self._deploy_single_servers
        self._cluster = await deploy(cleanup, bin_dir, log_dir)
        cleanup.callback(self._cluster.close)
        self._trial = (ClusterTrial if self._options.cluster else Trial)(
            self._options, self._cluster)
        loop.add_signal_handler(signal.SIGUSR1, setattr, self._trial, "is_cut_short", True)
        await self._trial.run()

    async def _deploy_single_servers(
        self, cleanup: ExitStack, bin_dir: Path, log_dir: Path
    ) -> Cluster:
        ports.BASE_PORTS = BASE_PORTS
        stack = Stack(self._folder / "stack", cleanup.enter_context(ports.claim_block()), bin_dir)
        cleanup.callback(stack.down)
        await asyncio.to_thread(stack.up)
        return Cluster(stack, log_dir)

    async def _deploy_cluster(self, cleanup: ExitStack, bin_dir: Path, log_dir: Path) -> Cluster:
        # Before there is any other thread, which would stay in the machine's network.
        firewall = Firewall(PARTS, self._folder)
        os.environ["STACK_LAUNCHER"] = str(firewall.launcher)
        stack = ClusterStack(self._folder / "stack", BASE_PORTS[0], bin_dir)
        cleanup.callback(stack.down)
        await asyncio.to_thread(stack.up)
        await asyncio.to_thread(stack.stop_programs)
        return Deployment(stack, log_dir, firewall)

    def _cancel_on_signals(self) -> None:
        """An exception could strike between starting a process and noting it; this cannot."""
        def interrupt(number: int, frame: object) -> None:
            _ignore_signals()
            self._is_interrupted = True
            if task and not loop.is_closed():
                loop.call_soon_threadsafe(task.cancel)
            os.write(sys.stderr.fileno(), b"\nInterrupted; stopping everything\n")

        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        for number in ENDING_SIGNALS:
            signal.signal(number, interrupt)

    def _report(self, failure: str) -> int:
        trial, seed = self._trial, self._options.seed
        if not trial or not self._cluster:
            print(f"{failure}FAILED to start")
            return FAILED
        verdict, strikes = trial.verdict, trial.nemesis.strikes
        verdict.add(self._cluster.violations + trial.auditor.violations)
        if failure:
            verdict.add([Violation("unfinished", "the run", failure)])
        (self._folder / "faults.log").write_text("".join(
            f"{report.clock(each.began_ms)} {report.describe_strike(each)}\n" for each in strikes))
        for each in verdict.examples:
            print(f"\n{report.explain(each, verdict.cases.get(each.subject), strikes)}")
        phases = ", ".join(f"{name} {seconds:.0f} s" for name, seconds in trial.phases_s.items())
        print("", *trial.summary(), sep="\n")
        print(report.row("time", f"{time.monotonic() - self._began:.0f} s: {phases}"))
        if verdict.counts:
            print(report.row("FAILED", f"seed {seed}: {report.tally(verdict.counts)}"))
            return FAILED
        if trial.is_cut_short:
            print(report.row("CUT SHORT", f"seed {seed}: no violation so far"))
            return INTERRUPTED
        print(report.row("PASSED", f"seed {seed}"))
        return PASSED


def _ignore_signals() -> None:
    """Children inherit this, so a second Ctrl-C cannot cut the cleaning up short."""
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


if __name__ == "__main__":
    # The default would walk thousands of clients' live objects many times a second.
    gc.set_threshold(100_000, 20, 20)
    sys.exit(Run().main())
