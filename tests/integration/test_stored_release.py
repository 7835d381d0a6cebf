"""What release 0.2.0 stored opens whole, and its unfinished work gets finished.

`tests/stress/run upgrade` does the same with that release's own programs.
"""

from checks import DAY_MS, RULES, assert_sells, assert_short, pick
from support import releases
from support.broker import ORDER_EXCHANGE
from support.database import Database
from support.feed import Reader, versions
from support.releases import RELEASE, takeover
from support.shop import line


def open_without_worker(lab):
    then = releases.restore(lab, RELEASE)
    lab.start_stock()
    lab.start_order()
    return then


def restore_messages(lab):
    # Stock declares the queues before it sends its outbox.
    takeover.wait_for_outboxes(lab)
    releases.restore_messages(lab, RELEASE)


def listed(lab, **filters):
    return {order["order_id"] for order in lab.order.rows("List", "orders", **filters)}


def test_every_row_reads_as_it_did_and_is_found_by_what_is_new(lab):
    then = open_without_worker(lab)
    takeover.reads_as_before(lab, then)
    takeover.history_tells_what_the_rows_told(lab, then, {})
    for state in ("UNPAID", "PAID", "SHIPPED", "CANCELLED", "EXPIRED", "ABORTED"):
        stored = {order["order_id"] for order in then["orders"] if order["state"] == state}
        assert listed(lab, state=state) == stored != set()
    assert listed(lab, customer_id="zoë", state="UNPAID") == {"unpaid", "extended"}
    assert listed(lab, owing=True) == {"unpaid", "extended"}
    assert listed(lab, warehouse="depot") == {"split"}
    assert [each["order_id"] for each in lab.stock.rows(
        "ListReservations", "reservations", sku="LAMP", state="LOCKED")] == ["split"]
    assert [each["warehouse"] for each in lab.stock.rows("ListWarehouses", "warehouses")] == [
        "Depot", "depot", "main", "north-yard"]


def test_its_rows_are_in_the_work_lists_and_its_next_changes_begin_the_feeds(lab):
    def concerned(concern):
        return [each["sku"] for each in lab.stock.rows("List", "levels", concern=concern)]

    then = releases.restore(lab, RELEASE)
    # What a count below the locked units left.
    Database(lab.stock_db).query("UPDATE levels SET on_hand = 4 WHERE sku = 'SHADE'")
    lab.start_stock()
    lab.start_order()
    assert (concerned("SHORT"), concerned("LOW")) == (["SHADE"], [])
    assert lab.stock.rows("ListLimits", "limits") == []
    assert [each["order_id"] for each in lab.order.rows(
        "List", "orders", oldest_first=True, page_size=3)] == [
            each["order_id"] for each in reversed(then["orders"])]
    orders, stock = Reader(lab.order), Reader(lab.stock)
    assert orders.catch_up() == stock.catch_up() == []

    lab.receive("SHADE", 2).ok()
    assert concerned("SHORT") == []
    assert [each["kind"] for each in stock.catch_up()] == ["stock.back"]
    paid = lab.pay("unpaid").ok()
    assert versions(orders.catch_up()) == [("unpaid", paid["version"])]


def test_its_outboxes_and_queues_are_worked_off_and_its_repeats_are_known(lab):
    releases.restore(lab, RELEASE)
    lab.start_stock()
    lab.start_worker()
    events = lab.broker.tap(ORDER_EXCHANGE, "order.cancelled")
    lab.start_order()
    events.wait_for("to-release")
    restore_messages(lab)
    takeover.queued_work_completes(lab)

    repeat = lab.stock.ok("Count", change_id="opening", counts=[
        {"sku": "MUG", "warehouse": "main", "on_hand": 100},
        {"sku": "EMPTY", "warehouse": "main", "on_hand": 0}])
    assert [result["outcome"] for result in repeat["results"]] == ["REPEATED"] * 2
    lab.stock.ok("Adjust", change_id="breakage", sku="MUG", delta=-4, reason="dropped")
    assert lab.order.ok(
        "Submit", order_id="unpaid", lines=[line("MUG", 1, 250)], currency="GBP",
        customer_id="zoë", note="Ring twice", pay_window_ms=3_600_000)["version"] == 1
    assert lab.pay("shipped").ok()["version"] == lab.order.ok("Ship", order_id="shipped")["version"]
    assert lab.order.call("Submit", order_id="fenced", lines=[line("QUEUED")]).code == "ABORTED"
    assert takeover.levels(lab) == takeover.ONCE_FINISHED

    lab.order.ok("Ship", order_id="paid")
    lab.order.ok("Cancel", order_id="unpaid")
    lab.wait_for_level("MUG", on_hand=91, locked=0)


def test_its_orders_can_change_even_before_their_stock_is_settled(lab):
    then = open_without_worker(lab)
    restore_messages(lab)
    takeover.change_orders(lab)
    takeover.history_tells_what_the_rows_told(lab, then, takeover.CHANGES)
    takeover.replay_parked(lab)
    lab.start_worker()
    takeover.wait_for_levels(lab, takeover.ONCE_CHANGED)
    takeover.changed_orders_end(lab)
    takeover.audit_is_clean(lab)


def test_its_levels_and_locks_take_rules_limits_transfers_and_removal(lab):
    open_without_worker(lab)
    for level in lab.stock.rows("List", "levels"):
        assert pick(level, *RULES, "sellable") == (0, 0, 0, 0, max(level["available"], 0))
    assert {pick(each, "not_for_sale", "priority") for each in lab.warehouses().values()} == {
        (False, 0)}
    restore_messages(lab)
    lab.start_worker()
    takeover.queued_work_completes(lab)
    assert lab.receive("MUG", 1, change_id="opening").code == "ALREADY_EXISTS"

    assert_short(lab.transfer("LAMP", 3, "main", "depot"), "NOT_AVAILABLE", "LAMP", 3, 2)
    lab.transfer("LAMP", 2, "main", "depot").ok()
    lab.receive("LAMP", 3).ok()
    lab.set_rules("LAMP", keep_back=1, incoming=10)
    assert_sells(lab, "LAMP", 2 + 3 - 1 + 10)

    # What she held before the limit does not count, and freeing it gives her no more.
    lab.set_limit("MUG", 2)
    assert_sells(lab, "MUG", 2, customer_id="zoë")
    lab.order.ok("Cancel", order_id="unpaid")
    lab.wait_for_reservation("unpaid", "RELEASED")
    assert_sells(lab, "MUG", 0, customer_id="zoë")

    # Each of two stored twins can be set, and one can be merged into the other.
    lab.set_warehouse("north-yard", not_for_sale=True)
    lab.set_warehouse("depot", priority=1)
    lab.transfer("TWIN", 8, "Depot", "depot").ok()
    lab.remove("TWIN", "Depot").ok()
    assert list(lab.warehouses()) == ["depot", "main", "north-yard"]
    assert lab.receive("TWIN", 1, warehouse="Depot").outcome == "SIMILAR_WAREHOUSE"
    assert_sells(lab, "TWIN", 18)
    takeover.audit_is_clean(lab)


def test_after_a_long_stop_its_orders_expire_and_its_locks_are_swept_with_no_message(lab):
    releases.restore(lab, RELEASE, ago_ms=DAY_MS)
    for url in (lab.order_db, lab.stock_db):
        Database(url).query("DELETE FROM outbox")
    lab.start_all()
    takeover.wait_for_levels(lab, takeover.ONCE_FINISHED | {
        ("MUG", "main"): (93, 2), ("SHADE", "main"): (40, 2)})
    assert lab.order_state("extended") == "EXPIRED"
