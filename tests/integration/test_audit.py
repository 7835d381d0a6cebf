"""`lockstock audit`: it finds what is wrong, only that, and repairs without guessing."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from checks import DAY_MS, HOUR_MS, SOON, ago, assert_invalid, order_in_state
from support.database import database_name
from support.held_rows import held_level
from support.server import Server
from support.shop import line, new_order, unique
from support.stack import neutral_environment

AT_ONCE = ("--max-age", "0s", "--delay", "0s")


def run_audit(lab, *flags, stock_url=None):
    return subprocess.run(
        [lab.stack.bin_dir / "lockstock", "audit", "--order-url", lab.order.url,
         "--stock-url", stock_url or lab.stock.url, *flags],
        env=neutral_environment() | {"LOCKSTOCK_TOKEN": lab.token},
        capture_output=True, text=True, timeout=120)


def audit(lab, *flags):
    """Returns each fault's kind, subject and remedy."""
    done = run_audit(lab, "--json", *flags)
    assert done.stderr == ""
    faults = [(fault["kind"], fault["order_id"] or fault["sku"], fault["remedy"])
              for fault in json.loads(done.stdout)["faults"]]
    assert done.returncode == int(any(remedy != "REPAIRED" for _, _, remedy in faults))
    return faults


def tamper(lab, url, statement, *values):
    lab.database.query(statement.format(db=database_name(url)), *values)


def repairs(lab, sku):
    return [each for each in lab.history(sku) if each["kind"] == "REPAIR"]


def change(lab, method, order_id, sku, quantity, member="lines", **fields):
    return lab.order.ok(method, order_id=order_id, change_id=unique("change"), **fields,
                        **{member: [{"sku": sku, "quantity": quantity}]})


def replay_by_hand(lab, order_id, number, **entry):
    assert lab.settle(order_id, "REPLAY", journal_length=number,
                      entries=[{"number": number, **entry}]) == "SETTLED"


@pytest.fixture
def quiet(lab):
    """No worker, so that nothing heals by itself."""
    lab.start_stock()
    lab.start_order()
    return lab


def test_a_sound_system_has_no_faults_and_every_page_is_read(lab):
    lab.start_all()
    skus = [unique("sku") for _ in range(450)]
    lab.stock.ok("Count", change_id="c", counted_at_ms=ago(HOUR_MS),
                 counts=[{"sku": sku, "on_hand": 50} for sku in skus])
    states = ("UNPAID", "PAID", "SHIPPED", "CANCELLED", "EXPIRED", "ABORTED")
    ids = [order_in_state(lab, state, skus[0]) for state in states]
    lab.run_check(*ids)
    lab.adjust(skus[0], 5, happened_at_ms=ago(2 * HOUR_MS)).ok()
    lab.adjust(unique("uncounted"), 5).ok()
    for _ in range(3):
        replies = lab.order.call_all("Submit", [new_order(skus[n % 450]) for n in range(400)])
        assert {reply.code for reply in replies} == {"OK"}

    report = json.loads(run_audit(lab, "--json", *AT_ONCE).stdout)
    assert report == {"faults": [], "levels": 452, "orders": 1207, "repaired": 0,
                      "reservations": len(lab.stock.rows("ListReservations", "reservations"))}
    assert "No faults" in run_audit(lab).stdout


def test_live_traffic_raises_no_false_alarm(lab):
    lab.start_stock(delay=SOON)
    lab.start_order()
    lab.start_worker()
    sku, lapsed = lab.new_sku(10**6), []

    def trade():
        orders = [new_order(sku, pay_window_ms=100 + 5 * n) for n in range(100)]
        keys = [{"order_id": order["order_id"]} for order in orders]
        lab.order.call_all("Submit", orders)
        lab.order.call_all("Pay", [key | {"payment_id": "p"} for key in keys[50:]])
        lab.order.call_all("Confirm", keys[40:50])
        one = [{"sku": sku, "quantity": 1}]
        for method, member in [("Amend", "add"), ("Ship", "lines"), ("Return", "lines")]:
            lab.order.call_all(method, [
                key | {"change_id": method, member: one} for key in keys[::2]])
        lab.order.call_all("Pay", [key | {"payment_id": "late", "revive": True} for key in lapsed])
        lapsed[:] = keys[:20]
        lab.order.call_all("Cancel", keys[::3])
        lab.order.call_all("Ship", keys[50:])
        lab.adjust(sku, 1).ok()
        lab.count(sku, 10**6)

    with ThreadPoolExecutor(1) as pool:
        audits = pool.submit(lambda: [audit(lab) for _ in range(4)])
        for _ in range(60):
            if not audits.done():
                trade()
        assert audits.result() == [[]] * 4


@pytest.mark.parametrize("column, change, kind", [
    ("locked", 2, "WRONG_LOCKED"), ("locked", -2, "WRONG_LOCKED"),
    ("on_hand", 2, "WRONG_ON_HAND"), ("on_hand", -2, "WRONG_ON_HAND"),
])
def test_a_wrong_level_is_named_and_repaired_once(quiet, column, change, kind):
    sku = quiet.new_sku(12)
    quiet.count(sku, 99, warehouse="north")
    quiet.adjust(sku, -2).ok()
    quiet.submit(sku, 3)
    tamper(quiet, quiet.stock_db,
           f"UPDATE {{db}}.levels SET {column} = {column} + %s WHERE warehouse = 'main'", change)
    wrong = quiet.level(sku)

    assert audit(quiet) == [(kind, sku, "REPAIR")]
    assert f"{kind} {sku} in main" in run_audit(quiet).stdout
    assert quiet.level(sku) == wrong
    assert audit(quiet, "--repair") == [(kind, sku, "REPAIRED")]
    assert quiet.level(sku) == (10, 3)
    assert audit(quiet, "--repair") == []
    (note,) = repairs(quiet, sku)
    assert note["reason"] == f"audit: on_hand {wrong[0]} to 10, locked {wrong[1]} to 3"


def test_on_hand_is_repaired_after_each_kind_of_movement(quiet):
    received, moved, remade, removed = (
        quiet.new_sku(on_hand, counted_at_ms=ago(HOUR_MS)) for on_hand in (5, 10, 2, 0))
    quiet.receive(received, 7).ok()
    quiet.receive(received, 100, happened_at_ms=ago(2 * HOUR_MS)).ok()
    quiet.transfer(moved, 4, "main", "york").ok()
    # Only the destination moves, since the source was counted later.
    quiet.transfer(moved, 1, "main", "york", happened_at_ms=ago(2 * HOUR_MS)).ok()
    quiet.adjust(remade, -2).ok()
    for sku in (remade, removed):
        quiet.remove(sku).ok()
    quiet.receive(remade, 3).ok()
    right = {(received, "main"): 12, (moved, "main"): 6, (moved, "york"): 5, (remade, "main"): 3}
    assert audit(quiet) == []

    tamper(quiet, quiet.stock_db, "UPDATE {db}.levels SET on_hand = 50 WHERE sku <> %s", removed)
    assert audit(quiet, "--repair") == sorted(
        ("WRONG_ON_HAND", sku, "REPAIRED") for sku, _ in right)
    assert {key: quiet.level(*key)[0] for key in right} == right
    assert (audit(quiet), quiet.levels(removed)) == ([], {})


def test_a_level_with_rules_backorders_and_a_limit_is_sound_and_a_repair_keeps_them(quiet):
    sku = quiet.new_sku(3)
    quiet.set_rules(sku, keep_back=1, backorder_limit=4, incoming=10, low_at=2)
    quiet.set_limit(sku, 9)
    quiet.submit(sku, 8, customer_id="ada")
    quiet.receive(sku, 2).ok()
    before = quiet.levels(sku)
    report = json.loads(run_audit(quiet, "--json", *AT_ONCE).stdout)
    assert (report["faults"], report["levels"], before["main"]["available"]) == ([], 1, -3)

    # The second repair raises on_hand, which must not pass for the arrival of incoming goods.
    for damage, kind in [("locked = 0", "WRONG_LOCKED"), ("on_hand = 0", "WRONG_ON_HAND")]:
        tamper(quiet, quiet.stock_db, f"UPDATE {{db}}.levels SET {damage} WHERE warehouse = 'main'")
        assert audit(quiet, "--repair") == [(kind, sku, "REPAIRED")]
        assert quiet.levels(sku) == before
    assert quiet.sellable(sku, customer_id="ada") == 1


def test_rules_and_limits_that_cannot_be_read_are_named_and_the_rest_are_checked(quiet):
    ruled, limited, wrong = sorted(quiet.new_sku(10) for _ in range(3))
    quiet.set_rules(ruled, keep_back=2)
    quiet.set_limit(limited, 1)
    tamper(quiet, quiet.stock_db, "UPDATE {db}.levels SET terms = x'c1' WHERE terms <> ''")
    tamper(quiet, quiet.stock_db, "UPDATE {db}.levels SET on_hand = 9 WHERE sku <> %s", limited)
    assert f"DAMAGED {ruled} in main: its rules cannot be read" in run_audit(quiet).stdout
    assert audit(quiet, "--repair") == [
        ("DAMAGED", ruled, "PERSON"), ("DAMAGED", limited, "PERSON"),
        ("WRONG_ON_HAND", wrong, "REPAIRED")]
    assert f"DAMAGED {limited}: its limit cannot be read" in run_audit(quiet).stdout


def test_a_history_that_has_lost_a_row_is_not_believed(quiet):
    sku = quiet.new_sku(12)
    quiet.adjust(sku, -5).ok()
    quiet.adjust(sku, -1).ok()
    tamper(quiet, quiet.stock_db, "DELETE FROM {db}.movements WHERE quantity = -5")
    assert audit(quiet, "--repair") == [("WRONG_ON_HAND", sku, "PERSON")]
    assert quiet.level(sku) == (6, 0)
    quiet.count(sku, 6)
    assert audit(quiet) == []


def test_a_damaged_index_frees_no_stock_and_heals_when_the_order_ends(quiet):
    sku = quiet.new_sku(10)
    order_id = quiet.submit(sku, 3)
    tamper(quiet, quiet.stock_db, "DELETE FROM {db}.allocations")
    assert audit(quiet, "--repair") == [("WRONG_LOCKED", sku, "PERSON")]
    assert quiet.level(sku) == (10, 3)
    quiet.order.ok("Cancel", order_id=order_id)
    assert quiet.settle(order_id, "RELEASE") == "SETTLED"
    assert audit(quiet) == []


@pytest.mark.parametrize("ending, state, kind, level", [
    (None, "ABORTED", "ORPHAN_LOCK", (10, 0)),
    ("Cancel", "CANCELLED", "UNSETTLED", (10, 0)),
    ("Ship", "SHIPPED", "UNSETTLED", (7, 0)),
])
def test_a_lock_that_should_end_is_pending_and_then_repaired(quiet, ending, state, kind, level):
    sku = quiet.new_sku(10)
    order_id = order_in_state(quiet, "PAID", sku, 3) if ending else quiet.orphan(sku, 3)
    if ending:
        quiet.order.ok(ending, order_id=order_id)
    assert audit(quiet, "--repair") == []
    assert audit(quiet, *AT_ONCE) == [(kind, order_id, "REPAIR")]
    assert quiet.level(sku) == (10, 3)

    assert audit(quiet, "--repair", *AT_ONCE) == [(kind, order_id, "REPAIRED")]
    assert (quiet.level(sku), quiet.order_state(order_id)) == (level, state)
    assert [note["order_id"] for note in repairs(quiet, sku)] == [order_id]
    assert audit(quiet, *AT_ONCE) == []


def test_changed_orders_agree_with_stock_once_it_has_caught_up(quiet):
    sku, postage = quiet.new_sku(100), line("POST", 1, 395) | {"no_stock": True}
    quiet.count(sku, 10, "west")
    revived = quiet.submit(sku, 2, pay_window_ms=100)
    only_postage, grown = (quiet.submit(sku, lines=[postage]) for _ in range(2))
    confirmed, partly, shipped, cancelled = (quiet.submit(sku, 10) for _ in range(4))
    for order_id in (only_postage, confirmed, partly, shipped):
        quiet.order.ok("Confirm", order_id=order_id)
    quiet.order.ok("Ship", order_id=only_postage)
    for order_id in (grown, partly, cancelled):
        change(quiet, "Amend", order_id, sku, 2, "add")
    quiet.order.ok("Cancel", order_id=cancelled)
    quiet.order.ok("Ship", order_id=partly, change_id="west",
                   lines=[{"sku": sku, "quantity": 4, "warehouse": "west"}])
    change(quiet, "Amend", partly, sku, 1, "remove")
    quiet.order.ok("Ship", order_id=shipped)
    for order_id in (partly, shipped):
        change(quiet, "Return", order_id, sku, 3)
    quiet.wait_for_order(revived, "EXPIRED")
    quiet.order.ok("Pay", order_id=revived, payment_id="late", revive=True)

    assert audit(quiet, "--repair") == []
    behind = [("STOCK_BEHIND", order_id) for order_id in (grown, partly, revived)] + [
        ("UNSETTLED", order_id) for order_id in (shipped, cancelled)]
    assert sorted(audit(quiet, *AT_ONCE)) == sorted((*each, "REPAIR") for each in behind)
    assert sorted(audit(quiet, "--repair", *AT_ONCE)) == sorted(
        (*each, "REPAIRED") for each in behind)
    assert (quiet.level(sku), quiet.level(sku, "west")) == ((93, 2 + 2 + 10 + 7), (9, 0))
    assert audit(quiet, *AT_ONCE) == []
    assert quiet.order.ok("Stats")["journal_lag_ms"] == 0


def test_a_long_journal_is_replayed_to_its_end(quiet):
    skus = [unique("sku") for _ in range(200)]
    quiet.stock.ok("Count", change_id="c", counts=[{"sku": sku, "on_hand": 200} for sku in skus])
    order_id = quiet.submit(skus[0], lines=[line(sku, 150) for sku in skus])
    quiet.pay(order_id).ok()
    for number in range(120):
        quiet.order.ok("Ship", order_id=order_id, change_id=str(number),
                       lines=[{"sku": sku, "quantity": 1} for sku in skus])
    assert audit(quiet, "--repair", *AT_ONCE) == [("STOCK_BEHIND", order_id, "REPAIRED")]
    assert quiet.level(skus[-1]) == (80, 30)


def test_stock_is_late_from_the_last_change_and_not_from_the_order(quiet):
    sku = quiet.new_sku(10)
    order_id = order_in_state(quiet, "PAID", sku, 5)
    tamper(quiet, quiet.order_db,
           "UPDATE {db}.orders SET created_at_ms = %s, paid_at_ms = %s", ago(DAY_MS), ago(DAY_MS))
    change(quiet, "Ship", order_id, sku, 2, shipped_at_ms=ago(HOUR_MS))
    assert audit(quiet) == []
    assert audit(quiet, *AT_ONCE) == [("STOCK_BEHIND", order_id, "REPAIR")]


def test_an_overdue_hold_is_fenced_and_freed(quiet):
    sku = quiet.new_sku(10)
    order_id = quiet.submit(sku, 5)
    change(quiet, "Amend", order_id, sku, 1, "remove")
    # As an Amend that died after its Lock.
    assert quiet.lock(new_order(sku, 3, order_id=order_id, hold="amend:slow"))["outcome"] == "HELD"
    young = ("--repair", "--max-age", "0s", "--delay", "1h")
    assert audit(quiet, *young) == [("STOCK_BEHIND", order_id, "REPAIRED")]
    assert (audit(quiet, *young), quiet.level(sku)) == ([], (10, 7))

    assert "pending: amend:slow" in run_audit(quiet, *AT_ONCE).stdout
    assert audit(quiet, "--repair", *AT_ONCE) == [("OVERDUE_HOLD", order_id, "REPAIRED")]
    late = quiet.order.call("Amend", order_id=order_id, change_id="slow", add=[line(sku, 3)])
    assert (late.code, quiet.level(sku), audit(quiet, *AT_ONCE)) == ("ABORTED", (10, 4), [])


def test_goods_locked_under_an_id_that_then_bought_only_postage_are_freed(quiet):
    sku = quiet.new_sku(10)
    order_id = quiet.orphan(sku, 3)
    quiet.submit(sku, order_id=order_id, lines=[line("POST") | {"no_stock": True}])
    assert audit(quiet, "--max-age", "0s", "--delay", "1h") == []
    assert audit(quiet, "--repair", *AT_ONCE) == [("STOCK_BEHIND", order_id, "REPAIRED")]
    assert (quiet.level(sku), quiet.order_state(order_id)) == ((10, 0), "UNPAID")


@pytest.mark.parametrize("move, words", [
    ({"kind": "BACK", "quantity": 2}, "3 open, 2 shipped and 2 returned"),
    ({"kind": "SHIP", "quantity": 1}, "2 open, 3 shipped and 0 returned"),
    ({"kind": "FREE", "quantity": 1}, "2 open, 2 shipped and 0 returned"),
], ids=["returned", "shipped", "open"])
def test_a_quantity_that_differs_is_named(quiet, move, words):
    sku = quiet.new_sku(10)
    order_id = order_in_state(quiet, "PAID", sku, 5)
    change(quiet, "Ship", order_id, sku, 2)
    audit(quiet, "--repair", *AT_ONCE)
    replay_by_hand(quiet, order_id, 2, moves=[{"sku": sku, "warehouse": "main", **move}])
    assert audit(quiet, "--repair") == [("STOCK_AHEAD", order_id, "PERSON")]
    change(quiet, "Return", order_id, sku, 1)
    assert audit(quiet, "--repair") == [("OTHER_GOODS", order_id, "PERSON")]
    assert (f"of {sku} in main the order has 3 open, 2 shipped and 1 returned,"
            f" and stock has {words}") in run_audit(quiet).stdout


def test_contradictions_are_skipped_only_in_a_repair(quiet):
    done = run_audit(quiet, "--skip-contradictions")
    assert done.returncode == 2 and "needs --repair" in done.stderr


def test_a_lock_whose_row_is_held_is_not_called_repaired(quiet):
    sku = quiet.new_sku(10)
    order_id = quiet.orphan(sku, 3)
    with held_level(quiet, sku):
        done = run_audit(quiet, "--repair", *AT_ONCE)
    assert done.returncode == 1 and "not repaired, since another transaction" in done.stdout
    assert "of which 0 repaired" in done.stdout and quiet.level(sku) == (10, 3)
    assert audit(quiet, "--repair", *AT_ONCE) == [("UNSETTLED", order_id, "REPAIRED")]


def test_a_misdated_deduction_is_explained_and_repaired(quiet):
    sku = quiet.new_sku(10)
    order_id = order_in_state(quiet, "PAID", sku, 3)
    quiet.order.ok("Ship", order_id=order_id)
    quiet.settle(order_id, "DEDUCT")
    # As release 0.2.0 stored a shipment that was dated before the latest count.
    tamper(quiet, quiet.stock_db, "UPDATE {db}.movements SET happened_at_ms = %s, delta = 0,"
           " on_hand = 10 WHERE quantity = -3", ago(HOUR_MS))
    tamper(quiet, quiet.stock_db, "UPDATE {db}.levels SET on_hand = 10")
    assert "3 shipped after the latest count, but with a date before it" in run_audit(quiet).stdout
    assert audit(quiet, "--repair") == [("WRONG_ON_HAND", sku, "REPAIRED")]
    assert (quiet.level(sku), audit(quiet)) == ((7, 0), [])


def test_an_orphan_is_not_late_before_its_delay_has_passed(quiet):
    quiet.orphan(quiet.new_sku(10))
    assert audit(quiet, "--max-age", "0s", "--delay", "1h") == []


@pytest.mark.parametrize("verdict, ending, kind", [
    ("RELEASE", "Get", "UNBACKED_ORDER"),
    ("RELEASE", "Ship", "UNDEDUCTED"),
    ("DEDUCT", "Cancel", "WRONGLY_DEDUCTED"),
])
def test_a_contradiction_is_left_for_a_person(quiet, verdict, ending, kind):
    sku = quiet.new_sku(10)
    order_id = order_in_state(quiet, "PAID", sku, 3)
    quiet.settle(order_id, verdict)
    order, level = quiet.order.ok(ending, order_id=order_id), quiet.level(sku)
    assert audit(quiet, "--repair", *AT_ONCE) == [(kind, order_id, "PERSON")]
    assert (quiet.order.ok("Get", order_id=order_id), quiet.level(sku)) == (order, level)


def test_after_the_stock_database_went_back_in_time(lab):
    stock_service = lab.start_stock()
    lab.start_order()
    sku = lab.new_sku(10)
    lost, relocked = (order_in_state(lab, "PAID", sku, 3) for _ in range(2))
    stock_service.stop()
    lab.database.recreate(database_name(lab.stock_db))
    lab.start_stock()
    lab.count(sku, 10)
    lab.lock(new_order(sku, 2, order_id=relocked))
    assert sorted(audit(lab, "--repair")) == [
        ("OTHER_GOODS", relocked, "PERSON"), ("UNBACKED_ORDER", lost, "PERSON")]

    # The remedy that the manual gives.
    assert lab.lock(new_order(sku, 3, order_id=lost))["outcome"] == "HELD"
    assert audit(lab) == [("OTHER_GOODS", relocked, "PERSON")]


def test_after_the_order_database_went_back_in_time(quiet):
    sku = quiet.new_sku(10)
    released, deducted = quiet.submit(sku), quiet.submit(sku)
    quiet.settle(released, "RELEASE")
    quiet.settle(deducted, "DEDUCT")
    tamper(quiet, quiet.order_db, "DELETE FROM {db}.orders")
    assert sorted(audit(quiet, "--repair")) == [
        ("UNFENCED", released, "REPAIRED"), ("WRONGLY_DEDUCTED", deducted, "PERSON")]
    assert (quiet.order_state(released), quiet.order_state(deducted)) == ("ABORTED", "NOT_FOUND")


def test_an_audit_that_cannot_finish_says_so_and_keeps_what_it_found(lab):
    lab.start_stock()
    sku = lab.new_sku(10)
    tamper(lab, lab.stock_db, "UPDATE {db}.levels SET locked = 1")
    done = run_audit(lab, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["code"]) == (3, "UNAVAILABLE")
    assert [fault["sku"] for fault in report["faults"]] == [sku]


@pytest.mark.parametrize("database, table", [("order_db", "orders"), ("stock_db", "reservations")])
@pytest.mark.parametrize("damage", ["allocations = x'c1'", "state = 99"])
def test_a_row_that_cannot_be_read_is_named_and_the_rest_are_checked(
    quiet, database, table, damage,
):
    sku = quiet.new_sku(10)
    unbacked, damaged = quiet.submit(sku), quiet.submit(sku)
    quiet.settle(unbacked, "RELEASE")
    tamper(quiet, getattr(quiet, database),
           f"UPDATE {{db}}.{table} SET {damage} WHERE order_id = %s", damaged)
    assert sorted(audit(quiet)) == [
        ("DAMAGED", damaged, "PERSON"), ("UNBACKED_ORDER", unbacked, "PERSON")]


def test_damage_is_named_where_only_a_whole_row_or_no_partner_shows_it(quiet):
    sku = quiet.new_sku(10)
    demand, orphan, fence = quiet.submit(sku), quiet.orphan(sku), unique("order")
    quiet.order.ok("Cancel", order_id=fence)
    for url, damage, order_id in [(quiet.stock_db, "reservations SET demand = x'c1'", demand),
                                  (quiet.stock_db, "reservations SET state = 99", orphan),
                                  (quiet.order_db, "orders SET state = 99", fence)]:
        tamper(quiet, url, f"UPDATE {{db}}.{damage} WHERE order_id = %s", order_id)
    assert sorted(audit(quiet)) == sorted(
        ("DAMAGED", order_id, "PERSON") for order_id in (demand, orphan, fence))


def test_faults_are_found_on_every_page_although_the_two_lists_are_out_of_step(quiet):
    sku = quiet.new_sku(10**6)
    # Ids of mixed case and length, some of which begin with another.
    ids = [f"{'aZ~'[n % 3]}{n}" for n in range(2400)]
    for first in range(0, len(ids), 400):
        for reply in quiet.order.call_all("Submit", [
                new_order(sku, order_id=order_id) for order_id in ids[first:first + 400]]):
            reply.ok()
    ids.sort()
    no_order, no_lock = ids[:1] + ids[1100:1500], ids[5:1100:7] + ids[-1:]
    tamper(quiet, quiet.order_db, "DELETE FROM {db}.orders WHERE order_id IN %s", no_order)
    tamper(quiet, quiet.stock_db, "DELETE FROM {db}.reservations WHERE order_id IN %s", no_lock)
    assert sorted(audit(quiet, *AT_ONCE)) == sorted(
        [("ORPHAN_LOCK", order_id, "REPAIR") for order_id in no_order]
        + [("UNBACKED_ORDER", order_id, "PERSON") for order_id in no_lock]
        + [("WRONG_LOCKED", sku, "REPAIR")])


def test_a_pair_that_disagrees_only_in_the_lists_is_no_fault(quiet):
    quiet.submit(quiet.new_sku(10))

    def answer(request):
        """As if the list had been read just before the lock."""
        method = request["method"].rpartition("/")[2]
        return {"code": "OK", "body": {} if method == "ListReservations" else quiet.stock.ok(
            method, **request["body"])}

    stock = quiet.own(Server(answer))
    assert run_audit(quiet, *AT_ONCE, stock_url=stock.url).returncode == 0
    assert stock.requests[-1]["method"].endswith("/GetReservation")


@pytest.mark.parametrize("service, method, member", [
    ("order", "List", "orders"), ("stock", "ListReservations", "reservations")])
def test_a_list_by_id_has_each_row_once_and_fetches_few_in_vain(quiet, service, method, member):
    skus = [unique("sku") + "x" * 90 for _ in range(200)]
    quiet.stock.ok("Count", change_id="c", counts=[{"sku": sku, "on_hand": 200} for sku in skus])
    ids = [quiet.submit(skus[0], lines=[*map(line, skus)]) for _ in range(150)]
    client = getattr(quiet, service)
    before = quiet.database.rows_read()
    pages = list(client.pages(method, member, by_id=True, page_size=1000))
    assert len(pages) > 10 and quiet.database.rows_read() - before < 4 * len(ids)
    assert [row["order_id"] for row in sum(pages, [])] == sorted(ids, reverse=True)
    assert client.rows(method, member, by_id=True, page_size=5) == sum(pages, [])


def test_a_list_by_id_takes_no_filter(quiet):
    for field, value in [("state", "PAID"), ("customer_id", "c"), ("warehouse", "main"),
                         ("owing", True), ("created_from_ms", 1), ("created_before_ms", 1),
                         ("oldest_first", True)]:
        assert_invalid(quiet.order.call("List", by_id=True, **{field: value}), "by_id")
    for field, value in [("state", "LOCKED"), ("sku", "s"), ("oldest_first", True)]:
        assert_invalid(quiet.stock.call("ListReservations", by_id=True, **{field: value}), "by_id")


def test_a_page_of_levels_that_takes_too_long_is_asked_for_in_smaller_ones(quiet):
    def answer(request):
        is_slow = request["method"].endswith("/Verify") and request["body"]["page_size"] > 20
        return {"code": "UNAVAILABLE", "message": "too slow"} if is_slow else {
            "code": "OK", "body": {}}

    stock = quiet.own(Server(answer))
    assert run_audit(quiet, stock_url=stock.url).returncode == 0
    assert stock.requests[-1]["method"].endswith("/ListReservations")
