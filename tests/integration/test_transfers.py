"""Transfer and Receive, and the counts that arrive around them."""

import itertools
from collections import defaultdict

import pytest

from checks import (HOUR_MS, MINUTE_MS, ago, assert_invalid, assert_sells, assert_short,
                    assert_verified, pick, plain_level, stock_unchanged, taken)
from support.sale import Sale
from support.shop import line, unique


def test_a_transfer_sums_its_lines_creates_its_destination_and_returns_both_sides(shop):
    mug, jug = sorted(unique("sku") for _ in range(2))
    shop.write("Receive", lines=[line(mug, 5), line(jug, 5)]).ok()
    there = shop.write("Transfer", destination="leeds",
                       lines=[line(jug, 5), line(mug, 1), line(mug, 2)]).ok()
    assert there["levels"] == [plain_level(mug, 3, "leeds"), plain_level(mug, 2),
                               plain_level(jug, 5, "leeds"), plain_level(jug, 0)]
    back = shop.write("Transfer", source="leeds", lines=[line(mug, 3)]).ok()
    assert back["levels"] == [plain_level(mug, 0, "leeds"), plain_level(mug, 5)]


@pytest.mark.parametrize("source, destination", [("york", "york"), ("", "main"), ("", "")])
def test_its_sides_must_differ(shop, source, destination):
    assert_invalid(shop.transfer(shop.new_sku(5), 1, source, destination), "destination")


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_refusal_names_each_sku_that_is_short_and_moves_nothing(shop, dry_run):
    plenty, locked, overdrawn, summed = (shop.new_sku(5) for _ in range(4))
    unknown = unique("sku")
    shop.submit(locked, 4)
    shop.submit(overdrawn, 5)
    shop.count(overdrawn, 2)
    lines = [line(plenty, 5), line(locked, 2), line(overdrawn), line(summed, 3), line(unknown),
             line(summed, 3)]
    with stock_unchanged(shop, plenty, locked, overdrawn, summed, unknown):
        reply = shop.write("Transfer", destination=unique("new"), lines=lines, dry_run=dry_run)
    assert reply.outcome == "NOT_AVAILABLE"
    short = {each["sku"]: pick(each, "requested", "available")
             for each in reply.details["shortages"]}
    assert short == {locked: (2, 1), overdrawn: (1, 0), summed: (6, 5), unknown: (1, 0)}
    assert all(sku in reply.message for sku in short) and plenty not in reply.message


def test_a_delivery_note_with_a_bad_line_books_nothing(shop):
    good, full = unique("sku"), [shop.new_sku(2**53 - 1) for _ in range(2)]
    with stock_unchanged(shop, good, *full):
        assert_invalid(shop.write("Receive", lines=[line(good), line(good, 0)]), "lines[1]")
        reply = shop.write("Receive", lines=[line(good), *map(line, full)])
    for sku in full:
        assert_invalid(reply, sku)


def test_units_that_are_kept_back_can_move_but_those_on_their_way_cannot(shop):
    sku = shop.new_sku(5)
    shop.set_rules(sku, keep_back=2, backorder_limit=10, incoming=10)
    assert_short(shop.transfer(sku, 6, "main", "york"), "NOT_AVAILABLE", sku, 6, 5)
    source, destination = shop.transfer(sku, 5, "main", "york").ok()["levels"]
    assert pick(source, "on_hand", "keep_back") == (0, 2)
    assert destination == plain_level(sku, 5, "york")


def test_a_backdated_transfer_takes_no_locked_units_either(shop):
    sku = shop.new_sku(10, counted_at_ms=ago(2 * HOUR_MS))
    shop.submit(sku, 8)
    reply = shop.transfer(sku, 3, "main", "york", happened_at_ms=ago(HOUR_MS))
    assert_short(reply, "NOT_AVAILABLE", sku, 3, 2)


def test_goods_that_a_count_has_seen_leave_still_reach_their_destination(shop):
    sku = shop.new_sku(10, counted_at_ms=ago(2 * HOUR_MS))
    shop.count(sku, 2)
    shop.submit(sku, 2)
    shop.transfer(sku, 8, "main", "york", happened_at_ms=ago(HOUR_MS)).ok()
    assert (shop.level(sku), shop.level(sku, "york")) == ((2, 2), (8, 0))
    assert_sells(shop, sku, 8)
    assert_verified(shop)


def test_only_what_a_count_missed_can_have_left_before_it_and_only_once(shop):
    sku = shop.new_sku(10, counted_at_ms=ago(2 * HOUR_MS))
    shop.count(sku, 0)

    def book(quantity):
        return shop.transfer(sku, quantity, "main", "york", happened_at_ms=ago(HOUR_MS))

    with stock_unchanged(shop, sku):
        assert_short(book(500), "NOT_AVAILABLE", sku, 500, 10)
        assert_short(shop.transfer(sku, 10, "main", "york"), "NOT_AVAILABLE", sku, 10, 0)
    book(10).ok()
    assert_short(book(10), "NOT_AVAILABLE", sku, 10, 0)
    assert (shop.level(sku), shop.level(sku, "york")) == ((0, 0), (10, 0))
    assert_verified(shop)


def test_a_date_before_the_first_count_frees_no_locked_units_until_both_sides_are_counted(shop):
    sku = shop.new_sku(10)
    shop.submit(sku, 8)
    late = {"happened_at_ms": ago(MINUTE_MS)}
    with stock_unchanged(shop, sku):
        refusal = shop.transfer(sku, 10, "main", "york", **late)
    assert_short(refusal, "NOT_AVAILABLE", sku, 10, 2)
    assert "count the destination" in refusal.message
    shop.count(sku, 3, "york")
    shop.transfer(sku, 10, "main", "york", **late).ok()
    assert (shop.level(sku), shop.level(sku, "york")) == ((10, 8), (3, 0))


def test_held_units_that_a_van_took_sell_once_if_they_stay_booked_at_the_source(shop):
    """The shop guide's recipe."""
    sku = shop.new_sku(10)
    shipped, cancelled = Sale.paid(shop, line(sku, 5)), shop.submit(sku, 3)
    shop.transfer(sku, 2, "main", "york").ok()
    shop.count(sku, 8)
    shop.count(sku, 2, "york")
    shipped.ship().ok()
    assert (shipped.level(sku), shop.sellable(sku)) == ((3, 3), 2)
    shop.order.ok("Cancel", order_id=cancelled)
    shop.wait_for_level(sku, on_hand=3, locked=0)
    shop.transfer(sku, 3, "main", "york").ok()
    assert taken(assert_sells(shop, sku, 5)) == {"york": 5}


def deliver_in_every_order(opening, papers, optional):
    """Gives a SKU to each order in which the papers, and any of the optional ones, can arrive.

    A paper is a function of the SKUs that it is about. Returns all the SKUs.
    """
    orders = {unique("sku"): order
              for size in range(len(optional) + 1)
              for chosen in itertools.combinations(optional, size)
              for order in itertools.permutations([*papers, *chosen])}
    for paper in opening:
        paper(list(orders))
    for turn in range(len(papers) + len(optional)):
        due = defaultdict(list)
        for sku, order in orders.items():
            if turn < len(order):
                due[order[turn]].append(sku)
        for paper, skus in due.items():
            paper(skus)
    return list(orders)


class Papers:
    """True reports of what happened some minutes after a moment in the past."""

    def __init__(self, shop):
        self._shop = shop
        self._start = ago(HOUR_MS)

    def count(self, minute, warehouse, on_hand):
        return lambda skus: self._shop.write(
            "Count", counted_at_ms=self._start + minute * MINUTE_MS,
            counts=[{"sku": sku, "warehouse": warehouse, "on_hand": on_hand} for sku in skus]).ok()

    def move(self, minute, method, quantity, **fields):
        return lambda skus: self._shop.write(
            method, happened_at_ms=self._start + minute * MINUTE_MS,
            lines=[line(sku, quantity) for sku in skus], **fields).ok()


def balances(shop, skus):
    return {pick(level, "warehouse", "on_hand")
            for level in shop.stock.ok("Get", skus=skus)["levels"]}


@pytest.mark.parametrize("minute_before", [1, 2], ids=["earlier", "at the same moment"])
def test_a_transfer_neither_makes_nor_loses_a_unit_whatever_counts_arrive(shop, minute_before):
    papers = Papers(shop)
    skus = deliver_in_every_order(
        [papers.count(0, "main", 10), papers.count(0, "york", 5)],
        [papers.move(2, "Transfer", 8, destination="york")],
        [papers.count(minute_before, "main", 10), papers.count(minute_before, "york", 5),
         papers.count(3, "main", 2), papers.count(3, "york", 13)])
    assert balances(shop, skus) == {("main", 2), ("york", 13)}
    assert_verified(shop)


def test_a_receipt_and_a_transfer_are_each_booked_once_whatever_counts_arrive(shop):
    papers = Papers(shop)
    skus = deliver_in_every_order(
        [papers.count(0, "main", 10)],
        [papers.move(2, "Receive", 7), papers.move(4, "Transfer", 4, destination="york")],
        [papers.count(1, "main", 10), papers.count(3, "main", 17), papers.count(5, "main", 13)])
    assert balances(shop, skus) == {("main", 13), ("york", 4)}
    assert_verified(shop)
