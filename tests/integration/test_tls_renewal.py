"""Certificates and authorities are read again while the programs run."""

import itertools
import shutil
import socket
import ssl
from datetime import datetime, timedelta, timezone
from urllib.parse import urlsplit

import pytest
from cryptography import x509

from support import wire
from support.gateway import Response, head
from support.monitored import SAMPLE
from support.secure_servers import secure_url
from support.waiting import PATIENCE_S, wait_until

TAKEN, REFUSED = "TLS files read", "a TLS file is not taken"


def in_days(days):
    return datetime.now(timezone.utc).replace(microsecond=0) + timedelta(days=days)


class Secret:
    """A folder as the kubelet keeps it: one link leads to all the files, and is swapped."""

    def __init__(self, folder, authority):
        self._folder, self._numbers = folder, itertools.count()
        folder.mkdir()
        self.cert, self.key, self.ca = paths = [folder / name for name in ("crt", "key", "ca")]
        for path in paths:
            path.symlink_to(f"..data/{path.name}")
        self.settings = {"tls_cert": str(self.cert), "tls_key": str(self.key),
                         "tls_ca": str(self.ca)}
        self.swap(authority, in_days(10))

    def swap(self, authority, end):
        data = self._folder / f"..{next(self._numbers)}"
        data.mkdir()
        sources = *authority.issue("localhost", end=end), authority.cert_path
        for source, path in zip(sources, (self.cert, self.key, self.ca)):
            shutil.copy(source, data / path.name)
        (self._folder / "..next").symlink_to(data.name)
        (self._folder / "..next").replace(self._folder / "..data")
        self.end = end


def connect(port, trusted, shown=None):
    context = ssl.create_default_context(cafile=trusted.cert_path)
    if shown:
        context.load_cert_chain(*shown.issue("a-client"))
    plain = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
    return context.wrap_socket(plain, server_hostname="localhost")


def end_of(connection):
    certificate = x509.load_der_x509_certificate(connection.getpeercert(True))
    return certificate.not_valid_after.replace(tzinfo=timezone.utc)


class Gateway:
    def __init__(self, lab, secret):
        self.secret, self._token = secret, lab.token
        self.port, self.metrics_port = (urlsplit(lab.spare_url()).port for _ in range(2))
        self.process = lab.spawn(
            "gateway", gateway_listen=f"https://127.0.0.1:{self.port}", call_timeout="30s",
            metrics_listen=f"https://127.0.0.1:{self.metrics_port}", request_timeout="10m",
            stock_url=secure_url(lab.stock.url), **secret.settings)
        self.process.wait_for_log("started")

    def ask(self, connection, path, body=b""):
        connection.sendall(head("POST" if body else "GET", path, f"Content-Length: {len(body)}",
                                f"Authorization: Bearer {self._token}") + body)
        return connection

    def get(self, path, trusted, port=None):
        with connect(port or self.port, trusted) as connection:
            return Response.read(self.ask(connection, path))

    def ends(self, trusted):
        """When its certificate expires: as each port shows it, and as its gauge says."""
        with connect(self.port, trusted) as one, connect(self.metrics_port, trusted) as other:
            page = Response.read(self.ask(other, "/metrics")).data.decode()
            (gauge,) = (float(value) for name, _, value in SAMPLE.findall(page)
                        if name == "lockstock_certificate_expiry_timestamp_seconds")
            return {end_of(one), end_of(other), datetime.fromtimestamp(gauge, timezone.utc)}


def test_a_shop_moves_to_another_authority_under_a_waiting_call(lab, authority, stranger, tmp_path):
    def start_stock():
        process = lab.spawn("stock", stock_listen=secure_url(lab.stock.url, "127.0.0.1"),
                            tls_client_ca=str(secret.ca), log_level="debug", **secret.settings)
        process.wait_for_log("started")
        wait_until(lambda: gateway.get("/v1/stock", trusted).status == 200, "a call to pass")
        return process

    secret, trusted = Secret(tmp_path / "secret", authority), authority
    gateway = Gateway(lab, secret)
    stock, stock_port = start_stock(), urlsplit(lab.stock.url).port
    assert gateway.ends(authority) == {secret.end}

    with connect(gateway.port, authority) as waiting, connect(gateway.port, authority) as idle:
        gateway.ask(waiting, "/v1/events/stock?wait_ms=60000")
        secret.swap(trusted := stranger, in_days(20))
        gateway.process.wait_for_log(TAKEN)
        stock.wait_for_log("RPC listens with the new TLS files")
        assert gateway.ends(stranger) == {secret.end}
        # The very first caller, for whom NNG had already set the old files aside.
        with connect(stock_port, stranger, shown=stranger) as caller:
            wire.shake_hands(caller, wire.REQUESTER, wire.REPLIER)
            assert end_of(caller) == secret.end
        with pytest.raises(OSError), connect(stock_port, stranger, shown=authority) as caller:
            wire.shake_hands(caller, wire.REQUESTER, wire.REPLIER)

        gateway.ask(idle, "/v1/adjustments", b'{"change_id": "a", "sku": "MUG", "delta": 1}')
        Response.read(idle).ok()
        assert [event["kind"] for event in Response.read(waiting).ok()["events"]] == ["stock.back"]

    # The gateway's next connection must show the new certificate, and trust the new authority.
    stock.stop()
    start_stock()
    assert "certificate" not in gateway.process.log()


def test_a_bad_pair_is_logged_once_and_not_taken(lab, authority, stranger, tmp_path):
    def write(secret, cert=None, key=None):
        for source, path in ((cert, secret.cert), (key, secret.key)):
            if source:
                path.write_bytes(source.read_bytes())

    def break_off(secret):
        secret.cert.write_text(secret.cert.read_text() + authority.cert_path.read_text()[:200])

    end = in_days(20)
    cert, key = authority.issue("localhost", end=end, is_rsa=True)
    faults = {
        "the certificate's own key": lambda secret: write(secret, cert),
        "TLS_KEY (--tls-key) cannot be read": lambda secret: secret.key.resolve().unlink(),
        "a certificate chain": break_off,
        "which expired on": lambda secret: secret.swap(authority, in_days(-1)),
        "not valid yet": lambda secret: secret.swap(authority, in_days(40)),
    }
    gateways = {cause: Gateway(lab, Secret(tmp_path / str(number), authority))
                for number, cause in enumerate(faults)}
    first_ends = {cause: gateway.secret.end for cause, gateway in gateways.items()}
    for cause, gateway in gateways.items():
        faults[cause](gateway.secret)
    for gateway in gateways.values():
        gateway.process.wait_for_log(REFUSED)
        # This is taken all the same, two looks later.
        gateway.secret.ca.write_text(stranger.cert_path.read_text())
    for cause, gateway in gateways.items():
        gateway.process.wait_for_log(TAKEN)
        (refusal,) = gateway.process.records(REFUSED)
        assert cause in refusal["cause"]
        assert gateway.ends(authority) == {first_ends[cause]}
        write(gateway.secret, cert, key)
        gateway.secret.ca.write_text("")
    for gateway in gateways.values():
        gateway.process.wait_for_log(TAKEN, 2)
        assert gateway.ends(authority) == {end}
        gateway.process.wait_for_log(REFUSED, 2)
        assert "TLS_CA" in gateway.process.records(REFUSED)[1]["cause"]
        assert "PRIVATE" not in gateway.process.log()
