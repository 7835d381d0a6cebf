"""deploy/local/stack --cluster: what it starts, and how its servers come back."""

import base64
import json
import re
import shutil
import signal
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pymysql
import pytest

from support.broker import QUEUES
from support.database import Database
from support.stack import (CHECKOUT, CLUSTER_PORT_COUNT, MARIADB_NODES, PROXIES, RABBITMQ_NODES,
                           REPLICAS, ClusterStack, neutral_environment)
from support.waiting import wait_for_value

PARTS = (*MARIADB_NODES, *RABBITMQ_NODES, *PROXIES, *REPLICAS)


@pytest.fixture(autouse=True)
def mended(cluster: ClusterStack) -> Iterator[None]:
    yield
    if run(cluster, "stack status").returncode != 0:
        cluster.up()


def run(cluster: ClusterStack, command: str) -> subprocess.CompletedProcess[str]:
    """As a user who has read the stack's env, and does not repeat --cluster."""
    script = f'. ./env; stack() {{ "$0" "$@" --dir .; }}; {command}'
    return subprocess.run(
        ["sh", "-ec", script, CHECKOUT / "deploy/local/stack"], cwd=cluster.folder,
        env=neutral_environment() | {"LOCKSTOCK_BIN_DIR": str(cluster.bin_dir)},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180)


def sql(cluster: ClusterStack, part: str, statement: str) -> list[tuple[Any, ...]]:
    return Database(cluster.url_at("ADMIN_DB", part)).query(statement)


def node_behind(cluster: ClusterStack, proxy: str) -> str | None:
    with suppress(pymysql.OperationalError):
        return str(sql(cluster, proxy, "SELECT @@wsrep_node_name")[0][0])
    return None


def await_writer(cluster: ClusterStack, node: str | None) -> None:
    for proxy in PROXIES:
        wait_for_value(lambda: node_behind(cluster, proxy), node, f"the node behind {proxy}")


def commit_on(cluster: ClusterStack, node: str) -> str:
    """Returns the name of a new database, which stands for any commit."""
    name = f"mark_{uuid.uuid4().hex}"
    sql(cluster, node, f"CREATE DATABASE {name}")
    return name


def assert_whole_with(cluster: ClusterStack, mark: str) -> None:
    for node in MARIADB_NODES:
        assert (mark,) in sql(cluster, node, "SHOW DATABASES"), node
        assert sql(cluster, node, "SHOW STATUS LIKE 'wsrep_cluster_size'")[0][1] == "3", node


def queue_members(cluster: ClusterStack) -> dict[str, tuple[int, int]]:
    """How many members each queue has, and how many of them are online."""
    account = urlsplit(cluster.url_at("AMQP_URL", "rabbitmq-1"))
    login = base64.b64encode(f"{account.username}:{account.password}".encode()).decode()
    url = cluster.settings["AMQP_MANAGEMENT_URL"].split(",")[-1]
    request = Request(f"{url}/api/queues", headers={"Authorization": f"Basic {login}"})
    with build_opener(ProxyHandler({})).open(request, timeout=30) as reply:
        return {queue["name"]: (len(queue.get("members", [])), len(queue.get("online", [])))
                for queue in json.load(reply) if queue["name"] in QUEUES}


def test_the_folder_remembers_that_it_is_a_cluster(cluster: ClusterStack) -> None:
    status = run(cluster, "stack status")
    rows = [line.split() for line in status.stdout.splitlines()]
    assert {row[0]: int(row[-1]) for row in rows} == {part: cluster.pid(part) for part in PARTS}
    assert "database ready" in run(cluster, "stack logs order-2").stdout
    refusal = run(cluster, "stack stop mariadb")
    assert refusal.returncode == 2 and "has: mariadb-1 mariadb-2" in refusal.stderr


def test_it_listens_only_on_loopback_and_on_its_own_ports(cluster: ClusterStack) -> None:
    pids = {cluster.pid(part) for part in (*PARTS, "epmd")}
    sockets = subprocess.check_output(["ss", "-Hltnp"], text=True).splitlines()
    ours = {line.split()[3] for line in sockets
            if pids & set(map(int, re.findall(r"pid=(\d+)", line)))}
    ports = range(cluster.base_port, cluster.base_port + CLUSTER_PORT_COUNT)
    assert ours >= {f"127.0.0.1:{cluster.port(node)}" for node in MARIADB_NODES}
    assert ours <= {f"{host}:{port}" for host in ("127.0.0.1", "[::1]")
                    for port in ports if port not in cluster.spare_ports}


def test_every_node_is_durable_and_every_queue_is_on_three(cluster: ClusterStack) -> None:
    for node in MARIADB_NODES:
        assert sql(cluster, node, "SELECT @@innodb_flush_log_at_trx_commit") == [(1,)]
    wait_for_value(lambda: queue_members(cluster), dict.fromkeys(QUEUES, (3, 3)), "the members")


def test_the_proxies_pass_over_a_dead_node_and_one_with_no_majority(cluster: ClusterStack) -> None:
    await_writer(cluster, "mariadb-1")
    cluster.kill("mariadb-1")
    await_writer(cluster, "mariadb-2")
    mark = commit_on(cluster, "mariadb-2")
    cluster.signal("mariadb-3", signal.SIGSTOP)
    await_writer(cluster, None)
    cluster.start("mariadb-3")
    await_writer(cluster, "mariadb-2")
    cluster.start("mariadb-1")
    await_writer(cluster, "mariadb-1")
    assert_whole_with(cluster, mark)


def test_a_node_that_asks_for_a_restart_gets_one(cluster: ClusterStack) -> None:
    stuck = cluster.pid("mariadb-3")
    with (cluster.folder / "mariadb-3.log").open("a") as log:
        log.write("[ERROR] WSREP: Receiving IST failed, node restart required\n")
    cluster.start("mariadb-3")
    assert cluster.pid("mariadb-3") != stuck
    assert_whole_with(cluster, commit_on(cluster, "mariadb-1"))


def test_nodes_that_were_killed_at_once_start_one_at_a_time(cluster: ClusterStack) -> None:
    mark = commit_on(cluster, "mariadb-2")
    for node in MARIADB_NODES:
        cluster.signal(node, signal.SIGKILL)
    for node in reversed(MARIADB_NODES):
        cluster.start(node)
    cluster.up()
    assert_whole_with(cluster, mark)


def test_a_node_that_cannot_join_again_takes_no_running_one_down(cluster: ClusterStack) -> None:
    mark = commit_on(cluster, "mariadb-2")
    for node in MARIADB_NODES:
        cluster.signal(node, signal.SIGKILL)
    cluster.stop("mariadb-3")
    shutil.rmtree(cluster.folder / "mariadb-3/data")
    cluster.start("mariadb-3")
    cluster.start("mariadb-2")
    settings = cluster.folder / "mariadb-3/extra.cnf"
    sound_settings = settings.read_text()
    # Too small for InnoDB to start.
    settings.write_text("[mariadbd]\ninnodb-buffer-pool-size=2M\n")
    failure = run(cluster, "stack up")
    settings.write_text(sound_settings)
    assert failure.returncode != 0 and "starting again from the one" in failure.stdout
    assert (mark,) in sql(cluster, "mariadb-2", "SHOW DATABASES")
    cluster.up()
    assert_whole_with(cluster, mark)


def test_up_never_starts_from_a_node_that_is_behind(cluster: ClusterStack) -> None:
    """The last node is stopped with no majority, so Galera cannot come back by itself."""
    assert run(cluster, "lockstock stock count KEPT 9; lockstock order submit kept KEPT:2").stdout
    cluster.stop("mariadb-1")
    mark = commit_on(cluster, "mariadb-3")
    cluster.kill("mariadb-2")
    cluster.down()
    cluster.up()
    assert_whole_with(cluster, mark)
    assert "UNPAID" in run(cluster, "lockstock order get kept").stdout.upper()
