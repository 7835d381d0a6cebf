"""Schemas: made once, finished after a crash, and shared with other versions of a program."""

import pytest

from support.database import Database
from support.process import Process
from support.proxy import Fault, Proxy
from support.statement_proxy import StatementProxy

pytestmark = pytest.mark.parametrize("name", ["order", "stock"])


def database_url(lab, name):
    return getattr(lab, f"{name}_db")


def spawn_replica(lab, name, url):
    return lab.spawn(name, **{f"{name}_listen": lab.spare_url(), f"{name}_db": url})


def start(lab, name):
    return getattr(lab, f"start_{name}")()


def versions(lab, name):
    return Database(database_url(lab, name)).query(
        "SELECT version, oldest_supported FROM schema_version")


def migrated(lab):
    return [record["version"]
            for process in lab.processes for record in process.records("database migrated")]


def test_replicas_that_start_together_migrate_once(lab, name):
    database = lab.own(Proxy(database_url(lab, name)))
    database.hold()
    replicas = [spawn_replica(lab, name, database.url) for _ in range(4)]
    for replica in replicas:
        replica.wait_for_log("started")
    # Slow statements keep the first migration going until the others have found it necessary.
    database.heal(delay_s=0.02)
    for replica in replicas:
        replica.wait_for_log("database ready")
    ((version, _),) = versions(lab, name)
    assert sorted(migrated(lab)) == list(range(1, version + 1))


@pytest.mark.parametrize("strike", [Process.kill, Process.freeze])
def test_a_migration_that_stops_halfway_is_finished_by_the_next_start(lab, name, strike):
    database = lab.own(StatementProxy(database_url(lab, name)))
    trap = database.trap(Fault.HOLD_REQUEST, "EXISTS outbox")
    victim = spawn_replica(lab, name, database.url)
    trap.wait_until_sprung()
    strike(victim)
    assert len(Database(database_url(lab, name)).query("SHOW TABLES")) > 1
    assert versions(lab, name) == [(0, 1)]

    lab.start_all()
    sku = lab.new_sku(10)
    lab.sell(sku, 3)
    assert lab.level(sku) == (7, 0)
    trap.lift()


def test_a_newer_schema_that_supports_this_program_lets_it_restart(lab, name):
    start(lab, name).stop()
    database = Database(database_url(lab, name))
    database.query("ALTER TABLE outbox ADD COLUMN priority INT NOT NULL DEFAULT 0")
    database.query("UPDATE schema_version SET oldest_supported = version, version = version + 1")
    newer = versions(lab, name)

    lab.start_all()
    lab.sell(lab.new_sku(1), 1)
    assert versions(lab, name) == newer


def test_a_schema_that_is_too_new_is_refused_with_both_versions(lab, name):
    start(lab, name).stop()
    ((known, _),) = versions(lab, name)
    Database(database_url(lab, name)).query(
        "UPDATE schema_version SET version = %s, oldest_supported = %s", known + 2, known + 1)

    refused = lab.spawn(name)
    assert refused.wait() == 1
    (record,) = refused.records("cannot go on")
    for words in (f"{name} database", "too new", f"version {known + 1} or later", f"knows {known}"):
        assert words in record["cause"]
    assert refused.records("database ready") == []
    assert versions(lab, name) == [(known + 2, known + 1)]
