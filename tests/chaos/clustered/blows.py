"""How each fault is dealt and healed, and how it shows that the cluster has felt it."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from support.stack import MARIADB_NODES, PROXIES, RABBITMQ_NODES

from ..plan import Fault
from .deployment import PARTS, SERVERS, Deployment

# Blocks, and tells whether the fault has had its effect.
Proof = Callable[[], bool]

POLL_S = 0.25
PROOF_PATIENCE_S = 25
LAG_S, LAG_REST_S = 0.7, 0.5


async def is_proved(proof: Proof, patience_s: float = PROOF_PATIENCE_S) -> bool:
    deadline = asyncio.get_running_loop().time() + patience_s
    while not await asyncio.to_thread(proof):
        if asyncio.get_running_loop().time() > deadline:
            return False
        await asyncio.sleep(POLL_S)
    return True


class Blows:
    def __init__(self, cluster: Deployment) -> None:
        self._cluster = cluster
        self._galera = cluster.galera

    def find_targets(self, fault: Fault) -> list[str]:
        """Blocks. Empty while nobody has the role."""
        if fault.aim.startswith("all"):
            return [*MARIADB_NODES, *(RABBITMQ_NODES if fault.aim == "all nodes" else ())]
        if fault.target in PARTS:
            return [fault.target]
        is_broker = fault.aim in ("leader", "follower")
        if not (chief := self._cluster.brokers.leader() if is_broker else self._galera.writer()):
            return []
        rest = [each for each in (RABBITMQ_NODES if is_broker else MARIADB_NODES) if each != chief]
        if fault.action == "two-writers":
            # Any other writer is about to be replaced by the first.
            return [PROXIES[fault.roll < 0.5], chief, rest[0]] if chief == MARIADB_NODES[0] else []
        if fault.aim in ("standby", "follower"):
            return [rest[fault.roll < 0.5]]
        return [chief, rest[0]] if "heir" in fault.aim else [chief]

    def deal(self, fault: Fault) -> AbstractAsyncContextManager[Proof]:
        """The fault lasts as long as the context. Its target is what `find_targets` gave."""
        names = fault.target.split("+")
        match fault.action:
            case "kill" if "heir" in fault.aim:
                return self._kill_ahead_of_heir(*names)
            case "kill":
                return self._kill(names)
            case "freeze":
                return self._freeze(fault.target)
            case "partition":
                # The run must still reach a server, to hear that it is alone.
                return self._partition(fault.target, PARTS if fault.target in SERVERS else ())
            case "cut-from-peers":
                return self._partition(fault.target, MARIADB_NODES)
        return self._divide_proxies(*names, is_lagging=fault.aim == "one lagging")

    @asynccontextmanager
    async def _kill(self, names: list[str]) -> AsyncIterator[Proof]:
        cluster = self._cluster
        for name in names:
            cluster.kill(name)
        yield lambda: self._is_replaced(names[0])
        for name in names:
            await cluster.start(name)

    @asynccontextmanager
    async def _freeze(self, name: str) -> AsyncIterator[Proof]:
        self._cluster.signal(name, signal.SIGSTOP)
        try:
            yield lambda: self._is_replaced(name)
        finally:
            self._cluster.signal(name, signal.SIGCONT)

    @asynccontextmanager
    async def _partition(self, name: str, others: tuple[str, ...]) -> AsyncIterator[Proof]:
        async with self._cluster.firewall.cut(name, others) as cut:
            if name in MARIADB_NODES:
                yield lambda: self._galera.has_left_primary(name) and cut.has_dropped()
            else:
                yield lambda: self._is_replaced(name) and cut.has_dropped()

    @asynccontextmanager
    async def _divide_proxies(
        self, proxy: str, first: str, second: str, is_lagging: bool
    ) -> AsyncIterator[Proof]:
        """One proxy cannot reach the writer, and so turns to the next node."""
        galera, lags = self._galera, 0
        commits: dict[str, int] = {}

        def have_both_written() -> bool:
            if not commits:
                if set(map(galera.node_behind, PROXIES)) == {first, second}:
                    counts = {node: galera.own_commits(node) for node in (first, second)}
                    if all(counts.values()):
                        commits.update(counts)
                return False
            return all(before < galera.own_commits(node) for node, before in commits.items())

        async def lag_again_and_again() -> None:
            nonlocal lags
            while not is_over:
                await asyncio.sleep(LAG_REST_S)
                if commits:
                    async with self._lag(second) as is_held:
                        await asyncio.sleep(LAG_S)
                        lags += is_held

        is_over = not is_lagging
        # Since an earlier failover, the other proxy's connections may still be on the second node.
        [other], cut = set(PROXIES) - {proxy}, self._cluster.firewall.cut
        async with cut(proxy, [first]), cut(other, [second]), asyncio.TaskGroup() as tasks:
            tasks.create_task(lag_again_and_again())
            yield lambda: have_both_written() and (lags >= 2 or not is_lagging)
            is_over = True

    @asynccontextmanager
    async def _kill_ahead_of_heir(self, writer: str, heir: str) -> AsyncIterator[Proof]:
        """The next node takes over before it has applied the writer's last commits."""
        async with AsyncExitStack() as death:
            async with self._lag(heir) as is_held:
                await asyncio.sleep(LAG_S)
                await death.enter_async_context(self._kill([writer]))
                has_switched = await is_proved(lambda: self._galera.writer() not in ("", writer))
                await asyncio.sleep(LAG_S)
            yield lambda: is_held and has_switched

    @asynccontextmanager
    async def _lag(self, node: str) -> AsyncIterator[bool]:
        lock = await asyncio.to_thread(self._galera.hold_back, node)
        try:
            yield lock is not None
        finally:
            if lock:
                lock.close()

    def _is_replaced(self, name: str) -> bool:
        """The others of its kind go on without it. Proxies and programs have no say in that."""
        if name in MARIADB_NODES:
            writers = set(map(self._galera.node_behind, PROXIES))
            return not writers & {"", name} and self._galera.members(writers.pop()) == 2
        return name not in RABBITMQ_NODES or self._cluster.brokers.go_on_without(name)
