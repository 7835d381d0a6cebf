"""An upgrade from release 0.2.0 that goes wrong: it is killed, is slow, or forgets a program.

Stand-ins do what that release's programs do. `tests/stress/run upgrade` runs the real ones.
"""

import re
from itertools import pairwise

import pymysql
import pytest

from checks import SECOND_MS
from support import releases
from support.database import Database, database_name
from support.monitored import Monitored
from support.proxy import Fault
from support.releases import RELEASE, SCHEMA_VERSION, takeover
from support.shop import line
from support.statement_proxy import StatementProxy
from support.waiting import wait_until

SERVICES = ("stock", "order")


def tables(database):
    names = [name for (name,) in database.query("SHOW TABLES")]
    definitions = (database.query(f"SHOW CREATE TABLE {name}")[0][1] for name in names)
    return {re.sub(r" AUTO_INCREMENT=\d+", "", each) for each in definitions}


def old_workers_verdicts(lab, *order_ids):
    """It sends no progress, knows three fields of the answer, and requeues for another verdict."""
    results = lab.order.ok("Resolve", order_ids=order_ids)["results"]
    return [{key: result[key] for key in ("order_id", "verdict", "shipped_at_ms")}
            for result in results if result["verdict"] in ("DEDUCT", "RELEASE")]


def settle(lab, verdicts):
    return {result["outcome"] for result in lab.stock.ok("Settle", orders=verdicts)["results"]}


def test_a_migration_that_is_killed_at_each_step_shuts_the_release_out_and_loses_nothing(lab):
    then = releases.restore(lab, RELEASE)
    databases = {name: Database(getattr(lab, f"{name}_db")) for name in SERVICES}
    for name, database in databases.items():
        old_tables = tables(database)
        kills_halfway = 0
        for _ in takeover.kill_at_each_step(lab, name):
            ((version, oldest),) = database.query(
                "SELECT version, oldest_supported FROM schema_version")
            if tables(database) != old_tables:
                assert oldest > SCHEMA_VERSION
                kills_halfway += version == SCHEMA_VERSION
        assert kills_halfway > 1

    services = [lab.start_stock(), lab.start_order()]
    takeover.reads_as_before(lab, then)
    migrated = {name: tables(database) for name, database in databases.items()}
    for name, service in zip(SERVICES, services):
        service.stop()
        lab.database.recreate(database_name(getattr(lab, f"{name}_db")))
        getattr(lab, f"start_{name}")()
    assert migrated == {name: tables(database) for name, database in databases.items()}


def test_during_a_slow_migration_the_services_are_alive_unready_and_say_how_far_they_are(lab):
    releases.restore(lab, RELEASE)
    proxies = {name: lab.own(StatementProxy(getattr(lab, f"{name}_db"))) for name in SERVICES}
    traps = [proxy.trap(Fault.HOLD_REQUEST, "ALTER TABLE") for proxy in proxies.values()]
    services = [Monitored(lab, name, **{f"{name}_db": proxies[name].url}) for name in SERVICES]

    def has_logged_within_a_step(service):
        return any(earlier["step"] == later["step"] <= later["steps"]
                   and later["elapsed_ms"] - earlier["elapsed_ms"] > SECOND_MS
                   for earlier, later in pairwise(service.process.records("migrating")))

    for service, trap in zip(services, traps):
        trap.wait_until_sprung()
        wait_until(lambda: has_logged_within_a_step(service), "progress within a step")
        assert (service.status("/healthz"), service.status("/readyz")) == (200, 503)
        trap.lift()
    for service in services:
        service.wait_until_ready()


def test_a_service_of_the_release_that_is_still_connected_can_read_no_order_lock_or_history(lab):
    releases.restore(lab, RELEASE)
    reads = [(lab.order_db, "SELECT order_id, state, shipped_at_ms FROM orders"),
             (lab.stock_db, "SELECT order_id, state, settled_at_ms FROM reservations"),
             (lab.stock_db, "SELECT SUM(quantity) FROM movements FORCE INDEX (by_time)")]
    assert all(Database(url).query(read) for url, read in reads)
    lab.start_stock()
    lab.start_order()
    for url, read in reads:
        with pytest.raises(pymysql.OperationalError, match="Unknown column|Key .* doesn't exist"):
            Database(url).query(read)


def test_its_worker_settles_plain_orders_and_can_do_nothing_to_those_that_have_changed(lab, hook):
    then = releases.restore(lab, RELEASE)
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    ids = [each["order_id"] for each in then["reservations"]]
    stale = old_workers_verdicts(lab, *ids)
    assert settle(lab, stale) == {"SETTLED", "UNCHANGED"}
    assert takeover.levels(lab) == takeover.ONCE_FINISHED

    # Its RELEASE of the expired order comes again while the revival's hold is pending.
    answer = hook.next_call("expired")
    revival = lab.order.start("Pay", order_id="expired", payment_id="late", revive=True)
    answer.wait_until_asked()
    assert settle(lab, stale) == {"UNCHANGED"}
    answer.approve()
    revival.reply().ok()

    takeover.change_orders(lab)
    assert old_workers_verdicts(lab, *takeover.CHANGES) == []
    assert settle(lab, stale) == {"UNCHANGED"}
    assert takeover.levels(lab) == takeover.ONCE_GROWN

    lab.start_worker()
    takeover.wait_for_levels(lab, takeover.ONCE_CHANGED)
    assert settle(lab, stale) == {"UNCHANGED"}
    assert takeover.levels(lab) == takeover.ONCE_CHANGED


def test_its_hook_is_sent_no_field_that_it_would_refuse_for_a_plain_order(lab, hook):
    then = releases.restore(lab, RELEASE)
    known = next(order for order in then["orders"] if order["order_id"] == "split")
    lab.start_stock()
    lab.start_order(hook_url=hook.url)
    lab.order.ok("Submit", order_id="plain", lines=[line("TWIN", 12, 250), line("MUG")],
                 customer_id="zoë", currency="GBP", note="Ring twice")
    (call,) = hook.calls("plain")
    assert call["body"].keys() <= known.keys()
    for part in ("lines", "allocations"):
        assert set().union(*call["body"][part]) <= known[part][0].keys()
