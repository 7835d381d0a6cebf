"""The production overlay, with the files that docs/deploying.md has its user supply."""

import secrets
import shutil
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager

from support.certificates import Authority
from support.manual import block
from support.waiting import wait_until

from .cluster import Cluster
from .endings import Endings
from .outside import Servers
from .shop import PATIENCE_S, WORK, Shop
from .shoppers import GATEWAY_NAME, Gateway, Shoppers

CERTIFIED = ("order", "stock", "release-worker", "gateway", "jobs")


class Production(Shop):
    servers: Servers
    gateway: Gateway
    shoppers: Shoppers

    def __init__(self, cluster: Cluster, endings: Endings) -> None:
        super().__init__(cluster, endings, "production")
        self.authority = Authority(cluster.home / "authority", "shop")

    def write(self, name: str, text: str) -> None:
        (self.cluster.home / name).write_text(text)

    def issue(self, name: str) -> None:
        paths = self.authority.issue(GATEWAY_NAME if name == "gateway" else f"lockstock-{name}")
        for path in paths:
            shutil.copy(path, self.cluster.home / f"{name}{path.suffix}")

    def trusting(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self.authority.cert_path)

    def await_start(self) -> None:
        wait_until(lambda: all(len(self.cluster.pods(name)) == 2 for name in WORK),
                   "the autoscalers to ask for two replicas", PATIENCE_S)
        self.await_rollouts()

    @contextmanager
    def opened(self, is_cluster: bool) -> Iterator["Production"]:
        """Deployed, with customers."""
        tokens = {name: secrets.token_hex(16) for name in ("token", "shop-token")}
        with Servers(self.authority, is_cluster) as self.servers:
            for name, text in (tokens | self.servers.urls).items():
                self.write(name, text + "\n")
            for name in ("servers.crt", "clients.crt"):
                self.write(name, self.authority.cert_path.read_text())
            for name in CERTIFIED:
                self.issue(name)
            try:
                self.shell(block("deploying.md", "kubectl create configmap lockstock-authorities"))
                self.await_start()
                self.gateway = Gateway(self.cluster, self.trusting())
                self.shoppers = Shoppers(self.gateway, tokens["shop-token"], tokens["token"])
                with closing(self.shoppers):
                    yield self
            finally:
                self.remove()
