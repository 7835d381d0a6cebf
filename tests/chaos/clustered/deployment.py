"""Two replicas of each service on a cluster's servers, each through the proxy of its number."""

import os
import re
from contextlib import suppress
from pathlib import Path
from signal import Signals

from support.stack import MARIADB_NODES, PROXIES, RABBITMQ_NODES, ClusterStack
from support.waiting import now_ms

from ..cluster import REPLICAS, Cluster
from ..records import Violation
from ..tasks import Work
from .brokers import Brokers
from .firewall import Firewall
from .galera import Galera

SERVERS = (*MARIADB_NODES, *RABBITMQ_NODES, *PROXIES)
PROGRAMS = tuple(f"{name}-{number}" for name in ("order", "stock", "worker") for number in REPLICAS)
PARTS = (*SERVERS, *PROGRAMS)

# By design, a joining node exits when its peer leaves, and counts on a supervisor to start it.
LOST_PEER = re.compile("State transfer cannot be completed, need to abort"
                       "|Will never receive state. Need to abort"
                       "|failed mariadb-backup/SST on donor"
                       "|Error during startup: .*{badrpc,nodedown}")
MOST_STARTS = 6


class Deployment(Cluster):
    servers = SERVERS
    stack: ClusterStack

    def __init__(self, stack: ClusterStack, log_dir: Path, firewall: Firewall) -> None:
        super().__init__(stack, log_dir)
        self._down: list[str] = []
        self.abandoned_joins = 0
        self.firewall = firewall
        self.galera = Galera(stack)
        self.brokers = Brokers(stack)

    def _lay_routes(self) -> None:
        """The firewall breaks the connections here, so none goes by the run's own proxies."""
        self.bypass_proxies()

    async def carry(self, work: Work) -> None:
        await work

    def is_whole(self) -> bool:
        return self.galera.is_whole() and self.brokers.is_whole()

    async def revive_servers(self) -> None:
        """Reports those that have died by themselves, and lets the run show what came of it."""
        for name in SERVERS:
            # To bring one node back, the stack may restart the others of its kind.
            is_meant = any(each[:-1] == name[:-1] for each in self._down)
            if not is_meant and not self.is_alive(name):
                self.kill(name)
                await self.start(name)

    def describe(self) -> str:
        members = {node: self.galera.members(node) for node in MARIADB_NODES}
        return f"the nodes count {members}; the brokers are whole: {self.brokers.is_whole()}"

    def signal(self, name: str, number: Signals) -> None:
        if name not in SERVERS or self.is_alive(name):
            super().signal(name, number)

    def kill(self, name: str) -> None:
        if name not in SERVERS:
            return super().kill(name)
        self._down.append(name)
        if self.is_alive(name):
            _kill_session(self.stack.pid(name))
        else:
            self._report_death(name)

    async def start(self, name: str) -> None:
        if name not in SERVERS:
            return await super().start(name)
        for starts_left in reversed(range(MOST_STARTS)):
            try:
                await self.restart_server(name)
                break
            except RuntimeError as error:
                if f"{name} exited" not in str(error) or not starts_left:
                    raise
                self._report_death(name)
        self._down.remove(name)

    def _report_death(self, name: str) -> None:
        log = self.stack.folder / f"{name}.log"
        last_life = re.split("Starting (?:MariaDB|RabbitMQ)", log.read_text(errors="replace"))[-1]
        if LOST_PEER.search(last_life):
            self.abandoned_joins += 1
            return
        errors = [line for line in last_life.splitlines() if "[error]" in line.lower()]
        self.violations.append(Violation("server-crash", name, "\n".join(
            [f"it has died by itself. The last errors in {log}:", *errors[-8:]]), (now_ms(),)))

    def _launcher(self, name: str) -> list[str]:
        return [str(self.firewall.launcher), name]

    def _configure(self, service: str, name: str) -> dict[str, str]:
        settings = super()._configure(service, name)
        for database in settings.keys() & {"ORDER_DB", "STOCK_DB"}:
            settings[database] = self.stack.url_at(database, name.replace(service, "proxy"))
        if service == "stock":
            settings["AMQP_MANAGEMENT_URL"] = self.stack.settings["AMQP_MANAGEMENT_URL"]
        return settings


def _kill_session(leader: int) -> None:
    """As when its machine dies. A joining node's scripts would live on, and keep their port."""
    os.kill(leader, Signals.SIGKILL)
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(ProcessLookupError):
            if os.getsid(pid) == leader:
                os.kill(pid, Signals.SIGKILL)
