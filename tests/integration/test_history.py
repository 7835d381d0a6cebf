"""History: each movement of a SKU, with its cause and the balance after it."""

from checks import HOUR_MS, ago, pick
from support.shop import unique
from support.waiting import now_ms


def test_each_kind_of_movement_names_its_cause(shop):
    sku, count_id, adjust_id = unique("sku"), unique("count"), unique("adjust")
    start, began = ago(HOUR_MS), now_ms()
    shop.stock.ok("Count", change_id=count_id, counted_at_ms=start,
                  counts=[{"sku": sku, "on_hand": 10}])
    shop.stock.ok("Adjust", change_id=adjust_id, sku=sku, delta=-1, reason="dropped",
                  happened_at_ms=start + 1)
    order_id = shop.sell(sku, 3, locked_at_ms=start, shipped_at_ms=start + 2)

    movements = shop.history(sku)
    for movement in movements:
        assert began <= movement.pop("recorded_at_ms") <= now_ms()
    blank = {"sku": sku, "warehouse": "main", "order_id": "", "change_id": "", "reason": "",
             "counterpart": "", "actor": ""}
    assert movements == [
        blank | {"kind": "DEDUCTION", "quantity": -3, "delta": -3, "on_hand": 6,
                 "order_id": order_id, "happened_at_ms": start + 2},
        blank | {"kind": "ADJUSTMENT", "quantity": -1, "delta": -1, "on_hand": 9,
                 "change_id": adjust_id, "reason": "dropped", "happened_at_ms": start + 1},
        blank | {"kind": "COUNT", "quantity": 10, "delta": 10, "on_hand": 10,
                 "change_id": count_id, "happened_at_ms": start},
    ]


def test_receipts_transfers_rules_limits_and_removals_name_their_cause_too(shop):
    sku, start = unique("sku"), ago(HOUR_MS)
    ids = [unique("change") for _ in range(5)]
    shop.receive(sku, 5, change_id=ids[0], reason="note 17", happened_at_ms=start).ok()
    shop.transfer(sku, 5, "main", "york", change_id=ids[1], reason="van",
                  happened_at_ms=start + 1).ok()
    shop.write("SetRules", change_id=ids[2],
               rules=[{"sku": sku, "warehouse": "york", "keep_back": 2}]).ok()
    shop.write("SetLimit", change_id=ids[3], sku=sku, per_customer=3).ok()
    shop.write("Remove", change_id=ids[4], levels=[{"sku": sku}]).ok()

    movements = shop.history(sku)[::-1]
    assert [pick(each, "kind", "warehouse", "counterpart", "quantity", "delta", "on_hand",
                 "change_id") for each in movements] == [
        ("RECEIPT", "main", "", 5, 5, 5, ids[0]),
        ("TRANSFER", "main", "york", -5, -5, 0, ids[1]),
        ("TRANSFER", "york", "main", 5, 5, 5, ids[1]),
        ("RULES", "york", "", 0, 0, 5, ids[2]),
        ("LIMIT", "", "", 0, 0, 0, ids[3]),
        ("REMOVAL", "main", "", 0, 0, 0, ids[4])]
    assert [pick(each, "reason", "happened_at_ms") for each in movements[:5]] == [
        ("note 17", start), ("van", start + 1), ("van", start + 1),
        ("keep_back 0 to 2", movements[3]["recorded_at_ms"]),
        ("per_customer 0 to 3", movements[4]["recorded_at_ms"])]


def test_a_movement_that_a_count_had_seen_is_listed_with_no_effect(shop):
    sku = shop.new_sku(10)
    shop.adjust(sku, 4, happened_at_ms=ago(HOUR_MS)).ok()
    shop.sell(sku, 3, locked_at_ms=ago(3 * HOUR_MS), shipped_at_ms=ago(2 * HOUR_MS))
    assert [(each["quantity"], each["delta"], each["on_hand"]) for each in shop.history(sku)] == [
        (-3, 0, 10), (4, 0, 10), (10, 10, 10)]


def test_locks_and_releases_are_not_movements(shop):
    sku = shop.new_sku(10)
    shop.settle(shop.orphan(sku, 3), "RELEASE")
    assert [movement["kind"] for movement in shop.history(sku)] == ["COUNT"]


def test_each_warehouse_has_its_own_balance(shop):
    sku = shop.new_sku(2, warehouse="east")
    shop.count(sku, 5, "west")
    shop.sell(sku, 6)
    deductions = shop.history(sku)[:2]
    assert {(each["warehouse"], each["delta"], each["on_hand"]) for each in deductions} == {
        ("east", -2, 0), ("west", -4, 1)}


def test_deductions_in_one_batch_each_have_their_own_balance(shop):
    sku = shop.new_sku(10)
    ids = [shop.orphan(sku, 2) for _ in range(3)]
    shop.stock.ok("Settle", orders=[
        {"order_id": each, "verdict": "DEDUCT", "shipped_at_ms": now_ms()} for each in ids])
    assert [movement["on_hand"] for movement in shop.history(sku)] == [4, 6, 8, 10]


def test_an_unknown_sku_has_no_history(shop):
    assert shop.stock.ok("History", sku=unique("sku")) == {"movements": [], "next_page_token": ""}
