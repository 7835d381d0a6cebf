"""While another transaction holds a row, only the work that needs that row waits."""

import pytest

from checks import SOON, order_in_state, wait_for_empty_outboxes
from support.broker import PARKED_QUEUE, RELEASE_QUEUE
from support.database import Database
from support.held_rows import (held_allocation, held_gap, held_level, held_limit, held_orders,
                               held_reservation)
from support.one_batch import one_batch
from support.proxy import Proxy
from support.sale import Sale, units
from support.shop import line, new_order, unique
from support.waiting import now_ms, wait_for_clock, wait_for_value, wait_until

WARNING = "a row is held by another transaction"
# Beyond any other call's deadline, so that none succeeds only because these gave up.
PATIENT = {"timeout_ms": 60_000}
IMPATIENT = {"timeout_ms": 700}
MAX_IN_FLIGHT = 16


def count(sku, on_hand, **fields):
    return {"change_id": unique("count"), "counts": [{"sku": sku, "on_hand": on_hand}], **fields}


def receipt(sku):
    return {"change_id": unique("adjust"), "sku": sku, "delta": 1}


def payment(order_id):
    return {"order_id": order_id, "payment_id": "payment"}


def release(*order_ids):
    return {"orders": [{"order_id": each, "verdict": "RELEASE"} for each in order_ids]}


def outcomes(reply):
    return [result["outcome"] for result in reply.ok()["results"]]


def answered(calls):
    return [call.reply() for call in calls if call.payload.done()]


def assert_all_succeed(calls):
    for call in calls:
        call.reply().ok()


def assert_trade_goes_on(shop, sku):
    """Every kind of write, and every way for an order to end."""
    shop.count(sku, 100)
    shop.adjust(sku, 5).ok()
    locked = shop.level(sku)[1]
    shop.submit(sku, pay_window_ms=100)
    shop.order.ok("Cancel", order_id=shop.submit(sku))
    shop.broker.remind(shop.orphan(sku))
    shop.sell(sku, 2)
    shop.wait_for_level(sku, on_hand=103, locked=locked)
    assert not shop.stock.ok("Repair", sku=sku)["changed"]
    assert shop.order.health() == shop.stock.health() == "SERVING"


def wait_for_warning(process, table, key):
    wait_until(lambda: any(
        (record["level"], record["table"]) == ("warning", table) and key in record["key"]
        for record in process.records(WARNING)), f"a warning about {key} in {table}")


def test_a_held_level_delays_only_its_own_calls_and_they_succeed_afterwards(shop):
    held, free = shop.new_sku(100), shop.new_sku(100)
    cancelled, shipped = shop.submit(held), shop.submit(held, 2)
    with held_level(shop, held):
        waiting = [
            *(shop.order.start("Submit", **new_order(held), **PATIENT) for _ in range(4)),
            shop.order.start("Submit", **new_order(held, lines=[line(free), line(held)]),
                             **PATIENT),
            *(shop.stock.start("Adjust", **receipt(held), **PATIENT) for _ in range(3)),
            shop.stock.start("Count", **count(held, 50, counted_at_ms=now_ms()), **PATIENT),
        ]
        repair = shop.stock.start("Repair", sku=held, **PATIENT)
        shop.order.ok("Cancel", order_id=cancelled)
        shop.pay(shipped).ok()
        shop.order.ok("Ship", order_id=shipped)
        assert_trade_goes_on(shop, free)
        assert shop.level(held) == (100, 3)
        assert answered(waiting) == []
    assert_all_succeed([*waiting, repair])
    shop.wait_for_level(held, on_hand=50 + 3 - 2, locked=5)
    assert shop.level(free) == (103, 1)


def test_a_held_level_is_not_taken_for_a_missing_or_an_empty_one(shop):
    only, shared = shop.new_sku(10), shop.new_sku(10)
    shop.count(shared, 1, warehouse="north")
    orders = [new_order(only), new_order(shared, 5)]
    with held_level(shop, only), held_level(shop, shared):
        calls = [
            *(shop.order.start("Submit", **order, **IMPATIENT) for order in orders),
            shop.stock.start("Lock", orders=[new_order(only)], **IMPATIENT),
            shop.stock.start("Adjust", **receipt(only) | {"delta": -1}, **IMPATIENT),
            shop.stock.start("Count", **count(only, 7), **IMPATIENT),
        ]
        assert [call.reply().outcome for call in calls] == ["DEADLINE_EXCEEDED"] * len(calls)
        assert shop.stock.call("Repair", sku=only, **IMPATIENT).code in ("OK", "DEADLINE_EXCEEDED")
    for order in orders:
        shop.order.ok("Submit", **order)
    assert shop.level(shared) == (10, 5)


def test_a_held_level_delays_no_other_warehouse_of_its_sku(shop):
    sku = shop.new_sku(10)
    shop.count(sku, 5, warehouse="north")
    order_id = shop.submit(sku, warehouses=["north"])
    with held_level(shop, sku):
        assert shop.stock.call("Adjust", **receipt(sku), **IMPATIENT).code == "DEADLINE_EXCEEDED"
        assert shop.settle(order_id, "RELEASE") == "SETTLED"
        shop.count(sku, 7, warehouse="north")
        shop.adjust(sku, 1, warehouse="north").ok()
        shop.submit(sku, 3, warehouses=["south", "north"])
        elsewhere = shop.order.call("Submit", **new_order(sku, warehouses=["south"]))
        assert elsewhere.outcome == "OUT_OF_STOCK"
    assert shop.level(sku, "north") == (8, 3)


def test_a_held_removed_level_delays_no_other_warehouse_and_comes_back_afterwards(shop):
    sku, free = shop.new_sku(0), shop.new_sku(100)
    shop.count(sku, 5, warehouse="north")
    shop.remove(sku).ok()
    with held_level(shop, sku):
        anywhere = shop.order.start("Submit", **new_order(sku), **PATIENT)
        shop.submit(sku, warehouses=["north"])
        comeback = shop.stock.start("Adjust", **receipt(sku), **PATIENT)
        assert_trade_goes_on(shop, free)
        assert list(shop.levels(sku)) == ["north"]
        assert answered([comeback]) == []
    assert_all_succeed([anywhere, comeback])
    main, north = shop.level(sku), shop.level(sku, "north")
    assert (main[0], north[0], main[1] + north[1]) == (1, 5, 2)


def test_a_limit_holds_while_another_of_its_skus_levels_is_held(shop):
    sku = shop.new_sku(10)
    shop.count(sku, 10, warehouse="north")
    shop.set_limit(sku, 2)
    shop.submit(sku, customer_id="ann", warehouses=["main"])

    def from_north(**customer):
        return shop.order.call("Submit", **new_order(sku, warehouses=["north"], **customer))

    with held_level(shop, sku):
        waiting = shop.order.start("Submit", **new_order(sku, customer_id="ann"), **PATIENT)
        assert shop.stock.call("Adjust", **receipt(sku), **IMPATIENT).code == "DEADLINE_EXCEEDED"
        assert from_north().outcome == "CUSTOMER_REQUIRED"
        second = from_north(customer_id="ann").ok()
        assert from_north(customer_id="ann").outcome == "LIMIT_REACHED"
        shop.order.ok("Cancel", order_id=second["order_id"])
        shop.wait_for_reservation(second["order_id"], "RELEASED")
        shop.set_limit(sku, 3)
        assert [from_north(customer_id="ann").outcome for _ in range(3)] == [
            "OK", "OK", "LIMIT_REACHED"]
        assert answered([waiting]) == []
    assert waiting.reply().outcome == "LIMIT_REACHED"


def test_a_held_limit_is_not_taken_for_no_limit_and_delays_no_other_sku(shop):
    sku, free = shop.new_sku(10), shop.new_sku(100)
    shop.set_limit(sku, 2)
    with held_limit(shop, sku):
        waiting = [shop.order.start("Submit", **new_order(sku, customer_id="ann", warehouses=named),
                                    **PATIENT) for named in ([], ["main"]) * 2]
        change = shop.write("SetLimit", sku=sku, per_customer=2, **IMPATIENT)
        assert change.code == "DEADLINE_EXCEEDED"
        assert_trade_goes_on(shop, free)
        shop.receive(sku, 1).ok()
        assert shop.sellable(sku, customer_id="ann") == 2
        assert answered(waiting) == []
    assert sorted(call.reply().outcome for call in waiting) == ["LIMIT_REACHED"] * 2 + ["OK"] * 2


def test_a_transfer_waits_whole_for_a_held_side(shop):
    sku, free = shop.new_sku(10), shop.new_sku(10)
    shop.count(sku, 1, warehouse="north")
    van = {"change_id": unique("van"), "destination": "north", "lines": [line(free), line(sku, 4)]}
    with held_level(shop, sku, "north"):
        waiting = shop.stock.start("Transfer", **van, **PATIENT)
        assert shop.stock.call("Transfer", **van, **IMPATIENT).code == "DEADLINE_EXCEEDED"
        shop.submit(sku, warehouses=["main"])
        shop.submit(free)
        assert shop.level(sku) == shop.level(free) == (10, 1)
    waiting.reply().ok()
    assert (shop.level(sku), shop.level(sku, "north"), shop.level(free)) == ((6, 1), (5, 0), (9, 1))


def test_lock_answers_busy_beside_other_orders_and_waits_when_all_are_busy(shop):
    held, free = shop.new_sku(10), shop.new_sku(10)
    busy = [new_order(held), new_order(held, lines=[line(free), line(held)])]
    with held_level(shop, held):
        reply = shop.stock.call("Lock", orders=[*busy, new_order(free), new_order(unique("sku"))])
        assert outcomes(reply) == ["BUSY", "BUSY", "HELD", "UNKNOWN_SKU"]
        assert shop.level(free) == (10, 1)
        waiting = shop.stock.start("Lock", orders=busy, **PATIENT)
        shop.orphan(free)
        assert answered([waiting]) == []
    assert outcomes(waiting.reply()) == ["HELD", "HELD"]
    assert (shop.level(held), shop.level(free)) == ((10, 2), (10, 3))


@pytest.mark.parametrize("row", ["level", "reservation"])
def test_settle_answers_busy_and_settles_the_rest(shop, row):
    held, free = shop.new_sku(10), shop.new_sku(10)
    ids = [shop.orphan(held), shop.orphan(free)]
    with held_level(shop, held) if row == "level" else held_reservation(shop, ids[0]):
        assert outcomes(shop.stock.call("Settle", **release(*ids))) == ["BUSY", "SETTLED"]
        assert (shop.level(held), shop.level(free)) == ((10, 1), (10, 0))
    wait_for_value(lambda: outcomes(shop.stock.call("Settle", **release(*ids))),
                   ["SETTLED", "UNCHANGED"], "the outcomes once the row is free")
    assert shop.level(held) == (10, 0)


def test_a_held_order_delays_only_its_own_calls_and_is_never_missing(shop):
    sku, free = shop.new_sku(10), shop.new_sku(100)
    ids = to_pay, to_extend, to_cancel = [shop.submit(sku) for _ in range(3)]
    to_ship = order_in_state(shop, "PAID", sku)
    writes = [("Pay", payment(to_pay)), ("Cancel", {"order_id": to_cancel}),
              ("Extend", {"order_id": to_extend, "expires_at_ms": now_ms() + 10**8}),
              ("Ship", {"order_id": to_ship})]
    to_expire = shop.order.ok("Submit", **new_order(shop.new_sku(1), pay_window_ms=700))
    with held_orders(shop, *ids, to_ship, to_expire["order_id"]):
        hasty = [shop.order.start(method, **body, **IMPATIENT) for method, body in writes]
        waiting = [shop.order.start(method, **body, **PATIENT) for method, body in writes]
        assert [call.reply().outcome for call in hasty] == ["DEADLINE_EXCEEDED"] * len(writes)
        wait_for_clock(to_expire["expires_at_ms"])
        shop.run_check(*ids, to_ship, to_expire["order_id"])
        assert_trade_goes_on(shop, free)
        assert [shop.order_state(each) for each in ids] == ["UNPAID"] * 3
        assert shop.level(sku) == (10, 4)
        assert answered(waiting) == []
    assert [call.reply().ok()["state"] for call in waiting] == [
        "PAID", "CANCELLED", "UNPAID", "SHIPPED"]
    shop.wait_for_level(sku, on_hand=9, locked=2)
    shop.wait_for_reservation(to_expire["order_id"], "RELEASED")


def test_more_reminders_for_a_held_level_than_a_worker_prefetches_stop_no_other(shop):
    held = shop.new_sku(100)
    orders = [new_order(held) for _ in range(100)]
    shop.stock.ok("Lock", orders=orders)
    shop.broker.purge(PARKED_QUEUE)
    with held_level(shop, held):
        for order in orders:
            shop.broker.remind(order["order_id"])
        shop.run_check()
        assert shop.level(held) == (100, 100)
    shop.wait_for_level(held, on_hand=100, locked=0)
    assert shop.broker.take(PARKED_QUEUE) == []


def test_a_held_reservation_delays_neither_its_level_nor_the_sweep(lab):
    stock = lab.start_stock(delay=SOON, recheck=SOON)
    lab.start_order()
    sku = lab.new_sku(100)
    held, beside, swept = lab.submit(sku), lab.submit(sku), lab.submit(sku)
    with held_reservation(lab, held):
        lab.order.ok("Cancel", order_id=swept)
        wait_for_empty_outboxes(lab)
        lab.broker.purge(RELEASE_QUEUE)
        lab.order.call_all("Cancel", [{"order_id": held}, {"order_id": beside}])
        lab.start_worker()
        lab.wait_for_level(sku, on_hand=100, locked=1)
        lab.count(sku, 50)
        lab.adjust(sku, 1).ok()
        wait_for_warning(stock, "reservations", held)
    lab.wait_for_level(sku, on_hand=51, locked=0)


def test_more_held_orders_than_one_round_of_expiry_takes_stop_no_other_expiry(lab):
    lab.start_stock()
    order = lab.start_order()
    lab.start_worker()
    held, free = lab.new_sku(1000), lab.new_sku(1)
    replies = lab.order.call_all("Submit", [new_order(held) for _ in range(520)])
    order.stop()
    Database(lab.order_db).query("UPDATE orders SET expires_at_ms = created_at_ms")
    with held_orders(lab, *(reply.ok()["order_id"] for reply in replies)):
        lab.start_order()
        lab.wait_for_reservation(lab.submit(free, pay_window_ms=100), "RELEASED")
        assert lab.level(held) == (1000, 520)
    lab.wait_for_level(held, on_hand=1000, locked=0)


def test_calls_that_share_a_batch_with_a_held_row_are_answered_and_the_row_is_logged(lab):
    order_db, stock_db = lab.own(Proxy(lab.order_db)), lab.own(Proxy(lab.stock_db))
    stock, order = lab.start_stock(stock_db=stock_db.url), lab.start_order(order_db=order_db.url)
    held, free = lab.new_sku(100), lab.new_sku(100)
    held_order = lab.submit(free)
    turns = [(lab.submit(free), lab.orphan(free)) for _ in range(8)]
    waiting, others = [], []
    with held_level(lab, held), held_orders(lab, held_order):
        with one_batch(lab.order, order_db):
            for order_id, _ in turns:
                others += [lab.order.start("Submit", **new_order(free)),
                           lab.order.start("Pay", **payment(order_id))]
                waiting += [lab.order.start("Submit", **new_order(held), **PATIENT),
                            lab.order.start("Pay", **payment(held_order), **PATIENT)]
        assert_all_succeed(others)
        with one_batch(lab.stock, stock_db):
            for _, orphan in turns:
                others += [lab.stock.start("Lock", orders=[new_order(free)]),
                           lab.stock.start("Adjust", **receipt(free)),
                           lab.stock.start("Settle", **release(orphan))]
                waiting += [lab.stock.start("Lock", orders=[new_order(held)], **PATIENT),
                            lab.stock.start("Adjust", **receipt(held), **PATIENT)]
        assert_all_succeed(others)
        assert lab.level(free) == (108, 1 + 3 * 8)
        wait_for_warning(stock, "levels", held)
        wait_for_warning(order, "orders", held_order)
        assert answered(waiting) == []
    assert_all_succeed(waiting)
    assert lab.level(held) == (108, 2 * 8)


@pytest.mark.parametrize("method", ["Submit", "Pay", "Adjust"])
def test_calls_that_wait_for_a_row_leave_most_of_the_room_to_others(lab, method):
    lab.start_stock(max_in_flight=str(MAX_IN_FLIGHT))
    lab.start_order(max_in_flight=str(MAX_IN_FLIGHT))
    held, free = lab.new_sku(100), lab.new_sku(100)
    ids = {held: lab.submit(free), free: lab.submit(free)}
    client, body_for = {"Submit": (lab.order, new_order),
                        "Pay": (lab.order, lambda sku: payment(ids[sku])),
                        "Adjust": (lab.stock, receipt)}[method]
    with held_level(lab, held), held_orders(lab, ids[held]):
        flood = [client.start(method, **body_for(held), **PATIENT) for _ in range(MAX_IN_FLIGHT)]
        wait_until(lambda: len(answered(flood)) >= MAX_IN_FLIGHT * 3 // 4,
                   "all but a quarter of the calls to be turned away")
        assert {reply.code for reply in answered(flood)} == {"RESOURCE_EXHAUSTED"}
        client.ok(method, **body_for(free))
    assert {call.reply().code for call in flood} <= {"OK", "RESOURCE_EXHAUSTED"}


def test_a_row_that_only_a_write_meets_delays_no_other_release(lab):
    lab.start_stock()
    lab.start_order()
    held, free = lab.new_sku(10), lab.new_sku(10)
    ids = [lab.submit(sku) for sku in (free, held, free)]
    with held_allocation(lab, held):
        for order_id in ids:
            lab.order.ok("Cancel", order_id=order_id)
        wait_for_empty_outboxes(lab)
        lab.start_worker()
        lab.wait_for_level(free, on_hand=10, locked=0)
        assert lab.level(held) == (10, 1)
    lab.wait_for_level(held, on_hand=10, locked=0)


def test_a_held_gap_delays_only_the_ids_within_it(lab):
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url)
    sku = lab.new_sku(100)
    for order_id in ("m1", "m9"):
        lab.submit(sku, order_id=order_id)
    with held_gap(lab.stock_db, "reservations", "m4"):
        with one_batch(lab.order, database):
            calls = {each: lab.order.start("Submit", **new_order(sku, order_id=each), **PATIENT)
                     for each in [*"abcdef", "m5", *"uvwxyz"]}
        inside = calls.pop("m5")
        assert_all_succeed(calls.values())
        assert not inside.payload.done()
    inside.reply().ok()
    assert lab.level(sku) == (100, 15)


def test_changes_wait_for_a_held_row_and_other_orders_change_meanwhile(shop):
    for hold in (lambda: held_level(shop, held), lambda: held_orders(shop, live.id, late.id),
                 lambda: held_reservation(shop, live.id)):
        held, free = shop.new_sku(20), shop.new_sku(20)
        live, other = Sale.paid(shop, line(held, 5)), Sale.paid(shop, line(free, 5))
        late = Sale.expired(shop, line(held, 3))
        live.ship(units(held, 1)).ok()
        shop.wait_for_level(held, on_hand=19, locked=4)
        with hold():
            growth = live.start("Amend", add=[line(held, 2)], **PATIENT)
            calls = [growth, late.start("Pay", revive=True, **PATIENT),
                     live.start("Ship", lines=[units(held, 2)], **PATIENT),
                     live.start("Return", lines=[units(held, 1)], **PATIENT)]
            other.amend(add=[line(free, 2)]).ok()
            other.ship(units(free, 3)).ok()
            other.take_back(units(free, 1)).ok()
            assert other.level(free) == (18, 4)
            assert answered([growth]) == []
        assert_all_succeed(calls)
        assert live.level(held) == (18, 7)
