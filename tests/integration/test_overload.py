"""Too much work, or a peer that stops taking any, blocks nobody else."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from checks import assert_nothing_stored, order_in_state, wait_for_empty_outboxes
from support import wire
from support.broker import ORDER_EXCHANGE
from support.caps import is_sanitized
from support.database import Database
from support.hook import Hook
from support.gateway import Gateway
from support.memory_alarm import memory_alarm
from support.proxy import Fault
from support.rpc_proxy import RpcProxy
from support.shop import line, new_order, unique
from support.usage import peak_resident_mib
from support.waiting import PATIENCE_S, wait_until

LIMIT = 16


def assert_ends_well(lab, order_id):
    """Pay, Resolve and Settle each succeed at the first try."""
    lab.pay(order_id).ok()
    lab.order.ok("Ship", order_id=order_id)
    (resolution,) = lab.order.ok("Resolve", order_ids=[order_id])["results"]
    assert lab.settle(**resolution) == "SETTLED"


def test_submits_past_the_limit_are_refused_while_those_within_it_still_wait(lab, hook):
    lab.start_stock()
    lab.start_order(max_in_flight=str(LIMIT), hook_url=hook.url)
    sku = lab.new_sku(1000)
    earlier = lab.submit(sku)
    admitted = [new_order(sku) for _ in range(LIMIT)]
    answers = [hook.next_call(order["order_id"]) for order in admitted]
    calls = [lab.order.start("Submit", **order) for order in admitted]
    for answer in answers:
        answer.wait_until_asked()

    excess = [new_order(sku) for _ in range(50 * LIMIT)]
    refusals = lab.order.call_all("Submit", excess)
    assert {reply.code for reply in refusals} == {"RESOURCE_EXHAUSTED"}
    assert all(1 <= reply.details["retry_after_ms"] <= 5000 for reply in refusals)
    assert_nothing_stored(lab, excess[0]["order_id"])
    assert_ends_well(lab, earlier)
    assert lab.order.health() == "SERVING"

    for answer in answers:
        answer.approve()
    assert {call.reply().code for call in calls} == {"OK"}
    lab.order.ok("Submit", **excess[0])
    assert lab.level(sku) == (999, LIMIT + 1)


def test_callers_that_ignore_their_turns_wait_for_their_refusals_and_block_nobody(lab, hook):
    lab.start_stock()
    lab.start_order(max_in_flight="1", hook_url=hook.url)
    sku = lab.new_sku(1000)
    earlier = lab.submit(sku)
    admitted = new_order(sku)
    answer = hook.next_call(admitted["order_id"])
    waiting = lab.order.start("Submit", **admitted)
    answer.wait_until_asked()

    # Far more than the server has slots, each of which a held refusal keeps.
    began = time.monotonic()
    flood = [lab.order.start("Submit", **new_order(sku)) for _ in range(4000)]
    assert_ends_well(lab, earlier)
    replies = [call.reply() for call in flood]
    assert {reply.code for reply in replies} == {"RESOURCE_EXHAUSTED"}
    assert replies[0].details["retry_after_ms"] < replies[-1].details["retry_after_ms"] == 5000
    assert time.monotonic() - began >= 2
    answer.approve()
    waiting.reply().ok()


def test_a_flood_of_submits_at_the_gateway_gets_turns_and_then_waits_but_lets_pay_pass(lab, hook):
    def submit(order):
        return gateway.post("/v1/orders", **order)

    def get_last_turn():
        began = time.monotonic()
        refusal = submit(new_order(sku))
        refusal.error(429, "RESOURCE_EXHAUSTED")
        return refusal.headers["Retry-After"] == "5" and time.monotonic() - began >= 2

    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    gateway = Gateway.before(lab, MAX_CALLS=str(LIMIT))
    sku = lab.new_sku(1000)
    earlier = submit(new_order(sku)).ok()["order_id"]
    admitted = [new_order(sku) for _ in range(LIMIT)]
    answers = [hook.next_call(order["order_id"]) for order in admitted]
    with ThreadPoolExecutor(LIMIT) as threads:
        waiting = threads.map(submit, admitted)
        for answer in answers:
            answer.wait_until_asked()
        assert submit(new_order(sku)).headers["Retry-After"] == "1"
        try:
            assert any(get_last_turn() for _ in range(20_000))
            assert gateway.post(f"/v1/orders/{earlier}/pay", payment_id="p").ok()["state"] == "PAID"
        finally:
            for answer in answers:
                answer.approve()
        assert {response.status for response in waiting} == {200}


def test_large_submits_are_refused_by_their_size_long_before_their_number(lab):
    to_stock = lab.own(RpcProxy(lab.stock.url))
    lab.start_stock()
    lab.start_order(stock_url=to_stock.url)
    sku = unique("sku").ljust(128, "x")
    lab.count(sku, 1)
    earlier = lab.submit(sku)
    locks = to_stock.trap(Fault.HOLD_REQUEST, "Lock")
    calls = [lab.order.start("Submit", **new_order(sku, lines=[line(sku)] * 2000))
             for _ in range(100)]
    assert calls[-1].reply().code == "RESOURCE_EXHAUSTED"
    assert_ends_well(lab, earlier)
    locks.lift()
    assert {call.reply().outcome for call in calls} == {"OUT_OF_STOCK", "RESOURCE_EXHAUSTED"}


@pytest.mark.parametrize("lines, count", [(1, 10 * 1024), (2000, 300)], ids=["small", "large"])
def test_a_flood_that_cannot_be_worked_off_stays_under_100_mib(lab, lines, count):
    if is_sanitized(lab.stack.bin_dir / "lockstock-order"):
        pytest.skip("a sanitizer's own memory would be counted")
    to_stock = lab.own(RpcProxy(lab.stock.url))
    services = [lab.start_stock(), lab.start_order(stock_url=to_stock.url)]
    sku = unique("sku").ljust(128, "x")
    lab.count(sku, 10**9)
    locks = to_stock.trap(Fault.HOLD_REQUEST, "Lock")
    clients = [lab.client(lab.order, lab.token) for _ in range(10)]
    order = new_order(sku, lines=[line(sku)] * lines, note="x" * 4096)
    calls = [clients[n % 10].start("Submit", **order | {"order_id": unique("order")})
             for n in range(count)]
    wait_until(lambda: sum(call.payload.done() for call in calls) >= 0.7 * count, "the refusals")
    locks.lift()
    assert {"OK", "RESOURCE_EXHAUSTED"} <= {call.reply().code for call in calls}
    for service in services:
        assert peak_resident_mib(service) < 100


def test_small_changes_of_a_large_order_count_for_what_they_ask_the_hook(lab):
    hook = lab.own(Hook())
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    sku = lab.new_sku(10**6)
    order_id = lab.submit(sku, lines=[line(sku)] * 1999)
    answers = [hook.next_call(order_id) for _ in range(20)]
    calls = [lab.order.start("Amend", order_id=order_id, change_id=f"c{n}", add=[line(sku)])
             for n in range(20)]
    refused = wait_until(lambda: [call for call in calls if call.payload.done()], "a refusal")
    assert "too many large calls" in refused[0].reply().message
    lab.submit(sku)
    for answer in answers:
        answer.refuse()
    assert {call.reply().outcome for call in calls} == {"HOOK_REFUSED", "RESOURCE_EXHAUSTED"}
    assert lab.order.call("Amend", order_id=order_id, change_id="later",
                          add=[line(sku)]).code != "RESOURCE_EXHAUSTED"


def test_locks_that_queue_for_a_row_never_starve_settle(lab):
    lab.start_stock(max_in_flight=str(LIMIT))
    hot = lab.new_sku(1000)
    earlier = lab.orphan(lab.new_sku(1))
    with Database(lab.stock_db).connect() as holder, holder.cursor() as cursor:
        holder.begin()
        cursor.execute("SELECT 1 FROM levels WHERE sku = %s AND warehouse = 'main' FOR UPDATE", hot)
        calls = [lab.stock.start("Lock", orders=[new_order(hot)]) for _ in range(10 * LIMIT)]
        wait_until(lambda: sum(call.payload.done() for call in calls) >= 9 * LIMIT, "the refusals")
        assert lab.settle(earlier, "RELEASE") == "SETTLED"
        assert lab.level(hot) == (1000, 0)
    codes = [call.reply().code for call in calls]
    assert (codes.count("OK"), codes.count("RESOURCE_EXHAUSTED")) == (LIMIT, 9 * LIMIT)
    assert lab.level(hot) == (1000, LIMIT)


def test_a_flood_of_submits_never_starves_pay_resolve_or_settle(lab):
    def flood():
        client = lab.client(lab.order, lab.token)
        while not is_over.is_set():
            replies = client.call_all("Submit", [new_order(sku) for _ in range(5 * LIMIT)])
            codes.extend(reply.code for reply in replies)

    lab.start_stock(max_in_flight=str(LIMIT))
    lab.start_order(max_in_flight=str(LIMIT))
    sku = lab.new_sku(10**6)
    earlier = [lab.submit(sku) for _ in range(10)]
    codes, is_over = [], threading.Event()
    with ThreadPoolExecutor() as threads:
        floods = [threads.submit(flood) for _ in range(2)]
        try:
            wait_until(lambda: "RESOURCE_EXHAUSTED" in codes, "a refusal")
            for order_id in earlier:
                assert_ends_well(lab, order_id)
        finally:
            is_over.set()
    for each in floods:
        each.result()
    assert set(codes) == {"OK", "RESOURCE_EXHAUSTED"}
    assert lab.level(sku) == (10**6 - 10, codes.count("OK"))


def test_hundreds_of_orders_in_a_slow_hook_hold_up_no_other(lab, hook):
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    sku = lab.new_sku(1000)
    orders = [new_order(sku) for _ in range(300)]
    answers = [hook.next_call(order["order_id"]) for order in orders]
    calls = [lab.order.start("Submit", **order) for order in orders]
    for answer in answers:
        answer.wait_until_asked()

    assert_ends_well(lab, lab.submit(sku))
    assert not any(call.payload.done() for call in calls)
    for answer in answers:
        answer.approve()
    assert {call.reply().code for call in calls} == {"OK"}


def ask_without_reading(client, method, **body):
    """Returns when the server hangs up."""
    requests = wire.frame(b"\x80\0\0\1", wire.pack(client.envelope(method, body))) * 100
    with socket.socket() as peer, pytest.raises(ConnectionError):
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        peer.settimeout(PATIENCE_S)
        peer.connect(("127.0.0.1", urlsplit(client.url).port))
        wire.shake_hands(peer, wire.REQUESTER, wire.REPLIER)
        while True:
            peer.sendall(requests)


@pytest.mark.parametrize("name", ["order", "stock"])
def test_a_client_that_never_reads_is_dropped_and_blocks_nobody(lab, name):
    services = {"stock": lab.start_stock(), "order": lab.start_order()}
    sku = lab.new_sku(10**6)
    lab.submit(sku, note="x" * 4096)
    with ThreadPoolExecutor() as threads:
        deaf = threads.submit(ask_without_reading, getattr(lab, name), "List", page_size=1)
        while not deaf.done():
            assert_ends_well(lab, lab.submit(sku))
    deaf.result()
    services[name].wait_for_log("disconnected a client that does not read its replies")
    assert_ends_well(lab, lab.submit(sku))


def test_a_broker_under_a_memory_alarm_blocks_no_call_and_loses_no_message(lab):
    lab.start_stock()
    lab.start_order()
    events = lab.broker.tap(ORDER_EXCHANGE, "order.shipped")
    sku = lab.new_sku(1000)
    queued = lab.submit(sku, 5)
    lab.order.ok("Cancel", order_id=queued)
    wait_for_empty_outboxes(lab)

    with memory_alarm(lab.stack):
        replies = lab.order.call_all("Submit", [new_order(sku) for _ in range(200)])
        assert {reply.code for reply in replies} == {"OK"}
        shipped = order_in_state(lab, "PAID", sku, 3)
        lab.order.ok("Ship", order_id=shipped)
        # Consuming is what ends an alarm, so it has to go on.
        lab.start_worker()
        lab.wait_for_reservation(queued, "RELEASED")
        assert lab.order.health() == lab.stock.health() == "SERVING"
        assert lab.level(sku) == (1000, 203)
        assert lab.outbox_size(lab.order_db) and lab.outbox_size(lab.stock_db)

    lab.wait_for_level(sku, on_hand=997, locked=200)
    events.wait_for(shipped)
    wait_for_empty_outboxes(lab)
