"""The trial overlay, as docs/deploying.md has it. Each test goes on from the one before."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection

import pytest

from support.manual import block
from support.waiting import wait_for_value, wait_until

from .cluster import Cluster
from .endings import Endings
from .images import PAUSE
from .shop import PATIENCE_S, Shop
from .shoppers import Gateway, Shoppers


@pytest.fixture(scope="module")
def shop(cluster: Cluster, endings: Endings) -> Iterator[Shop]:
    shop = Shop(cluster, endings, "trial")
    yield shop
    shop.remove()


def services_in_dns(shop: Shop) -> int:
    found = shop.shell("kubectl exec deployment/lockstock-gateway -- "
                       "sh -c 'getent ahostsv4 lockstock-order lockstock-stock || true'")
    return found.count("STREAM")


def test_the_cluster_kills_a_container_that_exceeds_its_memory(
        cluster: Cluster, endings: Endings) -> None:
    """Else it would mean nothing that none of ours is killed."""
    cluster.apply(json.dumps({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "hog", "namespace": "kube-system"},
        "spec": {"restartPolicy": "Never", "containers": [{
            "name": "main", "image": PAUSE, "resources": {"limits": {"memory": "64Mi"}},
            "command": ["dd", "if=/dev/zero", "of=/dev/null", "bs=256M", "count=1"]}]}}))
    [ending] = wait_until(endings.take, "the hog to end")
    assert (ending.pod, ending.exit_code) == ("hog", 137)


def test_the_docs_steps_run_the_load_and_open_the_console(shop: Shop) -> None:
    *steps, forward = block("deploying.md", "overlays/trial/make-secrets").splitlines()
    output = shop.shell("\n".join(steps))
    assert "Check passed" in output
    print(output[output.index("job.batch/load"):].rsplit(maxsplit=1)[0])
    token = output.split()[-1]
    with subprocess.Popen(["bash", "-c", f"exec {forward}"], stdout=subprocess.PIPE) as tunnel:
        try:
            assert b"Forwarding" in tunnel.stdout.readline()
            for path in ("/", "/v1/orders"):
                with closing(HTTPConnection("127.0.0.1", 7400, timeout=30)) as connection:
                    connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
                    response = connection.getresponse()
                    assert response.status == 200 and response.read()
        finally:
            tunnel.terminate()
    shop.check_endings()


def test_a_pod_that_is_not_restricted_is_refused(shop: Shop) -> None:
    assert "violates PodSecurity" in shop.shell(f"! kubectl run open --image={PAUSE} 2>&1")


def test_orders_outlast_every_pod(shop: Shop) -> None:
    shoppers = Shoppers(Gateway(shop.cluster), shop.secret("shop-token"), shop.secret("token"))
    with closing(shoppers):
        with shoppers.during("a rollout, with one replica of each") as retries:
            shop.shell("kubectl rollout restart deployment")
            shop.await_rollouts()
            shop.await_work_at_every_replica(1)
        assert not retries
        with shoppers.during("deleting RabbitMQ's pod") as retries:
            shop.shell("kubectl delete pod rabbitmq-0")
            shop.await_rollouts()
        assert not retries
        with shoppers.during("taking MariaDB away until DNS has dropped order and stock"):
            shop.shell("kubectl scale statefulset/mariadb --replicas=0")
            wait_for_value(lambda: services_in_dns(shop), 0, "the services in DNS", PATIENCE_S)
            shop.shell("kubectl scale statefulset/mariadb --replicas=1")
        shop.await_rollouts()
        wait_for_value(lambda: services_in_dns(shop), 2, "the services in DNS", PATIENCE_S)
        shoppers.check_books()
    shop.await_job(shop.start_job("audit"))
    shop.check_endings()


def test_other_commands_run_in_the_pods(shop: Shop) -> None:
    shop.shell(block("deploying.md", "lockstock stock export") + """
        lockstock status
        kubectl exec deployment/lockstock-release-worker -- lockstock parked list --json""")
    assert "MUG" in (shop.cluster.home / "stock.csv").read_text()


def test_a_bad_setting_is_named_and_the_old_pods_serve_on(shop: Shop) -> None:
    old_pods = shop.pod_names()
    shop.edit_overlay("LOG_LEVEL=info", "LOG_LEVEL=loud")
    shop.apply()
    wait_until(lambda: "LOG_LEVEL" in shop.shell("kubectl describe pods"), "the cause", PATIENCE_S)
    assert old_pods < shop.pod_names()
    shop.shell("kubectl exec service/lockstock-gateway -- lockstock order submit o-last MUG:1")
