"""Background traffic through gateways, from clients that retry as the contract asks."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import IncompleteRead

from .gateway import Gateway, Response
from .shop import new_order
from .waiting import wait_until

BUYERS = 6
RETRYABLE_STATUSES = (429, 503, 504)


class Buyers:
    """Each ships one order of one unit and cancels the next. Any refusal fails the test."""

    def __init__(self, gateways: Sequence[Gateway], sku: str, token: str, shop_token: str) -> None:
        self.token = token
        self.shop_token = shop_token
        # The state in which each finished order was left.
        self.finished: dict[str, str] = {}
        self._gateways = gateways
        self._sku = sku
        self._stop = threading.Event()

    def __enter__(self) -> "Buyers":
        self._threads = ThreadPoolExecutor(BUYERS)
        self._runs = [self._threads.submit(self._buy) for _ in range(BUYERS)]
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._threads.shutdown()
        self._raise_failure()

    def wait_for_progress(self) -> None:
        """Returns once an order that began after this call has finished."""
        def has_progressed() -> bool:
            self._raise_failure()
            return len(self.finished) > before + BUYERS

        before = len(self.finished)
        wait_until(has_progressed, "more orders to finish")

    def _raise_failure(self) -> None:
        for run in self._runs:
            if run.done():
                run.result()

    def _buy(self) -> None:
        turns = itertools.cycle(self._gateways)
        for ships in itertools.cycle((True, False)):
            if self._stop.is_set():
                return
            order = new_order(self._sku)
            path = f"/v1/orders/{order['order_id']}"
            _post(turns, "/v1/orders", order, self.shop_token)
            if ships:
                _post(turns, f"{path}/pay", {"payment_id": "payment"}, self.shop_token)
                state = _post(turns, f"{path}/ship", {}, self.token)
            else:
                state = _post(turns, f"{path}/cancel", {}, self.shop_token)
            self.finished[order["order_id"]] = state


def _post(turns: Iterator[Gateway], path: str, body: object, token: str) -> str:
    def attempt() -> Response | None:
        with suppress(ConnectionError, IncompleteRead):
            response = next(turns).request("POST", path, body, {"Authorization": f"Bearer {token}"})
            if response.status not in RETRYABLE_STATUSES:
                return response
        return None

    return str(wait_until(attempt, f"an answer to {path}").ok()["state"])
