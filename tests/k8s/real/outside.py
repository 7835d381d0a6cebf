"""Production's own servers: a private stack with TLS, at the addresses that the overlay allows."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from k8s.manifests import OUTSIDE_BROKERS
from support.certificates import Authority
from support.commands import run
from support.secure_servers import secure_url
from support.stack import MARIADB_NODES, RABBITMQ_NODES, ClusterStack, Stack

BASE_PORT = 7400
# The stack leaves these free.
AMQPS_PORT = BASE_PORT + 20
MANAGEMENT_PORT = BASE_PORT + 30

# As the manifests and the docs have them.
GALERA_ADDRESSES = {node: f"192.0.2.1{node[-1]}" for node in MARIADB_NODES}
HOSTS = {
    "mariadb.example.com": "192.0.2.1",
    "rabbitmq.example.com": "192.0.2.2",
    "shop.example.com": "192.0.2.3",
} | OUTSIDE_BROKERS


@contextmanager
def published(address: str, port: int, private_port: int) -> Iterator[None]:
    """Lets the pods reach a port of the node's loopback."""
    run("ip", "address", "replace", address, "dev", "lo")
    with subprocess.Popen(["socat", "-lf", "/dev/null",
                           f"TCP-LISTEN:{port},bind={address},fork,reuseaddr,nodelay,backlog=128",
                           f"TCP:127.0.0.1:{private_port},nodelay"]) as relay:
        try:
            yield
        finally:
            relay.terminate()


class Servers(ExitStack):
    """`urls` has the Secret's order-db, stock-db and amqp-url."""

    def __init__(self, authority: Authority, is_cluster: bool) -> None:
        super().__init__()
        self._authority = authority
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.stack = (ClusterStack if is_cluster else Stack)(folder, BASE_PORT, folder / "none")
        self.callback(self.stack.down)
        database = "galera" if is_cluster else "mariadb.example.com"
        databases = MARIADB_NODES if is_cluster else ("mariadb",)
        brokers = RABBITMQ_NODES if is_cluster else ("rabbitmq",)
        for node in databases:
            self._secure_database(node, database)
        for number, node in enumerate(brokers):
            self._secure_broker(node, number, is_cluster)
        for node in (*databases, *brokers):
            self.stack.start(node)
        self.stack.read_settings()
        settings = self.stack.settings
        for node in databases:
            address, port = (
                (GALERA_ADDRESSES[node], self.stack.port(node)) if is_cluster
                else (HOSTS[database], urlsplit(settings["ORDER_DB"]).port))
            self.enter_context(published(address, 3306, port))
        account = settings["AMQP_URL"].partition(",")[0]
        self.urls = {
            "order-db": secure_url(settings["ORDER_DB"], database, 3306),
            "stock-db": secure_url(settings["STOCK_DB"], database, 3306),
            "amqp-url": ",".join(secure_url(account, f"{node}.example.com", 5671)
                                 for node in brokers)}

    def _secure_database(self, node: str, name: str) -> None:
        cert, key = self._authority.issue(name)
        self._configure(f"{node}/extra.cnf", "[mariadbd]", "innodb-buffer-pool-size=256M",
                        f"ssl-cert={cert}", f"ssl-key={key}",
                        # The nodes' own transfers stay plain.
                        "[sst]", "encrypt=0", "ssl-mode=DISABLED")

    def _secure_broker(self, node: str, number: int, has_management: bool) -> None:
        name = f"{node}.example.com"
        cert, key = self._authority.issue(name)
        lines = [f"listeners.ssl.1 = 127.0.0.1:{AMQPS_PORT + number}",
                 f"ssl_options.certfile = {cert}", f"ssl_options.keyfile = {key}"]
        self.enter_context(published(HOSTS[name], 5671, AMQPS_PORT + number))
        if has_management:
            lines += [f"management.ssl.port = {MANAGEMENT_PORT + number}",
                      f"management.ssl.certfile = {cert}", f"management.ssl.keyfile = {key}"]
            self.enter_context(published(HOSTS[name], 15671, MANAGEMENT_PORT + number))
        self._configure(f"{node}/conf.d/tls.conf", *lines)

    def _configure(self, name: str, *lines: str) -> None:
        path = self.stack.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([*lines, ""]))
