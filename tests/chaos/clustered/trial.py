"""One run on a cluster."""

import asyncio
from collections.abc import Iterator

from .. import report
from ..crowd import Crowd
from ..trial import Trial
from . import deck
from .deployment import Deployment
from .nemesis import ClusterNemesis
from .regular import Regular


class ClusterTrial(Trial):
    _cluster: Deployment
    nemesis: ClusterNemesis

    async def run(self) -> None:
        try:
            await super().run()
        finally:
            self.verdict.add(self.nemesis.violations)
        with self._phase("comparing"):
            self.verdict.add(await asyncio.to_thread(list, self._cluster.galera.compare_nodes()))

    def summary(self) -> Iterator[str]:
        yield from super().summary()
        yield report.row("joins", f"{self._cluster.abandoned_joins} began again, for a lost peer")
        yield report.row("gaps", "the longest waits for an order: during a lone fault / healing")
        for kind, (lasting_ms, healing_ms) in sorted(self.nemesis.gaps.items()):
            yield report.row("", f"{kind:<24}{lasting_ms / 1000:5.1f} /{healing_ms / 1000:5.1f} s")

    def _gather_crowd(self) -> Crowd:
        # The six servers need the machine too, and the gaps should not be time spent in a queue.
        return Crowd(least=100, most=600, wanted_latency_ms=300)

    def _summon_nemesis(self) -> ClusterNemesis:
        self._regular = Regular([orders for orders, _ in self._replicas], self.logbook)
        decks = (deck.SHORT_LONE, deck.SHORT_STORM) if self._options.short else (
            deck.LONE, deck.STORM)
        return ClusterNemesis(self._cluster, self._dice("faults"), *decks, self._regular)

    async def _rage(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._regular.keep_ordering(self._order_numbers))
            await self.nemesis.strike_alone_then_rage(lambda: self._crowd.is_dismissed)
            self._regular.leave()
