"""Writes to as many levels as a request may name, with the longest names and the largest numbers.

Their replies must fit a message, or the caller would never learn what was stored.
"""

import pytest

from checks import BILLION, MIB, RULES, assert_invalid, pick
from support.shop import line, unique

pytestmark = pytest.mark.capped

MOST = 10_000
NEARLY_FULL = 2**53 - 1 - BILLION


def longest_skus(count):
    prefix = unique("sku")
    return [f"{prefix}-{n:05}".ljust(128, "x") for n in range(count)]


def longest_warehouse(letter):
    return unique(letter).ljust(64, "x")


def keys(skus, warehouse, **fields):
    return [{"sku": sku, "warehouse": warehouse, **fields} for sku in skus]


@pytest.mark.parametrize("method, field, most, item, fields", [
    ("Count", "counts", MOST, {"on_hand": 1}, {}),
    ("Receive", "lines", MOST, {"quantity": 1}, {}),
    ("Transfer", "lines", MOST // 2, {"quantity": 1}, {"destination": "york"}),
    ("SetRules", "rules", MOST, {"incoming": 1}, {}),
    ("Remove", "levels", MOST, {}, {}),
], ids=["Count", "Receive", "Transfer", "SetRules", "Remove"])
def test_none_and_one_too_many_are_refused(shop, method, field, most, item, fields):
    skus = longest_skus(most + 1)
    assert_invalid(shop.write(method, **fields), field)
    items = [{"sku": sku, **item} for sku in skus]
    assert_invalid(shop.write(method, **{field: items}, **fields), field, str(most))
    assert shop.levels(skus[0]) == {}


def test_the_fullest_levels_are_counted_ruled_received_and_removed(shop):
    skus, warehouse = longest_skus(MOST), longest_warehouse("w")
    count = {"change_id": unique("count"), "counts": keys(skus, warehouse, on_hand=NEARLY_FULL)}
    assert [each["level"]["sku"] for each in shop.stock.ok("Count", **count)["results"]] == skus

    rules = keys(skus, warehouse, **dict.fromkeys(RULES, BILLION))
    ruled = shop.write("SetRules", rules=rules).ok()["levels"]
    assert [pick(level, "sku", *RULES) for level in ruled] == [(sku, *[BILLION] * 4)
                                                               for sku in skus]
    for request in (count, {"counts": count["counts"], "dry_run": True}):
        results = shop.stock.ok("Count", **request)["results"]
        assert [pick(each["level"], "sku", "incoming") for each in results] == [
            (sku, BILLION) for sku in skus]

    note = {"warehouse": warehouse, "lines": [line(sku) for sku in skus]}
    longest_reason = "r" * (4 * MIB // MOST)
    assert_invalid(shop.write("Receive", **note, reason=longest_reason + "r"), "reason",
                   str(len(longest_reason)))
    received = shop.write("Receive", **note, reason=longest_reason).ok()["levels"]
    assert [pick(level, "on_hand", "incoming") for level in received] == [
        (NEARLY_FULL + 1, BILLION - 1)] * MOST

    refusal = shop.write("Remove", levels=keys(skus, warehouse))
    assert (refusal.outcome, refusal.details["levels"]) == ("NOT_EMPTY", received)
    shop.write("Count", counts=keys(skus, warehouse, on_hand=0)).ok()
    assert shop.write("Remove", levels=keys(skus, warehouse)).ok()["levels"] == []
    assert shop.stock.rows("List", "levels", prefix=skus[0].rpartition("-")[0]) == []
    assert warehouse not in shop.warehouses()


def test_the_largest_transfer_is_refused_for_each_sku_and_then_moves_them_all(shop):
    skus, source, destination = longest_skus(MOST // 2), *map(longest_warehouse, "ab")
    van = {"source": source, "destination": destination,
           "lines": [line(sku, BILLION) for sku in skus]}
    refusal = shop.write("Transfer", **van)
    assert refusal.outcome == "NOT_AVAILABLE"
    assert [each["sku"] for each in refusal.details["shortages"]] == skus

    shop.write("Count", counts=keys(skus, source, on_hand=NEARLY_FULL)).ok()
    longest_reason = "r" * (2 * MIB // len(skus))
    assert_invalid(shop.write("Transfer", **van, reason=longest_reason + "r"), "reason",
                   str(len(longest_reason)))
    levels = shop.write("Transfer", **van, reason=longest_reason).ok()["levels"]
    assert [level["on_hand"] for level in levels] == [NEARLY_FULL - BILLION, BILLION] * len(skus)
