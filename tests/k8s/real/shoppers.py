"""Customers who keep ordering through the gateway's Service, and retry as docs/api.md says."""

import itertools
import json
import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException

from support.waiting import wait_for_value, wait_until

from .cluster import Cluster, Json

GATEWAY_NAME = "checkout.example.com"
SHOPPERS = 8
ON_HAND = 1_000_000
CALL_S = 15
RETRY_S = 180
PAUSE_S = 0.2
UNKNOWN_OUTCOMES = (429, 503, 504)
# Enough to show that orders flow.
SOME_ORDERS = 100


class Gateway:
    """Each call has a connection of its own, so the Service picks a pod each time."""

    def __init__(self, cluster: Cluster, tls: ssl.SSLContext | None = None) -> None:
        self._address = cluster.get("service/lockstock-gateway")["spec"]["clusterIP"]
        self._tls = tls
        self.retries: Counter[str] = Counter()
        self.longest_s = 0.0

    def ask(self, token: str, path: str, **body: object) -> tuple[int, Json]:
        with closing(HTTPConnection(GATEWAY_NAME)) as connection:
            connection.sock = socket.create_connection((self._address, 7400), CALL_S)
            connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                connection.sock = self._tls.wrap_socket(
                    connection.sock, server_hostname=GATEWAY_NAME)
            connection.request("POST" if body else "GET", path, json.dumps(body) if body else None,
                               {"Authorization": f"Bearer {token}"})
            response = connection.getresponse()
            return response.status, json.load(response)

    def call(self, token: str, path: str, **body: object) -> Json:
        """Returns an answer of 200. Raises `Aborted`, or fails."""
        start = time.monotonic()
        while True:
            try:
                status, reply = self.ask(token, path, **body)
                if status not in UNKNOWN_OUTCOMES:
                    break
                cause = str(status)
            except (OSError, HTTPException) as error:
                cause = repr(error)
            self.retries[cause] += 1
            assert time.monotonic() < start + RETRY_S, f"{path} keeps failing with {cause}"
            time.sleep(PAUSE_S)
        self.longest_s = max(self.longest_s, time.monotonic() - start)
        if reply.get("code") == "ABORTED":
            self.retries["ABORTED"] += 1
            raise Aborted
        assert status == 200, (path, reply)
        return reply


class Aborted(Exception):
    pass


class Shoppers:
    """Every other order is paid and shipped, and the rest are cancelled."""

    def __init__(self, gateway: Gateway, shop_token: str, token: str) -> None:
        self.shop_token = shop_token
        self.token = token
        self._gateway = gateway
        self._numbers = itertools.count()
        self._is_closing = threading.Event()
        # The state that was last acknowledged for each order.
        self.states: dict[str, str] = {}
        gateway.call(token, "/v1/counts", change_id="opening",
                     counts=[{"sku": "MUG", "on_hand": ON_HAND}])
        pool = ThreadPoolExecutor(SHOPPERS)
        self._visits = [pool.submit(self._keep_ordering) for _ in range(SHOPPERS)]
        pool.shutdown(wait=False)

    def await_orders(self) -> None:
        wanted = len(self.states) + SOME_ORDERS

        def have_come() -> bool:
            for visit in self._visits:
                assert not visit.done(), visit.result()
            return len(self.states) >= wanted

        wait_until(have_come, "more orders", RETRY_S)

    @contextmanager
    def during(self, what: str) -> Iterator[Counter[str]]:
        """Prints what the customers noticed. Yields the causes of their retries."""
        self.await_orders()
        retries = self._gateway.retries = Counter()
        self._gateway.longest_s = 0
        before, start = len(self.states), time.monotonic()
        yield retries
        self.await_orders()
        print(f"\n    {what}: {len(self.states) - before:,} orders in "
              f"{time.monotonic() - start:.0f} s; longest call {self._gateway.longest_s:.1f} s; "
              f"retries: {dict(retries) or 'none'}")

    def close(self) -> None:
        self._is_closing.set()

    def check_books(self) -> None:
        """Ends the shopping. Every acknowledged change is stored, and the stock agrees."""
        self.close()
        for visit in self._visits:
            visit.result()
        stored, page = {}, {"next_page_token": ""}
        while not stored or page["next_page_token"]:
            page = self._gateway.call(
                self.token, "/v1/orders?customer_id=shopper&page_size=500"
                            f"&page_token={page['next_page_token']}")
            stored |= {order["order_id"]: order["state"] for order in page["orders"]}
            assert stored
        assert {id: state for id, state in stored.items() if state != "ABORTED"} == self.states

        def on_hand_and_locked() -> tuple[int, int]:
            [level] = self._gateway.call(self.token, "/v1/stock/MUG")["levels"]
            return level["on_hand"], level["locked"]

        shipped = list(self.states.values()).count("SHIPPED")
        # A lock whose Submit died comes back after the delay queue's two minutes.
        wait_for_value(on_hand_and_locked, (ON_HAND - shipped, 0), "the level", timeout_s=300)
        print(f"\n    {len(self.states):,} orders are as acknowledged, and {shipped:,} deducted")

    def _keep_ordering(self) -> None:
        call = self._gateway.call
        while not self._is_closing.is_set():
            number = next(self._numbers)
            id = f"o-{number}"
            try:
                call(self.shop_token, "/v1/orders", order_id=id, customer_id="shopper",
                     lines=[{"sku": "MUG", "quantity": 1}])
            except Aborted:
                continue
            if number % 2:
                call(self.shop_token, f"/v1/orders/{id}/pay", payment_id=id)
                order = call(self.token, f"/v1/orders/{id}/ship", order_id=id)
            else:
                order = call(self.shop_token, f"/v1/orders/{id}/cancel", order_id=id)
            self.states[id] = order["state"]
