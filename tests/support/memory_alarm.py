"""Raises a real memory alarm on a private stack's RabbitMQ."""

from collections.abc import Iterator
from contextlib import contextmanager

from .rabbitmqctl import rabbitmqctl
from .stack import Stack

USUAL_WATERMARK = "0.4"


@contextmanager
def memory_alarm(stack: Stack) -> Iterator[None]:
    try:
        rabbitmqctl(stack, "set_vm_memory_high_watermark", "absolute", "1")
        yield
    finally:
        rabbitmqctl(stack, "set_vm_memory_high_watermark", USUAL_WATERMARK)
