"""The feed stays whole through races, outages, purges and restores, and bears many readers."""

from collections import defaultdict

import pytest

from checks import DAY_MS
from support.client import HEALTH_CHECK
from support.database import Database, database_name
from support.dumps import dump, restore
from support.feed import LONG_WAIT_MS, Reader, versions
from support.held_rows import held_level
from support.monitored import Monitored
from support.one_batch import one_batch
from support.proxy import Fault, Proxy
from support.shop import new_order
from support.sql_proxy import SqlProxy
from support.usage import threads
from support.waiting import now_ms, wait_for_value, wait_until

POLLS = 1000
WAITING = "lockstock_feed_waiting_polls"
# A connection is opened when it is first needed, which for background work may be late.
LATE_CONNECTIONS = 2


def kinds(events):
    return [each["kind"] for each in events]


def test_racing_replicas_give_each_version_once_and_in_order(lab):
    database = lab.own(Proxy(lab.order_db))
    lab.start_stock()
    lab.start_order(order_db=database.url)
    replicas = [lab.order, lab.add_order_replica()]
    sku = lab.new_sku(1000)
    ids = [reply.ok()["order_id"]
           for reply in lab.order.call_all("Submit", [new_order(sku) for _ in range(20)])]
    expiry_ms = now_ms() + DAY_MS

    def extend_all(client, steps):
        return [client.start("Extend", order_id=order_id, expires_at_ms=expiry_ms + step)
                for step in steps for order_id in ids]

    with one_batch(lab.order, database):
        calls = extend_all(lab.order, range(5))
    replies = [call.reply().ok() for call in calls]
    assert Database(lab.order_db).query("SELECT MAX(count) FROM events")[0][0] > len(ids), \
        "no commit had several versions of one order"

    # Each reader changes replicas with every page, while both replicas write and place.
    readers = [Reader(client) for client in replicas]
    calls = []
    for step in range(5, 25):
        calls += extend_all(replicas[step % 2], [step])
        for turn, reader in enumerate(readers, step):
            reader.client = replicas[turn % 2]
            reader.page(page_size=13)
    replies += [call.reply().body for call in calls]
    for reader in readers:
        reader.catch_up()

    events = readers[0].events
    assert events == readers[1].events
    assert len({each["id"] for each in events}) == len(events)
    seen = defaultdict(list)
    for order_id, version in versions(events):
        seen[order_id].append(version)
    assert seen == {
        order_id: list(range(1, lab.order.ok("Get", order_id=order_id)["version"] + 1))
        for order_id in ids}
    orders = [each["order"] for each in events]
    assert all(reply in orders for reply in replies if reply)


@pytest.mark.guards_feed_places
def test_an_event_that_commits_after_one_with_a_later_id_is_not_skipped(lab):
    database = lab.own(SqlProxy(lab.order_db))
    lab.start_stock()
    lab.start_order()
    slow_replica = lab.add_order_replica(order_db=database.url)
    sku = lab.new_sku(2)
    slow, quick = lab.submit(sku), lab.submit(sku)
    reader = Reader.from_now(lab.order)

    trap = database.trap_commit(Fault.HOLD_REQUEST, "slow-payment")
    payment = slow_replica.start("Pay", order_id=slow, payment_id="slow-payment")
    trap.wait_until_sprung()
    lab.pay(quick).ok()
    assert versions(reader.catch_up()) == [(quick, 2)]
    trap.lift()
    payment.reply().ok()
    late = versions(reader.catch_up())
    assert late == [(slow, 2)], f"the late commit gave {len(late)} events"


def test_it_moves_while_the_broker_is_down_and_is_whole_after_it_has_lost_everything(lab):
    lab.start_all()
    orders, stock = Reader(lab.order), Reader(lab.stock)
    sku = lab.new_sku(2)
    lab.submit(sku)
    assert kinds(orders.catch_up() + stock.catch_up()) == ["order.created", "stock.back"]

    lab.broker.close()
    lab.stack.wipe_rabbitmq()
    polls = [(reader, reader.start(wait_ms=LONG_WAIT_MS)) for reader in (orders, stock)]
    order_id = lab.submit(sku)
    assert [kinds(reader.take(poll.reply())) for reader, poll in polls] == [
        ["order.created"], ["stock.sold_out"]]
    lab.order.ok("Cancel", order_id=order_id)
    assert kinds(orders.catch_up()) == ["order.cancelled"]

    lab.stack.start("rabbitmq")
    assert kinds(stock.wait_for(1)) == ["stock.back"]
    for reader in (orders, stock):
        assert Reader(reader.client).catch_up() == reader.events


def test_old_events_are_purged_and_only_a_reader_that_missed_some_is_told(lab):
    def age(days):
        Database(lab.order_db).query(
            "UPDATE events SET placed_at_ms = placed_at_ms - %s", days * DAY_MS)

    lab.start_stock(keep_events="1s")
    lab.start_order()
    sku = lab.new_sku(1000)
    behind, caught_up = Reader.from_now(lab.order), Reader(lab.order)
    # More commits than one round purges.
    for _ in range(120):
        lab.submit(sku)
    assert len(caught_up.catch_up()) == 120
    age(days=6)
    kept = lab.submit(sku)
    assert len(Reader(lab.order).catch_up()) == 121

    age(days=2)
    wait_for_value(lambda: Database(lab.order_db).query("SELECT COUNT(*) FROM events"), [(1,)],
                   "the rows of the feed")
    assert behind.start().reply().outcome == "CURSOR_EXPIRED"
    assert versions(Reader(lab.order).catch_up()) == versions(caught_up.catch_up()) == [(kept, 1)]

    age(days=7)
    for client in (lab.order, lab.stock):
        wait_for_value(lambda: Reader(client).page(), [], "the events that are kept")
    assert caught_up.catch_up() == []
    newest = lab.submit(sku)
    assert versions(caught_up.catch_up()) == [(newest, 1)]


@pytest.mark.parametrize("begin", [Reader, Reader.from_now], ids=["read", "from now"])
def test_a_cursor_from_after_a_backup_expires_with_its_restore(lab, begin):
    lab.start_stock()
    lab.start_order()
    sku = lab.new_sku(10)
    lab.submit(sku)
    early = Reader(lab.order)
    early.catch_up()
    backup = dump(lab, lab.order_db)
    lab.submit(sku)
    assert len(Reader(lab.order).catch_up()) == 2
    lost = begin(lab.order)
    lost.catch_up()

    restore(lab, backup)
    assert lost.start().reply().outcome == "CURSOR_EXPIRED"
    anew = [(lab.submit(sku), 1) for _ in range(2)]
    assert versions(early.catch_up()) == anew
    # The feed is longer again than it was, with other events.
    assert lost.start().reply().outcome == "CURSOR_EXPIRED"


def test_a_thousand_long_polls_hold_nothing_and_end_with_an_event_or_the_shutdown(lab):
    def start_polls():
        polls = [reader.start(wait_ms=LONG_WAIT_MS) for _ in range(POLLS)]
        stock.wait_for(WAITING, POLLS)
        return polls

    def connections():
        return lab.database.connections(database_name(lab.stock_db))

    stock = Monitored(lab, "stock")
    stock.wait_until_ready()
    lab.start_order()
    sku = lab.new_sku(21)
    lab.submit(sku)
    reader = Reader.from_now(lab.client(lab.stock, lab.token))
    thread_count, connection_count = threads(stock.process), connections()

    polls = start_polls()
    assert threads(stock.process) == thread_count
    assert connections() <= connection_count + LATE_CONNECTIONS
    for _ in range(19):
        lab.submit(sku)
    reader.client.ok(HEALTH_CHECK)
    assert not any(poll.payload.done() for poll in polls)
    lab.submit(sku)
    pages = [poll.reply().ok() for poll in polls]
    assert kinds(reader.page()) == ["stock.sold_out"]
    assert pages == [{"events": reader.events, "cursor": reader.cursor}] * POLLS

    stock.wait_for(WAITING, 0)
    polls = start_polls()
    stock.process.stop()
    assert {poll.reply().code for poll in polls} == {"UNAVAILABLE"}
    lab.start_stock()
    lab.receive(sku, 1).ok()
    assert kinds(reader.catch_up()) == ["stock.back"]


def test_polls_that_wait_leave_room_for_a_reader_that_has_events_to_fetch(lab):
    lab.start_stock(max_in_flight="8")
    lab.count("MUG", 1)
    waiting = Reader.from_now(lab.stock)
    polls = [waiting.start(wait_ms=LONG_WAIT_MS) for _ in range(8)]
    refused = wait_until(lambda: next((each for each in polls if each.payload.done()), None),
                         "a refusal")
    assert refused.reply().outcome == "RESOURCE_EXHAUSTED"
    assert kinds(Reader(lab.stock).page()) == ["stock.back"]


def test_a_held_level_delays_only_its_own_event_when_warehouses_go_off_sale(lab):
    def told(count):
        return {(each["kind"], each["level"]["sku"]) for each in reader.wait_for(count)}

    lab.start_stock()
    for sku, warehouse in (("A", "east"), ("B", "east"), ("C", "west")):
        lab.count(sku, 50, warehouse)
    lab.set_rules("C", "west", low_at=2)
    reader = Reader.from_now(lab.stock)
    with held_level(lab, "A", "east"):
        lab.set_warehouse("east", not_for_sale=True)
        lab.set_warehouse("west", not_for_sale=True)
        assert told(2) == {("stock.sold_out", "B"), ("stock.sold_out", "C")}
    assert told(1) == {("stock.sold_out", "A")}
    assert lab.stock.ok("List", concern="LOW")["levels"] == []
