"""The feeds and their long polls, through the gateway."""

import resource
from contextlib import ExitStack

import pytest

from support.gateway import Gateway, Response, head
from support.monitored import Monitored
from support.proxy import Fault
from support.rpc_proxy import RpcProxy
from support.shop import Shop, new_order
from support.waiting import now_ms, wait_until

ORDERS, STOCK = "/v1/events/orders", "/v1/events/stock"
WAITING = "lockstock_feed_waiting_polls"


class WatchedShop(Shop):
    def start_all(self):
        self.start_stock()
        self.order_replica = Monitored(self, "order")
        self.order_replica.wait_until_ready()
        self.start_worker()


@pytest.fixture
def shop(shared_shop):
    yield from shared_shop.lend(WatchedShop)


@pytest.fixture
def opened():
    with ExitStack() as opened:
        yield opened


def end_of(gateway, feed):
    return gateway.get(f"{feed}?from_now=true").ok()["cursor"]


def poll(opened, gateway, query):
    """Returns the connection, with its answer still unread."""
    return opened.enter_context(gateway.connect(head(
        "GET", f"{ORDERS}?wait_ms=60000&{query}", f"Authorization: Bearer {gateway.token}")))


def heard(connection):
    return [each["order"]["order_id"] for each in Response.read(connection).ok()["events"]]


def test_each_feed_is_read_by_its_own_cursors(shop):
    gateway = Gateway.before(shop)
    orders, stock = end_of(gateway, ORDERS), end_of(gateway, STOCK)
    sku = shop.new_sku(1)
    order_id = shop.submit(sku)
    first = gateway.get(f"{STOCK}?after={stock}&page_size=1").ok()
    rest = gateway.get(f"{STOCK}?after={first['cursor']}&wait_ms=60000").ok()
    assert [(each["kind"], each["level"]["sku"]) for each in first["events"] + rest["events"]] == [
        ("stock.back", sku), ("stock.sold_out", sku)]
    page = gateway.get(f"{ORDERS}?after={orders}").ok()
    assert [each["order"] for each in page["events"]] == [shop.order.ok("Get", order_id=order_id)]
    assert gateway.get(f"{ORDERS}?after={page['cursor']}&wait_ms=50").ok() == page | {"events": []}

    for query, named in [
        (f"after={stock}", "after"), (f"after={orders}&from_now=true&wait_ms=9", "not both"),
        ("wait_ms=60001", "wait_ms"), ("wait_ms=-1", "wait_ms"), ("wait_ms=9s", "wait_ms"),
        ("wait_ms=9&wait_ms=9", "twice"),
    ]:
        assert named in gateway.get(f"{ORDERS}?{query}").error(400, "INVALID_ARGUMENT")["message"]


def test_a_poll_outlasts_its_calls_unless_its_client_leaves(shop, opened):
    proxy = shop.own(RpcProxy(shop.order.url))
    gateway = Gateway.before(shop, ORDER_URL=proxy.url, MAX_CONNECTIONS="4", REQUEST_TIMEOUT="2s")
    cursor = end_of(gateway, ORDERS)
    leaver, stayer = (poll(opened, gateway, "from_now=true") for _ in range(2))
    wait_until(lambda: len(proxy.requests("Events")) >= 3, "both polls to be passed on")
    assert "polls" in gateway.get(STOCK).error(429, "RESOURCE_EXHAUSTED")["message"]
    leaver.close()

    begun_ms = now_ms()
    assert Gateway.before(shop).get(f"{STOCK}?from_now=true&wait_ms=2200").ok()["events"] == []
    assert now_ms() >= begun_ms + 2200, "a page is empty only after wait_ms"

    wait_until(lambda: gateway.get(STOCK).status == 200, "the leaver's place to be free")
    going_on = wait_until(lambda: proxy.requests("Events", cursor), "a poll to go on")
    assert going_on[0]["body"] == {"after": cursor, "wait_ms": 2000}
    shop.order_replica.wait_for(WAITING, 1)
    order_id = shop.submit(shop.new_sku(1))
    assert heard(stayer) == [order_id]


def test_a_thousand_polls_leave_checkout_its_room(shop, opened):
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    watched = Monitored(shop, "gateway", max_calls="1")
    watched.wait_until_ready()
    gateway, order = watched.gateway, new_order(shop.new_sku(1))
    cursor = end_of(gateway, ORDERS)
    polls = [poll(opened, gateway, f"after={cursor}") for _ in range(1000)]
    shop.order_replica.wait_for(WAITING, 1000)
    gateway.post("/v1/orders", **order).ok()
    assert [heard(each) for each in polls] == [[order["order_id"]]] * 1000

    durations = "lockstock_http_request_duration_seconds_count"
    assert watched.value("lockstock_http_requests_total", route="getOrderEvents") == 1001
    assert (watched.value(durations), watched.value(durations, route="submitOrder")) == (1, 1)


def test_sigterm_ends_polls_and_finishes_other_calls(shop, opened):
    proxy = shop.own(RpcProxy(shop.order.url))
    gateway = Gateway.before(shop, ORDER_URL=proxy.url)
    # Neither is answered, so only the gateway can end the poll.
    proxy.trap(Fault.HOLD_REQUEST, "Events")
    held = proxy.trap(Fault.HOLD_REQUEST, "Stats")
    waiter = poll(opened, gateway, "from_now=true")
    caller = opened.enter_context(gateway.connect(head(
        "GET", "/v1/stats/order", f"Authorization: Bearer {gateway.token}")))
    wait_until(lambda: proxy.requests("Events") and proxy.requests("Stats"), "both calls")
    gateway.process.terminate()
    refusal = Response.read(waiter)
    assert "shutting down" in refusal.error(503, "UNAVAILABLE")["message"]
    assert (refusal.headers["Retry-After"], refusal.headers["Connection"]) == ("1", "close")
    held.lift()
    Response.read(caller).ok()
    assert gateway.process.wait() == 0
