"""Runs the programs in docs/examples, and the shop guide's requests, as their readers would."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from support.gateway import Gateway
from support.listener import Listener
from support.shop import unique
from support.stack import CHECKOUT, SERVICES, neutral_environment
from support.waiting import PATIENCE_S, wait_for_value, wait_until

EXAMPLES = CHECKOUT / "docs/examples"
STOREFRONT = [sys.executable, EXAMPLES / "storefront.py"]
GUIDE = (CHECKOUT / "docs/shop-guide.md").read_text()


class MeddlingProxy(Listener):
    """Delivers every request. It can lose the first few answers, or act just before a Pay."""

    def __init__(self, gateway, losses=0, before_pay=lambda: None):
        self.gateway = gateway
        self.losses = losses
        self.before_pay = before_pay
        super().__init__()
        self.environment = {"LOCKSTOCK_GATEWAY_URL": f"http://127.0.0.1:{self.port}"}

    def _serve(self, peer):
        with peer.makefile("rb") as reader:
            lines = list(iter(reader.readline, b"\r\n"))
            size = next(int(each[15:]) for each in lines if each.startswith(b"Content-Length:"))
            request = b"".join([*lines, b"\r\n", reader.read(size)])
        if b"/pay " in lines[0]:
            self.before_pay()
        with self.gateway.connect(request) as upstream, upstream.makefile("rb") as reader:
            answer = reader.read()
        self.losses -= 1
        if self.losses < 0:
            peer.sendall(answer)


@pytest.fixture(scope="module")
def gateway(shared_shop):
    return Gateway.before(shared_shop.open())


@pytest.fixture
def environment(shop, gateway):
    return neutral_environment() | {
        "LOCKSTOCK_GATEWAY_URL": gateway.url, "LOCKSTOCK_ORDER_URL": shop.order.url,
        "LOCKSTOCK_AMQP_URL": shop.amqp_url, "LOCKSTOCK_TOKEN": shop.token,
        "LOCKSTOCK_SHOP_TOKEN": shop.shop_token, "no_proxy": "127.0.0.1"}


def run(environment, *command, status=0):
    result = subprocess.run(command, env=environment, capture_output=True, text=True,
                            timeout=PATIENCE_S)
    assert (result.returncode, result.stderr) == (status, ""), result
    return result.stdout


def buy(environment, *arguments):
    """Returns the order's id, and what became of it."""
    return run(environment, *STOREFRONT, "buy", *arguments).strip().split(" ", 1)


def test_the_storefront_sells_revives_and_follows(shop, environment, tmp_path):
    sku, log = shop.new_sku(2), tmp_path / "events"
    with log.open("w") as output:
        follower = subprocess.Popen([*STOREFRONT, "follow"], env=environment, stdout=output)
    try:
        wait_until(lambda: "following" in log.read_text(), "the storefront to bind its queue")
        late, outcome = buy(environment, sku, "--pay-window-ms", "100", "--dawdle-s", "0.2")
        assert outcome == "paid"
        prompt, outcome = buy(environment, sku)
        assert outcome == "paid"
        assert buy(environment, sku)[1] == "refused: OUT_OF_STOCK"
        assert shop.level(sku) == (2, 2)
        assert shop.order.rows("History", "entries", order_id=late)[-1]["revived"]
        news = {f"{late} is PAID", f"{prompt} is PAID"}
        wait_until(lambda: news <= set(log.read_text().splitlines()), "both events")
    finally:
        follower.kill()
        follower.wait()
        shop.broker.channel.queue_delete("storefront.orders")


def test_the_storefront_refunds_a_late_payment_for_goods_that_are_gone(shop, gateway, environment):
    sku = shop.new_sku(1)

    def sell_to_a_rival():
        shop.wait_for_level(sku, 1, 0)
        shop.submit(sku)

    with closing(MeddlingProxy(gateway, before_pay=sell_to_a_rival)) as proxy:
        order_id, said = buy(environment | proxy.environment, sku, "--pay-window-ms", "100")
    assert (said, shop.order_state(order_id)) == ("refunded: ORDER_EXPIRED", "EXPIRED")
    assert shop.level(sku) == (1, 1)


@pytest.mark.parametrize("losses, outcome, state, locked", [
    (2, "paid", "PAID", 1), (6, "withdrawn", "CANCELLED", 0),
])
def test_the_storefront_survives_lost_answers(shop, gateway, environment, losses, outcome, state,
                                              locked):
    sku = shop.new_sku(5)
    with closing(MeddlingProxy(gateway, losses)) as proxy:
        order_id, said = buy(environment | proxy.environment, sku)
    assert (said, shop.order_state(order_id)) == (outcome, state)
    shop.wait_for_level(sku, 5, locked)


def test_the_c_client_orders_and_reads_a_refusal(shop, environment):
    client, sku, order_id = shop.stack.bin_dir / "lockstock-example-client", shop.new_sku(1), "c-1"
    assert f"{order_id} costs 850" in run(environment, client, order_id, sku)
    assert f"{sku} has 0 left" in run(environment, client, unique("order"), sku, status=1)


def part_of(reply, shown):
    """The reply, without the fields that `shown` leaves out."""
    if isinstance(reply, dict) and shown.keys() <= reply.keys():
        return {name: part_of(reply[name], shown[name]) for name in shown}
    if isinstance(reply, list) and len(reply) == len(shown):
        return list(map(part_of, reply, shown))
    return reply


def test_the_guides_requests_get_the_replies_that_it_shows(shop, gateway):
    script = "".join(re.findall(r"^```http\n(.*?)^```", GUIDE, re.M | re.S))
    steps = re.split(r"^(?=GET |POST )", script, flags=re.M)[1:]
    assert steps
    for step in steps:
        request, _, reply = step.partition("\n-> ")
        verb, path, *body = request.split(maxsplit=2)
        shown = json.loads(reply or "{}")
        if verb == "GET":
            wait_for_value(lambda: part_of(gateway.get(path).ok(), shown), shown, path)
        else:
            response = gateway.request(verb, path, json.loads(*body))
            assert (response.status, part_of(response.body, shown)) == (
                409 if "reason" in shown else 200, shown), (step, response.body)


def test_the_guide_names_each_routes_token(shop, gateway):
    routes = re.findall(r"`(GET|POST) (\S+)` \| (shop|full) \|", GUIDE)
    assert routes
    for verb, path, token in routes:
        response = gateway.request(verb, re.sub(r"{\w+}", unique("absent"), path),
                                   headers={"Authorization": f"Bearer {shop.shop_token}"})
        assert response.body.get("reason") != "NO_SUCH_ROUTE", path
        assert (response.status == 403) == (token == "full"), path


def test_the_curl_checkout_ships_an_order_on_the_private_stack(lab):
    """The lab lends only its empty databases: `stack up` starts the programs."""
    stack = lab.stack
    environment = neutral_environment() | {
        "LOCKSTOCK_BIN_DIR": str(stack.bin_dir), "LOCKSTOCK_RABBITMQ": stack.rabbitmq,
        "no_proxy": "127.0.0.1"}

    def control(*words):
        subprocess.run([CHECKOUT / "deploy/local/stack", *words, "--dir", stack.folder],
                       env=environment, check=True)

    with ExitStack() as cleanups:
        for name in (*SERVICES, "gateway"):
            cleanups.callback(control, "stop", name)
        control("up")
        replies = run(environment, "sh", "-c", '. "$0" && "$1"', stack.folder / "env",
                      EXAMPLES / "checkout.sh").splitlines()
    assert json.loads(replies[1])["skus"][0]["sellable"] == 10
    assert [json.loads(reply)["state"] for reply in replies[2:]] == ["UNPAID", "PAID", "SHIPPED"]
