"""A row that a person or a disk has damaged holds up no other order."""

import pytest

from checks import SOON, order_in_state
from support.broker import PARKED_QUEUE, Inbox
from support.client import HEALTH_CHECK
from support.database import Database
from support.proxy import Proxy
from support.sale import Sale, units
from support.shop import line, new_order
from support.waiting import wait_for_value

UNSETTLED = "an order cannot be settled"

# A database, and what is done there to the order `%(id)s`, which alone holds the SKU `%(sku)s`.
ORDER_DAMAGE = {
    "order content": ("order_db", "UPDATE orders SET content = x'c1' WHERE order_id = %(id)s"),
    "order allocations": (
        "order_db", "UPDATE orders SET allocations = x'c1' WHERE order_id = %(id)s"),
    "order state": ("order_db", "UPDATE orders SET state = 99 WHERE order_id = %(id)s"),
}
DAMAGE = ORDER_DAMAGE | {
    "reservation allocations": (
        "stock_db", "UPDATE reservations SET allocations = x'c1' WHERE order_id = %(id)s"),
    "a negative allocation": (
        "stock_db", "UPDATE reservations SET allocations ="
                    " x'0a110a017312017718ffffffffffffffffff01' WHERE order_id = %(id)s"),
    "reservation state": (
        "stock_db", "UPDATE reservations SET state = 99 WHERE order_id = %(id)s"),
    "missing level": ("stock_db", "DELETE FROM levels WHERE sku = %(sku)s"),
    "level locks too little": ("stock_db", "UPDATE levels SET locked = 0 WHERE sku = %(sku)s"),
    "level rules": ("stock_db", "UPDATE levels SET terms = x'c1' WHERE sku = %(sku)s"),
    "missing allocations row": ("stock_db", "DELETE FROM allocations WHERE order_id = %(id)s"),
}


def inflict(lab, damage, order_id, sku):
    database, statement = DAMAGE[damage]
    with Database(getattr(lab, database)).connect() as connection, connection.cursor() as cursor:
        assert cursor.execute(statement, {"id": order_id, "sku": sku}) == 1


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_worker_gets_past_it(lab, damage):
    lab.start_stock()
    lab.start_order()
    sku, own_sku = lab.new_sku(10), lab.new_sku(1)
    damaged = lab.submit(own_sku)
    lab.order.ok("Cancel", order_id=damaged)
    inflict(lab, damage, damaged, own_sku)
    lab.broker.remind(lab.orphan(sku), damaged, lab.orphan(sku))

    lab.start_worker()
    lab.wait_for_level(sku, on_hand=10, locked=0)
    lab.sell(sku, 3)
    assert lab.level(sku) == (7, 0)


def test_a_reservation_that_holds_nothing_is_damaged_and_cannot_end(lab):
    lab.start_stock()
    sku = lab.new_sku(1)
    order_id = lab.orphan(sku)
    Database(lab.stock_db).query("UPDATE reservations SET allocations = ''")
    verdict = {"order_id": order_id, "verdict": "RELEASE"}
    assert lab.stock.call("Settle", orders=[verdict]).code == "DATA_LOSS"


@pytest.mark.parametrize("damage", ORDER_DAMAGE)
def test_other_orders_still_expire(lab, damage):
    lab.start_all()
    sku, own_sku = lab.new_sku(10), lab.new_sku(1)
    damaged = lab.submit(own_sku)
    inflict(lab, damage, damaged, own_sku)
    Database(lab.order_db).query("UPDATE orders SET expires_at_ms = 1 WHERE order_id = %s", damaged)
    order_in_state(lab, "EXPIRED", sku, 3)
    assert lab.level(sku) == (10, 0)


@pytest.mark.parametrize("damage", ORDER_DAMAGE)
def test_the_calls_that_share_its_batch_succeed(lab, damage):
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url)
    sku = lab.new_sku(100)
    orders = [new_order(sku) for _ in range(20)]
    assert {reply.code for reply in lab.order.call_all("Submit", orders)} == {"OK"}
    inflict(lab, damage, orders[10]["order_id"], sku)

    keys = [{"order_id": order["order_id"]} for order in orders]
    for method, bodies in [("Submit", orders), ("Get", keys), ("Cancel", keys)]:
        # While the database is held, the calls gather into batches.
        database.hold()
        calls = [lab.order.start(method, **body) for body in bodies]
        lab.order.ok(HEALTH_CHECK, service="liveness")
        database.heal()
        assert [call.reply().code for call in calls] == ["OK"] * 10 + ["DATA_LOSS"] + ["OK"] * 9


def test_a_damaged_life_or_journal_is_reported_and_holds_up_no_other_order(lab):
    lab.start_stock()
    lab.start_order()
    damage = {
        "order life": (lab.order_db, "UPDATE orders SET life = x'c1'"),
        "no order life": (lab.order_db, "UPDATE orders SET life = ''"),
        "entry": (lab.order_db, "UPDATE journal SET entry = x'c1'"),
        "empty entry": (lab.order_db, "UPDATE journal SET entry = ''"),
        "no first entry": (lab.order_db, "DELETE FROM journal", "AND number = 1"),
        "reservation life": (lab.stock_db, "UPDATE reservations SET life = x'c1'"),
    }
    sku, own_sku = lab.new_sku(10), lab.new_sku(100)
    sales = {name: Sale.paid(lab, line(own_sku, 5)) for name in damage}
    for name, (url, statement, *condition) in damage.items():
        sales[name].ship(units(own_sku, 2)).ok()
        sales[name].take_back(units(own_sku, 1)).ok()
        Database(url).query(" ".join([statement, "WHERE order_id = %s", *condition]),
                            sales[name].id)
    sound = Sale.paid(lab, line(sku, 5))
    sound.ship(units(sku, 2)).ok()
    lab.broker.remind(*(sale.id for sale in sales.values()), sound.id)

    worker = lab.start_worker()
    assert sound.level(sku) == (8, 3)
    # Their journals are whole, so only their stock moves.
    unreadable = [sales.pop("order life"), sales.pop("no order life")]
    wait_for_value(lambda: {each["order_id"] for each in worker.records(UNSETTLED)},
                   {sale.id for sale in sales.values()}, "the orders that the worker reports")
    lab.wait_for_level(own_sku, on_hand=98, locked=2 * 3 + 4 * 5)
    for sale in unreadable:
        assert {sale.call("Get").code, sale.call("History").code, sale.ship().code,
                sale.amend(add=[line(sku)]).code} == {"DATA_LOSS"}
    assert set(lab.order.ok("List")["damaged_ids"]) == {sale.id for sale in unreadable}
    assert lab.stock.call("GetReservation", order_id=sales["reservation life"].id).code == (
        "DATA_LOSS")

    Database(lab.order_db).query("UPDATE details SET detail = x'c1' WHERE order_id = %s", sound.id)
    assert sound.call("History").code == "DATA_LOSS"
    sound.ship().ok()
    assert sound.level(sku) == (5, 0)


def test_an_owed_order_that_cannot_be_settled_is_parked_once_and_then_only_logged(lab):
    lab.start_stock()
    lab.start_order(remind=SOON)
    sku = lab.new_sku(10)
    contradicted, damaged = Sale.paid(lab, line(sku, 5)), Sale.paid(lab, line(sku, 5))
    for sale in (contradicted, damaged):
        sale.ship(units(sku, 2)).ok()
    Database(lab.stock_db).query("DELETE FROM reservations WHERE order_id = %s", contradicted.id)
    Database(lab.order_db).query("UPDATE journal SET entry = x'c1' WHERE order_id = %s", damaged.id)

    worker = lab.start_worker()
    worker.wait_for_log(UNSETTLED, times=8)
    lab.run_check()
    assert {each["order_id"] for each in worker.records(UNSETTLED)} == {contradicted.id, damaged.id}
    parked = Inbox(lab.broker, PARKED_QUEUE)
    assert [len(parked.wait_for(sale.id)) for sale in (contradicted, damaged)] == [1, 1]
    assert lab.order.ok("Stats")["journal_lag_ms"] > 0
