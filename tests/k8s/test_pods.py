"""Starts each program as its manifest does, and uses the shop that they make."""

import json
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from typing import Any

import pytest

from manifests import Overlay
from node import Node
from servers import trial_servers
from support import wire
from support.certificates import Authority
from support.receiver import Receiver
from support.stack import Stack
from support.waiting import PATIENCE_S, wait_for_value, wait_until


@pytest.fixture(scope="session")
def stack(overlays: dict[str, Overlay], authority: Authority) -> Iterator[Stack]:
    with trial_servers(overlays["trial"], authority) as stack:
        yield stack


@pytest.fixture(scope="session")
def receiver(overlay: Overlay, authority: Authority) -> Iterator[Receiver]:
    identity = authority.issue("localhost") if overlay.is_production else None
    with closing(Receiver(identity=identity)) as receiver:
        yield receiver


@pytest.fixture(scope="session")
def node(overlay: Overlay, stack: Stack, receiver: Receiver,
         tmp_path_factory: pytest.TempPathFactory) -> Iterator[Node]:
    folder = tmp_path_factory.mktemp(overlay.name)
    with closing(Node(overlay, stack, folder, receiver.server_port)) as node:
        for server in overlay.servers:
            node.start(server)
        for server in overlay.servers:
            for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
                node.await_probe(server, probe)
        yield node


@pytest.fixture
def gateway(node: Node, authority: Authority) -> Iterator[HTTPConnection]:
    port = node.service_port("lockstock-gateway")
    if node.overlay.is_production:
        context = ssl.create_default_context(cafile=authority.cert_path)
        gateway = HTTPSConnection("localhost", port, timeout=PATIENCE_S, context=context)
    else:
        gateway = HTTPConnection("localhost", port, timeout=PATIENCE_S)
    with closing(gateway):
        yield gateway


def ask(gateway: HTTPConnection, token: str, path: str, **body: object) -> tuple[int, Any]:
    gateway.request("POST" if body else "GET", path, json.dumps(body) if body else None,
                    {"Authorization": f"Bearer {token}"})
    response = gateway.getresponse()
    return response.status, json.load(response)


def test_an_order_is_placed_and_shipped(node: Node, gateway: HTTPConnection,
                                        receiver: Receiver) -> None:
    tokens = node.overlay.data("Secret", "lockstock")
    name = node.overlay.name

    def call(token: str, path: str, **body: object) -> Any:
        status, reply = ask(gateway, tokens[token], path, **body)
        assert status == 200, reply
        return reply

    def on_hand_and_locked() -> tuple[int, int]:
        [level] = call("shop-token", f"/v1/stock/{name}")["levels"]
        return level["on_hand"], level["locked"]

    call("token", "/v1/counts", change_id=name, counts=[{"sku": name, "on_hand": 10}])
    call("shop-token", "/v1/orders", order_id=name, lines=[{"sku": name, "quantity": 2}])
    assert on_hand_and_locked() == (10, 2)
    call("shop-token", f"/v1/orders/{name}/pay", payment_id=name)
    call("token", f"/v1/orders/{name}/ship", order_id=name)
    wait_for_value(on_hand_and_locked, (8, 0), "the level after the worker's deduction")
    if node.overlay.is_full:
        post = wait_until(lambda: next(
            (post for post in receiver.accepted if f'"order_id":"{name}"'.encode() in post.body),
            None), "the order's webhook")
        assert post.is_signed_with(node.overlay.data("Secret", "lockstock-webhook")["secret"])


def test_a_new_token_counts_without_a_restart(node: Node, gateway: HTTPConnection) -> None:
    def names() -> list[str | None]:
        return [ask(gateway, "new", f"/v1/whoami/{service}")[1].get("name")
                for service in ("order", "stock")]

    if not node.overlay.is_full:
        pytest.skip("only a component brings the tokens file")
    assert names() == [None, None]
    for server in node.overlay.servers:
        if path := node.overlay.environment(server).get("LOCKSTOCK_TOKENS_FILE"):
            node.replace_file(server, path, "vic viewer new\n")
    wait_for_value(names, ["vic", "vic"], "whose the new token is")


def test_prometheus_finds_metrics_where_the_annotations_say(node: Node) -> None:
    for server in node.overlay.servers:
        annotations = server.template["metadata"]["annotations"]
        assert annotations["prometheus.io/scrape"] == "true", server
        status, text = node.get(server, int(annotations["prometheus.io/port"]), "/metrics")
        assert status == 200 and "lockstock_build_info" in text, server


def test_the_jobs_succeed(node: Node) -> None:
    if node.overlay.is_full:
        pytest.skip("the components leave the jobs as they are, so once is enough")
    for job in node.overlay.jobs:
        process = node.start(job)
        assert process.wait() == 0, process.log()


@pytest.mark.parametrize("service", ["lockstock-order", "lockstock-stock"])
def test_rpc_is_mutual_tls_in_production(node: Node, authority: Authority, service: str) -> None:
    if not node.overlay.is_production:
        pytest.skip("only production has TLS")
    context = ssl.create_default_context(cafile=authority.cert_path)

    def greet() -> None:
        address = ("127.0.0.1", node.service_port(service))
        with (socket.create_connection(address, PATIENCE_S) as plain,
              context.wrap_socket(plain, server_hostname=service) as secure):
            wire.shake_hands(secure, wire.REQUESTER, wire.REPLIER)

    with pytest.raises((ssl.SSLError, ConnectionError)):
        greet()
    context.load_cert_chain(*authority.issue("caller"))
    greet()
