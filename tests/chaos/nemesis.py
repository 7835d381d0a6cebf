"""Inflicts the planned faults, heals each one, and logs them."""

import asyncio
import math
import signal
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass

from support.waiting import now_ms

from . import mischief
from .cluster import SERVERS, Cluster
from .plan import Card, Fault
from .records import CHANGE_PREFIX, ORDER_PREFIX

TICK_S = 0.02
MOST_AT_ONCE = 12
# RabbitMQ loses confirmed messages if it is killed just after a quorum queue is first declared.
BROKER_GRACE_S = 10.0


@dataclass
class Strike:
    fault: Fault
    began_ms: int
    ended_ms: int = 0
    has_hit: bool = False


class Nemesis:
    def __init__(self, cluster: Cluster, plan: Iterator[Fault], cards: Iterable[Card]) -> None:
        self._cluster = cluster
        self._plan = plan
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unfinished = 0
        self._broker_ripe_ms = now_ms() + BROKER_GRACE_S * 1000
        self._spared_until_ms: dict[str, float] = {}
        self.strikes: list[Strike] = []
        self.hits = 0
        self.untried_kinds = set(map(" ".join, cards))

    async def rage(self, faults_due: Callable[[], float], is_over: Callable[[], bool]) -> None:
        """Returns once every fault has been healed."""
        async with asyncio.TaskGroup() as strikes:
            for fault in self._plan:
                while not is_over() and (
                        self._unfinished >= MOST_AT_ONCE
                        or faults_due() < self.hits + self._unfinished + 1 - fault.lead):
                    await asyncio.sleep(TICK_S)
                if is_over():
                    return
                if fault.kind not in self.untried_kinds and self._is_too_soon(fault):
                    await asyncio.sleep(TICK_S)
                    continue
                self._unfinished += 1
                strikes.create_task(self._strike(fault, is_over))

    def _is_too_soon(self, fault: Fault) -> bool:
        """A server that is slow to restart would otherwise be down for most of the run."""
        return fault.action == "kill" and any(
            now_ms() < self._spared_until_ms.get(name, 0) for name in fault.target.split("+"))

    async def _strike(self, fault: Fault, is_over: Callable[[], bool]) -> None:
        if fault.action == "kill" and "rabbitmq" in fault.target:
            await self._await_ripe_broker()
        async with AsyncExitStack() as held:
            for name in _needs(fault):
                await held.enter_async_context(self._locks[name])
            if not is_over():
                await self._log(fault, self._inflict(fault))
        self._unfinished -= 1

    async def _await_ripe_broker(self) -> None:
        await asyncio.sleep((self._broker_ripe_ms - now_ms()) / 1000)

    async def _log(self, fault: Fault, infliction: Awaitable[bool]) -> Strike:
        self.strikes.append(strike := Strike(fault, now_ms()))
        strike.has_hit = await infliction
        strike.ended_ms = now_ms()
        if strike.has_hit:
            self.hits += 1
            self.untried_kinds.discard(fault.kind)
        return strike

    async def _inflict(self, fault: Fault) -> bool:
        inflict, target, length_s = self._cluster.network.inflict, fault.target, fault.length_s
        amqp_url = self._cluster.stack.settings["AMQP_URL"]
        match fault.action:
            case "kill" if target.startswith(SERVERS):
                await self._kill_servers(target.split("+"))
            case "kill":
                self._cluster.kill(target)
                await asyncio.sleep(length_s)
                await self._cluster.start(target)
            case "freeze":
                await self._freeze(target, length_s)
            case "cut":
                return await inflict(target, "cut", length_s)
            case "delay":
                return await inflict(target, "delay", length_s, length_s * fault.roll)
            case "half-open":
                return await inflict(target, "half_open", length_s, fault.roll < 0.5)
            case "lose-commit":
                is_change = "stock" in target and fault.roll < 0.4
                return await inflict(
                    target, "lose_commit", CHANGE_PREFIX if is_change else ORDER_PREFIX)
            case "duplicate":
                return await _meddle(mischief.duplicate, amqp_url, min(length_s, 1))
            case "purge":
                return await _meddle(mischief.purge, amqp_url, target)
        return True

    async def _kill_servers(self, names: list[str]) -> None:
        killed_ms = now_ms()
        for name in names:
            self._cluster.signal(name, signal.SIGKILL)
            self._spared_until_ms[name] = math.inf
        for name in names:
            await self._cluster.restart_server(name)
            self._spared_until_ms[name] = now_ms() + (now_ms() - killed_ms)

    async def _freeze(self, name: str, length_s: float) -> None:
        self._cluster.signal(name, signal.SIGSTOP)
        try:
            await asyncio.sleep(length_s)
        finally:
            self._cluster.signal(name, signal.SIGCONT)


async def _meddle(action: Callable[..., bool], *arguments: object) -> bool:
    """A broker that has just restarted may refuse, which is no fault of the services."""
    try:
        return await asyncio.to_thread(action, *arguments)
    except mischief.BROKER_ERRORS:
        return False


def _needs(fault: Fault) -> list[str]:
    """What a fault must have to itself, in one fixed order."""
    if fault.action == "kill" and fault.target.startswith(SERVERS):
        # The stack starts one server at a time, and MariaDB should not lie dead in that queue.
        return ["stack", *fault.target.split("+")]
    return ["rabbitmq" if fault.action in ("duplicate", "purge") else fault.target]
