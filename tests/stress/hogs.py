"""The kinds of traffic that cost the programs most memory. Each returns how much it has sent."""

import json
import socket
import struct
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from urllib.parse import urlsplit

from support import wire
from support.broker import RELEASE_QUEUE, Broker
from support.client import Client
from support.gateway import Gateway, head
from support.shop import Shop, line, new_order, unique

KIB, MIB = 1024, 1024 * 1024
# The SKU of an order's line that makes the hook stall.
STALLING = b"stalling"
LARGE_ORDERS = 8
# Connections to each service. With the others, they stay within the 32 of the stated bounds.
UPLOADERS, NON_READERS = 16, 8
PAUSE_S = 0.2
MOST_VALUES = 399_900
MOST_BUNDLED = 256


class Scene:
    """The largest orders and the longest names, for the traffic to ask about."""

    def __init__(self, shop: Shop, gateway: Gateway) -> None:
        self.shop, self.gateway = shop, gateway
        self.until_s = 0.0
        self.skus = [f"{n:05}".ljust(128, "x") for n in range(10_000)]
        self.counts = [{"sku": sku, "warehouse": "w" * 64, "on_hand": 10**9} for sku in self.skus]
        # The levels of these SKUs are nearly all that one request may read.
        self.wide_skus = self.skus[-1000:]
        levels = self.counts + [{"sku": sku, "warehouse": f"{n:064}", "on_hand": 10**9}
                                for sku in self.wide_skus for n in range(30)]
        for start in range(0, len(levels), len(self.skus)):
            shop.write("Count", counts=levels[start:start + len(self.skus)]).ok()
        shop.count(STALLING.decode(), 10**9)
        self.lines = [line(sku) | {"reference": '"' * 256} for sku in self.skus[:1999]]
        self.order_ids = [shop.submit("", lines=self.lines) for _ in range(LARGE_ORDERS)]

    def goes_on(self) -> bool:
        return time.monotonic() < self.until_s


def request(client: Client, method: str, **body: object) -> bytes:
    return wire.pack(client.envelope(method, body, timeout_ms=10_000))


def send_unread(scene: Scene, client: Client, make: Callable[[], Sequence[bytes]]) -> int:
    """Reads no reply, and dials again when the server has hung up for that."""
    address, count = urlsplit(client.url), 0
    while scene.goes_on():
        with suppress(OSError), wire.connect(str(address.hostname), address.port or 0) as peer:
            peer.settimeout(10)
            wire.shake_hands(peer, wire.REQUESTER, wire.REPLIER)
            while scene.goes_on():
                for payload in make():
                    count += 1
                    peer.sendall(wire.frame(struct.pack(">I", 1 << 31 | count), payload))
                time.sleep(PAUSE_S)
    return count


def to_both(scene: Scene, connections: int, to_order: Callable[[], Sequence[bytes]],
            to_stock: Callable[[], Sequence[bytes]]) -> int:
    jobs = [(scene.shop.order, to_order), (scene.shop.stock, to_stock)] * connections
    with ThreadPoolExecutor(len(jobs)) as pool:
        return sum(pool.map(lambda job: send_unread(scene, *job), jobs))


def large_requests(scene: Scene) -> int:
    """The largest that are valid, and the densest that are decoded."""
    order, stock = scene.shop.order, scene.shop.stock
    dense_order = request(order, "Submit", order_id="dense", lines=[{}] * MOST_VALUES)
    long_order = request(order, "Submit", order_id="long", note="x" * (4 * MIB - KIB))
    rules = [{"sku": sku, "warehouse": "w" * 64, "incoming": 1} for sku in scene.skus[:9000]]
    to_stock = [
        request(stock, "Count", counts=scene.counts[:9000], dry_run=True),
        request(stock, "Count", counts=scene.counts[9000:], dry_run=True),
        request(stock, "Lock", orders=[new_order("", lines=list(map(line, scene.wide_skus)))]),
        request(stock, "SetRules", change_id="rules", rules=rules),
        request(stock, "Lock", orders=[new_order("", lines=scene.lines) for _ in range(4)]),
        request(stock, "Settle", orders=[{}] * MOST_VALUES),
    ]
    return to_both(scene, UPLOADERS, lambda: [
        request(order, "Submit", **new_order("", lines=[*scene.lines, line(STALLING.decode())])),
        dense_order, long_order], lambda: to_stock)


def large_reads(scene: Scene) -> tuple[list[bytes], list[bytes]]:
    order, stock = scene.shop.order, scene.shop.stock
    return ([request(order, "Get", order_id=each) for each in scene.order_ids]
            + [request(order, method, page_size=1000) for method in ("List", "Events")],
            [request(stock, method, skus=scene.wide_skus) for method in ("Get", "Availability")]
            + [request(stock, "GetReservation", order_id=each) for each in scene.order_ids]
            + [request(stock, method, page_size=1000) for method in ("List", "Events")])


def unread_replies(scene: Scene) -> int:
    of_order, of_stock = large_reads(scene)
    return to_both(scene, NON_READERS, lambda: of_order, lambda: of_stock)


def forsaken_bundles(scene: Scene) -> int:
    of_order, of_stock = ([wire.pack({"calls": (calls * 4)[:MOST_BUNDLED]})]
                          for calls in large_reads(scene))
    return to_both(scene, 1, lambda: of_order, lambda: of_stock)


def small_changes(scene: Scene) -> int:
    """Each has the hook asked about a whole large order."""
    order = scene.shop.order
    return send_unread(scene, order, lambda: [
        wire.pack(order.envelope("Amend", {"order_id": each, "change_id": unique("change"),
                                           "add": [line(STALLING.decode())]}))
        for each in scene.order_ids])


def long_polls(scene: Scene) -> int:
    of_order, of_stock = ([request(client, "Events", from_now=True, wait_ms=5000)] * 50
                          for client in (scene.shop.order, scene.shop.stock))
    return to_both(scene, 1, lambda: of_order, lambda: of_stock)


def hold_http(scene: Scene, connections: int, texts: Sequence[bytes], hold_s: float) -> int:
    """Sends on many connections, reads nothing, and begins again."""
    count = 0
    while scene.goes_on():
        with ExitStack() as peers:
            for number in range(connections):
                with suppress(OSError):
                    peer = peers.enter_context(socket.socket())
                    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 * KIB)
                    peer.settimeout(max(scene.until_s - time.monotonic(), 0.001))
                    peer.connect(("127.0.0.1", scene.gateway.port))
                    peer.sendall(texts[number % len(texts)])
                    count += 1
            time.sleep(max(min(hold_s, scene.until_s - time.monotonic()), 0))
    return count


def http(scene: Scene, verb: str, path: str, body: bytes = b"") -> bytes:
    return head(verb, path, f"Authorization: Bearer {scene.shop.token}",
                f"Content-Length: {len(body)}") + body


def http_heads(scene: Scene) -> int:
    """Most of the gateway's connections have the longest target, and never finish."""
    longest = 28 * KIB - 100
    return hold_http(scene, 3400, [
        http(scene, "GET", "/v1/availability?" + "skus=a&" * (longest // 7), b"?")[:-1],
        *[head("GET", "/?" + "a&" * (longest // 2), "Content-Length: 1")] * 4,
        *[head("GET", "/" + "a" * longest)[:-2]] * 27], 8)


def http_bodies(scene: Scene) -> int:
    counts = json.dumps({"counts": scene.counts, "dry_run": True}).encode()
    dense = b'{"lines":[' + b",".join([b'{"":{}}'] * (MOST_VALUES // 4)) + b"]}"
    return hold_http(scene, 40, [http(scene, "POST", "/v1/counts", counts),
                                 http(scene, "POST", "/v1/orders", dense.ljust(4 * MIB))], 2)


def http_replies(scene: Scene) -> int:
    return hold_http(scene, 300, [
        *(http(scene, "GET", f"/v1/orders/{each}") for each in scene.order_ids),
        *(http(scene, "GET", f"/v1/events/{feed}?page_size=1000&wait_ms=5000{start}")
          for feed in ("orders", "stock") for start in ("", "&from_now=true"))], 5)


def broker_messages(scene: Scene) -> int:
    """The largest orders; the most ids that are checked, and read; the most that a broker takes."""
    messages = [wire.pack({"order_ids": ids}) for ids in (
        scene.order_ids, [f"{n:03x}" for n in range(800_000)],
        [f"{n:064}" for n in range(50_000)])] + [bytes(16 * MIB - KIB)]
    with closing(Broker(scene.shop.amqp_url)) as broker:
        for message in messages:
            broker.publish(message)
        while scene.goes_on() and broker.depth(RELEASE_QUEUE):
            time.sleep(PAUSE_S)
    return len(messages)


KINDS = {kind.__name__: kind for kind in (
    large_requests, unread_replies, forsaken_bundles, small_changes, long_polls, http_heads,
    http_bodies, http_replies, broker_messages)}
