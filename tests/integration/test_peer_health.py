"""Stats and probes show when order, or the worker, cannot reach a service that is itself well."""

from support.client import HEALTH_CHECK, STOCK_SERVICE
from support.monitored import Monitored
from support.proxy import Proxy
from support.server import Server
from support.shop import new_order
from support.waiting import wait_for_value, wait_until
from test_cli_support import Cli

WRONG_TOKEN = "not-the-token-that-the-services-have"


def stock_fault(order):
    return order.ok("Stats")["stock_fault"]


def wait_for_touch(lab, wanted):
    wait_for_value(lambda: lab.stock.ok("Stats")["is_worker_in_touch"], wanted,
                   "is_worker_in_touch")


def test_order_says_why_it_cannot_use_stock_before_any_submit_has_failed(lab):
    lab.start_stock()
    lab.start_order()
    wait_for_value(lambda: stock_fault(lab.order), "", "stock_fault")
    replicas = {
        "nothing listens": lab.add_order_replica(stock_url=lab.spare_url()),
        "another service listens": lab.add_order_replica(stock_url=lab.order.url),
        "wrong token": lab.add_order_replica(token=WRONG_TOKEN),
    }
    replicas["wrong token"].token = WRONG_TOKEN
    for case, replica in replicas.items():
        wait_until(lambda: stock_fault(replica), f"a stock_fault when {case}")
    wait_until(lambda: "token" in stock_fault(replicas["wrong token"]), "the token to be named")
    assert stock_fault(lab.order) == ""


def test_orders_fault_comes_and_goes_with_stocks_database(lab):
    database = lab.own(Proxy(lab.stock_db))
    lab.start_stock(stock_db=database.url)
    lab.start_order()
    wait_for_value(lambda: stock_fault(lab.order), "", "stock_fault")
    database.go_down()
    wait_until(lambda: stock_fault(lab.order), "a stock_fault")
    assert lab.order.health() == "SERVING"
    database.heal()
    wait_for_value(lambda: stock_fault(lab.order), "", "stock_fault")


def test_idle_workers_that_miss_either_service_are_unready_and_not_in_touch(lab):
    to_order, to_stock = lab.own(Proxy(lab.order.url)), lab.own(Proxy(lab.stock.url))
    lab.start_stock()
    lab.start_order()
    other_replica = lab.add_stock_replica()
    cut_off = [Monitored(lab, "release-worker", order_url=to_order.url),
               Monitored(lab, "release-worker", stock_url=to_stock.url)]
    for worker in cut_off:
        worker.wait_until_ready()
    mistaken = Monitored(lab, "release-worker", token=WRONG_TOKEN)

    to_order.go_down()
    to_stock.go_down()
    for worker in (*cut_off, mistaken):
        worker.wait_until_unready()
    wait_for_touch(lab, False)
    assert [worker.status("/readyz") for worker in (*cut_off, mistaken)] == [503] * 3
    assert [worker.status("/healthz") for worker in (*cut_off, mistaken)] == [200] * 3

    to_order.heal()
    cut_off[0].wait_until_ready()
    wait_for_touch(lab, True)
    wait_until(lambda: other_replica.ok("Stats")["is_worker_in_touch"],
               "a replica that the worker does not call to know of it")


def test_a_replica_whose_database_hangs_is_soon_avoided(lab):
    database = lab.own(Proxy(lab.stock_db))
    lab.start_stock()
    stuck = lab.add_stock_replica(stock_db=database.url)
    lab.start_order(stock_url=f"{stuck.url},{lab.stock.url}")
    sku = lab.new_sku(100)
    database.hold()
    codes = [lab.order.call("Submit", timeout_ms=2000, **new_order(sku)).code for _ in range(20)]
    database.heal()
    assert codes.count("OK") >= 18, codes


def test_a_replica_that_itself_says_that_the_time_ran_out_is_avoided(lab):
    late = lab.own(Server(lambda request: {"code": "DEADLINE_EXCEEDED", "message": "too late"}))
    lab.start_stock()
    lab.start_order(stock_url=f"{late.url},{lab.stock.url}")
    sku = lab.new_sku(10**6)

    def submit():
        return lab.order.call("Submit", **new_order(sku)).code

    wait_for_value(submit, "OK", "a Submit")
    wait_for_value(submit, "DEADLINE_EXCEEDED", "a Submit")
    assert [submit() for _ in range(10)] == ["OK"] * 10


def test_a_replica_without_its_database_is_avoided_until_it_has_it_again(lab):
    database = lab.own(Proxy(lab.stock_db))
    lab.start_stock()
    broken = Monitored(lab, "stock", stock_listen=(url := lab.spare_url()), stock_db=database.url)
    broken.wait_until_ready()
    both = f"{url},{lab.stock.url}"
    lab.start_order(stock_url=both)
    sku = lab.new_sku(10**6)
    database.go_down()
    broken.wait_until_unready()
    for _ in range(6):
        Cli(lab, stock_url=both).run("stock", "get", sku)

    def submit_and_count(**labels):
        lab.order.call("Submit", **new_order(sku))
        return broken.value("lockstock_calls_total", **labels) or 0

    # Six probes outlast two pauses that are not renewed.
    lock = f"{STOCK_SERVICE}/Lock"
    probes = submit_and_count(method=HEALTH_CHECK)
    wait_until(lambda: submit_and_count(method=HEALTH_CHECK) >= probes + 6, "the probes")
    assert submit_and_count(method=lock) <= 1
    database.heal()
    wait_until(lambda: submit_and_count(method=lock, code="OK"), "a Lock to reach it")
