"""Deals a cluster's faults: first each kind alone, timing the failover, and then many at once."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from itertools import islice
from random import Random
from typing import NamedTuple

from support.stack import MARIADB_NODES
from support.waiting import now_ms

from .. import plan
from ..nemesis import Nemesis
from ..plan import Card, Fault
from ..records import Violation
from .blows import POLL_S, Blows, is_proved
from .deployment import PROGRAMS, Deployment
from .regular import Regular

LONGEST_GAP_MS = 10_000
# A lone fault lasts at least this long, and until so many orders have followed the failover.
LEAST_LONE_MS, STEADY_ORDERS = 4000, 4
SERVICE_PATIENCE_MS = 30_000
WHOLE_PATIENCE_MS = 180_000
STORM_FAULTS_PER_S = 0.7
SEIZE_REST_S = 0.5
# Among other faults some cannot bite, as when there is no majority to go on.
STORM_PATIENCE_S = 15
# A node that needs a whole copy would never get it if faults kept hitting its donor.
LONGEST_SIEGE_MS = 20_000


class Gap(NamedTuple):
    """The longest waits for an order, while a lone fault lasted and while it was healed."""

    lasting_ms: int
    healing_ms: int


class ClusterNemesis(Nemesis):
    _cluster: Deployment

    def __init__(
        self, cluster: Deployment, dice: Random, lone: Sequence[Card], storm: Mapping[Card, int],
        regular: Regular,
    ) -> None:
        self._lone = list(islice(plan.draw(dice, dict.fromkeys(lone, 1)), len(lone)))
        super().__init__(cluster, plan.draw(dice, storm), [*lone, *storm])
        self._blows = Blows(cluster)
        self._regular = regular
        # The stack starts one server at a time, and none should lie dead in that queue.
        self._stack_lock = asyncio.Lock()
        self._dealt_kinds: list[str] = []
        self._galera_synced_ms = 0
        self.gaps: dict[str, Gap] = {}
        self.violations: list[Violation] = []

    async def strike_alone_then_rage(self, is_over: Callable[[], bool]) -> None:
        # No kind is ticked off before it has had its turn alone.
        self.untried_kinds.add("the lone faults")
        await self._await_ripe_broker()
        await self._await_recovery()
        for fault in self._lone:
            if not is_over():
                await self._strike_alone(fault)
        self.untried_kinds.remove("the lone faults")
        hits, began = self.hits, time.monotonic()
        await self.rage(lambda: hits + (time.monotonic() - began) * STORM_FAULTS_PER_S, is_over)
        await self._await_recovery()

    async def _strike_alone(self, fault: Fault) -> None:
        async def inflict() -> bool:
            nonlocal healed_ms
            async with self._blows.deal(fault) as proof:
                has_hit = await is_proved(proof)
                await asyncio.sleep((began_ms + LEAST_LONE_MS - now_ms()) / 1000)
                is_served = await self._await_service()
                healed_ms = self._regular.last_served_ms if is_served else now_ms()
            return has_hit

        while not (names := await asyncio.to_thread(self._blows.find_targets, fault)):
            await self._await_recovery()
        fault = fault._replace(target="+".join(names))
        began_ms = healed_ms = now_ms()
        strike = await self._log(fault, inflict())
        await self._await_recovery()
        wait_ms = self._regular.longest_wait_ms
        gap = self.gaps[fault.kind] = Gap(
            wait_ms(began_ms, healed_ms), wait_ms(healed_ms, now_ms()))
        print(f"Alone, {fault.kind}: no order for {gap.lasting_ms / 1000:.1f} s, "
              f"and for {gap.healing_ms / 1000:.1f} s as it healed")
        if not strike.has_hit:
            self.violations.append(Violation(
                "no-failover", fault.kind, f"{fault.target} was not replaced", (began_ms,)))
        if max(gap) > LONGEST_GAP_MS:
            self.violations.append(Violation(
                "slow-failover", fault.kind, f"no order was taken for {max(gap):,} ms",
                (began_ms, healed_ms)))

    async def _await_service(self) -> bool:
        began_ms = now_ms()
        while self._regular.orders_since(began_ms) < STEADY_ORDERS:
            if now_ms() > began_ms + SERVICE_PATIENCE_MS:
                return False
            await asyncio.sleep(POLL_S)
        return True

    async def _await_recovery(self) -> None:
        deadline_ms = now_ms() + WHOLE_PATIENCE_MS
        while not await asyncio.to_thread(self._cluster.is_whole):
            if now_ms() > deadline_ms:
                raise RuntimeError(f"the cluster does not become whole: {self._cluster.describe()}")
            await self._cluster.revive_servers()
            await asyncio.sleep(POLL_S)
        await self._await_service()

    def _is_too_soon(self, fault: Fault) -> bool:
        """Faults that wait for a slow restart must not pile up."""
        return fault.kind in self._dealt_kinds

    async def _strike(self, fault: Fault, is_over: Callable[[], bool]) -> None:
        self._dealt_kinds.append(fault.kind)
        async with AsyncExitStack() as held:
            # While it waits, other kinds take its place.
            self._unfinished -= 1
            if fault.action == "kill" and fault.target not in PROGRAMS:
                await held.enter_async_context(self._stack_lock)
            while not is_over() and not (names := await self._seize(fault, held)):
                await asyncio.sleep(SEIZE_REST_S)
            self._unfinished += 1
            if not is_over():
                aimed = fault._replace(target="+".join(names))
                await self._log(aimed, self._inflict(aimed))
        self._dealt_kinds.remove(fault.kind)
        self._unfinished -= 1

    async def _seize(self, fault: Fault, held: AsyncExitStack) -> list[str]:
        """A role may move on, so a fault that is aimed at one does not queue for its holder."""
        await self._cluster.revive_servers()
        names = await asyncio.to_thread(self._blows.find_targets, fault)
        if set(names) & set(MARIADB_NODES) and await self._must_spare_galera():
            return []
        has_role = fault.target not in names and not fault.aim.startswith("all")
        if has_role and any(self._locks[name].locked() for name in names):
            return []
        for name in names:
            await held.enter_async_context(self._locks[name])
        return names

    async def _must_spare_galera(self) -> bool:
        if await asyncio.to_thread(self._cluster.galera.are_all_synced):
            self._galera_synced_ms = now_ms()
        return now_ms() > self._galera_synced_ms + LONGEST_SIEGE_MS

    async def _inflict(self, fault: Fault) -> bool:
        async with self._blows.deal(fault) as proof:
            await asyncio.sleep(fault.length_s)
            # A signal cannot miss.
            is_signal = fault.action in ("kill", "freeze") and "heir" not in fault.aim
            return is_signal or await is_proved(proof, STORM_PATIENCE_S)
