"""Count: `on_hand` is the latest count plus the movements dated from then on."""

import itertools

import pytest

from checks import HOUR_MS, MINUTE_MS, ago, assert_invalid, plain_level
from support.shop import new_order, unique


@pytest.fixture
def two_am():
    return ago(HOUR_MS)


@pytest.fixture
def sku(shop, two_am):
    """Counted as 20 long before anything that a test does."""
    return shop.new_sku(20, counted_at_ms=two_am - HOUR_MS)


def summary(result):
    return result["outcome"], result["previous_on_hand"], result["level"]["on_hand"]


def test_a_count_creates_a_level_in_the_main_warehouse(shop, two_am):
    sku = unique("sku")
    reply = shop.stock.ok("Count", change_id=unique("count"), counted_at_ms=two_am,
                          counts=[{"sku": sku, "on_hand": 5}])
    level = plain_level(sku, 5, counted_at_ms=two_am)
    assert reply["results"] == [{"outcome": "CREATED", "level": level, "previous_on_hand": 0}]
    assert shop.stock.ok("Get", skus=[sku])["levels"] == [level]


def test_a_late_count_keeps_the_shipment_that_followed_it(shop, sku, two_am):
    shop.sell(sku, 2, locked_at_ms=two_am - HOUR_MS, shipped_at_ms=two_am + 5 * MINUTE_MS)
    assert summary(shop.count(sku, 10, counted_at_ms=two_am)) == ("APPLIED", 18, 8)
    assert shop.level(sku) == (8, 0)


def test_a_late_shipment_is_not_taken_from_the_count_that_followed_it(shop, sku, two_am):
    order_id = shop.submit(sku, 2)
    shop.backdate_lock(order_id, two_am - HOUR_MS)
    shop.pay(order_id).ok()
    shop.count(sku, 8, counted_at_ms=two_am)
    assert shop.level(sku) == (8, 2)
    shop.order.ok("Ship", order_id=order_id, shipped_at_ms=two_am - 5 * MINUTE_MS)
    shop.wait_for_reservation(order_id, "DEDUCTED")
    assert shop.level(sku) == (8, 0)


@pytest.mark.parametrize("count_arrives_first", [True, False])
@pytest.mark.parametrize("offset_ms, on_hand", [(-1, 10), (0, 8), (1, 8)])
@pytest.mark.parametrize("kind", ["shipment", "write-off"])
def test_a_movement_at_the_moment_of_a_count_follows_it(
        shop, sku, two_am, kind, offset_ms, on_hand, count_arrives_first):
    if count_arrives_first:
        shop.count(sku, 10, counted_at_ms=two_am)
    if kind == "shipment":
        shop.sell(sku, 2, locked_at_ms=two_am - HOUR_MS, shipped_at_ms=two_am + offset_ms)
    else:
        shop.adjust(sku, -2, happened_at_ms=two_am + offset_ms).ok()
    if not count_arrives_first:
        shop.count(sku, 10, counted_at_ms=two_am)
    assert shop.level(sku) == (on_hand, 0)


def test_the_order_of_arrival_never_changes_the_result(shop, two_am):
    facts = [
        lambda sku: shop.count(sku, 50, counted_at_ms=two_am),
        lambda sku: shop.adjust(sku, 7, happened_at_ms=two_am + 1000).ok(),
        lambda sku: shop.count(sku, 30, counted_at_ms=two_am + 2000),
        lambda sku: shop.sell(sku, 4, shipped_at_ms=two_am + 3000),
    ]
    for arrivals in itertools.permutations(facts):
        sku = shop.new_sku(20, counted_at_ms=two_am - HOUR_MS)
        for fact in arrivals:
            fact(sku)
        assert shop.level(sku) == (26, 0), [facts.index(fact) for fact in arrivals]
        assert sum(movement["delta"] for movement in shop.history(sku)) == 26


def test_an_older_count_is_ignored_and_of_equal_times_the_later_arrival_wins(shop, sku, two_am):
    shop.count(sku, 10, counted_at_ms=two_am)
    assert summary(shop.count(sku, 99, counted_at_ms=two_am - 1)) == ("STALE", 10, 10)
    assert summary(shop.count(sku, 12, counted_at_ms=two_am)) == ("APPLIED", 10, 12)
    assert shop.level(sku) == (12, 0)


def test_a_count_below_locked_is_accepted_and_stops_sales(shop, sku):
    order_id = shop.submit(sku, 5)
    assert shop.count(sku, 3)["level"]["available"] == -2
    refusal = shop.order.call("Submit", **new_order(sku))
    assert refusal.details["shortages"] == [{"sku": sku, "requested": 1, "available": 0}]
    shop.order.ok("Cancel", order_id=order_id)
    shop.wait_for_level(sku, on_hand=3, locked=0)


def test_each_row_has_its_own_result_in_the_order_sent(shop, sku, two_am):
    recent, fresh = shop.new_sku(7), unique("sku")
    counts = [{"sku": each, "on_hand": 1} for each in (recent, fresh, sku)]
    reply = shop.stock.ok("Count", change_id=unique("count"), counts=counts, counted_at_ms=two_am)
    assert [result["level"]["sku"] for result in reply["results"]] == [recent, fresh, sku]
    assert [summary(result) for result in reply["results"]] == [
        ("STALE", 7, 7), ("CREATED", 0, 1), ("APPLIED", 20, 1)]


def test_a_repeated_count_does_not_undo_later_movements(shop, sku):
    request = {"change_id": unique("count"), "counts": [{"sku": sku, "on_hand": 10}]}
    shop.stock.ok("Count", **request)
    shop.sell(sku, 2)
    (result,) = shop.stock.ok("Count", **request)["results"]
    assert (result["outcome"], result["level"]["on_hand"]) == ("REPEATED", 8)
    assert len(shop.history(sku)) == 3


def test_the_same_count_many_times_at_once_is_recorded_once(shop):
    sku = unique("sku")
    request = {"change_id": unique("count"), "counts": [{"sku": sku, "on_hand": 10}]}
    replies = shop.stock.call_all("Count", [request] * 10)
    assert sorted(reply.ok()["results"][0]["outcome"] for reply in replies) == [
        "CREATED", *["REPEATED"] * 9]
    assert len(shop.history(sku)) == 1


@pytest.mark.parametrize("change", ["on_hand", "warehouse", "extra row", "time"])
def test_the_same_change_id_with_other_content_already_exists(shop, sku, two_am, change):
    row = {"sku": sku, "on_hand": 10}
    request = {"change_id": unique("count"), "counts": [row], "counted_at_ms": two_am}
    shop.stock.ok("Count", **request)
    levels = shop.stock.ok("Get", skus=[sku])
    reply = shop.stock.call("Count", **request | {
        "on_hand": {"counts": [row | {"on_hand": 11}]},
        "warehouse": {"counts": [row | {"warehouse": "north"}]},
        "extra row": {"counts": [row, row | {"warehouse": "north"}]},
        "time": {"counted_at_ms": two_am + 1},
    }[change])
    assert reply.code == "ALREADY_EXISTS"
    assert shop.stock.ok("Get", skus=[sku]) == levels


def test_two_rows_for_one_level_must_agree(shop, sku):
    rows = [{"sku": sku, "on_hand": 5}, {"sku": sku, "warehouse": "main", "on_hand": 6}]
    assert_invalid(shop.stock.call("Count", change_id=unique("count"), counts=rows), "counts[")
    assert shop.level(sku) == (20, 0)
    rows[1]["on_hand"] = 5
    results = shop.stock.ok("Count", change_id=unique("count"), counts=rows)["results"]
    assert [result["level"]["on_hand"] for result in results] == [5, 5]


def test_a_dry_run_tells_what_the_count_will_do_and_stores_nothing(shop, sku, two_am):
    shop.adjust(sku, -2).ok()
    fresh = unique("sku")
    request = {"counts": [{"sku": each, "on_hand": 10} for each in (sku, fresh)],
               "counted_at_ms": two_am}
    before = shop.stock.ok("Get", skus=[sku, fresh]), shop.history(sku)
    preview = shop.stock.ok("Count", dry_run=True, **request)
    request["change_id"] = unique("count")
    assert shop.stock.ok("Count", dry_run=True, **request) == preview
    assert (shop.stock.ok("Get", skus=[sku, fresh]), shop.history(sku)) == before
    assert [summary(result) for result in preview["results"]] == [
        ("APPLIED", 18, 8), ("CREATED", 0, 10)]
    assert shop.stock.ok("Count", **request) == preview
