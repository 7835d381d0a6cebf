"""The gateway and the metrics port over HTTPS."""

import json
import socket
import ssl
from http.client import HTTPException
from urllib.parse import urlsplit

import pytest

from checks import MIB, largest_order, tls_settings
from support.gateway import Response, head
from support.shop import unique
from support.usage import processor_s
from support.waiting import PATIENCE_S
from test_cli_support import UNKNOWN, Cli


class SecureGateway:
    def __init__(self, shop, authority, **settings):
        self.token = shop.token
        self.port, self.metrics_port = (urlsplit(shop.spare_url()).port for _ in range(2))
        self.context = ssl.create_default_context(cafile=authority.cert_path)
        self.process = shop.spawn(
            "gateway", gateway_listen=f"https://127.0.0.1:{self.port}", call_timeout="30s",
            metrics_listen=f"https://127.0.0.1:{self.metrics_port}", **tls_settings(authority),
            **settings)
        self.process.wait_for_log("started")

    def connect(self, port=None):
        plain = socket.create_connection(("127.0.0.1", port or self.port), PATIENCE_S)
        return self.context.wrap_socket(plain, server_hostname="localhost")

    def send(self, request, port=None):
        with self.connect(port) as connection:
            connection.sendall(request)
            return Response.read(connection)

    def post(self, path, data):
        return self.send(head("POST", path, f"Authorization: Bearer {self.token}",
                              f"Content-Length: {len(data)}") + data)


@pytest.fixture(scope="module")
def gateway(shared_shop, authority):
    return SecureGateway(shared_shop.open(), authority)


def test_a_large_order_passes_both_ways(shop, gateway):
    sku = unique("sku").ljust(128, "x")
    shop.count(sku, 2000)
    order = largest_order(sku)
    saved = gateway.post("/v1/orders", json.dumps(order).encode().ljust(4 * MIB)).ok()
    assert saved["lines"] == [
        {**each, "no_stock": False, "reference": ""} for each in order["lines"]]


def test_one_connection_carries_many_requests(gateway):
    with gateway.connect() as connection:
        for _ in range(3):
            connection.sendall(head("GET", "/v1/stock/MUG"))
            Response.read(connection).error(401, "UNAUTHENTICATED")


@pytest.mark.parametrize("header, body", [
    ("Content-Length: 10000000000", b""),
    (f"Content-Length: {20 * MIB}", b" " * 20 * MIB),
    ("Transfer-Encoding: chunked", (b"100000\r\n" + b" " * MIB + b"\r\n") * 5),
], ids=["declared", "sent whole", "chunked"])
def test_an_early_refusal_reaches_the_client(gateway, header, body):
    gateway.send(head("POST", "/v1/orders", header) + body).error(413, "INVALID_ARGUMENT")


def test_a_long_query_is_answered_or_refused(gateway):
    def ask(count):
        return gateway.send(head("GET", "/v1/availability?" + f"skus={'%2F' * 128}&" * count,
                                 f"Authorization: Bearer {gateway.token}"))

    assert len(ask(48).ok()["skus"]) == 48
    ask(75).error(414, "INVALID_ARGUMENT")


def test_plain_text_gets_no_answer_and_does_no_harm(gateway):
    with socket.create_connection(("127.0.0.1", gateway.port), PATIENCE_S) as connection:
        connection.sendall(head("GET", "/openapi.json"))
        with pytest.raises((ConnectionError, HTTPException)):
            Response.read(connection)
    gateway.send(head("GET", "/openapi.json")).ok()


def test_a_handshake_that_stalls_takes_no_processor_and_is_no_request(shop, authority):
    gateway = SecureGateway(shop, authority, request_timeout="2s")
    outgoing = ssl.MemoryBIO()
    session = gateway.context.wrap_bio(ssl.MemoryBIO(), outgoing, server_hostname="localhost")
    with pytest.raises(ssl.SSLWantReadError):
        session.do_handshake()
    before_s = processor_s(gateway.process)
    with socket.create_connection(("127.0.0.1", gateway.port), PATIENCE_S) as connection:
        # A request in between, so that the first bytes come well after the connection.
        gateway.send(head("GET", "/openapi.json")).ok()
        connection.sendall(outgoing.read())
        while connection.recv(65536):
            pass
    # Spinning would take all the 2 s that it waits.
    assert processor_s(gateway.process) - before_s < 0.7
    assert b'status="408"' not in gateway.send(head("GET", "/metrics"), gateway.metrics_port).data


def test_the_metrics_port_speaks_tls_too(gateway):
    assert gateway.send(head("GET", "/healthz"), gateway.metrics_port).status == 200
    assert b"lockstock_build_info" in gateway.send(
        head("GET", "/metrics"), gateway.metrics_port).data


def test_the_load_tester_verifies_the_gateway(shop, gateway, authority, stranger):
    def load(host, trusted, **options):
        cli = Cli(shop, gateway_url=f"https://{host}:{gateway.port}", tls_ca=str(trusted.cert_path))
        return cli.run("load", *"--http --scenario hot --orders 20 --concurrency 2".split(),
                       **options)

    load("localhost", authority)
    assert "certificate" in load("127.0.0.1", authority, status=UNKNOWN).err
    assert "certificate" in load("localhost", stranger, status=UNKNOWN).err
