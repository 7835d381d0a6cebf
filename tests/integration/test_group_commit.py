"""Requests that wait at the same moment share a transaction, a Lock call and a message."""

from collections import Counter

from support.broker import ORDER_EXCHANGE, STOCK_EXCHANGE
from support.rpc_proxy import RpcProxy
from support.shop import line, new_order, unique
from support.sql_proxy import SqlProxy
from support.waiting import wait_until

CALLS = 200
FEW = CALLS // 4
# With every round trip this slow, requests pile up behind a batch on any machine.
LATENCY_S = 0.02


def orders_for(sku, tag):
    return [new_order(sku, order_id=f"{tag}-{n}") for n in range(CALLS)]


def test_submits_share_commits_lock_calls_and_messages(lab):
    order_db, to_stock = lab.own(SqlProxy(lab.order_db)), lab.own(RpcProxy(lab.stock.url))
    lab.start_stock()
    lab.start_order(order_db=order_db.url, stock_url=to_stock.url)
    inboxes = [lab.broker.tap(ORDER_EXCHANGE), lab.broker.tap(STOCK_EXCHANGE, "stock.locked")]
    sku, tag = lab.new_sku(CALLS), unique("batch")
    order_db.delay_s = to_stock.delay_s = LATENCY_S

    orders = orders_for(sku, tag)
    replies = lab.order.call_all("Submit", orders)
    assert [reply.ok()["order_id"] for reply in replies] == [each["order_id"] for each in orders]
    assert 0 < order_db.commits(tag) <= FEW
    assert 0 < len(to_stock.requests("Lock", tag)) <= FEW
    for inbox in inboxes:
        wait_until(lambda: sum(each.data.count(tag.encode()) for each in inbox.messages()) >= CALLS,
                   "every order to be announced")
        assert len(inbox.messages(tag)) <= FEW


def test_resolves_share_commits(lab):
    database, tag = lab.own(SqlProxy(lab.order_db)), unique("batch")
    lab.start_order(order_db=database.url)
    database.delay_s = LATENCY_S
    ids = [f"{tag}-{n}" for n in range(CALLS)]
    replies = lab.order.call_all("Resolve", [{"order_ids": [each]} for each in ids])
    assert [reply.ok()["results"][0]["order_id"] for reply in replies] == ids
    assert 0 < database.commits(tag) <= FEW


def test_locks_and_settles_share_commits(lab):
    database, tag = lab.own(SqlProxy(lab.stock_db)), unique("batch")
    lab.start_stock(stock_db=database.url)
    sku = lab.new_sku(CALLS)
    database.delay_s = LATENCY_S
    locks = orders_for(sku, tag)
    settles = [{"order_id": each["order_id"], "verdict": "RELEASE"} for each in locks]
    for method, orders, outcome in (("Lock", locks, "HELD"), ("Settle", settles, "SETTLED")):
        before = database.commits(tag)
        replies = lab.stock.call_all(method, [{"orders": [each]} for each in orders])
        results = [reply.ok()["results"][0] for reply in replies]
        assert [(result["order_id"], result["outcome"]) for result in results] == [
            (each["order_id"], outcome) for each in orders]
        assert 0 < database.commits(tag) - before <= FEW
    assert lab.level(sku) == (CALLS, 0)


def test_each_submit_of_a_batch_gets_its_own_answer(shop):
    sku, empty = shop.new_sku(1000), shop.new_sku(0)
    taken, aborted = shop.submit(sku), unique("order")
    shop.order.ok("Cancel", order_id=aborted)
    cases = [case for _ in range(20) for case in (
        (new_order(sku), "OK"),
        (new_order(empty), "OUT_OF_STOCK"),
        (new_order(unique("sku")), "UNKNOWN_SKU"),
        (new_order(sku, 0), "INVALID_ARGUMENT"),
        (new_order(sku, order_id=taken), "OK"),
        (new_order(sku, 2, order_id=taken), "ALREADY_EXISTS"),
        (new_order(sku, order_id=aborted), "ABORTED"),
    )]
    replies = shop.order.call_all("Submit", [order for order, _ in cases])
    assert [reply.outcome for reply in replies] == [outcome for _, outcome in cases]
    assert shop.level(sku) == (1000, 21)


def test_orders_too_big_to_share_one_message_are_split_into_batches(shop):
    sku = unique("sku").ljust(128, "x")
    shop.count(sku, 10**6)
    # About 300 KiB each, and 9 MiB together.
    orders = [new_order(sku, lines=[line(sku)] * 2000, customer_id=sku[:64]) for _ in range(30)]
    assert Counter(reply.code for reply in shop.order.call_all("Submit", orders)) == {"OK": 30}
    assert shop.level(sku) == (10**6, 60_000)
    assert len(shop.order.rows("List", "orders", customer_id=sku[:64], page_size=1000)) == 30
