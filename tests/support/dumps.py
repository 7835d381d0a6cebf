"""Takes a deployment's databases back in time."""

import os
import re
import subprocess
from urllib.parse import urlsplit

from .database import database_name
from .deployment import Deployment


def _run_client(lab: Deployment, program: str, *arguments: str, stdin: bytes = b"") -> bytes:
    admin = urlsplit(lab.stack.settings["ADMIN_DB"])
    return subprocess.run(
        [program, "--no-defaults", f"--host={admin.hostname}", f"--port={admin.port}",
         f"--user={admin.username}", *arguments],
        env=os.environ | {"MYSQL_PWD": admin.password or ""}, input=stdin, stdout=subprocess.PIPE,
        check=True).stdout


def dump(lab: Deployment, *urls: str) -> bytes:
    return _run_client(lab, "mariadb-dump", "--single-transaction", "--hex-blob", "--databases",
                       *map(database_name, urls))


def stop_programs(lab: Deployment) -> None:
    running = [process for process in lab.processes if process.is_running]
    for process in running:
        process.terminate()
    for process in running:
        process.stop()


def restore(lab: Deployment, *dumps: bytes, **settings: str) -> None:
    """Starts order and stock again with these settings, and leaves the others stopped."""
    stop_programs(lab)
    for each in dumps:
        for name in re.findall(rb"^USE `(\w+)`", each, re.MULTILINE):
            lab.database.recreate(name.decode())
        _run_client(lab, "mariadb", stdin=each)
    lab.start_stock(**settings)
    lab.start_order(**settings)
