"""Liveness depends on nobody else, and readiness only on what a program cannot work without."""

from concurrent.futures import ThreadPoolExecutor

from checks import wait_for_empty_outboxes
from support.monitored import PROGRAMS, Monitored, start_monitored
from support.proxy import Fault, Proxy
from support.shop import new_order
from support.sql_proxy import SqlProxy


def test_with_every_other_server_down_each_is_alive_and_only_the_gateway_ready(lab):
    nowhere = lab.own(Proxy(lab.amqp_url))
    nowhere.go_down()
    rpc, database = f"tcp://127.0.0.1:{nowhere.port}", f"mariadb://a:b@127.0.0.1:{nowhere.port}/c"
    programs = [Monitored(lab, name, amqp_url=nowhere.url, order_db=database, stock_db=database,
                          order_url=rpc, stock_url=rpc) for name in PROGRAMS]
    stock, order, worker, gateway = programs
    gateway.wait_until_ready()
    assert gateway.gateway.get("/v1/stock/MUG").status == 503
    assert [program.status("/healthz") for program in programs] == [200] * 4
    assert [program.status("/readyz") for program in programs] == [503, 503, 503, 200]
    assert [program.status("/elsewhere") for program in programs] == [404] * 4


def test_without_the_broker_order_and_stock_stay_ready_and_the_worker_does_not(lab):
    broker = lab.own(Proxy(lab.amqp_url))
    programs = stock, order, worker, _ = start_monitored(lab, amqp_url=broker.url)
    for program in (stock, order, worker):
        program.wait_for("lockstock_broker_up", 1)

    sku = lab.new_sku(2)
    wait_for_empty_outboxes(lab)
    stock.wait_for("lockstock_outbox_age_seconds", 0)

    broker.go_down()
    assert "consum" in worker.wait_until_unready()
    for service in (stock, order):
        service.wait_for("lockstock_broker_up", 0)
    worker.wait_for("lockstock_broker_up", 0)
    lab.submit(sku)
    for service in (stock, order):
        # Once this has moved, the service has looked at its health since the broker went.
        service.wait_for_more("lockstock_outbox_age_seconds", 0)
        assert service.value("lockstock_outbox_depth") == 1
        assert service.status("/readyz") == 200
    assert [program.status("/healthz") for program in programs] == [200] * 4

    broker.heal()
    worker.wait_until_ready()
    for service in (stock, order):
        service.wait_for("lockstock_outbox_depth", 0)
        service.wait_for("lockstock_outbox_age_seconds", 0)
        assert service.value("lockstock_broker_up") == 1


def test_without_its_database_a_service_is_alive_but_not_ready(lab):
    order_db, stock_db = lab.own(Proxy(lab.order_db)), lab.own(Proxy(lab.stock_db))
    services = [Monitored(lab, name, order_db=order_db.url, stock_db=stock_db.url)
                for name in ("order", "stock")]
    for service in services:
        service.wait_until_ready()
        assert service.value("lockstock_database_up") == 1

    order_db.go_down()
    stock_db.hold()
    for service in services:
        assert "database" in service.wait_until_unready()
        assert service.status("/healthz") == 200
    stock_db.go_down()
    for service in services:
        service.wait_for("lockstock_database_up", 0)

    order_db.heal()
    stock_db.heal()
    for service in services:
        service.wait_until_ready()


def test_a_program_that_drains_is_alive_but_not_ready(lab, hook):
    database = lab.own(SqlProxy(lab.stock_db))
    stock, order, _, gateway = start_monitored(lab, stock_db=database.url, hook_url=hook.url)
    sku = lab.new_sku(2)
    submitted, locked = new_order(sku), new_order(sku)
    answer = hook.next_call(submitted["order_id"])
    with ThreadPoolExecutor() as threads:
        submit = threads.submit(gateway.gateway.post, "/v1/orders", **submitted)
        answer.wait_until_asked()
        commit = database.trap_commit(Fault.HOLD_REPLY, locked["order_id"])
        lock = lab.stock.start("Lock", orders=[locked])
        commit.wait_until_sprung()
        try:
            for program in (gateway, order, stock):
                program.process.terminate()
                assert "shutting down" in program.wait_until_unready()
                assert program.status("/healthz") == 200
        finally:
            answer.approve()
            commit.lift()
        submit.result().ok()
        lock.reply().ok()
