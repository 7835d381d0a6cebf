"""Amendments and revivals that wait for the hook, and changes while a part of the shop is down."""

from checks import AMPLE_MS, pick, places
from support.client import RETRYABLE
from support.one_batch import one_batch
from support.proxy import Fault, Proxy
from support.sale import Sale, postage, units
from support.shop import call_until_known, line

# What a hook built on release 0.2.0 knows.
OLD_ORDER = {"order_id", "state", "version", "customer_id", "lines", "allocations", "currency",
             "total", "note", "payment_id", "created_at_ms", "expires_at_ms", "paid_at_ms",
             "shipped_at_ms", "closed_at_ms", "close_reason", "close_change_id"}
OLD_LINE = {"sku", "quantity", "unit_price"}
OLD_ALLOCATION = {"sku", "warehouse", "quantity"}


def start_slowly(rig, sale, method, **body):
    """Returns a call that waits in the hook, and the hook's answer to it."""
    answer = rig.hook.next_call(sale.id)
    call = sale.start(method, **body)
    answer.wait_until_asked()
    return call, answer


def asked(rig, sale, *fields):
    """What the hook has been shown since the Submit."""
    return [pick(call["body"], *fields) for call in rig.hook.calls(sale.id)[1:]]


def test_the_hook_sees_no_new_field_in_a_plain_order(rig):
    sale = Sale(rig, line(rig.new_sku(10), 3, 100), customer_id="ann", currency="GBP", note="hi")
    (call,) = rig.hook.calls(sale.id)
    assert set(call["body"]) <= OLD_ORDER
    assert [set(each) for each in call["body"]["lines"]] == [OLD_LINE]
    assert [set(each) for each in call["body"]["allocations"]] == [OLD_ALLOCATION]


def test_the_hook_is_asked_about_each_amendment_and_revival_and_nothing_else(rig):
    sku = rig.new_sku(10)
    sale = Sale.expired(rig, line(sku, 3, 100))
    for _ in range(2):
        sale.revive(payment_id="late").ok()
    for _ in range(2):
        sale.amend(change_id="more", add=[line(sku, 2, 100)]).ok()
    sale.amend(remove=[units(sku, 1)]).ok()
    sale.amend(add=[postage(50)]).ok()
    assert sale.amend(add=[line(sku, 99)]).outcome == "OUT_OF_STOCK"
    assert sale.amend(remove=[units(sku, 99)]).outcome == "MORE_THAN_OPEN"
    sale.call("Confirm").ok()
    sale.pay().ok()
    sale.ship(units(sku, 1)).ok()
    sale.take_back(units(sku, 1)).ok()
    assert asked(rig, sale, "state", "version", "total") == [
        ("PAID", 3, 300), ("PAID", 4, 500), ("PAID", 5, 400), ("PAID", 6, 450)]
    assert [held["quantity"] for ((held,),) in asked(rig, sale, "allocations")] == [3, 5, 4, 4]


def test_while_the_hook_thinks_the_growth_is_locked_and_nothing_is_freed(rig):
    mug, jug = rig.new_sku(10), rig.new_sku(10)
    sale = Sale(rig, line(mug, 3))
    amend, answer = start_slowly(rig, sale, "Amend", change_id="swap", remove=[units(mug, 3)],
                                 add=[line(jug, 2)])
    # A check that comes before the hold's own leaves it alone.
    rig.run_check(sale.id)
    assert (rig.level(mug), rig.level(jug), sale.get()) == ((10, 3), (10, 2), sale.submitted)
    assert [each["name"] for each in sale.reservation()["pending_holds"]] == ["amend:swap"]
    answer.approve()
    amend.reply().ok()
    assert (sale.level(mug), sale.level(jug)) == ((10, 0), (10, 2))


def test_the_hooks_refusal_frees_the_growth_at_once_and_is_repeated(rig):
    sku = rig.new_sku(10)
    sale = Sale(rig, line(sku, 3))
    for change in ({"change_id": "more", "add": [line(sku, 2)]},
                   {"change_id": "less", "remove": [units(sku, 1)]}):
        with sale.unchanged(sku):
            rig.hook.next_call(sale.id).refuse("over the credit limit")
            for _ in range(2):
                reply = sale.amend(**change)
                assert reply.outcome == "HOOK_REFUSED" and "over the credit limit" in reply.message
            assert sale.amend(**change, reason="other").code == "ALREADY_EXISTS"
    assert len(asked(rig, sale)) == 2
    sale.amend(add=[line(sku, 2)]).ok()


def test_a_revival_that_the_hook_refuses_is_refused_for_good(rig):
    sku = rig.new_sku(10)
    sale = Sale.expired(rig, line(sku, 3))
    with sale.unchanged(sku):
        rig.hook.next_call(sale.id).refuse()
        assert [sale.revive(payment_id="late").outcome for _ in range(2)] == ["ORDER_EXPIRED"] * 2
    assert sale.reservation()["state"] == "RELEASED"
    assert sale.revive().ok()["state"] == "PAID"


def test_a_hook_that_fails_decides_nothing_and_a_retry_locks_no_more(rig):
    sku = rig.new_sku(5)
    sale = Sale.expired(rig, line(sku, 3))
    for method, body, locked in [("Pay", {"payment_id": "late", "revive": True}, 3),
                                 ("Amend", {"change_id": "more", "add": [line(sku, 2)]}, 5)]:
        before = sale.get()
        rig.hook.next_call(sale.id).fail()
        assert sale.call(method, **body).code in RETRYABLE
        assert sale.get() == before
        assert sale.call(method, **body).ok()["version"] == before["version"] + 1
        assert sale.level(sku) == (5, locked)


def test_other_content_never_rests_on_the_hold_of_an_unfinished_amendment(rig):
    sku = rig.new_sku(10)
    sale = Sale(rig, line(sku, 1))
    amend, answer = start_slowly(rig, sale, "Amend", change_id="c", add=[line(sku, 2)])
    assert sale.amend(change_id="c", add=[line(sku, 5)]).code == "ALREADY_EXISTS"
    answer.approve()
    amend.reply().ok()
    assert sale.level(sku) == (10, 3)


def test_a_hold_is_freed_if_its_change_id_went_to_a_change_that_needs_none(rig):
    sku = rig.new_sku(10)
    sale = Sale(rig, line(sku, 3))
    amend, answer = start_slowly(rig, sale, "Amend", change_id="c", add=[line(sku, 2)])
    sale.amend(change_id="c", remove=[units(sku, 1)]).ok()
    answer.approve()
    assert amend.reply().code == "ALREADY_EXISTS"
    assert sale.level(sku) == (10, 2)


def test_the_hook_is_asked_again_if_the_version_has_moved(rig):
    sku = rig.new_sku(20)
    for change, total in [({"add": [line(sku, 2, 100)]}, 500), ({"remove": [units(sku, 1)]}, 200)]:
        for is_approved in (True, False):
            sale = Sale(rig, line(sku, 3, 100))
            amend, first = start_slowly(rig, sale, "Amend", **change)
            sale.pay().ok()
            if not is_approved:
                rig.hook.next_call(sale.id).refuse()
            first.approve()
            assert amend.reply().outcome == ("OK" if is_approved else "HOOK_REFUSED")
            assert asked(rig, sale, "state", "version", "total") == [
                ("UNPAID", 2, total), ("PAID", 3, total)]
            assert sale.get()["total"] == (total if is_approved else 300)
            sale.wait_for_stock()
    assert rig.level(sku) == (20, 5 + 3 + 2 + 3)


def test_an_amendment_that_another_change_overtakes_is_refused_and_its_hold_freed(rig):
    for overtake, fields, reason, level in [
        (lambda: sale.call("Cancel").ok(), {}, "ORDER_CLOSED", (10, 0)),
        (lambda: rig.end_pay_window(sale.id), {}, "ORDER_EXPIRED", (10, 0)),
        (lambda: (sale.pay().ok(), sale.ship().ok()), {}, "ALREADY_SHIPPED", (7, 0)),
        (lambda: sale.pay().ok(), {"if_version": 1}, "ORDER_CHANGED", (10, 3)),
        (lambda: sale.amend(remove=[units(sku, 2)]).ok(), {}, "MORE_THAN_OPEN", (10, 1)),
    ]:
        sku = rig.new_sku(10)
        sale = Sale(rig, line(sku, 3))
        change = {"change_id": "slow", "remove": [units(sku, 2)], "add": [line(sku, 6)], **fields}
        amend, answer = start_slowly(rig, sale, "Amend", **change)
        overtake()
        answer.approve()
        assert amend.reply().outcome == reason
        assert sale.level(sku) == level, reason
        if reason == "ORDER_EXPIRED":
            sale.revive().ok()
        if reason == "MORE_THAN_OPEN":
            sale.amend(add=[line(sku, 2)]).ok()
        with sale.unchanged(sku):
            assert sale.amend(**change).outcome == reason


def test_a_revival_that_is_overtaken_is_refused_for_good_and_its_hold_freed(rig):
    for overtake, reason, locked in [(lambda: sale.call("Cancel").ok(), "ORDER_EXPIRED", 0),
                                     (lambda: sale.revive().ok(), "ALREADY_PAID", 3)]:
        sku = rig.new_sku(10)
        sale = Sale.expired(rig, line(sku, 3))
        revival, answer = start_slowly(rig, sale, "Pay", payment_id="slow", revive=True)
        overtake()
        answer.approve()
        assert revival.reply().outcome == reason
        assert sale.level(sku) == (10, locked)
        if locked:
            sale.amend(add=[postage()]).ok()
        assert sale.revive(payment_id="slow").outcome == reason


def test_an_amendment_whose_lock_got_no_answer_locks_once(rig):
    sku = rig.new_sku(5)
    sale = Sale(rig, line(sku, 3))
    change = {"change_id": "more", "add": [line(sku, 2)]}
    trap = rig.to_stock.trap(Fault.CUT_REPLY, "Lock", sale.id)
    amend = sale.start("Amend", **change)
    trap.wait_until_sprung()
    trap.lift()
    assert amend.reply().code in ("OK", *RETRYABLE)
    assert call_until_known(rig.order, "Amend", order_id=sale.id, **change).ok()["version"] == 2
    assert sale.level(sku) == (5, 5)


def test_the_hook_sees_whole_texts_when_one_orders_changes_share_a_batch(lab, hook):
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url, hook_url=hook.url)
    sku = lab.new_sku(100)
    sales = [Sale(lab, line(sku, 5, 100)) for _ in range(10)]
    calls = []
    with one_batch(lab.order, database):
        for sale in sales:
            calls += [sale.start("Pay", payment_id=f"pay-{sale.id}"),
                      sale.start("Amend", remove=[units(sku, 1)]),
                      sale.start("Ship", lines=[units(sku, 1)], tracking=f"parcel-{sale.id}"),
                      sale.start("Amend", add=[postage(0) | {"reference": f"line-{sale.id}"}])]
    assert {call.reply().outcome for call in calls} <= {"OK", "NOT_PAID"}
    for sale in sales:
        previews = [call["body"] for call in hook.calls(sale.id)[1:]]
        assert len(previews) >= 2
        for order in previews:
            assert order.get("payment_id") in (None, f"pay-{sale.id}")
            assert order.get("tracking") in (None, f"parcel-{sale.id}")
            assert {(each["sku"], each.get("reference")) for each in order["lines"]} <= {
                (sku, None), ("POST", f"line-{sale.id}")}
            assert [pick(each, "sku", "warehouse") for each in order["allocations"]] == [
                (sku, "main")]


def test_goods_ship_and_come_back_while_stock_is_down_unless_elsewhere(lab):
    stock = lab.start_stock()
    lab.start_order()
    sku = lab.new_sku(10)
    lab.count(sku, 10, "west")
    sale, expired = Sale.paid(lab, line(sku, 6)), Sale.expired(lab, line(sku))
    stock.stop()

    sale.ship(units(sku, 2)).ok()
    sale.ship(units(sku, 1, warehouse="main")).ok()
    sale.take_back(units(sku, 1)).ok()
    sale.take_back(units(sku, 1, warehouse="main")).ok()
    order = sale.amend(remove=[units(sku, 1)]).ok()
    elsewhere = [units(sku, 1, warehouse="west")]
    needs_stock = [
        (sale, "Ship", {"change_id": "a", "lines": elsewhere}),
        (sale, "Return", {"change_id": "b", "lines": elsewhere}),
        (sale, "Amend", {"change_id": "c", "add": [line(sku)]}),
        (expired, "Pay", {"payment_id": "late", "revive": True}),
    ]
    calls = [each.start(method, timeout_ms=500, **body) for each, method, body in needs_stock]
    assert {call.reply().code for call in calls} <= RETRYABLE
    assert sale.get() == order

    lab.start_stock()
    lab.start_worker()
    for each, method, body in needs_stock:
        call_until_known(lab.order, method, order_id=each.id, **body).ok()
    assert (sale.level(sku), sale.level(sku, "west")) == ((9, 3), (10, 0))


def test_a_revival_needs_neither_broker_nor_worker_though_its_old_hold_has_the_last_units(lab):
    to_broker = lab.own(Proxy(lab.amqp_url))
    lab.start_stock(amqp_url=to_broker.url)
    lab.start_order(amqp_url=to_broker.url)
    to_broker.go_down()
    sku = lab.new_sku(8)
    plain, amended = Sale.expired(lab, line(sku, 3)), Sale(lab, line(sku, 3))
    amended.amend(add=[line(sku, 2)]).ok()
    lab.end_pay_window(amended.id)
    for sale, quantity in [(plain, 3), (amended, 5)]:
        assert lab.level(sku) == (8, 8)
        assert places(sale.revive(timeout_ms=AMPLE_MS).ok()) == {"main": (quantity, 0, 0)}

    # The expiry's reminder comes at last, and must not free the new hold.
    lab.start_worker()
    lab.run_check(plain.id, amended.id)
    assert (plain.level(sku), amended.level(sku)) == ((8, 8), (8, 8))
