"""The shop's own step between the lock and the insert."""

import pytest

from checks import AMPLE_MS, SOON, given
from support.client import RETRYABLE
from support.shop import line, new_order


@pytest.fixture
def hooked(lab, hook):
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    return lab


def test_the_hook_sees_the_order_once_it_is_locked_and_before_it_is_saved(hooked, hook):
    sku = hooked.new_sku(10)
    order = new_order(sku, lines=[line(sku, 3, 250)], customer_id="ann", note="SPRING10")
    answer = hook.next_call(order["order_id"])
    submit = hooked.order.start("Submit", **order)
    answer.wait_until_asked()
    assert hooked.level(sku) == (10, 3)
    assert hooked.order_state(order["order_id"]) == "NOT_FOUND"
    answer.approve()

    saved = submit.reply().ok()
    (call,) = hook.calls(order["order_id"])
    assert call["method"] == "lockstock.v1.HookService/Check"
    estimates = {"created_at_ms": 0, "expires_at_ms": 0}
    assert call["body"] | estimates == given(saved) | estimates


def test_the_hook_is_not_asked_about_a_repeat_or_a_shortage(hooked, hook):
    sku = hooked.new_sku(1)
    order = new_order(sku)
    assert hooked.order.ok("Submit", **order) == hooked.order.ok("Submit", **order)
    assert hooked.order.call("Submit", **new_order(sku)).outcome == "OUT_OF_STOCK"
    assert len(hook.requests) == 1


def test_a_refusal_reaches_the_buyer_and_closes_the_id(hooked, hook):
    order = new_order(hooked.new_sku(1))
    hook.next_call(order["order_id"]).refuse("coupon SPRING10 has ended")
    reply = hooked.order.call("Submit", **order)
    assert reply.outcome == "HOOK_REFUSED"
    assert "coupon SPRING10 has ended" in reply.message
    aborted = hooked.order.ok("Get", order_id=order["order_id"])
    assert (aborted["state"], aborted["close_reason"]) == ("ABORTED", "coupon SPRING10 has ended")
    assert hooked.order.call("Submit", **order).code == "ABORTED"


def test_a_refusal_with_a_long_message_is_still_a_refusal(hooked, hook):
    sku = hooked.new_sku(10)
    # Whatever the length it is cut to, one of these is cut inside a character.
    for message in ("é" * 50_000, "x" + "é" * 50_000):
        order = new_order(sku)
        hook.next_call(order["order_id"]).refuse(message)
        assert hooked.order.call("Submit", **order).outcome == "HOOK_REFUSED"
        reason = hooked.order.ok("Get", order_id=order["order_id"])["close_reason"]
        assert reason and message.startswith(reason)


def test_any_other_answer_is_an_unknown_outcome_that_a_retry_completes(hooked, hook):
    sku = hooked.new_sku(100)
    codes = ["INTERNAL", "UNAVAILABLE", "INVALID_ARGUMENT", "ABORTED", "UNAUTHENTICATED", "NEW"]
    answers = [{"code": code} for code in codes] + [{}, {"code": 0}, ["OK"]]
    for held, answer in enumerate(answers, start=1):
        order = new_order(sku)
        hook.answer, approving = (lambda _: answer), hook.answer
        assert hooked.order.call("Submit", timeout_ms=AMPLE_MS, **order).code in RETRYABLE, answer
        assert hooked.order_state(order["order_id"]) == "NOT_FOUND"
        hook.answer = approving
        assert hooked.order.ok("Submit", **order)["state"] == "UNPAID"
        assert hooked.level(sku) == (100, held)


def test_an_approval_may_carry_fields_that_the_service_does_not_know(hooked, hook):
    order = new_order(hooked.new_sku(1))
    hook.next_call(order["order_id"]).give({"code": "OK", "body": {"score": [0.5]}, "new": 1})
    assert hooked.order.ok("Submit", **order)["state"] == "UNPAID"


def test_a_slow_hook_holds_up_only_its_own_order(hooked, hook):
    sku = hooked.new_sku(10)
    orders = [new_order(sku) for _ in range(6)]
    slow, refused = (hook.next_call(order["order_id"]) for order in orders[:2])
    refused.refuse()
    calls = [hooked.order.start("Submit", **order) for order in orders]
    assert [call.reply().outcome for call in calls[1:]] == ["HOOK_REFUSED", *["OK"] * 4]
    slow.approve()
    assert calls[0].reply().code == "OK"


def test_cancel_withdraws_a_submit_that_waits_in_the_hook(hooked, hook):
    hooked.start_worker()
    sku = hooked.new_sku(10)
    order = new_order(sku, 3)
    answer = hook.next_call(order["order_id"])
    submit = hooked.order.start("Submit", **order)
    answer.wait_until_asked()
    assert hooked.order.ok("Cancel", order_id=order["order_id"])["state"] == "ABORTED"
    answer.approve()
    assert submit.reply().code == "ABORTED"
    hooked.wait_for_level(sku, on_hand=10, locked=0)


def test_with_the_hook_away_no_order_is_saved_and_the_check_frees_the_stock(lab):
    lab.start_stock(delay=SOON)
    lab.start_order(hook_url=lab.spare_url())
    order = new_order(lab.new_sku(10), 3)
    assert lab.order.call("Submit", timeout_ms=AMPLE_MS, **order).code in RETRYABLE
    assert lab.order_state(order["order_id"]) == "NOT_FOUND"
    lab.start_worker()
    lab.wait_for_reservation(order["order_id"], "RELEASED")


@pytest.mark.parametrize("hook_token", [None, "only-for-the-hook-0123456789"])
def test_the_hook_gets_its_own_token_or_none(lab, hook, hook_token):
    lab.start_stock()
    lab.start_order(hook_url=hook.url, hook_token=hook_token)
    lab.submit(lab.new_sku(1))
    (call,) = hook.requests
    assert call.get("metadata", {}).get("token", "") == (hook_token or "")
    assert lab.token not in repr(call)
