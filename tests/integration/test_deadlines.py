"""The caller's time and trace travel down every call, and no call outlives its time."""

import signal

import pytest

from checks import AMPLE_MS
from support import wire
from support.client import HEALTH_CHECK, RETRYABLE
from support.proxy import Fault, Proxy
from support.rpc_proxy import RpcProxy
from support.shop import call_until_known, new_order
from support.waiting import now_ms, wait_for_clock

TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"


@pytest.fixture
def to_stock(lab, hook):
    to_stock = lab.own(RpcProxy(lab.stock.url))
    lab.start_stock()
    lab.start_order(stock_url=to_stock.url, hook_url=hook.url)
    return to_stock


@pytest.mark.parametrize("timeout_ms, budget_ms", [(4000, 4000), (None, 5000), (0, 5000)])
def test_each_call_down_gets_only_the_time_that_is_left(
        lab, hook, to_stock, timeout_ms, budget_ms):
    envelope = lab.order.envelope("Submit", new_order(lab.new_sku(1)), timeout_ms)
    if timeout_ms is None:
        del envelope["timeout_ms"]
    trap = to_stock.trap(Fault.HOLD_REPLY, "Lock")
    began = now_ms()
    submit = lab.order.send(wire.pack(envelope))
    trap.wait_until_sprung()
    wait_for_clock(now_ms() + 100)
    trap.lift()
    submit.reply().ok()
    spent_ms = now_ms() - began

    lock_ms = to_stock.requests("Lock")[0]["timeout_ms"]
    hook_ms = hook.requests[0]["timeout_ms"]
    # A service may keep a little back, to send its own reply in.
    assert budget_ms * 0.9 - spent_ms <= hook_ms <= budget_ms - 99
    assert hook_ms < lock_ms <= budget_ms


def test_the_trace_reaches_the_stock_service_and_the_hook(lab, hook, to_stock):
    envelope = lab.order.envelope("Submit", new_order(lab.new_sku(1)))
    envelope["metadata"]["traceparent"] = f"00-{TRACE_ID}-00f067aa0ba902b7-01"
    lab.order.send(wire.pack(envelope)).reply().ok()
    for request in (to_stock.requests("Lock")[0], hook.requests[0]):
        assert request["metadata"]["traceparent"].startswith(f"00-{TRACE_ID}-")


def test_a_hook_that_answers_too_late_saves_no_order(lab, hook, to_stock):
    sku = lab.new_sku(10)
    order = new_order(sku)
    answer = hook.next_call(order["order_id"])
    assert lab.order.call("Submit", timeout_ms=AMPLE_MS, **order).code == "DEADLINE_EXCEEDED"
    answer.wait_until_asked()
    answer.approve()
    lab.submit(sku)
    assert lab.order_state(order["order_id"]) == "NOT_FOUND"


def test_a_frozen_stock_service_costs_only_the_calls_in_hand(lab):
    stock_service = lab.start_stock()
    lab.start_order()
    sku = lab.new_sku(10)
    earlier = lab.submit(sku)
    order = new_order(sku, 3)
    stock_service.signal(signal.SIGSTOP)
    assert lab.order.call("Submit", timeout_ms=300, **order).code in RETRYABLE
    assert lab.pay(earlier).code == "OK"

    stock_service.signal(signal.SIGCONT)
    call_until_known(lab.order, "Submit", **order).ok()
    assert lab.level(sku) == (10, 4)


def test_requests_that_expire_while_they_wait_are_dropped(lab):
    database = lab.own(Proxy(lab.stock_db))
    lab.start_stock(stock_db=database.url)
    sku = lab.new_sku(1000)
    database.hold()
    # Each of these takes a thread that is free, until the rest can only queue.
    blockers = []
    for _ in range(16):
        blockers.append(lab.stock.start("Lock", orders=[new_order(sku)]))
        lab.stock.ok(HEALTH_CHECK, service="liveness")
    order = new_order(sku)
    late = lab.stock.start("Lock", orders=[order], timeout_ms=100)
    lab.stock.ok(HEALTH_CHECK, service="liveness")
    wait_for_clock(now_ms() + 300)
    database.heal()
    assert late.reply().code == "DEADLINE_EXCEEDED"
    assert {call.reply().code for call in blockers} == {"OK"}
    assert lab.reservation_state(order["order_id"]) == "NOT_FOUND"
