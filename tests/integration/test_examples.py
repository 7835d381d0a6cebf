"""Runs the programs in docs/examples, and the shop guide's requests, as their readers would.
The storefront is in tests/client."""

import json
import re
import subprocess
from contextlib import ExitStack

import pytest

from support.gateway import Gateway
from support.shop import unique
from support.stack import CHECKOUT, SERVICES, neutral_environment
from support.waiting import PATIENCE_S, wait_for_value

EXAMPLES = CHECKOUT / "docs/examples"
GUIDE = (CHECKOUT / "docs/shop-guide.md").read_text()


@pytest.fixture(scope="module")
def gateway(shared_shop):
    return Gateway.before(shared_shop.open())


@pytest.fixture
def environment(shop):
    return neutral_environment() | {
        "LOCKSTOCK_ORDER_URL": shop.order.url, "LOCKSTOCK_TOKEN": shop.token,
        "LOCKSTOCK_SHOP_TOKEN": shop.shop_token}


def run(environment, *command, status=0):
    result = subprocess.run(command, env=environment, capture_output=True, text=True,
                            timeout=PATIENCE_S)
    assert (result.returncode, result.stderr) == (status, ""), result
    return result.stdout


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


def test_the_guide_names_a_role_that_may_make_each_call(gateway):
    paths = gateway.get("/openapi.json").ok()["paths"]
    routes = re.findall(r"`(GET|POST) (\S+)` \| (\w+) \|", GUIDE)
    assert routes
    for verb, path, role in routes:
        assert role in paths[path][verb.lower()]["x-roles"], path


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
