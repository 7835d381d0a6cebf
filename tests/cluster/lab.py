"""A shop of a test's own on the cluster's servers, beside the stack's programs."""

import base64
import copy
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from support.database import Database
from support.shop import Shop, unique
from support.stack import ClusterStack, neutral_environment
from support.waiting import PATIENCE_S, wait_for_value


def with_path(url: str, path: str) -> str:
    return urlsplit(url)._replace(path=f"/{path}").geturl()


def manage(cluster: ClusterStack, method: str, path: str, **body: str) -> None:
    account = urlsplit(cluster.url_at("AMQP_URL", "rabbitmq-1"))
    login = base64.b64encode(f"{account.username}:{account.password}".encode()).decode()
    url = cluster.url_at("AMQP_MANAGEMENT_URL", "rabbitmq-management-1")
    request = Request(f"{url}/api/{path}", json.dumps(body).encode(), method=method, headers={
        "Authorization": f"Basic {login}", "Content-Type": "application/json"})
    build_opener(ProxyHandler({})).open(request, timeout=PATIENCE_S).close()


class Lab(Shop):
    """It has its own databases and vhost, and by default reaches the first node of each kind."""

    def __init__(self, cluster: ClusterStack, log_dir: Path) -> None:
        self.cluster = cluster
        self.vhost = unique("lab")
        manage(cluster, "PUT", f"vhosts/{self.vhost}")
        manage(cluster, "PUT", f"permissions/{self.vhost}/lockstock",
               configure=".*", write=".*", read=".*")
        stack = copy.copy(cluster)
        stack.restore = lambda: None
        stack.settings = cluster.settings | {
            "ORDER_DB": self.database_at("order", "mariadb-1"),
            "STOCK_DB": self.database_at("stock", "mariadb-1"),
            "AMQP_URL": self.broker_at("rabbitmq-1")}
        super().__init__(stack, log_dir)

    def database_at(self, service: str, node: str) -> str:
        return with_path(self.cluster.url_at("ADMIN_DB", node), f"lab_{service}")

    def broker_at(self, *nodes: str) -> str:
        return ",".join(with_path(self.cluster.url_at("AMQP_URL", node), self.vhost)
                        for node in nodes)

    def node(self, name: str) -> Database:
        return Database(self.cluster.url_at("ADMIN_DB", name))

    def wait_for_warnings(self, *mentions: str) -> None:
        """Until `lockstock status` passes, with just one warning for each of these."""
        def notes() -> list[str]:
            report = json.loads(subprocess.run(
                [self.stack.bin_dir / "lockstock", "status", "--json", "--order-url",
                 self.order.url, "--stock-url", self.stock.url], capture_output=True, text=True,
                env=neutral_environment() | {"LOCKSTOCK_TOKEN": self.token},
                timeout=PATIENCE_S).stdout)
            return report["faults"] + [next((each for each in mentions if each in warning), warning)
                                       for warning in report["warnings"]]

        wait_for_value(notes, list(mentions), "what status says")


def open_lab(cluster: ClusterStack, log_dir: Path) -> Iterator[Lab]:
    lab = Lab(cluster, log_dir)
    try:
        yield lab
    finally:
        lab.close()
        cluster.up()
        manage(cluster, "DELETE", f"vhosts/{lab.vhost}")
