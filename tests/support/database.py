"""Direct access to MariaDB."""

from typing import Any
from urllib.parse import unquote, urlsplit

import pymysql  # type: ignore[import]


def database_name(url: str) -> str:
    return unquote(urlsplit(url).path.lstrip("/"))


class Database:
    """Connects for each statement, so that it outlives a restart of the server."""

    def __init__(self, url: str) -> None:
        self._url = url

    def connect(self) -> Any:
        address = urlsplit(self._url)
        return pymysql.connect(
            host=address.hostname, port=address.port, database=database_name(self._url) or None,
            user=unquote(address.username or ""), password=unquote(address.password or ""),
            autocommit=True,
        )

    def query(self, statement: str, *values: object) -> list[tuple[Any, ...]]:
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(statement, values or None)
            return list(cursor.fetchall())

    def recreate(self, name: str) -> None:
        """Empties a database. The grants on it remain."""
        self.query(f"CREATE OR REPLACE DATABASE `{name}`")

    def connections(self, name: str) -> int:
        """How many are open to that database."""
        return len(self.query("SELECT id FROM information_schema.processlist WHERE db = %s", name))

    def row_lock_waits(self) -> int:
        """How many transactions are waiting for a row now."""
        return self._status("Innodb_row_lock_current_waits")

    def deadlocks(self) -> int:
        """How many the server has broken since it started."""
        return self._status("Innodb_deadlocks")

    def rows_read(self) -> int:
        """How many the server has read since it started, in all of its databases."""
        return self._status("Rows_read")

    def _status(self, name: str) -> int:
        return int(self.query("SHOW GLOBAL STATUS LIKE %s", name)[0][1])
