"""The generated client, against the real services."""

import subprocess

from support.stack import neutral_environment
from support.waiting import PATIENCE_S, wait_until


def test_an_orders_whole_life(shop, gateway, programs):
    order = shop.start_order()
    wait_until(lambda: gateway.get("/v1/health/order").status == 200, "the gateway to connect")
    environment = {"LOCKSTOCK_GATEWAY_URL": gateway.url, "LOCKSTOCK_TOKEN": shop.token}
    try:
        result = subprocess.run(["node", programs / "order-life.mjs"], capture_output=True,
                                text=True, env=neutral_environment() | environment,
                                timeout=PATIENCE_S)
        assert result.returncode == 0, result.stderr
        shop.wait_for_level(result.stdout.strip(), 7, 0)
    finally:
        order.stop()
