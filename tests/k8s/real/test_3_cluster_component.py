"""Production with the cluster component, on three Galera nodes and three brokers."""

import re

from support.waiting import wait_for_value

from .cluster import Cluster
from .endings import Endings
from .production import Production
from .shop import PATIENCE_S, metrics_of


def test_orders_go_on_through_the_sidecars(cluster: Cluster, endings: Endings) -> None:
    def await_spare_nodes(count: int) -> None:
        for pod in cluster.pods("lockstock-stock"):
            wait_for_value(
                lambda: dict(re.findall(r"(\w+)_spare_nodes (\d)\n", metrics_of(pod))),
                {"lockstock_database": str(count), "lockstock_broker": str(count)},
                "the spare nodes", PATIENCE_S)

    shop = Production(cluster, endings)
    shop.turn_on("cluster")
    with shop.opened(is_cluster=True):
        await_spare_nodes(1)
        with shop.shoppers.during("a rollout") as retries:
            shop.shell("kubectl rollout restart deployment")
            shop.await_rollouts()
        assert not retries
        with shop.shoppers.during("killing the writer and a broker"):
            shop.servers.stack.kill("mariadb-1")
            shop.servers.stack.kill("rabbitmq-1")
            await_spare_nodes(0)
        shop.shoppers.check_books()
        shop.await_job(shop.start_job("audit"))
        shop.check_endings()
