"""The shop's hook, when it is an HTTP server."""

import json
import queue
import threading

import pytest

from checks import AMPLE_MS
from support import wire
from support.receiver import OTHER_SECRET, SECRET, Exchange, Receiver
from support.shop import line, new_order, unique
from support.usage import descriptors
from support.waiting import wait_until

PATH = "/hidden-path?key=hidden-key"
TOKEN = "hidden-token-0123456789"


class Hooked:
    """An order replica that asks `receiver`."""

    def __init__(self, shop, identity=None, **settings):
        self.receiver = shop.own(Receiver(identity=identity))
        self.order = shop.add_order_replica(
            hook_url=self.receiver.url + PATH, webhook_secret=f"{SECRET},{OTHER_SECRET}",
            hook_token=TOKEN, log_level="debug", **settings)
        self.process = shop.processes[-1]


@pytest.fixture(scope="module")
def shared_hooked(shared_shop):
    return Hooked(shared_shop.open())


@pytest.fixture
def hooked(shop, shared_hooked):
    shared_hooked.receiver.behave = Exchange.answer
    shared_hooked.receiver.posts.clear()
    yield shared_hooked
    log = shared_hooked.process.log()
    assert "hidden" not in log and SECRET[6:] not in log


def changes(shop, sku):
    """A Submit and an Amend, which each take one unit."""
    return [("Submit", new_order(sku)),
            ("Amend", {"order_id": shop.submit(sku), "change_id": unique("more"),
                       "add": [line(sku)]})]


def test_the_order_is_posted_whole_signed_and_traced(shop, hooked):
    traceparent = f"00-{'ab' * 16}-{'cd' * 8}-01"
    for method, body in changes(shop, shop.new_sku(10)):
        envelope = hooked.order.envelope(method, body)
        envelope["metadata"]["traceparent"] = traceparent
        saved = hooked.order.send(wire.pack(envelope)).reply().ok()
        post = hooked.receiver.posts.pop()
        estimates = {"created_at_ms": 0, "expires_at_ms": 0}
        assert post.json | estimates == saved | estimates
        assert post.is_signed_with(SECRET) and post.is_signed_with(OTHER_SECRET)
        assert (post.path, post.headers["traceparent"]) == (PATH, traceparent)
        assert post.headers["authorization"] == f"Bearer {TOKEN}"
        assert shop.token not in repr(post)


def test_any_2xx_approves(shop, hooked):
    sku = shop.new_sku(100)
    for behaviour in (lambda call: call.answer(204, b""),
                      lambda call: call.answer(202, b'{"message": "no"}'),
                      lambda call: call.pour(b"HTTP/1.1 200 OK\r\n\r\n", b"x")):
        hooked.receiver.behave = behaviour
        for method, body in changes(shop, sku):
            assert hooked.order.ok(method, **body)["state"] == "UNPAID"


def test_409_refuses_with_its_message_or_a_default(shop, hooked):
    sku = shop.new_sku(100)
    default = "the hook refused"
    for answer, message in [
        (json.dumps({"message": "100%s é", "score": 10**30}).encode(), "100%s é"),
        (b'{"message": "bad \xff byte"}', "bad \ufffd byte"),
        (json.dumps({"message": "é" * 5000}).encode(), "é" * 231),
        (json.dumps({"message": "x" * 1_000_000}).encode(), default),
        (b'{"message": 5}', default), (b"<html>", default), (b"", default),
    ]:
        hooked.receiver.behave = lambda call: call.answer(409, answer)
        submit, amend = changes(shop, sku)
        for method, body in (submit, amend):
            reply = hooked.order.call(method, **body)
            assert reply.outcome == "HOOK_REFUSED" and message[:100] in reply.message
        aborted = shop.order.ok("Get", order_id=submit[1]["order_id"])
        assert (aborted["state"], aborted["close_reason"]) == ("ABORTED", message)
        assert shop.order.ok("Get", order_id=amend[1]["order_id"])["version"] == 1


def test_anything_else_is_an_unknown_outcome_that_a_retry_completes(shop, hooked):
    receiver = hooked.receiver
    for behaviour in (
        *(lambda call, status=status: call.answer(status, call.path.encode())
          for status in (400, 401, 429, 500)),
        lambda call: call.answer(307, Location=f"{receiver.url}/elsewhere"),
        lambda call: call.pour(b"HTTP/1.1 103 Early Hints\r\n\r\n"),
        lambda call: call.pour(b"HTTP/1.1 200 OK\r\nEndless: ", b"x"),
        Exchange.hang_up,
    ):
        sku = shop.new_sku(10)
        for version, (method, body) in enumerate(changes(shop, sku), start=1):
            receiver.behave = behaviour
            reply = hooked.order.call(method, **body)
            assert reply.code == "UNAVAILABLE" and "hidden" not in reply.message
            assert shop.order.call("Get", order_id=body["order_id"]).body.get(
                "version", 0) == version - 1
            receiver.behave = Exchange.answer
            assert hooked.order.ok(method, **body)["version"] == version
        assert shop.level(sku) == (10, 3)
    assert {post.path for post in receiver.posts} == {PATH}


def test_a_silent_hook_is_left_at_the_calls_deadline(shop, hooked):
    left = queue.SimpleQueue()
    hooked.receiver.behave = lambda call: left.put(call.stall())
    calls = [hooked.order.start(method, timeout_ms=AMPLE_MS // 2, **body)
             for method, body in changes(shop, shop.new_sku(10))]
    assert [call.reply().code for call in calls] == ["DEADLINE_EXCEEDED"] * 2
    wait_until(lambda: left.qsize() == len(hooked.receiver.posts), "the connections to end")


def test_a_kept_connection_that_the_hook_closes_fails_no_submit(shop, hooked):
    def answer_once(call):
        # As if its idle time had run out just as the request came.
        call.hang_up() if hasattr(call, "is_used") else call.answer()
        call.is_used = True

    sku = shop.new_sku(10)
    hooked.receiver.behave = answer_once
    for _ in range(3):
        hooked.order.ok("Submit", **new_order(sku))
    ids = [post.headers["webhook-id"] for post in hooked.receiver.posts]
    assert len(ids) > len(set(ids)) == 3


def test_many_calls_wait_at_once_on_a_bounded_number_of_connections(shop, hooked):
    sku, go = shop.new_sku(1000), threading.Event()
    paid = shop.submit(sku)
    before = descriptors(hooked.process)
    hooked.receiver.behave = lambda call: (go.wait(), call.answer())
    try:
        calls = [hooked.order.start("Submit", **new_order(sku)) for _ in range(400)]
        shop.wait_for_level(sku, 1000, 401)
        wait_until(lambda: len(hooked.receiver.posts) >= 256, "the hook to be asked")
        hooked.order.ok("Pay", order_id=paid, payment_id=unique("pay"))
        assert descriptors(hooked.process) < before + 300
    finally:
        go.set()
    assert {call.reply().code for call in calls} == {"OK"}


def test_https_and_a_shutdown_while_the_hook_thinks(shop, authority):
    hooked = Hooked(shop, authority.issue("localhost"), tls_ca=str(authority.cert_path))
    sku = shop.new_sku(10)
    # A body that ends with its connection, which has no TLS farewell.
    hooked.receiver.behave = lambda call: (
        call.wfile.write(b'HTTP/1.0 409 Conflict\r\n\r\n{"message": "no coupon"}'), call.hang_up())
    assert "no coupon" in hooked.order.call("Submit", **new_order(sku)).message

    slow, silent = new_order(sku), new_order(sku)
    hooked.receiver.behave = lambda call: (
        call.stall() if call.post.json["order_id"] == silent["order_id"]
        else (wait_until(lambda: hooked.process.records("stopping"), "SIGTERM"), call.answer()))
    calls = [hooked.order.start("Submit", timeout_ms=AMPLE_MS, **order) for order in (slow, silent)]
    wait_until(lambda: len(hooked.receiver.posts) == 3, "the hook to be asked")
    hooked.process.stop()
    assert calls[0].reply().code == "OK"
    assert shop.order_state(silent["order_id"]) == "NOT_FOUND"


def test_it_needs_a_secret_and_a_token_that_fits_a_header(shop, hooked):
    for settings, name in [({}, "WEBHOOK_SECRET"), ({"webhook_secret": "hidden"}, "WEBHOOK_SECRET"),
                           ({"webhook_secret": SECRET, "hook_token": "hidden\nx"}, "HOOK_TOKEN")]:
        process = shop.spawn("order", hook_url=hooked.receiver.url + PATH, **settings)
        assert process.wait() == 2
        assert name in process.log() and "hidden" not in process.log()
