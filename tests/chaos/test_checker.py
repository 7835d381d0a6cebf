"""Plants one violation at a time in a sound history, so that each check is known to bite."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from .checker.allocations import departures
from .checker.life import Step
from .checker.lists import check_page
from .checker.movements import units_moved
from .checker.reads import check_read
from .checker.variety import CALLS, KINDS, PROBES, SIGHTS, check_variety, unseen
from .nemesis import Strike
from .plan import Fault
from .records import (
    ABSENT, MISSPELT, Allocation, Attempt, Case, Change, Event, Filter, Goods, Level, Line, Offer,
    Place, Reading, Request, Reservation, Ruling, Warehouse,
)
from .report import explain
from .sound_world import (
    ANNS_TEA, BACK, CANCEL, CARD, GROWTH, JAM_EAST, JAM_VAN, JAM_WEST, MUG_EAST, MUG_WEST, PARCEL,
    POSTAGE, REMOVAL, RETURN, REVIVAL, SOLD_OUT, TEA, TEAS_HELD, TWO_TEAS, Story, World, cancelled,
    expired, grown, paid, preorder, revived,
)

SHIP, OTHER_CARD = Request("Ship"), Request("Pay", "other")
OTHER_SUBMIT = TWO_TEAS._replace(customer_id="bob")
NEW_REMOVAL = REMOVAL._replace(key="new")
WEST_SHIPPED = Allocation(*MUG_WEST, 4, 4)


def tell(case: Case, request: Request, outcome: str, version: int = 0, at_ms: int = 9000) -> None:
    """Adds a call, by default after all the others."""
    answer = case.events[version - 1].order if version else None
    case.attempts.append(Attempt(request, at_ms, at_ms + 1, outcome, answer))


def retell(story: Case | Change, index: int, outcome: str) -> None:
    story.attempts[index] = story.attempts[index]._replace(outcome=outcome, order=None)


def reask(case: Case, request: Request, **fields: Any) -> None:
    """The client had asked for something else than the services did."""
    case.attempts = [each._replace(request=request._replace(**fields))
                     if each.request == request else each for each in case.attempts]


def roll_back(case: Case) -> None:
    """Undoes the last change, and its event."""
    del case.events[-1], case.history[-1]
    case.order = case.events[-1].order


def rewrite(case: Case, version: int = 0, **fields: Any) -> None:
    """Changes one version, by default the last, in its event and in the order alike."""
    key, order = case.events[version - 1]
    case.events[version - 1] = Event(key, order._replace(**fields))
    case.order = case.events[-1].order


def set_entry(case: Case, version: int, **fields: Any) -> None:
    case.history[version - 1] = case.history[version - 1]._replace(**fields)


def set_reservation(case: Case, **fields: Any) -> None:
    reservation = case.reservation or Reservation("", TEAS_HELD, 0, 999, 0)
    case.reservation = reservation._replace(**fields)


def set_movement(case: Case, index: int, **fields: Any) -> None:
    case.movements[index] = case.movements[index]._replace(**fields)


def announce(case: Case, key: str, like: Case) -> None:
    case.events.append(Event(key, like.order))


def ship_a_new_unit_early(world: World) -> None:
    """The fifth mug was locked after the parcel's date."""
    reask(world.changed, PARCEL, goods=(Goods("mug", 5, "west"),))
    set_movement(world.changed, 0, quantity=-5)


def repeat_after_a_fence(world: World) -> None:
    tell(world.changed, GROWTH._replace(key="slow"), "NO_REPLY", at_ms=1012)
    tell(world.changed, GROWTH._replace(key="slow"), "ABORTED")


def refuse_a_payment_again(world: World) -> None:
    tell(world.grown, OTHER_CARD, "ALREADY_PAID", at_ms=765)
    tell(world.grown, OTHER_CARD, "ALREADY_PAID")


def set_level(world: World, place: Place, **fields: int) -> None:
    world.levels[place] = world.levels[place]._replace(**fields)


def set_probe(world: World, index: int, **fields: Any) -> None:
    world.probes[index] = world.probes[index]._replace(**fields)


def count_tea(world: World, at_ms: int, units: int) -> None:
    world.watched.remove("tea")
    world.change("new", at_ms, "Count", (*TEA, units))


def arrive_late(world: World, method: str) -> None:
    """It is dated before the count, so a count leaves no entry, and goods one with no effect."""
    world.change("old", 50, method, (*TEA, 7), dated_ms=5)
    world.rebook("old", 0, delta=0)
    if method == "Count":
        world.recorded["old"].bookings.clear()


def wait_for_the_receipt(world: World) -> None:
    world.expired = case = expired(410)
    case.attempts[0] = case.attempts[0]._replace(sent_ms=380)
    set_reservation(case, locked_at_ms=390)


def oversell_by_an_amend(world: World) -> None:
    world.grown, world.revived = grown(620), revived(750)
    world.change("second", 600, "Adjust", (*TEA, 1))
    world.change("third", 700, "Adjust", (*TEA, 3))


def keep_all_back(world: World, from_ms: int) -> None:
    """The pre-order is sent at 2198, and recorded at 2200."""
    world.change("keep", from_ms, "SetRules", (*JAM_EAST, 0), keep_back=9)
    world.change("sell", 2250, "SetRules", (*JAM_EAST, 0), keep_back=1)


def close_the_east(world: World, from_ms: int, to_ms: int) -> None:
    world.change("shut", from_ms, "SetWarehouse", ("", "east", 0), not_for_sale=True)
    world.change("open", to_ms, "SetWarehouse", ("", "east", 0), not_for_sale=False)


def limit_anew(world: World, at_ms: int, per_customer: int, counted: int) -> None:
    """The order `grown` locks one tea between 748 and 750, and one between 768 and 770."""
    world.limit("lift", 720, 0)
    world.limit("anew", at_ms, per_customer)
    world.purchases[ANNS_TEA._replace(since_ms=at_ms)] = counted
    room = per_customer - counted
    set_probe(world, 2, offer=Offer("tea", 0, 0, per_customer),
              one_more="OUT_OF_STOCK" if room else "LIMIT_REACHED")


def repeat_the_rules(world: World, keep_back: int) -> None:
    world.change("again", 2150, "SetRules", (*JAM_EAST, 0), keep_back=keep_back)
    world.recorded["again"].bookings.clear()


def refuse(world: World, change_id: str, outcome: str) -> None:
    """Before the call that succeeded."""
    attempts = world.changes[change_id].attempts
    attempts.append(attempts[0]._replace(outcome=outcome))


Plant = Callable[[World], object]

# For each check, by name.
PLANTS: dict[str, dict[str, Plant]] = {
    "lost-write": {
        "the order is gone": lambda w: setattr(w.cancelled, "order", ABSENT),
        "a payment is undone": lambda w: roll_back(w.paid),
        "a payment is replaced": lambda w: rewrite(w.paid, payment_id="other"),
        "a second payment is OK": lambda w: tell(w.paid, OTHER_CARD, "OK", 2),
        "other content is OK": lambda w: tell(w.paid, OTHER_SUBMIT, "OK", 2),
        "Cancel does nothing": lambda w: tell(w.paid, CANCEL, "OK", 2),
        "Ship does nothing": lambda w: tell(w.paid, SHIP, "OK", 2),
        "Confirm does nothing": lambda w: tell(w.paid, Request("Confirm"), "OK", 2),
        "Extend does nothing": lambda w: tell(w.expired, Request("Extend", at_ms=999), "OK", 2),
        "Amend does nothing": lambda w: tell(w.paid, GROWTH, "OK", 2),
        "a part shipment does nothing": lambda w: tell(w.shipped, PARCEL, "OK", 3),
        "a return is undone": lambda w: roll_back(w.changed),
        "a reused id is OK": lambda w: tell(w.changed, RETURN._replace(text="other"), "OK", 7),
        "it revives after a Cancel": lambda w: tell(w.revived, CANCEL, "OK", 3, at_ms=672),
        "a receipt is gone": lambda w: w.recorded.pop("receipt"),
        "a transfer is gone": lambda w: w.recorded.pop("load"),
    },
    "stale-answer": {"time runs back": lambda w: tell(w.shipped, CARD, "OK", 2)},
    "applied-twice": {
        "a change": lambda w: set_entry(w.changed, 5, change_id="grow"),
        "a payment": lambda w: set_entry(w.grown, 3, change_id="", payment_id="card"),
    },
    "refused-write": {
        "a Submit": lambda w: retell(w.paid, 0, "OUT_OF_STOCK"),
        "a Pay": lambda w: retell(w.paid, 1, "NOT_FOUND"),
        "an Extend": lambda w: retell(w.expired, 1, "ORDER_EXPIRED"),
        "a Cancel": lambda w: retell(w.cancelled, 1, "ALREADY_SHIPPED"),
        "a Ship": lambda w: retell(w.shipped, 2, "NOT_PAID"),
        "a Confirm": lambda w: retell(w.changed, 1, "ORDER_EXPIRED"),
        "an Amend": lambda w: retell(w.changed, 2, "OUT_OF_STOCK"),
        "a Return": lambda w: retell(w.changed, 6, "MORE_THAN_SHIPPED"),
        "a change before it was asked for": lambda w: set_entry(w.changed, 7, at_ms=1051),
        "an aborted Amend is taken later": lambda w: tell(w.changed, GROWTH, "ABORTED", at_ms=1012),
        "a refunded payment is taken later":
            lambda w: tell(w.changed, CARD, "ALREADY_PAID", at_ms=1012),
        "a refused revival revives": lambda w: tell(w.revived, REVIVAL, "ORDER_EXPIRED", at_ms=672),
        "an Adjust": lambda w: retell(w.receipt, 0, "BELOW_ZERO"),
        "a Transfer": lambda w: retell(w.transfer, 0, "NOT_AVAILABLE"),
        "a Remove": lambda w: retell(w.removal, 0, "NOT_EMPTY"),
        "a misspelt warehouse": lambda w: w.change("typo", 3000, "Receive", ("jam", MISSPELT, 1)),
        "a change from nobody": lambda w: w.recorded.update(ghost=w.recorded["close"]),
        "a change id used twice": lambda w: w.receipt.impostors.append(w.receipt.attempts[0]),
    },
    "false-refusal": {
        "a kept payment": lambda w: tell(w.paid, CARD, "ALREADY_PAID"),
        "it is owing": lambda w: tell(w.grown, OTHER_CARD, "ALREADY_PAID"),
        "not expired": lambda w: tell(w.paid, OTHER_CARD, "ORDER_EXPIRED"),
        "no longer expired": lambda w: tell(w.revived, Request("Confirm"), "ORDER_EXPIRED"),
        "not expired yet": lambda w: tell(w.expired, CARD, "ORDER_EXPIRED", at_ms=205),
        "not closed": lambda w: tell(w.paid, SHIP, "ORDER_CLOSED"),
        "not unpaid": lambda w: tell(w.paid, SHIP, "NOT_PAID"),
        "on account": lambda w: tell(w.changed, SHIP, "NOT_PAID", at_ms=1022),
        "a payment finds no order": lambda w: tell(w.paid, OTHER_CARD, "NOT_FOUND"),
        "not missing": lambda w: tell(w.paid, SHIP, "NOT_FOUND"),
        "not shipped": lambda w: tell(w.paid, CANCEL, "ALREADY_SHIPPED"),
        "not aborted": lambda w: tell(w.orphan, TWO_TEAS, "HOOK_REFUSED"),
        "the hook approved": lambda w: tell(w.paid, GROWTH, "HOOK_REFUSED"),
        "it is open": lambda w: tell(w.changed, NEW_REMOVAL, "MORE_THAN_OPEN"),
        "it has shipped": lambda w: tell(
            w.changed, Request("Return", "new", goods=(Goods("mug", 1),)), "MORE_THAN_SHIPPED"),
        "the version fits": lambda w: tell(w.paid, GROWTH, "ORDER_CHANGED"),
        "a removal is short": lambda w: tell(w.changed, NEW_REMOVAL, "OUT_OF_STOCK"),
        "a removal is fenced": lambda w: tell(w.changed, NEW_REMOVAL, "ABORTED"),
        "a repeat is short": lambda w: tell(w.paid, TWO_TEAS, "OUT_OF_STOCK"),
        "a repeat is too much": lambda w: tell(w.changed, PARCEL, "MORE_THAN_OPEN"),
        "a repeat conflicts": lambda w: tell(w.paid, TWO_TEAS, "ALREADY_EXISTS"),
        "a new id conflicts": lambda w: tell(w.paid, GROWTH, "ALREADY_EXISTS"),
        "an error": lambda w: tell(w.paid, SHIP, "INTERNAL"),
        "a count fails": lambda w: retell(w.count, 0, "INTERNAL"),
        "a transfer is aborted": lambda w: refuse(w, "load", "ABORTED"),
        "mugs have no limit": lambda w: tell(w.paid, GROWTH, "LIMIT_REACHED"),
        "it has a customer": lambda w: tell(w.orphan, TWO_TEAS, "CUSTOMER_REQUIRED"),
    },
    "unapproved": {
        "a Submit": lambda w: w.paid.rulings.pop(0),
        "a removal": lambda w: w.changed.rulings.pop(4),
        "a revival": lambda w: w.revived.rulings.pop(),
        "an approval of an older version": lambda w: setattr(
            w.grown, "rulings", [w.grown.rulings[0], Ruling(2, w.grown.order.lines, True)]),
    },
    "missing-event": {
        "the first": lambda w: w.shipped.events.pop(0),
        "a part shipment's": lambda w: w.changed.events.pop(3),
        "the last": lambda w: w.shipped.events.pop(),
    },
    "phantom-event": {
        "no order": lambda w: announce(w.orphan, "order.paid", w.paid),
        "a later version": lambda w: announce(w.paid, "order.shipped", w.shipped),
        "a rival version": lambda w: announce(w.shipped, "order.cancelled", w.cancelled),
    },
    "misrouted-event": {"a wrong key": lambda w: announce(w.paid, "order.created", w.paid)},
    "wrong-feed": {
        "the first is skipped": lambda w: w.shipped.feed.pop(0),
        "the last never comes": lambda w: w.shipped.feed.pop(),
        "one comes twice": lambda w: w.paid.feed.append(w.paid.feed[-1]),
        "out of order": lambda w: w.paid.feed.reverse(),
        "no order": lambda w: w.orphan.feed.append(w.paid.feed[0]),
        "a rival version": lambda w: setattr(w.paid, "feed", w.cancelled.feed),
        "a wrong kind": lambda w: w.paid.feed.append(
            w.paid.feed.pop()._replace(routing_key="order.amended")),
    },
    "wrong-crossing": {
        "sold out twice": lambda w: w.crossings[TEA].append(SOLD_OUT),
        "never said to be on sale": lambda w: w.crossings[TEA].pop(0),
        "said to be on sale at the end": lambda w: w.crossings[TEA].pop(),
        "on sale, and never said so": lambda w: w.crossings.pop(MUG_EAST),
        "removed, and said to be on sale": lambda w: w.crossings.update({JAM_VAN: [BACK]}),
        "its level says otherwise": lambda w: w.crossings.update(
            {MUG_EAST: [BACK._replace(level=SOLD_OUT.level)]}),
    },
    "repeated-id": {"of an event": lambda w: w.event_ids.append(3)},
    "wrong-history": {
        "an entry is missing": lambda w: w.changed.history.pop(2),
        "another total": lambda w: set_entry(w.changed, 3, total=40),
        "other lines": lambda w: set_entry(w.changed, 3, added=(POSTAGE,)),
        "another price": lambda w: set_entry(w.changed, 5, removed=(Line("mug", 1, 10),)),
        "another warehouse": lambda w: set_entry(w.changed, 4, lines=(Goods("mug", 4, "east"),)),
        "nothing damaged": lambda w: set_entry(w.changed, 7, lines=(Goods("mug", 3, "west"),)),
        "a plain payment revives": lambda w: reask(w.revived, REVIVAL, revive=False),
        "a client found no order": lambda w: w.paid.readings.append(Reading(900, ())),
        "a client read less": lambda w: w.paid.readings.append(Reading(900, (w.paid.history[0],))),
    },
    "illegal-change": {
        "unpaid goods ship": lambda w: rewrite(w.changed, 3, confirmed_at_ms=0),
        "another state": lambda w: rewrite(w.cancelled, state="SHIPPED"),
        "shipped with units open": lambda w: rewrite(w.changed, 4, state="SHIPPED"),
        "the customer changes": lambda w: rewrite(w.paid, customer_id="bob"),
        "a shipment's date is ignored": lambda w: rewrite(w.changed, 4, shipped_at_ms=1030),
        "the window shrinks": lambda w: rewrite(w.expired, 2, expires_at_ms=1),
        "a paid order expires": lambda w: set_entry(w.shipped, 3, kind="order.expired"),
        "an order is aborted": lambda w: set_entry(w.cancelled, 2, kind="order.aborted"),
        "if_version is ignored": lambda w: reask(w.changed, GROWTH, if_version=1),
        "shipped units are removed": lambda w: reask(w.changed, REMOVAL, goods=(Goods("mug", 3),)),
        "too many come back": lambda w: reask(w.changed, RETURN, goods=(Goods("mug", 5),)),
    },
    "wrong-amount": {
        "the total stays": lambda w: rewrite(w.grown, total=100),
        "an Amend counts as paid": lambda w: rewrite(w.grown, paid_total=200),
        "too few are added": lambda w: reask(w.changed, GROWTH, lines=(Line("mug", 3, 20),)),
        "the first line shrinks": lambda w: rewrite(
            w.changed, 5, lines=(Line("mug", 3, 10), Line("mug", 2, 20), POSTAGE)),
    },
    "pay-window": {
        "a late payment": lambda w: set_entry(w.paid, 2, at_ms=515),
        "a late Confirm": lambda w: set_entry(w.changed, 2, at_ms=1015),
        "an early expiry": lambda w: rewrite(w.expired, closed_at_ms=215),
    },
    "never-expired": {"still unpaid": lambda w: roll_back(w.expired)},
    "leaked-lock": {
        "no order": lambda w: set_reservation(w.orphan, state="LOCKED"),
        "a void order": lambda w: set_reservation(w.expired, state="LOCKED"),
        "a shipped order": lambda w: set_reservation(w.shipped, state="LOCKED"),
    },
    "pending-hold": {"one": lambda w: set_reservation(w.paid, pending_holds=("amend:x",))},
    "owed-entry": {
        "stock is behind": lambda w: set_reservation(w.changed, applied=3),
        "it is not confirmed": lambda w: setattr(w.changed, "owed_entries", 1),
    },
    "wrong-verdict": {
        "a paid order is freed": lambda w: set_reservation(w.paid, state="RELEASED"),
        "a revival holds nothing": lambda w: set_reservation(w.revived, state="RELEASED"),
        "a part shipment ends it": lambda w: set_reservation(w.changed, state="DEDUCTED"),
        "no fence": lambda w: set_reservation(w.orphan, state="RELEASED"),
        "no reservation": lambda w: setattr(w.paid, "reservation", None),
        "an early release": lambda w: set_reservation(w.expired, settled_at_ms=201),
    },
    "wrong-allocation": {
        "less is held": lambda w: set_reservation(w.paid, allocations=(Allocation(*TEA, 1),)),
        "growth is not allocated": lambda w: rewrite(w.grown, allocations=(Allocation(*TEA, 1),)),
        "a barred warehouse": lambda w: reask(w.paid, TWO_TEAS, warehouses=("east",)),
        "growth in a barred warehouse": lambda w: rewrite(
            w.changed, 3, allocations=(Allocation(*MUG_EAST, 4), Allocation(*MUG_WEST, 2))),
        "kept units move": lambda w: rewrite(w.grown, allocations=(Allocation("tea", "east", 2),)),
        "a payment moves them": lambda w: rewrite(w.paid, allocations=(Allocation("tea", "x", 2),)),
        "it left from elsewhere": lambda w: reask(w.changed, PARCEL, goods=(Goods("mug", 4),)),
        "shipped units are backordered": lambda w: rewrite(
            w.shipped, allocations=(Allocation(*TEA, 2, 2, backordered=1),)),
        "a return is not counted": lambda w: rewrite(
            w.changed, allocations=(Allocation(*MUG_EAST, 1), WEST_SHIPPED)),
    },
    "wrong-deduction": {
        "twice": lambda w: w.shipped.movements.append(w.shipped.movements[0]),
        "never": lambda w: w.shipped.movements.clear(),
        "not shipped": lambda w: w.paid.movements.extend(w.shipped.movements),
        "all for a part": lambda w: set_movement(w.changed, 0, quantity=-6),
        "where it was held": lambda w: set_movement(w.changed, 0, warehouse="east"),
        "dated by its arrival": lambda w: set_movement(w.changed, 0, happened_at_ms=1031),
        "dated before its hold": ship_a_new_unit_early,
    },
    "wrong-return": {
        "twice": lambda w: w.changed.movements.append(w.changed.movements[1]),
        "never": lambda w: w.changed.movements.pop(),
        "with the damaged one": lambda w: set_movement(w.changed, 1, quantity=3),
        "to the wrong shelf": lambda w: set_movement(w.changed, 1, warehouse="east"),
        "before its shipment": lambda w: set_movement(w.changed, 1, happened_at_ms=1001),
    },
    "wrong-movement": {
        "twice": lambda w: w.recorded["receipt"].bookings.extend(w.recorded["receipt"].bookings),
        "never": lambda w: w.recorded["receipt"].bookings.clear(),
        "another": lambda w: w.recorded.update(count=w.recorded["receipt"]),
        "another kind": lambda w: w.rebook("arrival", 0, kind="ADJUSTMENT"),
        "a receipt has no effect": lambda w: w.rebook("arrival", 0, delta=0),
        "half a count": lambda w: w.recorded["mugs"].bookings.pop(),
        "new rules leave no entry": lambda w: repeat_the_rules(w, 2),
        "a removal leaves none": lambda w: w.recorded["remove"].bookings.clear(),
        "a limit leaves none": lambda w: w.recorded["higher"].bookings.clear(),
    },
    "broken-transfer": {
        "one side only": lambda w: w.recorded["load"].bookings.pop(),
        "twice": lambda w: w.recorded["load"].bookings.extend(w.recorded["load"].bookings),
        "fewer arrive": lambda w: w.rebook("load", 1, quantity=3, delta=3),
        "the sides have two dates": lambda w: w.rebook("load", 1, happened_at_ms=2401),
        "another counterpart": lambda w: w.rebook("load", 0, counterpart="west"),
        "a count had seen it arrive": lambda w: w.rebook("unload", 1, delta=4),
        "no count had seen it leave": lambda w: w.rebook("unload", 0, delta=0),
    },
    "took-locked": {
        "a transfer": lambda w: w.change("load", 2400, "Transfer", (*JAM_EAST, -6), (*JAM_VAN, 6)),
        "a removal": lambda w: w.change("early", 2250, "Remove", (*JAM_EAST, 0)),
    },
    "wrong-removal": {
        "it was not empty": lambda w: w.rebook("remove", 0, on_hand=1),
        "it is still there": lambda w: w.levels.update({JAM_VAN: Level(0, 0)}),
        "it is not made again": lambda w: w.change("new", 2900, "SetRules", (*JAM_VAN, 0)),
    },
    "wrong-rules": {
        "an arrival leaves incoming": lambda w: set_level(w, JAM_EAST, incoming=9),
        "a rule is lost": lambda w: set_level(w, JAM_EAST, keep_back=0),
        "a warehouse sells again": lambda w: w.warehouses.update(van=Warehouse()),
    },
    "not-for-sale": {
        "it never sold": lambda w: setattr(w, "preorder", preorder(2450, 3, JAM_VAN)),
        "for a moment only": lambda w: close_the_east(w, 2196, 2201),
    },
    "over-limit": {
        "by a Submit": lambda w: w.limit("limit", 20, 3),
        "by a revival": lambda w: w.limit("higher", 690, 8),
        "by an Amend": lambda w: w.limit("higher", 610, 7),
        "for a moment only": lambda w: setattr(w, "cancelled", cancelled(520)),
        "a new limit": lambda w: limit_anew(w, 740, 1, 1),
        "with no customer": lambda w: setattr(
            w, "paid", Story("paid", 500, TWO_TEAS._replace(customer_id="")).case),
    },
    "wrong-purchases": {
        "freed units count": lambda w: w.purchases.update({ANNS_TEA: 10}),
        "shipped units do not": lambda w: w.purchases.update({ANNS_TEA: 6}),
        "nothing is stored": lambda w: w.purchases.clear(),
        "another customer's": lambda w: w.purchases.update({ANNS_TEA._replace(customer_id="b"): 1}),
        "a new limit keeps the count": lambda w: limit_anew(w, 740, 9, 8),
    },
    "wrong-availability": {
        "a level's sellable": lambda w: set_level(w, JAM_EAST, sellable=2),
        "it offers too few": lambda w: set_probe(w, 1, offer=Offer("jam", 3, 3)),
        "a pre-order is on the shelf": lambda w: set_probe(w, 0, offer=Offer("jam", 1, 1)),
        "it ignores the warehouse": lambda w: set_probe(w, 0, offer=Offer("jam", 5, 4)),
        "one more is taken": lambda w: set_probe(w, 1, one_more="OK"),
        "so many are refused": lambda w: set_probe(w, 1, exact="OUT_OF_STOCK"),
        "it ignores the customer": lambda w: set_probe(w, 2, customer_id="bob"),
    },
    "deadlock": {"one": lambda w: setattr(w, "deadlocks", 1)},
    "wrong-on-hand": {
        "deducted twice": lambda w: w.levels.update({TEA: Level(4, 6)}),
        "a return is lost": lambda w: w.levels.update({MUG_WEST: Level(6, 0)}),
        "a count is ignored": lambda w: count_tea(w, 350, 9),
        "a transfer makes units": lambda w: set_level(w, JAM_WEST, on_hand=8),
        "a transfer loses units": lambda w: set_level(w, JAM_EAST, on_hand=0),
    },
    "wrong-locked": {
        "released twice": lambda w: w.levels.update({TEA: Level(6, 4)}),
        "locked twice": lambda w: w.levels.update({TEA: Level(6, 8)}),
        "a removal frees nothing": lambda w: w.levels.update({MUG_EAST: Level(10, 2)}),
    },
    "oversold": {
        "before a receipt": lambda w: setattr(w, "paid", paid(350)),
        "for a moment only": lambda w: setattr(w, "cancelled", cancelled(205)),
        "by an Amend": oversell_by_an_amend,
        "what is kept back": lambda w: setattr(w, "preorder", preorder(2200, 9)),
        "a pre-order, again when it arrives": lambda w: setattr(w, "preorder", preorder(2350, 9)),
        "what has been moved away": lambda w: setattr(w, "preorder", preorder(2450, 5)),
        "before a release": lambda w: set_reservation(w.cancelled, settled_at_ms=205),
        "by a lock with no order": lambda w: set_reservation(
            w.orphan, state="RELEASED", locked_at_ms=660, settled_at_ms=665),
        "by rules that have gone": lambda w: keep_all_back(w, 2197),
        "by a revival": lambda w: setattr(w, "revived", revived(75)),
    },
    "wrong-list": {
        "an owing order is left out": lambda w: w.listings[Filter(owing=True)].clear(),
        "one is given twice": lambda w: w.listings[Filter(owing=True)].update(["grown"]),
        "nothing is open there": lambda w: w.listings[Filter(warehouse="west")].update(["changed"]),
    },
    "parked": {"one message": lambda w: setattr(w, "parked", 1)},
}

HARMLESS: dict[str, Plant] = {
    "nothing": lambda w: None,
    "a lock is dated before the goods that came while it waited": wait_for_the_receipt,
    "events repeat, out of order": lambda w: w.changed.events.extend(w.changed.events[::-1]),
    "an unknown Pay applied": lambda w: retell(w.paid, 1, "UNAVAILABLE"),
    "an unknown Amend applied": lambda w: retell(w.changed, 2, "NO_REPLY"),
    "an unknown Cancel did not": lambda w: tell(w.paid, CANCEL, "CONNECTION_LOST"),
    "an unknown Return did not": lambda w: tell(w.changed, RETURN._replace(key="new"), "NO_REPLY"),
    "an unknown impostor did not": lambda w: tell(
        w.changed, PARCEL._replace(goods=(Goods("mug", 1),)), "NO_REPLY", at_ms=1025),
    "a repeat shows the order as it is": lambda w: tell(w.changed, PARCEL, "OK", 7),
    "a shortage is tried again": lambda w: tell(w.changed, GROWTH, "OUT_OF_STOCK", at_ms=1012),
    "a fence is repeated": repeat_after_a_fence,
    "a refunded payment stays refused": refuse_a_payment_again,
    "a late payment comes again to revive": lambda w: tell(
        w.revived, REVIVAL._replace(revive=False), "ORDER_EXPIRED", at_ms=672),
    "a read saw a version that was undone": lambda w: w.paid.readings.append(
        Reading(900, (*w.paid.history, w.shipped.history[2]))),
    "an unknown receipt applied": lambda w: retell(w.receipt, 0, "NO_REPLY"),
    "a count is stale": lambda w: arrive_late(w, "Count"),
    "a count saw the shipment": lambda w: count_tea(w, 350, 0),
    "a count shares its time": lambda w: count_tea(w, 320, 2),
    "a count saw the receipt": lambda w: arrive_late(w, "Adjust"),
    "an unknown transfer applied": lambda w: retell(w.transfer, 0, "NO_REPLY"),
    "a refused transfer is tried again": lambda w: refuse(w, "load", "NOT_AVAILABLE"),
    "rules stay as they are": lambda w: repeat_the_rules(w, 1),
    "rules race a lock": lambda w: keep_all_back(w, 2199),
    "a warehouse closes during a lock": lambda w: close_the_east(w, 2197, 2250),
    "a warehouse opens during a lock": lambda w: close_the_east(w, 2150, 2200),
    "a limit is reached": lambda w: tell(w.orphan, TWO_TEAS, "LIMIT_REACHED"),
    "a limit falls below what is held": lambda w: w.limit("lower", 550, 1),
    "a new limit starts from zero": lambda w: limit_anew(w, 740, 2, 2),
    "a lock races a new limit, and counts": lambda w: limit_anew(w, 748, 2, 2),
    "a lock races a new limit, and does not": lambda w: limit_anew(w, 748, 1, 1),
}


@pytest.mark.parametrize("check, plant", [
    pytest.param(check, plant, id=f"{check}: {name}")
    for check, plants in PLANTS.items() for name, plant in plants.items()])
def test_a_planted_violation_is_found(check: str, plant: Plant) -> None:
    plant(world := World())
    assert check in {violation.check for violation in world.violations()}


@pytest.mark.parametrize("plant", HARMLESS.values(), ids=list(HARMLESS))
def test_a_sound_history_passes(plant: Plant) -> None:
    plant(world := World())
    assert world.violations() == []


def test_every_check_has_a_plant() -> None:
    source = "".join(path.read_text() for path in Path(__file__).parent.glob("checker/*.py"))
    checks = set(re.findall(
        r'(?:yield |return |Violation\(\s*|[\[(]\()"([a-z]+(?:-[a-z]+)*)"(?:, | if )', source))
    assert checks == {*PLANTS, "untried", "stale-read"}


def test_a_kind_of_change_that_never_succeeded_fails_the_run() -> None:
    (world := World()).violations()
    [violation] = check_variety(world.judge.applied_kinds)
    assert violation.detail.endswith(": growth with removal, removal of the rest, return to "
                                     "elsewhere, further payment, offer bought up to a limit")
    every_kind = Counter(name for kinds in (*KINDS.values(), PROBES) for name in kinds)
    assert not list(check_variety(every_kind))


def test_the_run_waits_for_each_call_and_sight() -> None:
    assert unseen(Counter(CALLS[:-1]), Counter(SIGHTS[1:])) == [
        "Amend LIMIT_REACHED", "Receive of several SKUs"]


def test_what_was_on_the_shelf_ships_before_what_was_backordered() -> None:
    order = paid(100).order._replace(
        allocations=(Allocation(*MUG_EAST, 3, backordered=2), Allocation(*MUG_WEST, 1)))
    parcel = PARCEL._replace(goods=(Goods("mug", 3),))
    assert departures(order, parcel) == {MUG_EAST: 2, MUG_WEST: 1}


def test_a_page_must_pass_its_filter_and_have_the_newest_first() -> None:
    older, newer = paid(100).order, grown(200).order
    assert not list(check_page(Filter(warehouse="main"), {"newer": newer, "older": older}))
    assert list(check_page(Filter(warehouse="main"), {"older": older, "newer": newer}))
    assert list(check_page(Filter(owing=True), {"newer": newer, "older": older}))


@pytest.mark.parametrize("method, outcome, version, checks", [
    ("Get", "OK", 2, []), ("Get", "OK", 3, []), ("GetReservation", "OK", 0, []),
    ("Get", "OK", 1, ["stale-read"]), ("History", "OK", 1, ["stale-read"]),
    ("Get", "NOT_FOUND", 0, ["stale-read"]), ("GetReservation", "NOT_FOUND", 0, ["stale-read"]),
    ("Get", "INTERNAL", 0, ["false-refusal"])])
def test_a_read_must_show_what_was_acknowledged_before_it(
    method: str, outcome: str, version: int, checks: list[str]
) -> None:
    assert [check for check, _ in check_read(method, paid(100).order, outcome, version)] == checks


def test_a_failure_shows_the_history_and_the_faults_near_it() -> None:
    roll_back((world := World()).paid)
    near, far = (Strike(Fault("kill", "order", target, 1, 0, 0), at_ms, at_ms + 5, True)
                 for target, at_ms in (("order-1", 505), ("order-2", 60_000)))
    text = explain(world.violations()[0], world.paid, [near, far])
    assert text.index("Submit(") < text.index("FAULT kill order-1") < text.index("Pay(key=card)")
    assert "order-2" not in text


def test_a_late_parcel_may_be_dated_by_the_older_hold_of_its_own_warehouse() -> None:
    mug = Line("mug", 1, 10)
    east, west = Allocation(*MUG_EAST, 1), Allocation(*MUG_WEST, 1)
    story = Story("split", 1000, TWO_TEAS._replace(lines=(mug,)), (east,))
    orders = [ABSENT, story.case.order]
    for request, allocations in (
            (Request("Amend", "more", (mug,)), (east, west)),
            (Request("Ship", "new", goods=(Goods("mug", 1, "west"),)),
             (east, west._replace(shipped=1))),
            (Request("Ship", "old", at_ms=1001),
             (east._replace(shipped=1), west._replace(shipped=1)))):
        orders.append(story.then("changed", request, allocations=allocations).case.order)
    steps = [Step(before, attempt.request, after, entry) for before, attempt, after, entry
             in zip(orders, story.case.attempts, orders[1:], story.case.history)]
    assert [(unit.place, unit.earliest_ms) for unit in units_moved(story.case, steps)] == [
        (MUG_WEST, 1008), (MUG_EAST, 1001)]
