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
from support.stack import Stack
from support.waiting import PATIENCE_S, wait_for_value


@pytest.fixture(scope="session")
def stack(overlays: dict[str, Overlay], authority: Authority) -> Iterator[Stack]:
    with trial_servers(overlays["trial"], authority) as stack:
        yield stack


@pytest.fixture(scope="session")
def node(overlay: Overlay, stack: Stack,
         tmp_path_factory: pytest.TempPathFactory) -> Iterator[Node]:
    with closing(Node(overlay, stack, tmp_path_factory.mktemp(overlay.name))) as node:
        for server in overlay.servers:
            node.start(server)
        for server in overlay.servers:
            for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
                node.await_probe(server, probe)
        yield node


def test_an_order_is_placed_and_shipped(node: Node, authority: Authority) -> None:
    tokens = node.overlay.data("Secret", "lockstock")
    port = node.service_port("lockstock-gateway")
    name = node.overlay.name
    if name == "production":
        context = ssl.create_default_context(cafile=authority.cert_path)
        gateway = HTTPSConnection("localhost", port, timeout=PATIENCE_S, context=context)
    else:
        gateway = HTTPConnection("localhost", port, timeout=PATIENCE_S)

    def call(token: str, path: str, **body: object) -> Any:
        gateway.request("POST" if body else "GET", path, json.dumps(body) if body else None,
                        {"Authorization": f"Bearer {tokens[token]}"})
        response = gateway.getresponse()
        reply = json.load(response)
        assert response.status == 200, reply
        return reply

    def on_hand_and_locked() -> tuple[int, int]:
        [level] = call("shop-token", f"/v1/stock/{name}")["levels"]
        return level["on_hand"], level["locked"]

    with closing(gateway):
        call("token", "/v1/counts", change_id=name, counts=[{"sku": name, "on_hand": 10}])
        call("shop-token", "/v1/orders", order_id=name, lines=[{"sku": name, "quantity": 2}])
        assert on_hand_and_locked() == (10, 2)
        call("shop-token", f"/v1/orders/{name}/pay", payment_id=name)
        call("token", f"/v1/orders/{name}/ship", order_id=name)
        wait_for_value(on_hand_and_locked, (8, 0), "the level after the worker's deduction")


def test_prometheus_finds_metrics_where_the_annotations_say(node: Node) -> None:
    for server in node.overlay.servers:
        annotations = server.template["metadata"]["annotations"]
        assert annotations["prometheus.io/scrape"] == "true", server
        status, text = node.get(server, int(annotations["prometheus.io/port"]), "/metrics")
        assert status == 200 and "lockstock_build_info" in text, server


def test_the_jobs_succeed(node: Node) -> None:
    for job in node.overlay.jobs:
        process = node.start(job)
        assert process.wait() == 0, process.log()


@pytest.mark.parametrize("service", ["lockstock-order", "lockstock-stock"])
def test_rpc_is_mutual_tls_in_production(node: Node, authority: Authority, service: str) -> None:
    if node.overlay.name != "production":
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
