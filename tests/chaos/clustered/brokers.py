"""Asks the RabbitMQ nodes where the queues are. Every call blocks, but not for long."""

import base64
import json
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import urlsplit

from support.broker import QUEUES, RELEASE_QUEUE
from support.stack import RABBITMQ_NODES, ClusterStack

TIMEOUT_S = 2


class Queue(NamedTuple):
    leader: str = ""
    online: frozenset[str] = frozenset()


class Brokers:
    def __init__(self, stack: ClusterStack) -> None:
        self._stack = stack

    def leader(self) -> str:
        """Of the release queue, or empty. The queues begin with one leader, but may drift apart."""
        queues = (self._queue(node, RELEASE_QUEUE) for node in RABBITMQ_NODES)
        return next((each.leader for each in queues if each.leader in each.online), "")

    def go_on_without(self, node: str) -> bool:
        """Another node has given it up, and knows of a leader that runs."""
        other = next(each for each in RABBITMQ_NODES if each != node)
        queue = self._queue(other, RELEASE_QUEUE)
        return queue.leader in queue.online and node not in queue.online

    def is_whole(self) -> bool:
        return all(self._queue(node, name).online == set(RABBITMQ_NODES)
                   for node, name in zip(RABBITMQ_NODES, QUEUES))

    def _queue(self, node: str, name: str) -> Queue:
        url = urlsplit(self._stack.url_at("AMQP_URL", node))
        login = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        port = self._stack.port(node.replace("-", "-management-"))
        with suppress(OSError, HTTPException, ValueError, KeyError), closing(
                HTTPConnection("127.0.0.1", port, TIMEOUT_S)) as connection:
            connection.request("GET", f"/api/queues/%2F/{name}", None,
                               {"Authorization": f"Basic {login}"})
            found = json.load(connection.getresponse())
            return Queue(_part(found["leader"] or ""), frozenset(map(_part, found["online"])))
        return Queue()


def _part(erlang_node: str) -> str:
    return erlang_node.partition("@")[0].replace("lockstock", "rabbitmq")
