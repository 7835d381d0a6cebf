"""What stock's writes share: one set of `change_id`s, repeats, and dry runs."""

import itertools

import pytest

from checks import HOUR_MS, ago, assert_invalid, stock_unchanged
from support.shop import line, unique
from support.waiting import now_ms

EARLIER = ago(HOUR_MS)
METHODS = ("Receive", "Transfer", "Remove", "SetRules", "SetLimit", "SetWarehouse")


@pytest.fixture
def sku(shop):
    """Has 10 in main, and none in a warehouse of its own name."""
    sku = shop.new_sku(10)
    shop.count(sku, 0, sku)
    return sku


def contents(method, sku):
    """A request, and then changes of it that are other content."""
    new = f"new {sku}"
    move = [{"lines": [line(sku, 3)]}, {"reason": "other"}, {"happened_at_ms": EARLIER}]
    return {
        "Receive": [{"warehouse": new, "lines": [line(sku, 2)]}, {"warehouse": sku}, *move],
        "Transfer": [{"destination": new, "lines": [line(sku, 2)]}, {"destination": sku},
                     {"source": sku}, *move],
        "Remove": [{"levels": [{"sku": sku, "warehouse": sku}]}, {"levels": [{"sku": sku}]}],
        "SetRules": [{"rules": [{"sku": sku, "warehouse": new, "incoming": 2}]},
                     {"rules": [{"sku": sku, "warehouse": new, "incoming": 3}]},
                     {"rules": [{"sku": sku, "warehouse": new, "incoming": 2, "keep_back": 0}]},
                     {"never_reopen": True}],
        "SetLimit": [{"sku": sku, "per_customer": 2}, {"per_customer": 0}, {"sku": new}],
        "SetWarehouse": [{"warehouse": new, "priority": 2}, {"priority": 3}, {"warehouse": sku},
                         {"not_for_sale": False}],
        "Adjust": [{"sku": sku, "delta": 1}],
        "Count": [{"counts": [{"sku": sku, "on_hand": 20}]}],
    }[method]


def request(method, sku):
    return {"change_id": unique("change"), **contents(method, sku)[0]}


@pytest.mark.parametrize("method", METHODS)
def test_a_repeat_changes_nothing_and_other_content_is_refused(shop, sku, method):
    body = request(method, sku)
    first, *at_once = (reply.ok() for reply in shop.stock.call_all(method, [body] * 5))
    assert at_once == [first] * 4
    assert len(shop.history(sku)) - 2 == {"Transfer": 2, "SetWarehouse": 0}.get(method, 1)
    with stock_unchanged(shop, sku):
        assert shop.stock.ok(method, **body) == first
        for change in contents(method, sku)[1:]:
            reply = shop.stock.call(method, **body | change)
            assert reply.code == "ALREADY_EXISTS" and body["change_id"] in reply.message, change


def test_all_writes_share_one_set_of_ids(shop, sku):
    for first, second in itertools.permutations((*METHODS, "Adjust", "Count"), 2):
        body = request(first, sku)
        shop.stock.ok(first, **body)
        reply = shop.stock.call(second, **contents(second, sku)[0], change_id=body["change_id"])
        assert reply.code == "ALREADY_EXISTS", (first, second)
        shop.adjust(sku, 1).ok()


@pytest.mark.parametrize("method", METHODS)
def test_a_late_repeat_returns_things_as_they_now_are(shop, sku, method):
    body, new = request(method, sku), f"new {sku}"
    first = shop.stock.ok(method, **body)
    shop.count(sku, 0)
    shop.count(sku, 7, sku)
    shop.count(sku, 7, new)
    shop.set_rules(sku, new, incoming=9)
    limit, warehouse = shop.set_limit(sku, 5), shop.set_warehouse(new, priority=5)
    levels = shop.levels(sku)
    named = {"Transfer": ["main", new], "Remove": [sku]}.get(method, [new])
    with stock_unchanged(shop, sku):
        assert shop.stock.ok(method, **body) == {"SetLimit": limit, "SetWarehouse": warehouse}.get(
            method, first | {"levels": [levels[name] for name in named]})


@pytest.mark.parametrize("method", ["Receive", "Transfer", "SetRules"])
def test_a_repeat_brings_no_removed_level_back(shop, sku, method):
    body, new = request(method, sku), f"new {sku}"
    shop.stock.ok(method, **body)
    shop.count(sku, 0, new)
    shop.remove(sku, new).ok()
    with stock_unchanged(shop, sku):
        assert new not in [level["warehouse"] for level in shop.stock.ok(method, **body)["levels"]]


@pytest.mark.parametrize("method", ["Receive", "Transfer", "SetRules"])
def test_a_dry_run_tells_what_would_happen_and_stores_nothing(shop, sku, method):
    body = request(method, sku)
    with stock_unchanged(shop, sku):
        foreseen = shop.stock.ok(method, **body, dry_run=True)
        assert shop.stock.ok(method, **body | {"change_id": ""}, dry_run=True) == foreseen
        assert_invalid(shop.stock.call(method, **body | {"change_id": ""}), "change_id")
    began = now_ms()
    done = shop.stock.ok(method, **body)
    assert foreseen == done | {"recorded_at_ms": 0}
    assert began <= done["recorded_at_ms"] <= now_ms()

    assert shop.stock.ok(method, **body, dry_run=True) == done
    other = body | contents(method, sku)[1]
    assert shop.stock.call(method, **other, dry_run=True).code == "ALREADY_EXISTS"


def test_a_refusal_uses_up_no_id(shop, sku):
    change = {"change_id": unique("change")}
    assert shop.transfer(sku, 11, "main", sku, **change).outcome == "NOT_AVAILABLE"
    assert shop.write("Remove", levels=[{"sku": sku}], **change).outcome == "NOT_EMPTY"
    assert shop.receive(sku, 1, warehouse="MAIN", **change).outcome == "SIMILAR_WAREHOUSE"
    assert shop.write("SetWarehouse", warehouse="MAIN", **change).outcome == "SIMILAR_WAREHOUSE"
    shop.adjust(sku, 1).ok()
    shop.transfer(sku, 11, "main", sku, **change).ok()
    assert shop.level(sku, sku) == (11, 0)
