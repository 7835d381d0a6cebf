"""Records every order event, through a durable queue that no fault is aimed at."""

import threading
from contextlib import closing
from typing import Any

from support import wire
from support.broker import ORDER_EXCHANGE, Broker
from support.waiting import wait_until

from .logbook import Logbook
from .mischief import BROKER_ERRORS

QUEUE = "chaos.events"
PREFETCH = 500
POLL_S = 0.1
DRAIN_PATIENCE_S = 120


class EventTap:
    def __init__(self, url: str, logbook: Logbook) -> None:
        self._url = url
        self._logbook = logbook
        self._is_drained = False
        self._closing = threading.Event()
        self._unacked_tag = 0
        with closing(Broker(url)) as broker:
            wait_until(lambda: broker.has_exchange(ORDER_EXCHANGE), ORDER_EXCHANGE)
            broker.channel.queue_declare(QUEUE, durable=True, arguments={"x-queue-type": "quorum"})
            broker.channel.queue_bind(QUEUE, ORDER_EXCHANGE, "#")

    def listen(self) -> None:
        """Blocks until `close`."""
        while not self._closing.is_set():
            try:
                with closing(Broker(self._url)) as broker:
                    self._consume(broker.channel)
            except BROKER_ERRORS:
                self._closing.wait(POLL_S)

    def drain(self) -> None:
        """Returns once every event that the broker has confirmed so far is recorded."""
        with closing(Broker(self._url)) as broker:
            broker.channel.basic_publish("", QUEUE, b"", mandatory=True)
        while not self._is_drained and not self._closing.is_set():
            seen = self._logbook.event_count
            wait_until(
                lambda: self._logbook.event_count > seen or self._is_drained
                or self._closing.is_set(), "the next event", DRAIN_PATIENCE_S)

    def close(self) -> None:
        self._closing.set()

    def _consume(self, channel: Any) -> None:
        self._unacked_tag = 0
        channel.basic_qos(prefetch_count=PREFETCH)
        channel.basic_consume(QUEUE, self._record)
        while not self._closing.is_set() and channel.consumer_tags:
            channel.connection.sleep(POLL_S)
            if self._unacked_tag:
                channel.basic_ack(self._unacked_tag, multiple=True)
                self._unacked_tag = 0

    def _record(self, channel: Any, delivery: Any, properties: Any, data: bytes) -> None:
        if data:
            for order in wire.unpack(data)["orders"]:
                self._logbook.add_event(delivery.routing_key, order)
        else:
            self._is_drained = True
        self._unacked_tag = delivery.delivery_tag
