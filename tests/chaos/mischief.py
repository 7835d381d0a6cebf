"""Faults in stock's queues. Each blocks, and tells whether it hit any message."""

import time
from contextlib import closing

import pika  # type: ignore[import]
from pika.adapters.utils.connection_workflow import AMQPConnectorException  # type: ignore[import]
from pika.exceptions import AMQPError  # type: ignore[import]

from support.broker import STOCK_EXCHANGE, Broker

MOST_COPIES = 20
BROKER_ERRORS = (AMQPError, AMQPConnectorException, OSError)


def purge(url: str, queue: str) -> bool:
    with closing(Broker(url)) as broker:
        return bool(broker.channel.queue_purge(queue).method.message_count)


def duplicate(url: str, length_s: float) -> bool:
    """Copies the reminders that pass for a while, and publishes each twice more."""
    with closing(Broker(url)) as broker:
        channel = broker.channel
        queue = channel.queue_declare(
            "", exclusive=True, arguments={"x-max-length": MOST_COPIES}).method.queue
        channel.queue_bind(queue, STOCK_EXCHANGE, "#")
        time.sleep(length_s)
        channel.queue_unbind(queue, STOCK_EXCHANGE, "#")
        copies = [each for each in broker.take(queue) if "order_ids" in each.body]
        for copy in copies:
            properties = pika.BasicProperties(expiration=copy.expiration)
            channel.basic_publish(STOCK_EXCHANGE, copy.routing_key, copy.data, properties)
            # A copy of a delayed reminder skips the delay here, and so races its own Submit.
            broker.publish(copy.data)
        return bool(copies)
