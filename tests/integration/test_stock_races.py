"""Limits, transfers and removals that meet on two stock replicas."""

import random
from collections import Counter

import pytest

from checks import assert_sells, assert_short, assert_verified, pick, plain_level
from support.races import at_once, race
from support.sale import Sale
from support.shop import Shop, line, new_order, unique
from support.sql_proxy import SqlProxy


class Pair(Shop):
    """Two order replicas, each with a stock replica. A test can stop the second's commits."""

    def start_all(self):
        super().start_all()
        self.slow_database = self.own(SqlProxy(self.stock_db))
        self.stocks = [self.stock, self.add_stock_replica(stock_db=self.slow_database.url)]
        self.orders = [self.order, self.add_order_replica(stock_url=self.stocks[1].url)]

    def race(self, mentioning, first, second):
        """Each is a method and a body. The second comes while the first is about to commit."""
        def start(replica, method, body):
            clients = self.orders if method in ("Submit", "Amend", "Pay") else self.stocks
            return clients[replica].start(method, **body)

        return race(self, self.slow_database, mentioning,
                    lambda: start(1, *first), lambda: start(0, *second))


@pytest.fixture
def pair(shared_shop):
    yield from shared_shop.lend(Pair)


def write(method, **body):
    return method, {"change_id": unique("change"), **body}


def van(source, destination, *lines):
    return write("Transfer", source=source, destination=destination, lines=lines)


def submit(sku, quantity=1, **fields):
    return "Submit", new_order(sku, quantity, **fields)


def all_at_once(clients, writes):
    calls = [clients[n % 2].start(method, **body) for n, (method, body) in enumerate(writes)]
    return [call.reply() for call in calls]


def outcomes(replies):
    return [reply.outcome for reply in replies]


def test_one_customers_submits_amends_and_revivals_stop_at_the_limit(pair):
    sku, other = pair.new_sku(100), pair.new_sku(100)
    pair.count(sku, 100, "york")
    expired = [Sale(pair, line(sku), customer_id="ann", pay_window_ms=100) for _ in range(10)]
    live = [Sale(pair, line(other), customer_id="ann") for _ in range(10)]
    pair.wait_for_level(sku, on_hand=100, locked=0)
    pair.set_limit(sku, 7)
    tries = [*(("Pay", {"order_id": each.id, "payment_id": "p", "revive": True})
               for each in expired),
             *(write("Amend", order_id=each.id, add=[line(sku)]) for each in live),
             *(submit(sku, customer_id="ann", warehouses=[name]) for name in ("main", "york") * 5)]
    random.Random(1).shuffle(tries)
    replies = all_at_once(pair.orders, tries)
    assert outcomes(replies).count("OK") == 7
    for (method, _), reply in zip(tries, replies):
        assert reply.outcome in ("OK", "ORDER_EXPIRED" if method == "Pay" else "LIMIT_REACHED")
    assert pair.level(sku)[1] + pair.level(sku, "york")[1] == 7

    ids = [reply.body["order_id"] for reply in replies if reply.code == "OK"]
    at_once(pair.orders, "Cancel", [{"order_id": each} for each in ids])
    for order_id in ids:
        pair.wait_for_reservation(order_id, "RELEASED")
    assert_sells(pair, sku, 7, customer_id="ann")


@pytest.mark.parametrize("second", ["Submit", "Amend", "Pay"])
def test_a_second_purchase_sees_the_first_though_it_is_from_another_warehouse(pair, second):
    sku = pair.new_sku(5)
    pair.count(sku, 5, "york")
    from_york = {"customer_id": "ann", "warehouses": ["york"]}
    if second == "Submit":
        rival = submit(sku, **from_york)
    elif second == "Amend":
        sale = Sale(pair, line(pair.new_sku(1, warehouse="york")), **from_york)
        rival = write("Amend", order_id=sale.id, add=[line(sku)])
    else:
        sale = Sale.expired(pair, line(sku), **from_york)
        sale.wait_for_stock()
        rival = "Pay", {"order_id": sale.id, "payment_id": "p", "revive": True}
    pair.set_limit(sku, 1)
    first, late = pair.race(sku, submit(sku, customer_id="ann", warehouses=["main"]), rival)
    first.ok()
    assert_short(late, "ORDER_EXPIRED" if second == "Pay" else "LIMIT_REACHED", sku, 1, 0)


@pytest.mark.parametrize("earlier", [None, 0, 5], ids=["first", "after a lifted one", "lower"])
def test_a_submit_that_meets_a_new_limit_goes_by_it(pair, earlier):
    sku = pair.new_sku(10)
    if earlier is not None:
        pair.set_limit(sku, 9)
        pair.set_limit(sku, earlier)
    replies = pair.race(sku, write("SetLimit", sku=sku, per_customer=1),
                        submit(sku, 2, customer_id="ann"))
    assert outcomes(replies) == ["OK", "LIMIT_REACHED"]


def test_limits_that_come_and_go_among_submits_leave_a_true_count(pair):
    sku = pair.new_sku(1000)
    submits, changes = [], []
    for n, per_customer in enumerate((2, 0, 3, 5, 0, 4) * 2):
        changes.append(pair.stocks[n % 2].start(
            "SetLimit", change_id=unique("limit"), sku=sku, per_customer=per_customer))
        submits += [client.start("Submit", **new_order(sku, customer_id="ann"))
                    for client in pair.orders * 3]
        changes[-1].reply().ok()
    replies = [call.reply() for call in submits]
    assert set(outcomes(replies)) <= {"OK", "LIMIT_REACHED"}
    pair.set_limit(sku, 100)
    assert 100 - 4 <= pair.sellable(sku, customer_id="ann")

    pair.submit(sku, 10, customer_id="ann")
    at_once(pair.orders, "Cancel",
            [{"order_id": reply.body["order_id"]} for reply in replies if reply.code == "OK"])
    pair.wait_for_level(sku, on_hand=1000, locked=10)
    assert_sells(pair, sku, 90, customer_id="ann")


def test_of_a_transfer_and_a_submit_for_the_same_units_the_first_gets_them(pair):
    sold, moved = pair.new_sku(5), pair.new_sku(5)
    replies = pair.race(sold, submit(sold, 5), van("main", "york", line(sold, 5)))
    assert outcomes(replies) == ["OK", "NOT_AVAILABLE"]
    replies = pair.race(moved, van("main", "york", line(moved, 5)),
                        submit(moved, 5, warehouses=["main"]))
    assert outcomes(replies) == ["OK", "OUT_OF_STOCK"]


@pytest.mark.parametrize("source, destination", [("main", "york"), ("york", "main")])
def test_a_submit_finds_goods_that_are_moving_to_a_new_level(pair, source, destination):
    sku = pair.new_sku(5, warehouse=source)
    replies = pair.race(sku, van(source, destination, line(sku, 5)), submit(sku, 5))
    assert outcomes(replies) == ["OK", "OK"]
    assert pair.level(sku, destination) == (5, 5)


def test_transfers_among_submits_sell_each_unit_once(pair):
    sku = pair.new_sku(30)
    pair.count(sku, 0, "york")
    submits, transfers = [], []
    for n in range(40):
        sides = ("main", "york") if n % 3 else ("york", "main")
        transfers.append(pair.stocks[n % 2].start("Transfer", **van(*sides, line(sku, 2))[1]))
        submits.append(pair.orders[n // 2 % 2].start("Submit", **new_order(sku)))
    assert {call.reply().outcome for call in transfers} <= {"OK", "NOT_AVAILABLE"}
    assert Counter(call.reply().outcome for call in submits) == {"OK": 30, "OUT_OF_STOCK": 10}
    main, york = pair.level(sku), pair.level(sku, "york")
    assert main[0] == main[1] == 30 - york[0] == 30 - york[1]
    assert_verified(pair)


@pytest.mark.parametrize("size", [6, 1200])
def test_transfers_of_many_skus_in_opposite_directions_never_deadlock(pair, size):
    skus, shuffled = [unique("sku") for _ in range(size)], random.Random(size).sample
    pair.write("Count", counts=[{"sku": sku, "warehouse": warehouse, "on_hand": 100}
                                for sku in skus for warehouse in ("leeds", "york")]).ok()
    deadlocks = pair.database.deadlocks()
    there_and_back = [("leeds", "york"), ("york", "leeds"), ("york", "leeds"), ("leeds", "york")]
    transfers = [van(*sides, *map(line, shuffled(skus, size)))
                 for sides in there_and_back * (15 if size < 100 else 1)]
    assert set(outcomes(all_at_once(pair.stocks, transfers))) == {"OK"}
    assert pair.database.deadlocks() == deadlocks
    assert {level["on_hand"] for level in pair.stock.ok("Get", skus=skus[:1000])["levels"]} == {100}


def test_several_who_create_one_level_and_warehouse_lose_nothing(pair):
    for _ in range(4):
        sku, new = pair.new_sku(100), unique("new")
        writes = [write("Receive", warehouse=new, lines=[line(sku, 1)]),
                  write("Receive", warehouse=new, lines=[line(sku, 2)]),
                  van("main", new, line(sku, 4)),
                  write("Adjust", sku=sku, warehouse=new, delta=8),
                  write("SetRules", rules=[{"sku": sku, "warehouse": new, "keep_back": 3}]),
                  write("SetRules", rules=[{"sku": sku, "warehouse": new, "low_at": 5}]),
                  write("SetWarehouse", warehouse=new, priority=2),
                  write("SetWarehouse", warehouse=new, not_for_sale=True),
                  write("SetLimit", sku=sku, per_customer=6),
                  write("SetLimit", sku=sku, per_customer=6)]
        # Each goes to both replicas, as a caller's retry may.
        twice = [each for each in writes for _ in range(2)]
        assert set(outcomes(all_at_once(pair.stocks, twice))) == {"OK"}
        assert pair.levels(sku)[new] == plain_level(sku, 15, new, keep_back=3, low_at=5, sellable=0)
        assert pick(pair.warehouses()[new], "priority", "not_for_sale") == (2, True)
        assert pick(pair.availability(sku), "sellable", "per_customer") == (96, 6)
    assert_verified(pair)


def test_of_several_who_create_twin_warehouses_one_spelling_wins(pair):
    creators = [
        lambda sku, name: write("Receive", warehouse=name, lines=[line(sku)]),
        lambda sku, name: van("main", name, line(sku)),
        lambda sku, name: write("Adjust", sku=sku, warehouse=name, delta=1),
        lambda sku, name: write("Count", counts=[{"sku": sku, "warehouse": name, "on_hand": 1}]),
        lambda sku, name: write("SetRules", rules=[{"sku": sku, "warehouse": name}]),
        lambda sku, name: write("SetWarehouse", warehouse=name)]
    for seed in range(4):
        tag = unique("w")
        names = [f"{tag} {name}" for name in ("north yard", "North Yard", "north-yard")]
        tries = [(name, create(pair.new_sku(1), name)) for name in names for create in creators]
        random.Random(seed).shuffle(tries)
        replies = all_at_once(pair.stocks, [each for _, each in tries])
        (winner,) = set(names) & set(pair.warehouses())
        assert outcomes(replies) == ["OK" if name == winner else "SIMILAR_WAREHOUSE"
                                     for name, _ in tries]


def test_a_removal_that_meets_a_receipt_loses_no_goods(pair):
    warehouse = unique("pop-up")
    sku = pair.new_sku(0, warehouse=warehouse)

    def removal():
        return write("Remove", levels=[{"sku": sku, "warehouse": warehouse}])

    def receipt():
        return write("Receive", warehouse=warehouse, lines=[line(sku, 3)])

    assert outcomes(pair.race(sku, removal(), receipt())) == ["OK", "OK"]
    assert pair.level(sku, warehouse) == (3, 0) and warehouse in pair.warehouses()
    pair.count(sku, 0, warehouse)
    assert outcomes(pair.race(sku, receipt(), removal())) == ["OK", "NOT_EMPTY"]
    assert pair.level(sku, warehouse) == (3, 0)
    assert_verified(pair)


def test_a_removal_that_meets_a_pre_order_loses_no_hold(pair):
    sold, removed = unique("sku"), unique("sku")
    for sku in (sold, removed):
        pair.set_rules(sku, incoming=1)
    replies = pair.race(sold, submit(sold), write("Remove", levels=[{"sku": sold}]))
    assert outcomes(replies) == ["OK", "NOT_EMPTY"]
    replies = pair.race(removed, write("Remove", levels=[{"sku": removed}]), submit(removed))
    assert outcomes(replies) == ["OK", "UNKNOWN_SKU"]
