"""Asks the Galera nodes and the proxies how they stand. Every call blocks, but not for long."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import pymysql  # type: ignore[import]

from support.database import Database, database_name
from support.stack import MARIADB_NODES, PROXIES, ClusterStack

from ..records import Violation

TIMEOUT_S = 1
LOCK_TIMEOUT_S = 3


class Galera:
    def __init__(self, stack: ClusterStack) -> None:
        self._stack = stack

    def node_behind(self, proxy: str) -> str:
        """Empty if there is none, or it is silent."""
        return self._show(proxy, "VARIABLES LIKE 'wsrep_node_name'").get("wsrep_node_name", "")

    def writer(self) -> str:
        return next(filter(None, map(self.node_behind, PROXIES)), "")

    def members(self, node: str) -> int:
        """Of the primary component, or 0 if the node is not synced with it."""
        status = self._status(node)
        is_synced = status.get("wsrep_local_state_comment") == "Synced"
        return int(status["wsrep_cluster_size"]) if is_synced else 0

    def has_left_primary(self, node: str) -> bool:
        """By its own account."""
        return self._status(node).get("wsrep_cluster_status", "Primary") != "Primary"

    def own_commits(self, node: str) -> int:
        """0 also if it is silent."""
        return int(self._status(node).get("wsrep_local_commits", 0))

    def are_all_synced(self) -> bool:
        return all(self.members(node) == len(MARIADB_NODES) for node in MARIADB_NODES)

    def is_whole(self) -> bool:
        return self.are_all_synced() and all(
            self.node_behind(proxy) == MARIADB_NODES[0] for proxy in PROXIES)

    def hold_back(self, node: str) -> Any:
        """Until the returned connection closes, the node applies nothing, and the others do not
        wait for it. None if it could not be locked."""
        with suppress(pymysql.MySQLError):
            connection = self._connect(node, LOCK_TIMEOUT_S)
            try:
                connection.query("FLUSH TABLES WITH READ LOCK")
                return connection
            except pymysql.MySQLError:
                connection.close()
        return None

    def compare_nodes(self) -> Iterator[Violation]:
        """Nothing may be writing."""
        first, *others = map(self._checksums, MARIADB_NODES)
        for node, sums in zip(MARIADB_NODES[1:], others):
            if unlike := {table for table, _ in first.items() ^ sums.items()}:
                yield Violation("diverged", node, f"it differs from {MARIADB_NODES[0]} in "
                                                  f"{', '.join(sorted(unlike))}")

    def _checksums(self, node: str) -> dict[str, int]:
        names = [database_name(self._stack.settings[each]) for each in ("ORDER_DB", "STOCK_DB")]
        with Database(self._stack.url_at("ADMIN_DB", node)).connect() as connection:
            cursor = connection.cursor()
            cursor.execute("SET wsrep_sync_wait = 1")
            cursor.execute("SELECT CONCAT(table_schema, '.', table_name)"
                           " FROM information_schema.tables WHERE table_schema IN %s", [names])
            cursor.execute(f"CHECKSUM TABLE {', '.join(table for table, in cursor.fetchall())}")
            return dict(cursor.fetchall())

    def _status(self, node: str) -> dict[str, str]:
        return self._show(node, "STATUS WHERE variable_name RLIKE '^wsrep_(cluster|local)_'")

    def _show(self, part: str, what: str) -> dict[str, str]:
        with suppress(pymysql.MySQLError), self._connect(part, TIMEOUT_S) as connection:
            cursor = connection.cursor()
            cursor.execute(f"SHOW GLOBAL {what}")
            return dict(cursor.fetchall())
        return {}

    def _connect(self, part: str, timeout_s: float) -> Any:
        url = urlsplit(self._stack.url_at("ADMIN_DB", part))
        return pymysql.connect(
            host=url.hostname, port=url.port, user=url.username, password=url.password,
            autocommit=True, connect_timeout=timeout_s, read_timeout=timeout_s)
