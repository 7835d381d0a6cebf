"""`lockstock load --http`: through the gateway, and through what a shop puts in front of it."""

import ssl
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest

from support.gateway import LOOPBACK, Gateway
from support.shop import Shop
from test_cli_support import REFUSED, UNKNOWN, USAGE, Cli

Mishap = Callable[["Relay"], None]


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: "Front"

    def do_GET(self) -> None:
        path = self.path.removeprefix("/shop")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(self.path)
        response = self.server.gateway.request(
            self.command, path, body or None, {"Authorization": self.headers["Authorization"]})
        if path == "/v1/orders" and self.server.mishaps:
            self.server.mishaps.pop(0)(self)
        else:
            self.answer(response.status, response.data)

    do_POST = do_GET

    def answer(self, status: int, data: bytes) -> None:
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(data)))
        if not self.server.keeps_alive:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(data)

    def hang_up(self) -> None:
        self.close_connection = True

    def stay_silent(self) -> None:
        with suppress(OSError):
            self.rfile.read()


class Front(ThreadingHTTPServer):
    """A reverse proxy that serves the gateway under /shop. `mishaps` replace Submits' replies."""

    def __init__(self, gateway: Gateway) -> None:
        super().__init__((LOOPBACK, 0), Relay)
        self.gateway = gateway
        self.paths: list[str] = []
        self.mishaps: list[Mishap] = []
        self.keeps_alive = True
        self.tls: ssl.SSLContext | None = None

    def get_request(self) -> Any:
        peer, address = super().get_request()
        return self.tls.wrap_socket(peer, server_side=True) if self.tls else peer, address

    def url(self, host: str = LOOPBACK) -> str:
        return f"{'https' if self.tls else 'http'}://{host}:{self.server_port}/shop"


@pytest.fixture
def gateway(shop: Shop) -> Iterator[Gateway]:
    gateway = Gateway.before(shop)
    yield gateway
    gateway.process.stop()


@pytest.fixture
def front(gateway: Gateway) -> Iterator[Front]:
    with Front(gateway) as front:
        threading.Thread(target=front.serve_forever, args=(0.02,), daemon=True).start()
        yield front
        front.shutdown()


@pytest.fixture
def certificate(front: Front, tmp_path: Path) -> Path:
    """Makes the front speak TLS, as localhost."""
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost",
         "-out", certificate, "-keyout", key], check=True, capture_output=True)
    front.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    front.tls.load_cert_chain(certificate, key)
    return certificate


def cli_at(shop: Shop, url: str | None, **changes: str | None) -> Cli:
    """Knows no other way to the services."""
    return Cli(shop, order_url=None, stock_url=None, gateway_url=url, **changes)


def hot(orders: int) -> list[str]:
    return ["load", "--http", "--keep", "--scenario", "hot", "--orders", str(orders)]


def test_every_kind_of_call_goes_through_the_gateway(shop: Shop, gateway: Gateway) -> None:
    run = cli_at(shop, gateway.url).json(
        "load", "--http", "--scenario", "mixed", "--orders", "200", "--id-prefix", "a/b c?%é+")
    assert run["http"] and run["orders"] == 200
    assert {name: list(call["outcomes"]) for name, call in run["calls"].items()} == {
        "submit": ["OK"], "pay": ["OK"], "ship": ["OK"], "cancel": ["OK"]}
    assert run["check"]["passed"] and run["check"]["skus"] == 10_000
    assert run["check"]["deducted"] > 0
    assert shop.stock.rows("List", "levels", prefix=run["prefix"]) == []


def test_a_kept_flash_sale_is_cleaned_up_through_the_gateway(shop: Shop, gateway: Gateway) -> None:
    cli = cli_at(shop, gateway.url)
    output = cli.run("load", "--http", "--keep", "--scenario", "flash-sale", "--orders", "20")
    assert "OK 5" in output.out and "LIMIT_REACHED 15" in output.out
    command = output.out.rpartition("run: lockstock ")[2].split()
    assert "cancelled 5 orders, and removed 1 level." in cli.run(*command).out
    (sku,) = shop.stock.ok("Availability", skus=[f"{command[2]}0000"])["skus"]
    assert (sku["sellable"], sku["per_customer"]) == (0, 0)


def test_refusals_keep_their_reason(shop: Shop, gateway: Gateway) -> None:
    output = cli_at(shop, gateway.url).run(
        "load", "--http", "--scenario", "sold-out", "--stock", "5", "--orders", "20")
    assert "sold-out over HTTP" in output.out
    assert "OK 5" in output.out and "OUT_OF_STOCK 15" in output.out


def test_a_lost_reply_or_a_proxys_error_page_is_retried(shop: Shop, front: Front) -> None:
    front.mishaps = [Relay.hang_up, lambda relay: relay.answer(502, b"<html>Bad gateway"),
                     lambda relay: relay.answer(429, b"")]
    run = cli_at(shop, front.url()).json(*hot(1))
    assert run["outcomes"] == {"UNAVAILABLE": 2, "RESOURCE_EXHAUSTED": 1, "OK": 1}
    assert run["check"]["locked"] == 1
    assert all(path.startswith("/shop/v1/") for path in front.paths)


def test_a_reply_that_never_comes_times_out(shop: Shop, front: Front) -> None:
    front.mishaps = [Relay.stay_silent]
    run = cli_at(shop, front.url(), timeout="2s").json(*hot(1))
    assert run["outcomes"]["DEADLINE_EXCEEDED"] >= 1 and run["check"]["passed"]


@pytest.mark.parametrize("keeps_alive", [True, False])
def test_https(shop: Shop, front: Front, certificate: Path, keeps_alive: bool) -> None:
    front.keeps_alive = keeps_alive
    cli = cli_at(shop, front.url("localhost"))
    cli.environment["SSL_CERT_FILE"] = str(certificate)
    assert cli.json(*hot(10), "--concurrency", "2")["outcomes"] == {"OK": 10}


@pytest.mark.parametrize("host, is_trusted", [("localhost", False), (LOOPBACK, True)])
def test_a_doubtful_certificate_gets_no_token(
    shop: Shop, front: Front, certificate: Path, host: str, is_trusted: bool,
) -> None:
    cli = cli_at(shop, front.url(host))
    if is_trusted:
        cli.environment["SSL_CERT_FILE"] = str(certificate)
    assert "certificate verify failed" in cli.run(*hot(1), status=UNKNOWN).err
    assert front.paths == []


def test_a_wrong_token_path_or_port_is_named(shop: Shop, gateway: Gateway) -> None:
    assert "UNAUTHENTICATED" in cli_at(shop, gateway.url, token="x").run(
        *hot(1), status=REFUSED).err
    assert "wrong path" in cli_at(shop, f"{gateway.url}/v1").run(*hot(1), status=USAGE).err
    absent = shop.spare_url().removeprefix("tcp://")
    assert absent in cli_at(shop, f"http://{absent}").run(*hot(1), status=UNKNOWN).err


@pytest.mark.parametrize("url", [None, "tcp://{}", "{}", "http://me:secret@{}", "http://{}/?a"])
def test_a_bad_url_is_refused(shop: Shop, url: str | None) -> None:
    address = shop.order.url.removeprefix("tcp://")
    error = cli_at(shop, url and url.format(address)).run(*hot(1), status=USAGE).err
    assert "--gateway-url" in error and "secret" not in error
