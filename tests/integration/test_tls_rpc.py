"""RPC over TLS: between the services, from the command line, and to the hook."""

import json
import re
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from urllib.parse import urlsplit

import pytest

from checks import as_saved, largest_order, tls_settings
from support.client import ORDER_SERVICE, STOCK_SERVICE
from support.monitored import PROGRAMS
from support.secure_servers import secure_url
from support.shop import new_order, unique
from support.tls_hook import TlsHook
from support.waiting import wait_for_value, wait_until
from support.wiretap import Wiretap
from test_cli_support import UNKNOWN, USAGE, Cli

BAD_CERTIFICATE = re.compile("handshake failed.*certificat", re.IGNORECASE)


def start_secure(lab, name, **settings):
    listen = secure_url(getattr(lab, name).url, "127.0.0.1")
    service = lab.spawn(name, **{f"{name}_listen": listen}, **settings)
    service.wait_for_log("database ready")
    service.wait_for_log("started")
    return service


def secure_cli(lab, **settings):
    urls = {"order_url": secure_url(lab.order.url), "stock_url": secure_url(lab.stock.url)}
    return Cli(lab, **urls | settings)


def refusal(cli):
    error = cli.json("stock", "get", "MUG", status=UNKNOWN)
    assert error["code"] == "UNAVAILABLE"
    return error["message"]


@pytest.mark.parametrize("is_mutual", [False, True], ids=["plain", "mutual"])
def test_an_order_is_placed_and_released_and_nothing_can_be_overheard(lab, authority, is_mutual):
    trust = {"tls_ca": str(authority.cert_path)}
    server = tls_settings(authority) | ({"tls_client_ca": trust["tls_ca"]} if is_mutual else {})
    client = tls_settings(authority, "a-client") if is_mutual else trust
    tap = lab.own(Wiretap(lab.stock.url))
    start_secure(lab, "stock", **server)
    start_secure(lab, "order", stock_url=secure_url(tap.url), **server)
    lab.start_worker(order_url=secure_url(lab.order.url), stock_url=secure_url(tap.url), **client)
    cli, order_id = secure_cli(lab, **client), unique("order")

    def locked():
        return cli.json("stock", "get", "MUG")["levels"][0]["locked"]

    cli.run("stock", "count", "MUG", "10")
    cli.run("order", "submit", order_id, "MUG:3")
    assert locked() == 3
    cli.run("order", "cancel", order_id)
    wait_for_value(locked, 0, "the locked units")
    assert tap.heard and order_id.encode() not in tap.heard and lab.token.encode() not in tap.heard


def test_large_messages_pass_both_ways(lab, authority):
    settings = tls_settings(authority)
    start_secure(lab, "stock", **settings)
    start_secure(lab, "order", stock_url=secure_url(lab.stock.url), **settings)
    cli = secure_cli(lab, **settings)
    skus = [f"{n}-".ljust(128, "x") for n in range(2000)]
    counts = [{"sku": sku, "warehouse": "w" * 64, "on_hand": 2000} for sku in skus]
    counted = cli.json("call", f"{STOCK_SERVICE}/Count", "-",
                       stdin=json.dumps({"change_id": "c", "counts": counts}))
    assert len(counted["results"]) == len(skus)
    order = largest_order(skus[0])
    saved = cli.json("call", f"{ORDER_SERVICE}/Submit", "-", stdin=json.dumps(order))
    assert saved["lines"] == as_saved(order["lines"])


def test_a_client_refuses_a_server_that_it_cannot_verify(lab, authority, stranger):
    start_secure(lab, "stock", **tls_settings(authority))
    trust = str(authority.cert_path)
    secure_cli(lab, tls_ca=trust).run("stock", "get", "MUG")
    doubts = [
        {"tls_ca": trust, "stock_url": secure_url(lab.stock.url, "127.0.0.1")},
        {"tls_ca": str(stranger.cert_path)},
        # The system's authorities.
        {},
    ]
    with ThreadPoolExecutor() as threads:
        for message in threads.map(lambda each: refusal(secure_cli(lab, **each)), doubts):
            assert BAD_CERTIFICATE.search(message), message


def test_a_service_refuses_a_peer_with_another_name_and_logs_why(lab, authority):
    start_secure(lab, "stock", **tls_settings(authority, "elsewhere.test"))
    order = lab.start_order(stock_url=secure_url(lab.stock.url), tls_ca=str(authority.cert_path))
    assert lab.order.call("Submit", **new_order("MUG")).code == "UNAVAILABLE"
    wait_until(lambda: BAD_CERTIFICATE.search(order.log()), "the cause in the log")


@pytest.mark.parametrize("shown", ["none", "foreign"])
def test_a_mutual_server_refuses_a_caller_without_its_certificate(lab, authority, stranger, shown):
    trust = {"tls_ca": str(authority.cert_path)}
    stock = start_secure(lab, "stock", **tls_settings(authority), tls_client_ca=trust["tls_ca"])
    refusal(secure_cli(lab, **(tls_settings(stranger) if shown == "foreign" else {}) | trust))
    wait_until(lambda: BAD_CERTIFICATE.search(stock.log()), "the cause in the log")
    secure_cli(lab, **tls_settings(authority)).run("stock", "get", "MUG")


def test_tls_and_plain_text_never_meet(lab, authority):
    lab.start_stock()
    tap = lab.own(Wiretap(lab.stock.url))
    refusal(secure_cli(lab, stock_url=secure_url(tap.url), tls_ca=str(authority.cert_path)))
    assert tap.heard and lab.token.encode() not in tap.heard

    start_secure(lab, "order", **tls_settings(authority))
    Cli(lab).run("order", "get", "a", status=UNKNOWN)


def test_a_caller_that_never_shakes_hands_holds_up_nobody(lab, authority):
    start_secure(lab, "stock", **tls_settings(authority))
    with socket.create_connection(("127.0.0.1", urlsplit(lab.stock.url).port)):
        secure_cli(lab, tls_ca=str(authority.cert_path)).run("stock", "get", "MUG")


@pytest.mark.parametrize("name", ["lockstock", *(f"lockstock-{name}" for name in PROGRAMS)])
def test_nngs_handshakes_pass_through_the_programs_own_lock(stack, name):
    bindings = subprocess.run(
        [stack.bin_dir / name, "--version"], env={"LD_BIND_NOW": "1", "LD_DEBUG": "bindings"},
        capture_output=True, text=True).stderr
    assert re.search(rf"libnng.* to \S+/{name} .*`mbedtls_ssl_handshake'", bindings)


def test_handshakes_at_the_same_moment_do_not_ruin_an_rsa_key(lab, authority):
    cert, key = authority.issue("localhost", is_rsa=True)
    start_secure(lab, "stock", tls_cert=str(cert), tls_key=str(key))
    context = ssl.create_default_context(cafile=authority.cert_path)

    def shake_hands(_):
        plain = socket.create_connection(("127.0.0.1", urlsplit(lab.stock.url).port))
        with context.wrap_socket(plain, server_hostname="localhost") as secure:
            secure.sendall(b"\0SP\0\0\x30\0\0")
            return secure.recv(4)

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(shake_hands, range(200))) == {b"\0SP\0"}


@pytest.mark.parametrize("name, code", [("localhost", "OK"), ("elsewhere.test", "UNAVAILABLE")])
def test_the_hook_is_asked_only_under_its_own_name(lab, authority, name, code):
    hook = lab.own(TlsHook(authority, name))
    lab.start_stock()
    lab.start_order(hook_url=hook.url, **tls_settings(authority))
    order = new_order(lab.new_sku(1))
    assert lab.order.call("Submit", **order).code == code
    assert hook.approved == ([order["order_id"]] if code == "OK" else [])


@pytest.mark.parametrize("fault", ["unset", "missing", "mismatched"])
def test_a_bad_key_stops_every_program_at_its_start(lab, authority, tmp_path, fault):
    key = {"unset": "", "missing": str(tmp_path / "missing.key"),
           "mismatched": tls_settings(authority)["tls_key"]}[fault]
    settings = tls_settings(authority) | {"tls_key": key}
    assert "TLS_KEY" in Cli(lab, **settings).run("status", status=USAGE).err
    for name in PROGRAMS:
        program = lab.spawn(name, **settings)
        assert program.wait() == 2
        assert "TLS_KEY" in program.log() and key in program.log()


def test_an_expired_certificate_stops_every_program_at_its_start(lab, authority):
    cert, key = authority.issue("localhost", end=datetime(2021, 3, 4, 12, tzinfo=timezone.utc))
    settings = {"tls_cert": str(cert), "tls_key": str(key)}
    assert "expired on 2021-03-04" in Cli(lab, **settings).run("status", status=USAGE).err
    for name in PROGRAMS:
        program = lab.spawn(name, **settings)
        assert program.wait() == 2
        assert f"{cert}, which expired on 2021-03-04" in program.log()


@pytest.mark.parametrize("name, setting, scheme", [
    ("stock", "stock_listen", "tls+tcp"),
    ("gateway", "gateway_listen", "https"),
    ("release-worker", "metrics_listen", "https"),
])
def test_a_tls_listener_needs_a_certificate(lab, name, setting, scheme):
    program = lab.spawn(name, **{setting: lab.spare_url().replace("tcp", scheme)})
    assert program.wait() == 2
    assert "TLS_CERT" in program.log()


def test_asking_for_client_certificates_on_a_plain_listener_is_refused(lab, authority):
    stock = lab.spawn("stock", **tls_settings(authority), tls_client_ca=str(authority.cert_path))
    assert stock.wait() == 2
    assert "client certificates" in stock.log()
