"""lockstock-webhook, between the two feeds and a shop's receiver."""

import socket
import threading

import pytest

from support.caps import is_sanitized
from support.database import Database
from support.gateway import Gateway
from support.namespaces import spawn_with_hosts
from support.receiver import OTHER_SECRET, SECRET, Exchange, Receiver, start_webhook
from support.rpc_proxy import RpcProxy
from support.shop import new_order, unique
from support.usage import peak_resident_mib
from support.waiting import wait_for_value, wait_until

EVENTS = "lockstock_webhook_events_total"
FAILURES = "lockstock_webhook_failures_total"
LAG = "lockstock_webhook_lag_seconds"


def read_feed(client, after=""):
    """Returns the events, and the cursor after them."""
    events = []
    while True:
        page = client.ok("Events", after=after, page_size=1000)
        events, after = events + page["events"], page["cursor"]
        if not page["events"]:
            return events, after


class Reader:
    """A bookmark that starts at the present end of both feeds, and a receiver for it."""

    def __init__(self, shop):
        self.shop = shop
        self.name = unique("reader")
        self.receiver = shop.own(Receiver())
        self.clients = {"order": shop.order, "level": shop.stock}
        self.starts = {key: read_feed(client)[1] for key, client in self.clients.items()}
        for key, client in self.clients.items():
            self.move(client, self.starts[key])

    def move(self, client, cursor):
        client.ok("Bookmark", name=self.name, holder="test", cursor=cursor, release=True)

    def start(self, path="", **settings):
        url = self.receiver.url + path
        return start_webhook(self.shop, url, webhook_name=self.name, **settings)

    def received(self, key):
        return [event for event in self.receiver.events() if key in event]

    def wait_for_all(self, may_repeat=False):
        for key, client in self.clients.items():
            feed = read_feed(client, self.starts[key])[0]
            wait_until(lambda: len({event["id"] for event in self.received(key)}) >= len(feed),
                       f"each {key} event")
            events = self.received(key)
            assert feed == (list({e["id"]: e for e in events}.values()) if may_repeat else events)


@pytest.fixture
def reader(shop):
    before = len(shop.processes)
    yield Reader(shop)
    for process in shop.processes[before:]:
        if process.is_running:
            process.stop()


def sell_out(shop, count=1):
    """Makes `count` order events, and two of stock."""
    sku = shop.new_sku(count)
    orders = [new_order(sku, note='é "\n') for _ in range(count)]
    for reply in shop.order.call_all("Submit", orders):
        reply.ok()


def stored_place(shop, name):
    rows = Database(shop.order_db).query("SELECT cursor_text FROM bookmarks WHERE name = %s", name)
    return rows[0][0].decode()


def test_both_feeds_arrive_signed_and_in_order(shop, reader):
    sell_out(shop, 250)
    path = "/a%2Fb/c?key=x%26y+z&empty="
    webhook = reader.start(path, webhook_secret=f"{SECRET}, {OTHER_SECRET}")
    reader.wait_for_all()
    sell_out(shop)
    reader.wait_for_all()

    posts = reader.receiver.posts
    assert max(len(post.json["events"]) for post in posts) == 100
    assert len({post.headers["webhook-id"] for post in posts}) == len(posts)
    for post in posts:
        assert post.is_signed_with(SECRET) and post.is_signed_with(OTHER_SECRET)
        assert (post.path, post.headers["content-type"]) == (path, "application/json")
        assert shop.token not in repr(post)
    webhook.wait_until_ready()
    webhook.wait_for(EVENTS, 251, feed="order")
    webhook.wait_for(EVENTS, 4, feed="stock")
    webhook.wait_for(LAG, 0)
    assert webhook.value(FAILURES) == 0


def test_a_new_name_begins_with_the_oldest_event_in_the_gateways_shape(shop, reader):
    sell_out(shop)
    reader.name, reader.starts = unique("reader"), {"order": "", "level": ""}
    reader.start()
    reader.wait_for_all()
    gateway = Gateway.before(shop)
    first = gateway.request("GET", "/v1/events/orders?page_size=1").ok()["events"]
    gateway.process.stop()
    assert reader.received("order")[:1] == first


def test_a_refused_post_is_repeated_and_holds_up_only_its_own_feed(shop, reader):
    receiver = reader.receiver
    receiver.behave = lambda call: call.answer(
        *(500, call.path.encode()) if b'"order"' in call.post.body else ())
    sell_out(shop, 3)
    webhook = reader.start("/hidden-path?key=hidden-key", log_level="debug")
    webhook.wait_for(EVENTS, 2, feed="stock")

    def tries():
        return [post for post in receiver.posts if b'"order"' in post.body]

    wait_until(lambda: len({post.headers["webhook-timestamp"] for post in tries()}) > 1,
               "a later timestamp")
    assert len({(post.headers["webhook-id"], post.body) for post in tries()}) == 1
    assert all(post.is_signed_with(SECRET) for post in tries())
    assert webhook.value(LAG, feed="order") > 0 and webhook.value(FAILURES, feed="order") > 0
    assert webhook.status("/readyz") == 200
    assert stored_place(shop, reader.name) == reader.starts["order"]

    receiver.behave = Exchange.answer
    reader.wait_for_all()
    log = webhook.process.log()
    assert "HTTP status 500" in log
    assert "hidden" not in log and SECRET[6:] not in log and shop.token not in log


def test_a_standby_goes_on_after_a_kill_during_an_outage(shop, reader):
    first = reader.start()
    sell_out(shop, 5)
    end = read_feed(shop.order, reader.starts["order"])[1]
    wait_for_value(lambda: stored_place(shop, reader.name), end, "the bookmark")
    second = reader.start()
    second.process.wait_for_log("standing by", times=2)

    gone = reader.receiver
    gone.close()
    sell_out(shop, 150)
    first.wait_for_more(FAILURES, 0, feed="order")
    first.process.kill()
    assert (second.value(FAILURES), second.value(LAG)) == (0, 0)
    second.wait_for_more(FAILURES, 0, feed="order")
    reader.receiver = shop.own(Receiver(gone.server_address))
    reader.receiver.accepted += gone.accepted
    reader.wait_for_all(may_repeat=True)
    assert len(reader.received("order")) == 155


def test_a_replica_that_stops_within_a_page_hands_over_with_no_repeat(shop, reader):
    sell_out(shop, 250)
    reader.receiver.behave = lambda call: call.answer(
        503 if b'"order"' in call.post.body and reader.received("order") else 200)
    first = reader.start()
    first.wait_for_more(FAILURES, 0, feed="order")
    first.wait_for(EVENTS, 2, feed="stock")
    first.process.stop()
    for client in (shop.order, shop.stock):
        assert client.ok("Bookmark", name=reader.name, holder="test")["is_held"]
        reader.move(client, "")
    reader.receiver.behave = Exchange.answer
    reader.start(), reader.start()
    reader.wait_for_all()


def test_without_its_lease_it_gives_up_its_post_and_yields_to_the_next_holder(shop, reader):
    proxy = shop.own(RpcProxy(shop.order.url))
    is_given_up = threading.Event()
    reader.receiver.behave = lambda call: (
        (call.stall(), is_given_up.set()) if b'"order"' in call.post.body else call.answer())
    sell_out(shop, 3)
    webhook = reader.start(order_url=proxy.url, webhook_timeout="1m")
    webhook.wait_for_more(LAG, 0, feed="order")
    proxy.go_down()
    assert "the order service" in webhook.wait_until_unready()
    wait_until(is_given_up.is_set, "the post to be given up")
    reader.receiver.behave = Exchange.answer

    # Another holder delivers those three.
    reader.starts["order"] = end = read_feed(shop.order, reader.starts["order"])[1]
    wait_until(lambda: reader.move(shop.order, end) or stored_place(shop, reader.name) == end,
               "the lease to end")
    proxy.heal()
    sell_out(shop)
    reader.wait_for_all()


def test_no_answer_harms_it_and_only_2xx_delivers(shop, reader):
    receiver = reader.receiver
    chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    refusals = [
        Exchange.stall,
        lambda call: call.answer(307, Location=f"{receiver.url}/elsewhere"),
        lambda call: call.pour(b"HTTP/1.1 200 OK\r\nEndless: ", b"x"),
        lambda call: call.pour(b"HTTP/1.1 500 No\r\n\r\n", b"x"),
        lambda call: call.pour(b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
        lambda call: call.pour(b"not HTTP\r\n"),
    ]
    acceptances = [
        lambda call: call.answer(204, b""),
        lambda call: call.answer(200, b"x" * 20_000_000),
        lambda call: call.pour(chunked, b"1\r\nx\r\n"),
        lambda call: call.pour(chunked, b"0"),
        lambda call: call.pour(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nslow"),
    ]
    script = []
    receiver.behave = lambda call: (script.pop() if script else Exchange.answer)(call)
    webhook = reader.start(webhook_timeout="500ms")
    for count, behaviour in enumerate(refusals + acceptances, start=1):
        script.append(behaviour)
        shop.new_sku(1)
        webhook.wait_for(EVENTS, count)
    # On a busy machine, any post may run out of so short a time.
    reader.wait_for_all(may_repeat=True)
    assert {post.path for post in receiver.posts} == {"/"}
    if not is_sanitized(webhook.process.program):
        assert peak_resident_mib(webhook.process) < 64


def test_a_post_that_is_too_large_is_split(shop, reader):
    sell_out(shop, 40)
    reader.receiver.behave = lambda call: call.answer(
        413 if len(call.post.json["events"]) > 7 else 200)
    reader.start()
    reader.wait_for_all()


def test_an_expired_cursor_is_reported_and_the_oldest_event_comes_next(shop, reader):
    sell_out(shop)
    reader.move(shop.order, "order.999999999")
    reader.starts["order"] = ""
    webhook = reader.start()
    reader.wait_for_all()
    assert webhook.value("lockstock_webhook_gaps_total", feed="order") == 1
    (error,) = [record for record in webhook.process.records() if record["level"] == "error"]
    assert (error["feed"], error["reason"]) == ("order", "CURSOR_EXPIRED")


def test_https_needs_the_right_name_and_follows_the_authorities(
        shop, reader, authority, stranger, tmp_path):
    reader.receiver = receiver = shop.own(Receiver(identity=authority.issue("localhost")))
    sell_out(shop)
    trusted = tmp_path / "ca.pem"

    def start_in_vain(host, signer):
        trusted.write_text(signer.cert_path.read_text())
        webhook = start_webhook(shop, f"https://{host}:{receiver.server_port}",
                                webhook_name=reader.name, tls_ca=str(trusted))
        wait_until(lambda: "certificate verify failed" in webhook.process.log(), "a refusal")
        return webhook

    start_in_vain("127.0.0.1", authority).process.stop()
    start_in_vain("localhost", stranger)
    assert not receiver.posts
    trusted.write_text(stranger.cert_path.read_text() + authority.cert_path.read_text())
    reader.wait_for_all()


def test_the_receivers_name_may_appear_late_and_then_move(shop, reader, tmp_path):
    old, port = reader.receiver, reader.receiver.server_port
    hosts = tmp_path / "hosts"
    hosts.write_text("")
    sell_out(shop)
    settings = {"ORDER_URL": shop.order.url, "STOCK_URL": shop.stock.url, "TOKEN": shop.token,
                "WEBHOOK_URL": f"http://receiver.test:{port}", "WEBHOOK_SECRET": SECRET,
                "WEBHOOK_NAME": reader.name}
    webhook = spawn_with_hosts(shop, "webhook", settings, hosts)
    wait_until(lambda: "cannot look up receiver.test" in webhook.log(), "a failed lookup")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.3", port))
        hosts.write_text("127.0.0.3 receiver.test\n127.0.0.1 receiver.test\n")
        reader.wait_for_all()

    # The old address still answers, on a connection that is kept.
    new = shop.own(Receiver(("127.0.0.2", port)))
    hosts.write_text("127.0.0.2 receiver.test\n")
    wait_until(lambda: shop.new_sku(1) and new.posts, "a post to the new address")
    assert old.posts[0].headers["host"] == new.posts[0].headers["host"] == f"receiver.test:{port}"


def test_unusable_settings_are_refused_and_not_shown(shop, reader):
    url = reader.receiver.url
    for name, value, cause in [
        ("webhook_secret", "", "is required"),
        ("webhook_secret", "hidden" + SECRET[6:], "must begin with whsec_"),
        ("webhook_secret", f"{SECRET},", "must begin with whsec_"),
        ("webhook_secret", f"{SECRET},whsec_hidden-_{'A' * 24}", "base64"),
        ("webhook_secret", "whsec_hiddenAA", "at least 16 bytes"),
        ("webhook_url", url.replace("http", "ftp") + "?hidden", "wrong scheme"),
        ("webhook_url", url.replace("//", "//me:hidden@"), "no user or password"),
        ("webhook_url", f"{url}/?hidden key", "percent-encoded"),
        ("webhook_name", "x" * 65, "at most 64 bytes"),
    ]:
        process = shop.spawn(
            "webhook", **{"webhook_url": url, "webhook_secret": SECRET, name: value})
        assert process.wait() == 2, value
        log = process.log()
        assert name.upper() in log and cause in log and "hidden" not in log
