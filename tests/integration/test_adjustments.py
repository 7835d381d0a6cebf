"""Adjust: receipts, returns and write-offs."""

from collections import Counter

import pytest

from checks import HOUR_MS, ago
from checks import plain_level
from support.shop import unique


def test_a_receipt_creates_its_level(shop):
    sku = unique("sku")
    assert shop.adjust(sku, 5, warehouse="north").ok() == plain_level(sku, 5, "north")
    assert shop.level(sku, "north") == (5, 0)


def test_a_write_off_stops_at_zero(shop):
    sku = shop.new_sku(5)
    assert shop.adjust(sku, -6).outcome == "BELOW_ZERO"
    assert shop.level(sku) == (5, 0)
    assert shop.adjust(sku, -5).ok()["on_hand"] == 0


def test_a_refused_write_off_creates_no_level_and_spends_no_change_id(shop):
    request = {"change_id": unique("adjust"), "sku": unique("sku"), "delta": -1}
    assert shop.stock.call("Adjust", **request).outcome == "BELOW_ZERO"
    assert shop.stock.ok("Get", skus=[request["sku"]])["levels"] == []
    shop.adjust(request["sku"], 3).ok()
    assert shop.stock.ok("Adjust", **request)["on_hand"] == 2


def test_locked_goods_can_be_written_off(shop):
    sku = shop.new_sku(5)
    shop.submit(sku, 5)
    assert shop.adjust(sku, -2).ok()["available"] == -2


def test_write_offs_at_once_never_pass_zero(shop):
    sku = shop.new_sku(7)
    requests = [{"change_id": unique("adjust"), "sku": sku, "delta": -1} for _ in range(20)]
    replies = shop.stock.call_all("Adjust", requests)
    assert Counter(reply.outcome for reply in replies) == {"OK": 7, "BELOW_ZERO": 13}
    assert shop.level(sku) == (0, 0)


def test_a_repeat_moves_nothing_even_when_the_first_emptied_the_shelf(shop):
    sku = shop.new_sku(5)
    request = {"change_id": unique("adjust"), "sku": sku, "delta": -5}
    replies = shop.stock.call_all("Adjust", [request] * 10)
    assert [reply.ok()["on_hand"] for reply in replies] == [0] * 10
    assert len(shop.history(sku)) == 2


@pytest.mark.parametrize("field", ["sku", "warehouse", "delta", "reason", "happened_at_ms"])
def test_the_same_change_id_with_other_content_already_exists(shop, field):
    sku = shop.new_sku(5)
    request = {"change_id": unique("adjust"), "sku": sku, "delta": 1, "reason": "return"}
    other = {"sku": unique("sku"), "warehouse": "north", "delta": 2, "reason": "receipt",
             "happened_at_ms": ago(HOUR_MS)}
    shop.stock.ok("Adjust", **request)
    assert shop.stock.call("Adjust", **request | {field: other[field]}).code == "ALREADY_EXISTS"
    levels = shop.stock.ok("Get", skus=[sku, other["sku"]])["levels"]
    assert [level["on_hand"] for level in levels] == [6]


def test_counts_and_adjustments_share_their_change_ids(shop):
    sku, change_id = unique("sku"), unique("change")
    shop.stock.ok("Count", change_id=change_id, counts=[{"sku": sku, "on_hand": 5}])
    assert shop.stock.call("Adjust", change_id=change_id, sku=sku, delta=5).code == "ALREADY_EXISTS"
    assert shop.level(sku) == (5, 0)
