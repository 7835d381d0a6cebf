"""MariaDB and RabbitMQ over TLS, which the real servers speak themselves."""

import re
from contextlib import nullcontext
from urllib.parse import urlsplit

import pytest

from checks import as_saved, largest_order
from support.broker import ORDER_EXCHANGE
from support.secure_servers import mariadb_options, open_amqps, secure_url
from support.shop import unique
from support.waiting import wait_until
from support.wiretap import Wiretap
from test_cli_support import UNKNOWN, Cli

# The certificates name only localhost. 127.1 is another name for it, and unlike 127.0.0.1 is not
# one that newer MariaDB connectors exempt from the check.
DOUBTS = pytest.mark.parametrize("host, trusts_stranger, cause", [
    ("127.1", False, "hostname|validation of"),
    ("localhost", True, "cert verif|issuer"),
], ids=["wrong name", "unknown authority"])


def wait_for_cause(process, message, pattern):
    wait_until(lambda: any(re.search(pattern, record["cause"], re.IGNORECASE)
                           for record in process.records(message)), f"{pattern} in {message!r}")


def secret_of(url):
    return urlsplit(url).password.encode()


def test_mariadbs_never_falls_back_to_plain_text(lab, authority):
    # From version 11.4 on, the server makes up a certificate.
    has_tls = lab.database.query("SELECT @@have_ssl") == [("YES",)]
    with mariadb_options(lab.stack, "skip-ssl") if has_tls else nullcontext():
        tap = lab.own(Wiretap(lab.stock_db))
        stock = lab.spawn("stock", stock_db=secure_url(tap.url), tls_ca=str(authority.cert_path))
        wait_for_cause(stock, "the database is unavailable", "TLS|SSL")
        stock.wait_for_log("started")
        assert lab.stock.call("Get", skus=["MUG"]).code == "UNAVAILABLE"
        assert urlsplit(lab.stock_db).username.encode() not in tap.heard


class TestWithTls:
    @pytest.fixture(scope="class")
    def amqps_url(self, stack, authority):
        """Both servers speak TLS while this lasts."""
        cert, key = authority.issue("localhost")
        with mariadb_options(stack, f"ssl-cert={cert}", f"ssl-key={key}"):
            yield open_amqps(stack, cert, key)

    def test_a_large_order_is_sold_and_nothing_can_be_overheard(self, amqps_url, lab, authority):
        order_db, stock_db, broker = taps = [
            lab.own(Wiretap(url)) for url in (lab.order_db, lab.stock_db, amqps_url)]
        settings = {"order_db": secure_url(order_db.url), "stock_db": secure_url(stock_db.url),
                    "amqp_url": broker.url, "tls_ca": str(authority.cert_path)}
        lab.start_stock(**settings)
        lab.start_order(**settings)
        lab.start_worker(**settings)
        events = lab.broker.tap(ORDER_EXCHANGE)
        sku = unique("sku").ljust(128, "x")
        lab.count(sku, 2000)
        order = largest_order(sku)
        order_id = lab.order.ok("Submit", **order)["order_id"]
        assert lab.order.ok("Get", order_id=order_id)["lines"] == as_saved(order["lines"])
        assert len(events.wait_for(order_id)[0].data) > 2000 * len(sku)
        lab.order.ok("Cancel", order_id=order_id)
        lab.wait_for_level(sku, on_hand=2000, locked=0)
        # A burst puts several frames in one TLS record.
        for _ in range(50):
            lab.broker.remind(unique("order"))
        lab.run_check()

        assert Cli(lab, **settings).json("parked", "list")["total"] == 0
        for tap in taps:
            assert tap.heard and order_id.encode() not in tap.heard
        assert secret_of(amqps_url) not in broker.heard

    @DOUBTS
    def test_servers_that_cannot_be_verified_are_refused(
            self, amqps_url, lab, authority, stranger, host, trusts_stranger, cause):
        settings = {"stock_db": secure_url(lab.stock_db, host),
                    "amqp_url": amqps_url.replace("localhost", host),
                    "tls_ca": str((stranger if trusts_stranger else authority).cert_path)}
        stock, worker = lab.spawn("stock", **settings), lab.spawn("release-worker", **settings)
        wait_for_cause(stock, "the database is unavailable", cause)
        wait_for_cause(worker, "pausing", cause)
        assert not stock.records("database ready") and not worker.records("consuming")
        error = Cli(lab, **settings).run("parked", "list", status=UNKNOWN).err
        assert re.search(cause, error, re.IGNORECASE), error
