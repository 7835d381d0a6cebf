"""No server is open to a network without a token."""

import re
import subprocess

import pytest

from support.namespaces import beside, spawn_off_network

# Reserved for documentation. No machine has it, so nothing could listen there.
BEYOND_LOOPBACK = "192.0.2.1"


@pytest.mark.parametrize("name, scheme", [("order", "tcp"), ("stock", "tcp"), ("gateway", "http")])
def test_beyond_loopback_a_server_does_not_start_without_a_token(lab, name, scheme):
    listen = {f"{name}_listen": f"{scheme}://{BEYOND_LOOPBACK}:7400"}
    server = lab.spawn(name, token=None, shop_token=None, **listen)
    assert server.wait() == 2
    assert re.search("loopback.*token", server.log(), re.IGNORECASE), server.log()


@pytest.mark.parametrize("setting, tokens", [
    ("TOKEN", "first-token,second-token"), ("SHOP_TOKEN", "first-token,second-token"),
    ("TOKENS", "ann viewer first-token\nbob shop second-token")])
def test_beyond_loopback_the_gateway_lets_only_its_own_tokens_through(lab, setting, tokens):
    def status(path, token):
        return int(subprocess.run(
            [*beside(gateway), "curl", "--silent", "--noproxy", "*", "--output", "/dev/null",
             "--write-out", "%{http_code}",
             "--header", "Authorization:" if token is None else f"Authorization: Bearer {token}",
             f"http://127.0.0.1:7400{path}"], capture_output=True, check=True).stdout)

    # Its network has no service, so only the gateway itself can say 401.
    gateway = spawn_off_network(lab, "gateway", {
        "GATEWAY_LISTEN": "http://0.0.0.0:7400", setting: tokens,
        "ORDER_URL": "tcp://127.0.0.1:7401", "STOCK_URL": "tcp://127.0.0.1:7402",
        "CALL_TIMEOUT": "100ms"})
    for token in (None, "", "first", "first-token,second-token"):
        assert status("/v1/stock/MUG", token) == 401
    for token in ("first-token", "second-token"):
        assert status("/v1/stock/MUG", token) in (503, 504)
    assert status("/", "") == 200
    for service in ("order", "stock"):
        assert status(f"/v1/health/{service}", None) in (503, 504), "it is passed on"
