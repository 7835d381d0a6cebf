"""The services on Galera, with each replica tied to a node, as if two proxies disagreed."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from lab import open_lab
from support import releases
from support.audit import audit
from support.database import Database
from support.monitored import Monitored
from support.proxy import Fault, Proxy
from support.shop import call_until_known, line, new_order
from support.sql_proxy import SqlProxy
from support.stack import MARIADB_NODES
from support.statement_proxy import StatementProxy
from support.waiting import wait_for_value, wait_until

FIRST, SECOND, THIRD = MARIADB_NODES


@pytest.fixture
def lab(cluster, tmp_path):
    yield from open_lab(cluster, tmp_path)


def test_a_node_that_lags_never_says_that_an_acknowledged_order_is_missing(lab):
    lab.start_stock()
    lab.start_order()
    sku = lab.new_sku(2)
    lagging = lab.add_order_replica(order_db=lab.database_at("order", SECOND))
    lagging.ok("Get", order_id=lab.submit(sku))
    with lab.node(SECOND).connect() as connection, connection.cursor() as cursor:
        cursor.execute("FLUSH TABLES WITH READ LOCK")
        order_id = call_until_known(lab.order, "Submit", **new_order(sku)).ok()["order_id"]
        read = lagging.start("Get", order_id=order_id)
        # A stale answer would come at once. The right one cannot until the node goes on.
        wait([read.payload], timeout=1)
    assert read.reply().ok()["state"] == "UNPAID"


def test_a_transaction_that_another_node_overtakes_runs_again_though_they_share_no_row(lab):
    database = lab.own(SqlProxy(lab.stock_db))
    lab.start_stock(stock_db=database.url)
    other = lab.add_stock_replica(stock_db=lab.database_at("stock", SECOND))
    slow, quick = new_order(lab.new_sku(1)), new_order(lab.new_sku(1))
    trap = database.trap_commit(Fault.HOLD_REQUEST, slow["order_id"])
    call = lab.stock.start("Lock", orders=[slow])
    trap.wait_until_sprung()
    call_until_known(other, "Lock", orders=[quick]).ok()
    trap.lift()
    assert call.reply().ok()["results"][0]["outcome"] == "HELD"
    assert database.commits(slow["order_id"]) > 1
    assert lab.level(slow["lines"][0]["sku"]) == (1, 1)


def test_two_writers_sell_exactly_what_there_is_and_keep_one_feed(lab):
    watched = Monitored(lab, "stock")
    lab.start_order()
    stock = lab.add_stock_replica(stock_db=lab.database_at("stock", SECOND))
    order = lab.add_order_replica(order_db=lab.database_at("order", SECOND), stock_url=stock.url)
    watched.wait_until_ready()
    scarce, limited = lab.new_sku(30), lab.new_sku(100)
    lab.count(limited, 100, "annex")
    lab.set_limit(limited, 5)

    def buy(number):
        wish = {"lines": [line(scarce)]} if number % 3 else {
            "lines": [line(limited)], "customer_id": "keen",
            "warehouses": ["main" if number % 4 < 2 else "annex"]}
        reply = call_until_known((lab.order, order)[number % 2], "Submit",
                                 order_id=f"order-{number}", **wish)
        return reply.reason or reply.code

    with ThreadPoolExecutor(12) as buyers:
        outcomes = Counter(buyers.map(buy, range(90)))
    assert outcomes == {"OK": 35, "OUT_OF_STOCK": 30, "LIMIT_REACHED": 25}
    assert lab.level(scarce) == (30, 30) and audit(lab) == []
    assert watched.value("lockstock_database_turns_total") > 0

    def feed(client):
        events = call_until_known(client, "Events", page_size=1000).ok()["events"]
        return [event["order"]["order_id"] for event in events]

    wait_for_value(lambda: len(feed(order)), 35, "the events")
    wait_for_value(lambda: feed(lab.order), feed(order), "the other replica's feed")
    assert len(set(feed(order))) == 35


def test_all_connections_follow_when_the_proxy_prefers_another_node(lab):
    proxy = lab.own(Proxy(lab.database_at("stock", SECOND)))
    lab.start_stock(stock_db=proxy.url)
    sku = lab.new_sku(1)
    lab.level(sku)
    proxy.lead_to(lab.stock_db)

    def busy_on_the_old_node():
        lab.adjust(sku, 1).ok()
        lab.level(sku)
        return len(lab.node(SECOND).query(
            "SELECT id FROM information_schema.processlist WHERE db = 'lab_stock' AND time < 2"))

    # Its first Lock opens a connection, and so brings the turn to the other node.
    lab.orphan(sku)
    wait_for_value(busy_on_the_old_node, 0, "the connections in use on the old node")


@pytest.mark.parametrize("name, step", [
    ("order", "DROP KEY IF EXISTS by_state"), ("stock", "SET concern = 2"),
    ("stock", "INSERT INTO schema_version")])
def test_a_migration_that_another_node_overtakes_harms_nothing(lab, name, step):
    before = releases.restore(lab, releases.RELEASE)
    database = lab.own(StatementProxy(lab.database_at(name, SECOND)))
    trap = database.trap(Fault.HOLD_REQUEST, step)
    slow = lab.spawn(name, **{f"{name}_listen": lab.spare_url(), f"{name}_db": database.url})
    trap.wait_until_sprung()
    lab.start_stock()
    lab.start_order()
    sku = lab.new_sku(0)
    lab.set_rules(sku, backorder_limit=1)
    order_id = lab.submit(sku)
    trap.lift()
    slow.wait_for_log("database ready")
    assert Database(getattr(lab, f"{name}_db")).query(
        "SELECT version, oldest_supported FROM schema_version") == [(2, 2)]
    assert sku not in str(lab.stock.rows("List", "levels", concern="SHORT"))
    assert {order["order_id"] for order in lab.order.rows("List", "orders")} == {
        order_id, *(order["order_id"] for order in before["orders"])}


def test_a_node_that_is_cut_off_is_not_ready_and_the_others_have_no_spare(lab):
    lab.start_all()
    sound = Monitored(lab, "stock", stock_listen=lab.spare_url())
    cut_off = Monitored(lab, "stock", stock_listen=lab.spare_url(),
                        stock_db=lab.database_at("stock", THIRD))
    cut_off.wait_until_ready()
    sound.wait_for("lockstock_database_spare_nodes", 1)
    lab.wait_for_warnings()
    with lab.node(THIRD).connect() as connection, connection.cursor() as cursor:
        cursor.execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=1'")
        try:
            wait_until(lambda: "outside the primary component" in cut_off.get("/readyz")[1],
                       "the cause")
            sound.wait_for("lockstock_database_spare_nodes", 0)
            lab.wait_for_warnings("order database has no spare", "stock database has no spare")
            lab.submit(lab.new_sku(1))
        finally:
            cursor.execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=0'")
    cut_off.wait_until_ready()
    lab.wait_for_warnings()


def test_a_node_that_would_ignore_a_split_is_refused(lab):
    stock = Monitored(lab, "stock", stock_db=lab.database_at("stock", THIRD))
    stock.wait_until_ready()
    lab.node(THIRD).query("SET GLOBAL wsrep_provider_options = 'pc.ignore_sb=true'")
    try:
        assert "pc.ignore_sb" in stock.wait_until_unready()
    finally:
        lab.node(THIRD).query("SET GLOBAL wsrep_provider_options = 'pc.ignore_sb=false'")
