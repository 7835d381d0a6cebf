"""Each test stages the accident that one safeguard of the journal prevents."""

import pytest

from checks import SOON, wait_for_empty_outboxes
from support.broker import DELAY_QUEUE, QUEUES, RELEASE_QUEUE
from support.client import RETRYABLE
from support.proxy import Fault
from support.sale import Sale, units
from support.shop import call_until_known, line
from support.statement_proxy import StatementProxy
from support.waiting import wait_for_value, wait_until


def purge_every_queue(lab):
    wait_for_empty_outboxes(lab)
    for queue in QUEUES:
        lab.broker.purge(queue)


@pytest.mark.guards_number_applied
def test_an_older_resolution_frees_nothing_twice(rig):
    sku = rig.new_sku(10)
    sale = Sale(rig, line(sku, 9))
    with rig.without_worker():
        sale.amend(remove=[units(sku, 2)]).ok()
        (older,) = rig.order.ok("Resolve", order_ids=[sale.id])["results"]
        sale.amend(remove=[units(sku, 1)]).ok()
        (newer,) = rig.order.ok("Resolve", order_ids=[sale.id])["results"]
        assert rig.settle(**newer | {"entries": newer["entries"][1:]}) == "UNCHANGED"
        assert rig.settle(**newer) == "SETTLED"
        late = rig.settle(**older)
        assert rig.level(sku) == (10, 6)
        assert late == "UNCHANGED"


@pytest.mark.guards_ended_holds
@pytest.mark.parametrize("ending", ["refused", "shipped"])
def test_a_late_lock_never_holds_again_what_has_ended(rig, ending):
    sku = rig.new_sku(10)
    sale = Sale.paid(rig, line(sku, 3))
    if ending == "refused":
        rig.hook.next_call(sale.id).refuse()
    sale.amend(add=[line(sku, 2)])
    sale.ship().ok()
    before = sale.level(sku)
    assert before == ((7, 0) if ending == "refused" else (5, 0))
    late = rig.to_stock.requests("Lock", sale.id)[-1]["body"]
    assert late["orders"][0]["hold"]
    (result,) = rig.stock.ok("Lock", **late)["results"]
    assert (result["outcome"], rig.level(sku)) == ("ENDED", before)


@pytest.mark.guards_refused_revival
def test_a_refunded_payment_never_revives_the_order(rig):
    sku = rig.new_sku(3)
    sale = Sale.expired(rig, line(sku, 3))
    sale.wait_for_stock()
    rival = Sale(rig, line(sku, 1))
    assert sale.revive(payment_id="refunded").outcome == "ORDER_EXPIRED"
    rival.call("Cancel").ok()
    assert rival.level(sku) == (3, 0)

    assert sale.revive(payment_id="refunded").outcome == "ORDER_EXPIRED"
    assert sale.level(sku) == (3, 0)
    assert sale.revive(payment_id="another").ok()["state"] == "PAID"


@pytest.mark.guards_journal_opened
def test_an_order_judges_a_hold_from_the_moment_it_is_locked(rig):
    sku = rig.new_sku(10)
    sale = Sale(rig, line(sku, 3))
    trap = rig.to_stock.trap(Fault.HOLD_REPLY, "Lock", sale.id)
    amend = sale.start("Amend", change_id="more", add=[line(sku, 2)])
    trap.wait_until_sprung()
    # As the hold's check would ask, had the Amend died here. After HOLD it would ask no more.
    (first,) = rig.order.ok("Resolve", order_ids=[sale.id])["results"]
    assert first["verdict"] == "REPLAY"
    progress = {"order_id": sale.id, "holds": [{"name": "amend:more", "is_due": True}]}
    (second,) = rig.order.ok("Resolve", order_ids=[sale.id], progress=[progress])["results"]
    assert second["refused_holds"] == ["amend:more"]
    trap.lift()
    assert amend.reply().code == "ABORTED"
    assert sale.level(sku) == (10, 3)


@pytest.mark.guards_hold_fence
def test_a_slow_change_cannot_take_a_hold_that_its_check_has_freed(lab, hook):
    lab.start_stock(delay=SOON)
    lab.start_order(hook_url=hook.url)
    sku = lab.new_sku(10)
    live, expired = Sale(lab, line(sku, 3)), Sale.expired(lab, line(sku, 4))
    changes = [(live, "Amend", {"change_id": "slow", "add": [line(sku, 2)]}),
               (expired, "Pay", {"payment_id": "slow", "revive": True})]
    answers = [hook.next_call(sale.id) for sale, _, _ in changes]
    calls = [sale.start(method, **body) for sale, method, body in changes]
    for answer in answers:
        answer.wait_until_asked()
    assert lab.level(sku) == (10, 9)
    lab.start_worker()
    lab.wait_for_level(sku, on_hand=10, locked=3)

    for answer in answers:
        answer.approve()
    assert [call.reply().outcome for call in calls] == ["ABORTED", "ORDER_EXPIRED"]
    assert [sale.call(method, **body).outcome for sale, method, body in changes] == [
        "ABORTED", "ORDER_EXPIRED"]
    assert (live.get(), expired.get()["state"]) == (live.submitted, "EXPIRED")
    assert live.level(sku) == (10, 3)


@pytest.mark.guards_hold_check
@pytest.mark.parametrize("finder", ["check", "sweep"])
def test_a_change_that_dies_after_its_lock_leaks_no_stock(lab, hook, finder):
    stock = lab.start_stock()
    lab.start_order(hook_url=hook.url)
    sku = lab.new_sku(10)
    live, expired = Sale(lab, line(sku, 3)), Sale.expired(lab, line(sku, 4))
    lab.settle(expired.id, "RELEASE")
    # Neither order has a check of its own to come, nor a sweep for hours.
    purge_every_queue(lab)
    stock.stop()
    lab.start_stock(delay=SOON, **({"recheck": SOON} if finder == "sweep" else {}))
    call_until_known(lab.order, "Submit", order_id="probe", lines=[line("unknown")])

    for sale, method, body in [(live, "Amend", {"add": [line(sku, 2)]}),
                               (expired, "Pay", {"revive": True})]:
        hook.next_call(sale.id).fail()
        assert sale.call(method, **body).code in RETRYABLE
    assert lab.level(sku) == (10, 9)
    if finder == "sweep":
        wait_for_empty_outboxes(lab)
        wait_for_value(lambda: lab.broker.depth(DELAY_QUEUE), 0, "the checks to come due")
        wait_until(lambda: lab.broker.depth(RELEASE_QUEUE), "the checks")
        purge_every_queue(lab)
    lab.start_worker()
    lab.wait_for_level(sku, on_hand=10, locked=3)
    assert (live.reservation()["state"], expired.reservation()["state"]) == ("LOCKED", "RELEASED")


@pytest.mark.guards_owed_entries
def test_a_return_and_a_part_shipment_reach_stock_although_every_queue_is_purged(lab):
    lab.start_stock()
    lab.start_order(remind=SOON)
    lab.start_worker()
    mug, jug = lab.new_sku(10), lab.new_sku(10)
    returned, partly = Sale.shipped(lab, line(mug, 3)), Sale.paid(lab, line(jug, 5))
    with lab.without_worker():
        returned.take_back(units(mug, 2)).ok()
        partly.ship(units(jug, 4)).ok()
        purge_every_queue(lab)
    lab.wait_for_level(mug, on_hand=9, locked=0)
    lab.wait_for_level(jug, on_hand=6, locked=1)
    wait_for_value(lambda: lab.order.ok("Stats")["journal_lag_ms"], 0, "the journal's lag")


def test_the_journals_of_many_orders_are_read_together(lab):
    """With a trip for each, a backlog outlasts every Resolve on a slow link, and never shrinks."""
    lab.start_stock()
    database = lab.own(StatementProxy(lab.order_db))
    lab.start_order(order_db=database.url)
    sku = lab.new_sku(200)
    sales = [Sale.paid(lab, line(sku, 3)) for _ in range(40)]
    for sale in sales:
        sale.ship(units(sku, 1)).ok()
        sale.ship(units(sku, 1)).ok()
    statements = []
    database.trap_if(Fault.HOLD_REQUEST, lambda packet: bool(statements.append(packet)))

    results = lab.order.ok(
        "Resolve", order_ids=[sale.id for sale in sales],
        progress=[{"order_id": sale.id, "applied": 1} for sale in sales[20:]])["results"]
    assert [[entry["number"] for entry in each["entries"]] for each in results] == (
        [[1, 2]] * 20 + [[2]] * 20)
    assert sum(b"entry FROM journal" in statement for statement in statements) == 2
