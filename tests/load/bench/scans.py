"""Finds the services' statements that read far more rows than any batch has."""

from collections.abc import Iterator
from contextlib import contextmanager

from support.database import Database

from .watch import BrokenRun

# More than the largest batch touches, and far less than a full table.
MANY_ROWS = 20_000


class ScanLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def statements(self) -> list[str]:
        """First scans on purpose, so that an empty answer cannot come from a log that is off."""
        self._database.query(f"SELECT MAX(CRC32(seq)) FROM mysql.seq_1_to_{2 * MANY_ROWS}")
        rows = self._database.query(
            "SELECT user_host LIKE CONCAT(SUBSTRING_INDEX(USER(), '@', 1), '[%'),"
            " LEFT(sql_text, 100), MAX(rows_examined) FROM mysql.slow_log GROUP BY 1, 2")
        if not any(is_own for is_own, _, _ in rows):
            raise BrokenRun("the slow log missed a deliberate scan")
        return [f"{text} ({examined:,} rows)" for is_own, text, examined in rows if not is_own]


@contextmanager
def scan_log(database: Database) -> Iterator[ScanLog]:
    """Covers the connections that open from now on."""
    database.query("TRUNCATE mysql.slow_log")
    database.query("SET GLOBAL log_output = 'TABLE', long_query_time = 0,"
                   f" min_examined_row_limit = {MANY_ROWS}, slow_query_log = ON")
    try:
        yield ScanLog(database)
    finally:
        database.query("SET GLOBAL slow_query_log = OFF, log_output = DEFAULT,"
                       " long_query_time = DEFAULT, min_examined_row_limit = DEFAULT")
