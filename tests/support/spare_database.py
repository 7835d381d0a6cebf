"""One more private MariaDB, whose options and clock a test may choose and change."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

import pymysql  # type: ignore[import]

from .database import Database
from .ports import claim_block
from .waiting import wait_until

SMALL = ("--innodb-log-file-size=16M", "--innodb-buffer-pool-size=32M")
DURABLE_BINARY_LOG = ("--log-bin=binlog", "--server-id=1", "--sync-binlog=1", "--binlog-format=ROW")


def _shifted_clock(shift_s: int) -> dict[str, str]:
    """The variables that `faketime` sets. Its wrapper would stand between us and the server."""
    if shift_s == 0:
        return {}
    libraries = list(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    assert libraries, "libfaketime is missing; run deploy/local/install-deps tests"
    return {"LD_PRELOAD": str(libraries[0]), "FAKETIME": f"{shift_s:+}",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


class SpareDatabase:
    """Listens on loopback, and leaves nothing behind when it is closed."""

    def __init__(self, *options: str, clock_shift_s: int = 0) -> None:
        self._password = token_hex(16)
        with ExitStack() as resources:
            self.home = Path(resources.enter_context(
                tempfile.TemporaryDirectory(prefix="lockstock-")))
            self._port = resources.enter_context(claim_block())
            self.admin = Database(self._url("admin", ""))
            self._install()
            self._resources = resources
            self.start(*options, clock_shift_s=clock_shift_s)
            self._resources = resources.pop_all()

    def start(self, *options: str, clock_shift_s: int = 0) -> None:
        self._server = self._launch(options, clock_shift_s)
        self._resources.callback(self.kill)
        wait_until(self._is_ready, "a spare MariaDB to start")

    def kill(self) -> None:
        self._server.kill()
        self._server.wait()

    def create(self, name: str) -> str:
        """Returns the URL of an empty database, with an account of that name for it alone."""
        self.admin.recreate(name)
        self.admin.query(f"CREATE OR REPLACE USER {name}@'127.0.0.1' IDENTIFIED BY %s",
                         self._password)
        self.admin.query(f"GRANT ALL ON {name}.* TO {name}@'127.0.0.1'")
        return self._url(name, name)

    @contextmanager
    def setting(self, name: str, value: object) -> Iterator[None]:
        ((usual,),) = self.admin.query(f"SELECT @@GLOBAL.{name}")
        self.admin.query(f"SET GLOBAL {name} = %s", value)
        try:
            yield
        finally:
            self.admin.query(f"SET GLOBAL {name} = %s", usual)

    def status(self, name: str) -> int:
        return int(self.admin.query("SHOW GLOBAL STATUS LIKE %s", name)[0][1])

    def threads(self, account: str) -> int:
        """Also those whose client has gone."""
        return int(self.admin.query(
            "SELECT COUNT(*) FROM information_schema.processlist WHERE user = %s", account)[0][0])

    def close(self) -> None:
        self._resources.close()

    def _url(self, account: str, name: str) -> str:
        return f"mariadb://{account}:{self._password}@127.0.0.1:{self._port}/{name}"

    def _install(self) -> None:
        subprocess.run(
            ["mariadb-install-db", "--no-defaults", f"--datadir={self.home}/data",
             "--skip-test-db", "--skip-name-resolve", *SMALL],
            env={"PATH": os.environ["PATH"], "TMPDIR": str(self.home)},
            stdin=subprocess.DEVNULL, capture_output=True, check=True)
        (self.home / "accounts.sql").write_text(
            f"CREATE USER IF NOT EXISTS admin@'127.0.0.1' IDENTIFIED BY '{self._password}';\n"
            "GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;\n")

    def _launch(self, options: tuple[str, ...], clock_shift_s: int) -> subprocess.Popen[bytes]:
        program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "mariadbd is missing; run deploy/local/install-deps servers"
        with (self.home / "log").open("wb") as log:
            return subprocess.Popen(
                [program, "--no-defaults", f"--datadir={self.home}/data", f"--tmpdir={self.home}",
                 f"--init-file={self.home}/accounts.sql", "--bind-address=127.0.0.1",
                 f"--port={self._port}", "--socket=", "--skip-name-resolve",
                 "--character-set-server=utf8mb4", "--max-connections=500", *SMALL, *options,
                 *(["--user=root"] if os.geteuid() == 0 else [])],
                env=_shifted_clock(clock_shift_s),
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _is_ready(self) -> bool:
        assert self._server.poll() is None, (self.home / "log").read_text()
        with suppress(pymysql.OperationalError):
            return bool(self.admin.query("SELECT 1"))
        return False
