"""Sets up the services, with a proxy on each connection that a story breaks or watches."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import programs
from broker_tap import BrokerTap, Deliveries
from lock_tap import LockTap
from proxy import LOOPBACK, Proxy
from shop import Shop
from stack import Stack

DELAY_S = 4
# The stack leaves its ports from this offset on to the demo.
SPARE_PORT_OFFSET = 20


@dataclass(frozen=True)
class Stage:
    stack: Stack
    shop: Shop
    order_database: Proxy
    is_losing_lock_replies: threading.Event
    deliveries: Deliveries


@contextmanager
def open_stage(folder: Path, base_port: int, bin_dir: Path) -> Iterator[Stage]:
    stack = Stack(folder, base_port, bin_dir)
    ports = count(base_port + SPARE_PORT_OFFSET)
    is_losing = threading.Event()
    deliveries = Deliveries()
    with ExitStack() as props:
        try:
            stack.start("mariadb")
            stack.start("rabbitmq")
            settings = stack.settings()

            to_database = props.enter_context(closing(Proxy(next(ports), settings["ORDER_DB"])))
            to_stock = props.enter_context(closing(
                Proxy(next(ports), settings["STOCK_URL"], lambda: LockTap(is_losing))))
            to_broker = props.enter_context(closing(
                Proxy(next(ports), settings["AMQP_URL"], lambda: BrokerTap(deliveries))))
            hook_url = f"tcp://{LOOPBACK}:{next(ports)}"
            props.enter_context(programs.running(
                [bin_dir / "lockstock-example-hook"], {"HOOK_LISTEN": hook_url},
                stack.log_of("hook")))
            stack.wait_for_log("hook", "started")

            stack.start("stock", DELAY=f"{DELAY_S}s")
            stack.start(
                "order", ORDER_DB=to_database.url, STOCK_URL=to_stock.url, HOOK_URL=hook_url)
            stack.start("release-worker", AMQP_URL=to_broker.url)
            stack.wait_for_log("release-worker", "consuming")
            if (bin_dir / "lockstock-gateway").exists():
                stack.start("gateway")
            shop = Shop(bin_dir / "lockstock", settings)
            shop.wait_until_healthy()
            yield Stage(stack, shop, to_database, is_losing, deliveries)
        finally:
            # Before the proxies close, so that the services can stop in good order.
            stack.down()
