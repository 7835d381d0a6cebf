"""A warehouse's name, spelled another way, never becomes a second warehouse."""

import pytest

from support import releases
from support.proxy import Proxy
from support.shop import new_order, unique

TWINS = {
    "case": ("depot", "Depot"),
    "case beyond ASCII": ("Склад", "СКЛАД"),
    "sharp s": ("Straße", "STRASSE"),
    "composed": ("Z\u00fcrich", "Zu\u0308rich"),
    "full width": ("dock 1", "ｄｏｃｋ １"),
    "marks": ("north-yard", "North Yard."),
    "underscore": ("north_yard", "north yard"),
    "spaces": ("north yard", "north  \u00a0yard"),
    "brackets": ("(returns)", "returns"),
}
STRANGERS = [("A/1/12", "A/11/2"), ("depot 1", "depot 2"), ("depot", "depots"), ("東京", "京都")]


def tagged(*names):
    """The same names, made new to a shop that other tests use too."""
    tag = unique("w")
    return [f"{tag} {name}" for name in names]


def count(sku, *warehouses, **fields):
    return {"change_id": unique("count"), **fields,
            "counts": [{"sku": sku, "warehouse": each, "on_hand": 8} for each in warehouses]}


def receipt(sku, warehouse):
    return {"change_id": unique("adjust"), "sku": sku, "warehouse": warehouse, "delta": 8}


def assert_similar(reply, known):
    assert reply.outcome == "SIMILAR_WAREHOUSE", reply
    assert known in reply.message


def warehouses_of(shop, sku):
    return [level["warehouse"] for level in shop.stock.ok("Get", skus=[sku])["levels"]]


def listed(shop, **paging):
    return [each["warehouse"] for each in shop.stock.rows("ListWarehouses", "warehouses", **paging)]


@pytest.mark.parametrize("names", TWINS.values(), ids=TWINS)
def test_no_write_creates_a_twin_for_any_sku(shop, names):
    for known, twin in (tagged(*names), tagged(*reversed(names))):
        stocked, new = shop.new_sku(10, warehouse=known), unique("sku")
        for sku in (stocked, new):
            assert_similar(shop.stock.call("Count", **count(sku, twin)), known)
            assert_similar(shop.stock.call("Count", **count(sku, twin, dry_run=True)), known)
            assert_similar(shop.stock.call("Adjust", **receipt(sku, twin)), known)
            assert_similar(shop.receive(sku, 1, warehouse=twin), known)
            assert_similar(shop.write("SetRules", rules=[{"sku": sku, "warehouse": twin}]), known)
        assert_similar(shop.transfer(stocked, 1, known, twin), known)
        assert_similar(shop.write("SetWarehouse", warehouse=twin, priority=1), known)
        assert (warehouses_of(shop, stocked), warehouses_of(shop, new)) == ([known], [])
        assert shop.order.call("Submit", **new_order(stocked, 11)).outcome == "OUT_OF_STOCK"


@pytest.mark.parametrize("names", STRANGERS, ids=ascii)
def test_names_that_differ_in_their_words_are_two_warehouses(shop, names):
    sku, names = unique("sku"), tagged(*names)
    for name in names:
        shop.stock.ok("Count", **count(sku, name))
    assert set(warehouses_of(shop, sku)) == set(names)


def test_a_warehouse_that_has_only_been_set_is_known(shop):
    known, twin = tagged("damaged", "Damaged")
    shop.set_warehouse(known, not_for_sale=True)
    assert_similar(shop.transfer(shop.new_sku(1), 1, "main", twin), known)


def test_the_default_warehouse_and_one_made_by_a_receipt_are_known_too(shop):
    sku, (known, twin) = unique("sku"), tagged("depot", "DEPOT")
    shop.adjust(sku, 1).ok()
    shop.stock.ok("Adjust", **receipt(sku, known))
    assert_similar(shop.stock.call("Count", **count(sku, "Main")), "main")
    assert_similar(shop.stock.call("Count", **count(sku, twin)), known)


@pytest.mark.parametrize("dry_run", [False, True])
def test_twins_in_one_request_are_refused_and_nothing_of_it_is_stored(shop, dry_run):
    sku, (first, other, second) = unique("sku"), tagged("depot", "annex", "Depot")
    reply = shop.stock.call("Count", **count(sku, first, other, second, dry_run=dry_run))
    assert reply.outcome == "SIMILAR_WAREHOUSE", reply
    assert first in reply.message or second in reply.message
    assert warehouses_of(shop, sku) == []


def test_a_write_that_stores_nothing_claims_no_name(shop):
    sku, (tried, twin, meant) = unique("sku"), tagged("depot", "DEPOT", "Depot")
    shop.stock.ok("Count", **count(sku, tried, dry_run=True))
    assert shop.adjust(sku, -1, warehouse=tried).outcome == "BELOW_ZERO"
    shop.receive(sku, 1, warehouse=tried, dry_run=True).ok()
    assert shop.transfer(sku, 1, "main", tried).outcome == "NOT_AVAILABLE"
    shop.remove(sku, tried).ok()
    assert shop.stock.call("Count", **count(sku, tried, twin)).outcome == "SIMILAR_WAREHOUSE"
    shop.stock.ok("Count", **count(sku, meant))
    assert {tried, twin, meant} & set(listed(shop)) == {meant}


def test_of_replicas_that_race_to_create_twins_one_wins(lab):
    database = lab.own(Proxy(lab.stock_db))
    lab.start_stock(stock_db=database.url)
    replica = lab.add_stock_replica(stock_db=database.url)
    # So slow that both have looked before either commits.
    database.delay_s = 0.01
    for number in range(6):
        names = tagged("depot", "Depot")
        method, write = ("Adjust", receipt) if number % 2 else ("Count", count)
        calls = [lab.stock.start("Count", **count(unique("sku"), names[0])),
                 replica.start(method, **write(unique("sku"), names[1]))]
        replies = {name: call.reply() for name, call in zip(names, calls)}
        winners = [name for name, reply in replies.items() if reply.code == "OK"]
        assert len(winners) == 1, replies
        (loser,) = set(names) - set(winners)
        assert_similar(replies[loser], winners[0])

    (same,) = tagged("annex")
    calls = [each.start("Count", **count(unique("sku"), same)) for each in (lab.stock, replica)]
    assert [call.reply().code for call in calls] == ["OK", "OK"]
    assert len(listed(lab)) == 7


def test_stored_twins_keep_working_and_gain_no_third(lab):
    releases.restore(lab, "0.2.0")
    lab.start_all()
    for sku in ("TWIN", "NEW"):
        lab.stock.ok("Count", **count(sku, "depot", "Depot"))
        for warehouse in ("depot", "Depot"):
            lab.stock.ok("Adjust", **receipt(sku, warehouse))
        order_id = lab.submit(sku, 32, warehouses=["depot", "Depot"])
        lab.order.ok("Cancel", order_id=order_id)
        lab.wait_for_reservation(order_id, "RELEASED")
    assert lab.stock.call("Count", **count("NEW", "DEPOT")).outcome == "SIMILAR_WAREHOUSE"
    assert_similar(lab.stock.call("Adjust", **receipt("NEW", "North Yard")), "north-yard")


def test_warehouses_are_listed_once_each_by_name_a_page_at_a_time(shop):
    names = tagged(*(f"bay {number:03}" for number in range(130)))
    for _ in range(2):
        shop.stock.ok("Count", **count(unique("sku"), *names))
    everything = listed(shop, page_size=1000)
    assert everything == sorted(set(everything), key=str.encode) and set(names) <= set(everything)
    assert listed(shop, page_size=7) == listed(shop) == everything
    assert len(shop.stock.ok("ListWarehouses")["warehouses"]) == 100
