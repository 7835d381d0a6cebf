"""A storefront to copy: it retries rightly, takes or refunds a late payment, and follows events.

It needs msgpack and pika, such as Debian's python3-msgpack and python3-pika.

    . .stack/env
    python3 docs/examples/storefront.py follow &
    python3 docs/examples/storefront.py buy MUG
    python3 docs/examples/storefront.py buy MUG --pay-window-ms 500 --dawdle-s 1
"""

import argparse
import json
import os
import random
import time
import uuid
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

import msgpack  # type: ignore
import pika  # type: ignore

Json = dict[str, Any]

TRIES = 6
MUST_REFUND = {"ORDER_EXPIRED", "ORDER_CLOSED", "ALREADY_PAID"}


class Refused(Exception):
    """A definite no."""

    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.reason: str = error["reason"] or error["code"]


class OutcomeUnknown(Exception):
    """The request may have worked, or may still."""


def post(path: str, body: Json) -> Json:
    """Sends the very same request until its outcome is known, or the tries run out."""
    request = Request(os.environ["LOCKSTOCK_GATEWAY_URL"] + path, json.dumps(body).encode(), {
        "Authorization": f"Bearer {os.environ['LOCKSTOCK_SHOP_TOKEN']}",
        "Content-Type": "application/json",
    })
    pause_s = 0.0
    for attempt in range(TRIES):
        time.sleep(pause_s)
        # The jitter keeps a crowd of buyers from all coming back at once.
        pause_s = random.uniform(0.05, 0.1) * 2 ** attempt
        try:
            with urlopen(request, timeout=10) as reply:
                return dict(json.load(reply))
        except HTTPError as error:
            if error.code < 500 and error.code not in (408, 429):
                raise Refused(json.load(error)) from None
            pause_s += int(error.headers.get("Retry-After", 0))
        except (OSError, HTTPException):
            pass  # No answer: the request may have arrived all the same.
    raise OutcomeUnknown(path)


def buy(sku: str, pay_window_ms: int, dawdle_s: float) -> str:
    # A real shop stores the id with the basket first, so that a second click sends the same one.
    order_id = str(uuid.uuid4())
    path = f"/v1/orders/{quote(order_id, safe='')}"
    try:
        post("/v1/orders", {"order_id": order_id, "pay_window_ms": pay_window_ms,
                            "lines": [{"sku": sku, "quantity": 1, "unit_price": 850}]})
    except Refused as refusal:
        return f"{order_id} refused: {refusal.reason}"
    except OutcomeUnknown:
        # An earlier try may still commit. Should this fail too, the order expires unpaid.
        post(f"{path}/cancel", {"reason": "the checkout gave up"})
        return f"{order_id} withdrawn"

    time.sleep(dawdle_s)
    payment_id = f"charge-{order_id}"  # Charge the buyer here.
    try:
        # If the order has expired meanwhile, it revives as long as the goods are still there.
        post(f"{path}/pay", {"payment_id": payment_id, "revive": True})
    except OutcomeUnknown:
        # The order may be paid, so do not refund. Queue the same call for later.
        return f"{order_id} payment pending"
    except Refused as refusal:
        if refusal.reason not in MUST_REFUND:
            raise
        return f"{order_id} refunded: {refusal.reason}"  # Refund the buyer here.
    return f"{order_id} paid"


def follow() -> None:
    """Run it under a supervisor: the queue keeps the events while it restarts."""
    # A real shop keeps these in its database, and updates one in the transaction that acts on it.
    versions: dict[str, int] = {}
    broker = pika.BlockingConnection(pika.URLParameters(os.environ["LOCKSTOCK_AMQP_URL"]))
    channel = broker.channel()
    channel.queue_declare("storefront.orders", durable=True)
    channel.queue_bind("storefront.orders", "order-event-exchange", "order.#")
    channel.basic_qos(prefetch_count=16)
    print("following", flush=True)
    for delivery, _, body in channel.consume("storefront.orders"):
        for order in msgpack.unpackb(body)["orders"]:
            # Events may be repeated or overtaken, so only a higher version is news.
            if order["version"] > versions.get(order["order_id"], 0):
                print(order["order_id"], "is", order["state"], flush=True)
                versions[order["order_id"]] = order["version"]
        channel.basic_ack(delivery.delivery_tag)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("follow", help="print each change of an order")
    buying = commands.add_parser("buy", help="order one unit, and pay for it")
    buying.add_argument("sku")
    buying.add_argument("--pay-window-ms", type=int, default=15 * 60 * 1000)
    buying.add_argument("--dawdle-s", type=float, default=0, help="the buyer's time to pay")
    options = parser.parse_args()
    if options.command == "buy":
        print(buy(options.sku, options.pay_window_ms, options.dawdle_s))
    else:
        follow()
