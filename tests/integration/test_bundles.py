"""Calls that share a message keep their own tokens, deadlines and results."""

import json
from contextlib import ExitStack

import pytest

from checks import assert_invalid, assert_nothing_stored
from support import wire
from support.client import Reply
from support.gateway import Gateway, Response, head
from support.held_rows import held_orders
from support.proxy import Fault
from support.rpc_proxy import RpcProxy
from support.shop import line, new_order, unique
from support.waiting import PATIENCE_S, wait_until


def call(client, method, timeout_ms=30_000, **body):
    return wire.pack(client.envelope(method, body, timeout_ms))


def exchange(client, **message):
    """Returns the replies by index, and the rest."""
    reply = wire.unpack(client.send(wire.pack(message)).payload.result(PATIENCE_S))
    assert list(reply) == ["answers", "rest"], reply
    return {index: Reply.decode(each) for index, each in reply["answers"]}, reply["rest"]


def collect(client, **message):
    replies, rest = exchange(client, **message)
    while rest:
        more, rest = exchange(client, rest=rest)
        assert more and not more.keys() & replies.keys()
        replies |= more
    return [replies[index] for index in sorted(replies)]


def pay(shop, order_id, **fields):
    return call(shop.order, "Pay", order_id=order_id, payment_id=order_id, **fields)


def test_each_call_has_its_own_token_and_result(shop):
    sku = shop.new_sku(1)
    first, second, stranger = (new_order(sku) for _ in range(3))
    replies = collect(shop.order, calls=[
        call(shop.client(shop.order, "wrong"), "Submit", **stranger),
        call(shop.order, "Submit", **first), call(shop.order, "Submit", **second),
        call(shop.client(shop.order, shop.shop_token), "Resolve", order_ids=["a"]),
        b"\xc1", wire.pack({"calls": [call(shop.order, "Stats")]})])
    assert [reply.outcome for reply in replies] == [
        "UNAUTHENTICATED", "OK", "OUT_OF_STOCK", "PERMISSION_DENIED", "INVALID_ARGUMENT",
        "INVALID_ARGUMENT"]
    assert replies[1].body["order_id"] == first["order_id"]
    assert_nothing_stored(shop, stranger["order_id"])


def test_a_slow_call_holds_up_no_other_and_ends_at_its_own_deadline(shop):
    sku = shop.new_sku(3)
    patient, hasty, free = (shop.submit(sku) for _ in range(3))
    with held_orders(shop, patient, hasty):
        replies, rest = exchange(shop.order, calls=[
            pay(shop, patient), pay(shop, hasty, timeout_ms=200), pay(shop, free)])
        while len(replies) < 2:
            replies |= exchange(shop.order, rest=rest)[0]
        assert {index: each.code for index, each in replies.items()} == {
            1: "DEADLINE_EXCEEDED", 2: "OK"}
    (last,) = collect(shop.order, rest=rest)
    assert (last.body["order_id"], last.body["state"]) == (patient, "PAID")


def test_only_its_own_connection_gets_a_rest_and_only_once(shop):
    order_id = shop.submit(shop.new_sku(1))
    ask = {"calls": [pay(shop, order_id), call(shop.order, "Whoami")]}
    with held_orders(shop, order_id):
        rest = exchange(shop.order, **ask)[1]
    other = shop.client(shop.order, shop.token)
    assert other.send(wire.pack({"rest": rest})).reply().code == "UNAVAILABLE"
    assert [each.body["state"] for each in collect(shop.order, rest=rest)] == ["PAID"]
    assert shop.order.send(wire.pack({"rest": rest})).reply().code == "UNAVAILABLE"


@pytest.mark.parametrize("message, cause", [
    ({"calls": []}, "either"), ({"calls": [b""], "rest": 1}, "either"), ({"rest": "1"}, "either"),
    ({"calls": [{}]}, "calls[0]"), ({"calls": [b""] * 257}, "256")])
def test_a_malformed_bundle_is_refused(shop, message, cause):
    assert_invalid(shop.order.send(wire.pack(message)).reply(), cause)


def test_large_replies_come_in_several_messages(shop):
    sku = unique("sku").ljust(128, "x")
    shop.count(sku, 2000)
    order_id = shop.submit(sku, lines=[line(sku)] * 2000)
    replies = collect(shop.order, calls=[call(shop.order, "Get", order_id=order_id)] * 20)
    assert [len(each.ok()["lines"]) for each in replies] == [2000] * 20


def test_answers_that_nobody_collects_are_dropped_and_do_not_delay_a_shutdown(lab):
    lab.start_stock()
    order = lab.start_order()
    sku = unique("sku").ljust(128, "x")
    lab.count(sku, 2000)
    order_id = lab.submit(sku, lines=[line(sku)] * 2000)
    # Their answers are more than the room for unsent ones.
    gets = [call(lab.order, "Get", order_id=order_id)] * 120
    rest = exchange(lab.order, calls=gets)[1]
    order.wait_for_log("dropped the answers that a client did not ask for")
    wait_until(lambda: lab.order.call("Get", order_id=order_id).code == "OK", "room for a reply")
    assert lab.order.send(wire.pack({"rest": rest})).reply().code == "UNAVAILABLE"
    exchange(lab.order, calls=gets[:10])
    order.stop()


def post_at_once(gateway, orders):
    """A gateway that is frozen meanwhile finds all the requests waiting."""
    def request(order):
        body = json.dumps(order).encode()
        return head("POST", "/v1/orders", f"Authorization: Bearer {gateway.token}",
                    f"Content-Length: {len(body)}") + body

    with ExitStack() as stack:
        peers = [stack.enter_context(gateway.connect(head("GET", "/openapi.json")))
                 for _ in orders]
        for peer in peers:
            Response.read(peer)
        gateway.process.freeze()
        for peer, order in zip(peers, orders):
            peer.sendall(request(order))
        gateway.process.thaw()
        return [Response.read(peer) for peer in peers]


def test_the_gateway_bundles_what_waits_and_gives_each_caller_its_own_answer(shop):
    to_order = shop.own(RpcProxy(shop.order.url))
    gateway = Gateway.before(shop, ORDER_URL=to_order.url)
    sku = shop.new_sku(1000)
    gateway.post("/v1/orders", **new_order(sku)).ok()
    assert to_order.call_counts == [1]
    orders = [new_order(sku, quantity) for quantity in range(1, 21)]
    answers = [response.ok() for response in post_at_once(gateway, orders)]
    assert [(each["order_id"], each["lines"][0]["quantity"]) for each in answers] == [
        (each["order_id"], each["lines"][0]["quantity"]) for each in orders]
    assert max(to_order.call_counts) > 1


def test_a_bundle_whose_reply_is_lost_leaves_each_call_to_be_sent_again(shop):
    to_order = shop.own(RpcProxy(shop.order.url))
    gateway = Gateway.before(shop, ORDER_URL=to_order.url)
    sku = shop.new_sku(1000)
    orders = [new_order(sku) for _ in range(20)]
    trap = to_order.trap(Fault.CUT_REPLY, "Submit")
    assert {response.status for response in post_at_once(gateway, orders)} == {503}
    trap.lift()
    for order in orders:
        wait_until(lambda: gateway.post("/v1/orders", **order).status == 200, "the repeat")
    assert shop.level(sku) == (1000, 20)
