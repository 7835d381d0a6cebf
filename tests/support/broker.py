"""Direct access to RabbitMQ."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pika  # type: ignore[import]

from . import wire
from .waiting import wait_until
from .wire import Body

STOCK_EXCHANGE = "stock-event-exchange"
ORDER_EXCHANGE = "order-event-exchange"
DELAY_QUEUE = "stock.delay.queue"
RELEASE_QUEUE = "stock.release.stock.queue"
PARKED_QUEUE = "stock.parked.queue"
QUEUES = (DELAY_QUEUE, RELEASE_QUEUE, PARKED_QUEUE)

NOT_FOUND = 404
PERSISTENT = 2


@dataclass(frozen=True)
class Message:
    routing_key: str
    data: bytes
    headers: Body
    is_persistent: bool
    expiration: str | None

    @property
    def body(self) -> Any:
        return wire.unpack(self.data)

    def mentions(self, text: str) -> bool:
        return text.encode() in self.data


class Broker:
    """For one thread. After the broker restarts, `close` makes it connect again."""

    def __init__(self, url: str) -> None:
        self._parameters = pika.URLParameters(url.partition(",")[0])
        # Nothing would send heartbeats between calls.
        self._parameters.heartbeat = 0
        self._connection: Any = None
        self._channel: Any = None

    @property
    def channel(self) -> Any:
        if self._connection is None:
            self._connection = pika.BlockingConnection(self._parameters)
            self._channel = None
        if self._channel is None or not self._channel.is_open:
            self._channel = self._connection.channel()
            self._channel.confirm_delivery()
        return self._channel

    def close(self) -> None:
        if self._connection is not None:
            with suppress(pika.exceptions.AMQPError):
                self._connection.close()
            self._connection = None

    def publish(self, data: bytes, routing_key: str = "stock.release") -> None:
        properties = pika.BasicProperties(delivery_mode=PERSISTENT)
        self.channel.basic_publish(STOCK_EXCHANGE, routing_key, data, properties, mandatory=True)

    def remind(self, *order_ids: str) -> None:
        """Asks the release worker to check these orders now."""
        self.publish(wire.pack({"order_ids": order_ids}))

    def depth(self, queue: str) -> int | None:
        """The messages that wait for a consumer, or None if there is no such queue."""
        reply = self._if_found(lambda: self.channel.queue_declare(queue, passive=True))
        return None if reply is None else int(reply.method.message_count)

    def has_exchange(self, exchange: str) -> bool:
        return bool(self._if_found(lambda: self.channel.exchange_declare(exchange, passive=True)))

    def purge(self, queue: str) -> None:
        self._if_found(lambda: self.channel.queue_purge(queue))

    def take(self, queue: str) -> list[Message]:
        """Removes and returns the messages that wait in a queue."""
        messages: list[Message] = []
        while True:
            method, properties, data = self.channel.basic_get(queue)
            if method is None:
                return messages
            self.channel.basic_ack(method.delivery_tag)
            messages.append(Message(
                method.routing_key, data or b"", properties.headers or {},
                properties.delivery_mode == PERSISTENT, properties.expiration))

    def tap(self, exchange: str, pattern: str = "#") -> "Inbox":
        """Copies what an exchange routes from now on, until this connection closes."""
        wait_until(lambda: self.has_exchange(exchange), f"{exchange} to be declared")
        queue = self.channel.queue_declare("", exclusive=True).method.queue
        self.channel.queue_bind(queue, exchange, pattern)
        return Inbox(self, queue)

    @staticmethod
    def _if_found(request: Callable[[], Any]) -> Any:
        try:
            return request()
        except pika.exceptions.ChannelClosedByBroker as error:
            if error.reply_code != NOT_FOUND:
                raise
            return None


class Inbox:
    """Collects a queue's messages."""

    def __init__(self, broker: Broker, queue: str) -> None:
        self._broker = broker
        self._queue = queue
        self._messages: list[Message] = []

    def messages(self, mentioning: str = "") -> list[Message]:
        self._messages += self._broker.take(self._queue)
        return [message for message in self._messages if message.mentions(mentioning)]

    def wait_for(self, mentioning: str, count: int = 1) -> list[Message]:
        wait_until(lambda: len(self.messages(mentioning)) >= count,
                   f"{count} message(s) about {mentioning!r}")
        return self.messages(mentioning)
