"""docs/examples/storefront.mts, with the real webhook program and an order service that asks its
hook."""

import base64
import hmac
import json
import secrets
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from support.gateway import LOOPBACK
from support.listener import Listener
from support.shop import unique
from support.stack import neutral_environment
from support.waiting import PATIENCE_S, wait_for_value, wait_until

KEY = secrets.token_bytes(32)
SECRET = "whsec_" + base64.b64encode(KEY).decode()


class MeddlingProxy(Listener):
    """Delivers every request. It can lose the answers to a few POSTs, or act just before a Pay."""

    def __init__(self, gateway):
        self.gateway = gateway
        self.behave()
        super().__init__()

    def behave(self):
        self.losses = 0
        self.before_pay = lambda order_id: None

    def _serve(self, peer):
        with peer.makefile("rb") as reader:
            first, *headers = list(iter(reader.readline, b"\r\n"))
            size = sum(int(each[15:]) for each in headers if each.startswith(b"content-length:"))
            kept = [each for each in headers if not each.lower().startswith(b"connection:")]
            request = b"".join([first, *kept, b"Connection: close\r\n\r\n", reader.read(size)])
        if b"/pay " in first:
            self.before_pay(first.decode().split("/")[3])
        with self.gateway.connect(request) as upstream, upstream.makefile("rb") as reader:
            answer = reader.read()
        if first.startswith(b"POST") and self.losses > 0:
            self.losses -= 1
        else:
            peer.sendall(answer)


class Storefront:
    def __init__(self, shop, gateway, programs):
        self.port = urlsplit(shop.spare_url()).port
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.proxy = shop.own(MeddlingProxy(gateway))
        self._log = shop.log_dir / "storefront.log"
        with self._log.open("w") as log:
            self._child = subprocess.Popen(
                ["node", programs / "storefront.mjs"], stdout=log, stderr=log,
                env=neutral_environment() | {
                    "PORT": str(self.port), "LOCKSTOCK_WEBHOOK_SECRET": SECRET,
                    "LOCKSTOCK_GATEWAY_URL": f"http://{LOOPBACK}:{self.proxy.port}",
                    "LOCKSTOCK_SHOP_TOKEN": shop.shop_token})

    def close(self):
        self._child.kill()
        self._child.wait()

    def lines(self):
        assert self._child.poll() is None, self._log.read_text()
        return self._log.read_text().splitlines()

    def request(self, verb, path, body=None, headers=None):
        with closing(HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE_S)) as connection:
            connection.request(verb, path, body, headers or {})
            response = connection.getresponse()
            return response.status, json.load(response)

    def post_signed(self, path, message, key=KEY):
        body, name, now = json.dumps(message), unique("message"), str(int(time.time()))
        signature = base64.b64encode(hmac.digest(key, f"{name}.{now}.{body}".encode(), "sha256"))
        return self.request("POST", path, body, {
            "webhook-id": name, "webhook-timestamp": now,
            "webhook-signature": b"v1," + signature})[0]

    def buy(self, sku, quantity=1):
        """Returns the order's id, and what became of it."""
        status, body = self.request("POST", f"/buy?sku={sku}&quantity={quantity}")
        assert status == 200, self.lines()
        return body["id"], body["outcome"]

    def is_sold_out(self, sku):
        return sku in self.request("GET", "/sold-out")[1]


@pytest.fixture(scope="module")
def running(shop, gateway, programs):
    with closing(Storefront(shop, gateway, programs)) as storefront:
        order = shop.start_order(hook_url=f"{storefront.url}/hook", webhook_secret=SECRET)
        wait_until(lambda: "listening" in storefront.lines(), "the storefront to listen")
        wait_until(lambda: gateway.get("/v1/health/order").status == 200, "the gateway to connect")
        webhook = shop.spawn("webhook", webhook_url=f"{storefront.url}/webhook",
                             webhook_secret=SECRET)
        yield storefront
        webhook.stop()
        order.stop()


@pytest.fixture
def storefront(running):
    yield running
    running.proxy.behave()


def test_it_sells_and_marks_what_is_sold_out_and_back(shop, storefront):
    sku, split = shop.new_sku(1), shop.new_sku(1)
    shop.count(split, 1, "west")
    assert storefront.buy(split)[1] == "paid"
    order_id, outcome = storefront.buy(sku)
    assert outcome == "paid"
    wait_until(lambda: f"{order_id} is PAID" in storefront.lines(), "the order's event")
    wait_for_value(lambda: storefront.is_sold_out(sku), True, "sold out")
    assert not storefront.is_sold_out(split), "one warehouse still has it"
    assert storefront.buy(sku)[1].startswith("refused: ")
    shop.receive(sku, 1).ok()
    wait_for_value(lambda: storefront.is_sold_out(sku), False, "sold out")


def test_its_hook_refuses_in_its_own_words(shop, storefront):
    sku = shop.new_sku(200)
    order_id, outcome = storefront.buy(sku, 200)
    assert "Please call us" in outcome
    assert shop.order_state(order_id) == "ABORTED"
    shop.wait_for_level(sku, 200, 0)


def test_it_drops_repeats_and_what_is_not_signed(storefront):
    def event(order_id):
        return {"id": order_id, "order": {"order_id": order_id, "state": "PAID"}}

    for batch in (["first"], ["first", "second"]):
        assert storefront.post_signed("/webhook", {"events": [*map(event, batch)]}) == 200
    for path in ("/webhook", "/hook"):
        assert storefront.post_signed(path, {"events": [event("third")]}, b"another key") == 401
    assert [storefront.lines().count(f"{each} is PAID")
            for each in ("first", "second", "third")] == [1, 1, 0]


@pytest.mark.parametrize("rivals, outcome, state", [
    (0, "paid", "PAID"), (1, "refunded: ORDER_EXPIRED", "EXPIRED"),
])
def test_a_late_payment_revives_or_is_refunded(shop, storefront, rivals, outcome, state):
    sku = shop.new_sku(1)

    def dawdle(order_id):
        shop.end_pay_window(order_id)
        shop.wait_for_level(sku, 1, 0)
        for _ in range(rivals):
            shop.submit(sku)

    storefront.proxy.before_pay = dawdle
    order_id, said = storefront.buy(sku)
    assert (said, shop.order_state(order_id)) == (outcome, state)
    assert shop.level(sku) == (1, 1)
    assert shop.order.rows("History", "entries", order_id=order_id)[-1]["revived"] == (not rivals)


@pytest.mark.parametrize("losses, outcome, state, locked", [
    (2, "paid", "PAID", 1), (5, "withdrawn", "CANCELLED", 0),
])
def test_it_survives_lost_answers(shop, storefront, losses, outcome, state, locked):
    sku = shop.new_sku(5)
    storefront.proxy.losses = losses
    order_id, said = storefront.buy(sku)
    assert (said, shop.order_state(order_id)) == (outcome, state)
    shop.wait_for_level(sku, 5, locked)
