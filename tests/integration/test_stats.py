"""Stats: the order rate, and whether the background work keeps up."""

from support.database import database_name
from support.proxy import Proxy
from support.shop import unique
from support.waiting import wait_for_value, wait_until

EMPTY = {"depth": 0, "age_ms": 0}


def test_the_rate_counts_the_orders_saved_in_the_last_minute(lab):
    lab.start_all()
    sku = lab.new_sku(10)
    old, cancelled, _ = (lab.submit(sku) for _ in range(3))
    lab.order.ok("Cancel", order_id=cancelled)
    lab.order.ok("Cancel", order_id=unique("never-saved"))
    lab.database.query(f"UPDATE {database_name(lab.order_db)}.orders"
                       " SET created_at_ms = created_at_ms - 61000 WHERE order_id = %s", old)
    wait_for_value(lambda: lab.order.ok("Stats"),
                   {"orders_per_minute": 2, "expiry_lag_ms": 0, "outbox": EMPTY, "stock_fault": "",
                    "clock_offset_ms": 0, "journal_lag_ms": 0,
                    "database_cluster": {"nodes": 0, "spare_nodes": 0, "fault": ""},
                    "recovery": ""}, "the stats")


def test_a_missing_worker_and_a_parked_message_show(lab):
    def queues():
        stats = lab.stock.ok("Stats")
        return stats["waiting_messages"], stats["workers"], stats["parked_messages"]

    lab.start_stock()
    lab.start_order()
    lab.broker.publish(b"not msgpack")
    wait_for_value(queues, (1, 0, 0), "the queues without a worker")
    lab.start_worker()
    wait_for_value(queues, (0, 1, 1), "the queues with one")


def test_without_the_broker_the_outbox_is_seen_to_grow(lab):
    broker = lab.own(Proxy(lab.amqp_url))
    broker.go_down()
    lab.start_stock(amqp_url=broker.url)
    lab.new_sku(1)
    wait_until(lambda: lab.stock.ok("Stats")["outbox"]["age_ms"] > 0, "an entry to age")
    stats = lab.stock.ok("Stats")
    assert (stats["is_broker_reachable"], stats["outbox"]["depth"]) == (False, 1)
    broker.heal()
    wait_for_value(lambda: lab.stock.ok("Stats")["outbox"], EMPTY, "the outbox")
