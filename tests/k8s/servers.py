"""A private stack's MariaDB and RabbitMQ, in place of those that an overlay names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from manifests import Overlay
from programs import BIN_DIR
from support.certificates import Authority
from support.database import Database
from support.ports import claim_block
from support.secure_servers import open_amqps
from support.stack import Stack


@contextmanager
def trial_servers(trial: Overlay, authority: Authority) -> Iterator[Stack]:
    """They have the options and accounts of the trial's own, and TLS for production."""
    mariadb, rabbitmq = trial.workload("mariadb"), trial.workload("rabbitmq")
    cert_path, key_path = authority.issue("localhost")
    options = ["[mariadbd]", f"ssl-cert={cert_path}", f"ssl-key={key_path}",
               *(argument.removeprefix("--") for argument in mariadb.container["args"])]
    files = {Path("mariadb/extra.cnf"): "\n".join(options)} | {
        "rabbitmq" / Path(path).relative_to("/etc/rabbitmq"): text
        for path, text in trial.files(rabbitmq).items()}
    accounts = trial.files(mariadb)["/docker-entrypoint-initdb.d/accounts.sql"]
    with TemporaryDirectory(prefix="lockstock-") as folder, claim_block() as base_port:
        stack = Stack(Path(folder), base_port, BIN_DIR)
        for path, text in files.items():
            (stack.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (stack.folder / path).write_text(text)
        try:
            stack.start("mariadb")
            stack.start("rabbitmq")
            stack.read_settings()
            stack.settings["AMQPS_URL"] = open_amqps(stack, cert_path, key_path)
            for statement in accounts.splitlines():
                Database(stack.settings["ADMIN_DB"]).query(statement)
            yield stack
        finally:
            stack.down()
