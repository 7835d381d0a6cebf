"""Each metric moves as it should. test_probes.py has those of the database and the broker."""

import subprocess
import time
from datetime import datetime, timezone

import pytest

from checks import HOUR_MS, ago, order_in_state
from support import wire
from support.broker import PARKED_QUEUE, RELEASE_QUEUE
from support.client import ORDER_SERVICE, STOCK_SERVICE
from support.database import Database
from support.monitored import Monitored, start_monitored
from support.rpc_proxy import RpcProxy
from support.sale import Sale, units
from support.shop import line, new_order
from support.usage import peak_resident_mib

SUBMIT = f"{ORDER_SERVICE}/Submit"


def test_each_program_describes_itself_in_a_page_that_promtool_accepts(lab):
    began = time.time()
    programs = start_monitored(lab)
    lab.sell(lab.new_sku(1), 1)
    programs[-1].gateway.get("/v1/stock").ok()
    for program in programs:
        lint = subprocess.run(["promtool", "check", "metrics"], input=program.get("/metrics")[1],
                              capture_output=True, text=True)
        assert lint.returncode == 0, lint.stderr
        (started,) = program.process.records("started")
        assert program.value("lockstock_build_info", program=f"lockstock-{program.name}",
                             version=started["version"]) == 1
        assert int(began) <= program.value("process_start_time_seconds") <= time.time()
        resident_mib = program.value("process_resident_memory_bytes") / 2**20
        assert 1 < resident_mib <= peak_resident_mib(program.process) + 1
        program.wait_for_more("process_cpu_seconds_total",
                              program.value("process_cpu_seconds_total"))


def test_a_program_reports_when_its_certificate_expires(lab, authority):
    metric = "lockstock_certificate_expiry_timestamp_seconds"
    assert Monitored(lab, "release-worker").value(metric) is None
    end = datetime(2100, 1, 1, tzinfo=timezone.utc)
    cert, key = authority.issue("localhost", end=end)
    worker = Monitored(lab, "release-worker", tls_cert=str(cert), tls_key=str(key))
    assert worker.value(metric) == end.timestamp()


def test_calls_are_counted_by_method_and_code_and_only_admitted_ones_are_timed(lab, hook):
    stock = Monitored(lab, "stock")
    order = Monitored(lab, "order", hook_url=hook.url, max_in_flight="1")
    for service in (stock, order):
        service.wait_until_ready()
    sku = lab.new_sku(1)
    slow = new_order(sku)
    answer = hook.next_call(slow["order_id"])
    began = time.monotonic()
    call = lab.order.start("Submit", **slow)
    answer.wait_until_asked()
    asked = time.monotonic()
    shed = lab.order.call("Submit", **new_order(sku))
    assert (shed.code, shed.details["retry_after_ms"] > 0) == ("RESOURCE_EXHAUSTED", True)
    assert lab.client(lab.order, "wrong").call("Submit").code == "UNAUTHENTICATED"
    for method in ("Teleport", 'quoted"/\n'):
        assert lab.order.call(method).code == "UNIMPLEMENTED"
    held_s = time.monotonic() - asked
    answer.approve()
    call.reply().ok()

    order.wait_for("lockstock_call_duration_seconds_count", 1, method=SUBMIT)
    timed_s = order.value("lockstock_call_duration_seconds_sum", method=SUBMIT)
    assert held_s <= timed_s <= time.monotonic() - began
    for code in ("OK", "RESOURCE_EXHAUSTED", "UNAUTHENTICATED"):
        order.wait_for("lockstock_calls_total", 1, method=SUBMIT, code=code)
    order.wait_for("lockstock_calls_total", 2, method="unknown", code="UNIMPLEMENTED")
    stock.wait_for("lockstock_calls_total", 1, method=f"{STOCK_SERVICE}/Lock", code="OK")


def test_batch_sizes_add_up_to_the_calls(lab):
    lab.start_stock()
    order = Monitored(lab, "order")
    order.wait_until_ready()
    sku = lab.new_sku(200)
    for reply in lab.order.call_all("Submit", [new_order(sku) for _ in range(200)]):
        reply.ok()
    order.wait_for("lockstock_batch_size_sum", 200, lane="save")
    assert 1 <= order.value("lockstock_batch_size_count", lane="save") < 200


def test_http_requests_are_counted_by_route_and_status(lab):
    lab.start_stock()
    lab.start_order()
    gateway = Monitored(lab, "gateway")
    for path in ("/v1/orders/a", "/v1/orders/b", "/v1/stock/MUG", "/a-path-of-its-own"):
        gateway.gateway.get(path)
    gateway.wait_for("lockstock_http_requests_total", 4)
    assert gateway.value("lockstock_http_requests_total", route="getOrder", status="404") == 2
    assert gateway.value("lockstock_http_requests_total", route="getStock", status="200") == 1
    assert gateway.value("lockstock_http_request_duration_seconds_count", route="getOrder") == 2
    assert gateway.value("lockstock_http_request_duration_seconds_sum", route="getOrder") > 0
    assert "a-path-of-its-own" not in gateway.get("/metrics")[1]


def test_the_worker_counts_each_ending_once_by_its_cause(lab):
    _, _, worker, _ = start_monitored(lab)
    sku = lab.new_sku(100)
    endings = {"EXPIRED": 1, "CANCELLED": 2, "ABORTED": 3, "SHIPPED": 1}
    ids = [order_in_state(lab, state, sku) for state, n in endings.items() for _ in range(n)]
    # This releases one more orphan.
    lab.run_check(*ids)
    for cause, count in {"expired": 1, "cancelled": 2, "aborted": 4}.items():
        worker.wait_for("lockstock_releases_total", count, cause=cause)
    assert worker.value("lockstock_deductions_total") == 1
    assert worker.value("lockstock_requeues_total") == worker.value("lockstock_parked_total") == 0


def test_a_backlog_shows_and_then_its_requeues_and_parked_messages(lab):
    stock = Monitored(lab, "stock")
    lab.start_order()
    stock.wait_until_ready()
    lab.broker.remind(lab.orphan(lab.new_sku(1)))
    lab.broker.publish(wire.pack("not a reminder"))
    stock.wait_for("lockstock_queue_messages", 2, queue=RELEASE_QUEUE)
    stock.wait_for("lockstock_queue_consumers", 0, queue=RELEASE_QUEUE)

    to_order = lab.own(RpcProxy(lab.order.url))
    to_order.go_down()
    worker = Monitored(lab, "release-worker", order_url=to_order.url)
    worker.wait_for_more("lockstock_requeues_total", 0)
    to_order.heal()
    worker.wait_for("lockstock_parked_total", 1)
    stock.wait_for("lockstock_queue_messages", 1, queue=PARKED_QUEUE)
    stock.wait_for("lockstock_queue_messages", 0, queue=RELEASE_QUEUE)
    stock.wait_for("lockstock_queue_consumers", 1, queue=RELEASE_QUEUE)


@pytest.mark.parametrize("name, table, column, metric", [
    ("stock", "reservations", "next_check_at_ms", "lockstock_overdue_check_seconds"),
    ("order", "orders", "expires_at_ms", "lockstock_overdue_expiry_seconds"),
])
def test_overdue_work_shows_until_it_is_done(lab, name, table, column, metric):
    services = {"stock": lab.start_stock(), "order": lab.start_order()}
    order_id = lab.submit(lab.new_sku(1))
    services[name].stop()
    database = Database(getattr(lab, f"{name}_db"))
    database.query(f"UPDATE {table} SET {column} = %s", ago(HOUR_MS))
    with database.connect() as holder, holder.cursor() as cursor:
        holder.begin()
        cursor.execute(f"SELECT 1 FROM {table} WHERE order_id = %s FOR UPDATE", order_id)
        service = Monitored(lab, name)
        service.wait_for_more(metric, 0)
        assert 3600 <= service.value(metric) < 3700
    service.wait_for(metric, 0)
    if name == "stock":
        service.wait_for("lockstock_swept_total", 1)


def test_the_journals_backlog_shows_and_then_its_entries_and_refused_holds(lab, hook):
    lab.start_stock()
    order = Monitored(lab, "order", hook_url=hook.url)
    order.wait_until_ready()
    order.wait_for("lockstock_owed_entry_seconds", 0)
    sku = lab.new_sku(10)
    sale = Sale.paid(lab, line(sku, 5))
    sale.ship(units(sku, 2)).ok()
    sale.take_back(units(sku, 1)).ok()
    hook.next_call(sale.id).refuse()
    assert sale.amend(add=[line(sku)]).outcome == "HOOK_REFUSED"
    order.wait_for_more("lockstock_owed_entry_seconds", 0)
    assert lab.order.ok("Stats")["journal_lag_ms"] > 0

    worker = Monitored(lab, "release-worker")
    order.wait_for("lockstock_owed_entry_seconds", 0)
    sale.wait_for_stock()
    worker.wait_for("lockstock_journal_entries_total", 2)
    worker.wait_for("lockstock_releases_total", 1, cause="refused_change")
