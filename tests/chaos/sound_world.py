"""A small history with no violation, for the checker's tests. Every figure is written out."""

from collections import Counter
from typing import Any

from .checker.changes import KINDS
from .checker.judge import Judge
from .records import (
    Allocation, Attempt, Booking, Case, Change, Crossing, Ending, Entry, Event, Filter, Goods,
    Level, Line, Movement, Offer, Place, Probe, Purchase, Record, Request, Reservation, Ruling,
    Violation, Warehouse,
)

TEA = ("tea", "main")
MUG_EAST, MUG_WEST = ("mug", "east"), ("mug", "west")
JAM_EAST, JAM_WEST, JAM_VAN = ("jam", "east"), ("jam", "west"), ("jam", "van")
ANNS_TEA = Purchase("tea", "ann", 20)
TWO_TEAS = Request("Submit", lines=(Line("tea", 2, 100),), customer_id="ann", pay_window_ms=15)
TEAS_HELD = (Allocation(*TEA, 2),)
CARD, CANCEL = Request("Pay", "card"), Request("Cancel", text="why")
REVIVAL = Request("Pay", "late", revive=True)

POSTAGE = Line("postage", 1, 5, no_stock=True)
GROWTH = Request("Amend", "grow", (Line("mug", 2, 20), POSTAGE), if_version=2)
PARCEL = Request("Ship", "parcel", goods=(Goods("mug", 4, "west"),), text="p1", at_ms=1005)
REMOVAL = Request("Amend", "shrink", goods=(Goods("mug", 1),), text="broken")
RETURN = Request("Return", "back", goods=(Goods("mug", 3, damaged=1),), at_ms=1001)

BACK, SOLD_OUT = Crossing("stock.back", Level(2, 0, 2)), Crossing("stock.sold_out", Level(2, 2))


class Story:
    """Writes an order's versions, 10 ms apart, into every record at once."""

    def __init__(
        self, order_id: str, at_ms: int, submit: Request = TWO_TEAS,
        held: tuple[Allocation, ...] = TEAS_HELD, total: int = 200,
    ) -> None:
        self.case = Case(order_id, reservation=Reservation("LOCKED", held, at_ms - 1, 0, 0))
        self._at_ms = at_ms - 10
        self.then("created", submit, {"added": submit.lines}, state="UNPAID", lines=submit.lines,
                  allocations=held, total=total, customer_id=submit.customer_id,
                  created_at_ms=at_ms, expires_at_ms=at_ms + 15)

    def then(
        self, kind: str, request: Request | None, told: dict[str, Any] | None = None, **fields: Any
    ) -> "Story":
        case, at_ms = self.case, self._at_ms + 10
        order = case.order._replace(version=case.order.version + 1, **fields)
        case.order, self._at_ms = order, at_ms
        case.events.append(Event(f"order.{kind}", order))
        case.feed.append(case.events[-1])
        case.rulings.append(Ruling(order.version, order.lines, True))
        case.history.append(
            Entry(order.version, f"order.{kind}", at_ms, order.state, order.total, **told or {}))
        if request:
            case.attempts.append(Attempt(request, at_ms - 2, at_ms + 1, "OK", order))
        return self

    def pay(self, request: Request = CARD, state: str = "PAID") -> "Story":
        return self.then("paid", request, {"payment_id": request.key, "revived": request.revive},
                         state=state, payment_id=request.key, paid_at_ms=self._at_ms + 10,
                         paid_total=self.case.order.total, closed_at_ms=0)

    def expire(self) -> "Story":
        return self.then("expired", None, state="EXPIRED", closed_at_ms=self._at_ms + 10)

    def end(self, state: str, journal_length: int, *movements: Movement) -> Case:
        case = self.case
        assert case.reservation
        case.journal_length, case.movements = journal_length, list(movements)
        case.reservation = case.reservation._replace(
            state=state, allocations=case.order.allocations, applied=journal_length,
            settled_at_ms=0 if state == "LOCKED" else self._at_ms + 1)
        return case


def cancelled(at_ms: int) -> Case:
    return Story("cancelled", at_ms).then(
        "cancelled", CANCEL, state="CANCELLED", close_reason="why", closed_at_ms=at_ms + 10,
    ).end("RELEASED", 1)


def expired(at_ms: int) -> Case:
    return Story("expired", at_ms).then(
        "extended", Request("Extend", at_ms=at_ms + 16), expires_at_ms=at_ms + 16,
    ).expire().end("RELEASED", 1)


def shipped(at_ms: int) -> Case:
    left_ms = at_ms + 20
    return Story("shipped", at_ms).pay().then(
        "shipped", Request("Ship"),
        {"happened_at_ms": left_ms, "lines": (Goods("tea", 2, "main"),)},
        state="SHIPPED", shipped_at_ms=left_ms, closed_at_ms=left_ms,
        allocations=(Allocation(*TEA, 2, 2),),
    ).end("DEDUCTED", 1, Movement(*TEA, -2, left_ms))


def paid(at_ms: int) -> Case:
    return Story("paid", at_ms).pay().end("LOCKED", 0)


def revived(at_ms: int) -> Case:
    """It holds its tea for 20 ms, and again from 30 ms on."""
    return Story("revived", at_ms).then(
        "extended", Request("Extend", at_ms=at_ms + 16), expires_at_ms=at_ms + 16,
    ).expire().pay(REVIVAL).end("LOCKED", 2)


def grown(at_ms: int) -> Case:
    """It has 1 tea, and 2 from 20 ms on."""
    one = TWO_TEAS.lines[0]._replace(quantity=1)
    submit, held = TWO_TEAS._replace(lines=(one,)), (Allocation(*TEA, 1),)
    return Story("grown", at_ms, submit, held, 100).pay().then(
        "amended", Request("Amend", "more", (one,)), {"change_id": "more", "added": (one,)},
        lines=(one, one), total=200, allocations=TEAS_HELD,
    ).end("LOCKED", 1)


def changed() -> Case:
    """On account, 4 mugs become 6; 4 leave from the west; 1 is dropped; and 3 come back."""
    four = Line("mug", 4, 10)
    submit = TWO_TEAS._replace(lines=(four,), warehouses=("east",))
    return Story("changed", 1000, submit, (Allocation(*MUG_EAST, 4),), 40).then(
        "confirmed", Request("Confirm"), state="CONFIRMED", confirmed_at_ms=1010,
    ).then(
        "amended", GROWTH, {"change_id": "grow", "added": GROWTH.lines},
        lines=(four, *GROWTH.lines), total=85, allocations=(Allocation(*MUG_EAST, 6),),
    ).then(
        "partly_shipped", PARCEL,
        {"change_id": "parcel", "tracking": "p1", "lines": PARCEL.goods, "happened_at_ms": 1005},
        tracking="p1", shipped_at_ms=1005,
        allocations=(Allocation(*MUG_EAST, 2), Allocation(*MUG_WEST, 4, 4)),
    ).then(
        "amended", REMOVAL,
        {"change_id": "shrink", "reason": "broken", "removed": (Line("mug", 1, 20),)},
        lines=(four, Line("mug", 1, 20), POSTAGE), total=65,
        allocations=(Allocation(*MUG_EAST, 1), Allocation(*MUG_WEST, 4, 4)),
    ).pay().then(
        "returned", RETURN, {"change_id": "back", "lines": (Goods("mug", 3, "west", 1),)},
        allocations=(Allocation(*MUG_EAST, 1), Allocation(*MUG_WEST, 4, 4, 3)),
    ).end("LOCKED", 4, Movement(*MUG_WEST, -4, 1005), Movement(*MUG_WEST, 2, 1005))


def preorder(at_ms: int, units: int, place: Place = JAM_EAST) -> Case:
    submit, held = TWO_TEAS._replace(lines=(Line("jam", units, 1),)), (Allocation(*place, units),)
    return Story("preorder", at_ms, submit, held, units).pay().end("LOCKED", 0)


class World:
    """Tea comes two at a time, and Ann's orders take turns to use every unit, up to her limit.

    Mugs are plentiful. Jam is ordered before it arrives, and some goes west in a van.
    """

    def __init__(self) -> None:
        self.cancelled, self.expired, self.shipped = cancelled(100), expired(200), shipped(300)
        self.paid, self.revived, self.grown = paid(500), revived(650), grown(750)
        self.changed = changed()
        self.orphan = Case("orphan", [Attempt(TWO_TEAS, 600, 700, "NO_REPLY")])
        self.changes: dict[str, Change] = {}
        self.recorded: dict[str, Record] = {}
        self.count = self.change("count", 10, "Count", (*TEA, 2))
        self.change("mugs", 10, "Count", (*MUG_EAST, 10), (*MUG_WEST, 10))
        self.limit("limit", 20, 4)
        self.receipt = self.change("receipt", 400, "Adjust", (*TEA, 2))
        self.change("second", 600, "Adjust", (*TEA, 2))
        self.limit("higher", 610, 8)
        self.change("third", 700, "Adjust", (*TEA, 2))

        self.change("close", 2000, "SetWarehouse", ("", "van", 0), not_for_sale=True)
        self.change("announce", 2100, "SetRules", (*JAM_EAST, 0), incoming=9, keep_back=1)
        self.preorder = preorder(2200, 3)
        self.change("arrival", 2300, "Receive", (*JAM_EAST, 8))
        self.transfer = self.change("load", 2400, "Transfer", (*JAM_EAST, -4), (*JAM_VAN, 4))
        self.change("seen", 2600, "Count", (*JAM_WEST, 4))
        self.change("unload", 2700, "Transfer", (*JAM_VAN, -4), (*JAM_WEST, 4), dated_ms=2500)
        self.rebook("unload", 1, delta=0)
        self.removal = self.change("remove", 2800, "Remove", (*JAM_VAN, 0))

        self.levels = {
            TEA: Level(6, 6), MUG_EAST: Level(10, 1, 9), MUG_WEST: Level(8, 0, 8),
            JAM_EAST: Level(4, 3, 1, keep_back=1, incoming=1), JAM_WEST: Level(4, 0, 4)}
        self.crossings = {
            TEA: [BACK, Crossing("stock.low", Level(2, 1, 1)), SOLD_OUT, BACK, SOLD_OUT],
            MUG_EAST: [BACK], MUG_WEST: [BACK], JAM_EAST: [BACK], JAM_WEST: [BACK]}
        self.event_ids = [3, 1, 2]
        self.warehouses = {"van": Warehouse(not_for_sale=True), "east": Warehouse()}
        self.purchases = {ANNS_TEA: 8}
        self.probes = [
            Probe("jam", ("east",), "", Offer("jam", 1, 0), "OUT_OF_STOCK", "OK",
                  (Allocation(*JAM_EAST, 1),)),
            Probe("jam", (), "", Offer("jam", 4, 4), "OUT_OF_STOCK", "OK",
                  (Allocation(*JAM_WEST, 4),)),
            Probe("tea", (), "ann", Offer("tea", 0, 0, 8), "LIMIT_REACHED", "OK")]
        self.listings = {
            Filter(owing=True): Counter(["grown"]),
            Filter(warehouse="east"): Counter(["changed", "preorder"]),
            Filter(warehouse="west"): Counter[str](),
            Filter(created_from_ms=200, created_before_ms=500): Counter(["expired", "shipped"])}
        self.watched = {"tea", "jam"}
        self.parked = self.deadlocks = 0

    def change(
        self, change_id: str, at_ms: int, method: str, *levels: tuple[str, str, int],
        dated_ms: int = 0, **settings: int,
    ) -> Change:
        """Adds or replaces one that was acknowledged, and whose quantities all took effect."""
        rows = [Movement(*each, dated_ms or at_ms) for each in levels]
        others = [row.warehouse if method == "Transfer" else "" for row in reversed(rows)]
        self.recorded[change_id] = Record(at_ms, [
            Booking(at_ms, KINDS[method], *row, row.quantity, counterpart=other)
            for row, other in zip(rows, others) if row.sku])
        self.changes[change_id] = Change(
            method, rows, settings, change_id, [Attempt(Request(method), at_ms, at_ms + 1, "OK")])
        return self.changes[change_id]

    def limit(self, change_id: str, at_ms: int, per_customer: int) -> None:
        self.change(change_id, at_ms, "SetLimit", ("tea", "", 0), per_customer=per_customer)

    def rebook(self, change_id: str, index: int, **fields: Any) -> None:
        bookings = self.recorded[change_id].bookings
        bookings[index] = bookings[index]._replace(**fields)

    def violations(self) -> list[Violation]:
        changes = sorted(self.changes.values(), key=lambda each: each.attempts[0].sent_ms)
        self.judge = judge = Judge(changes, self.recorded, self.watched, self.listings)
        cases = [each for each in vars(self).values() if isinstance(each, Case)]
        ending = Ending(self.levels, self.warehouses, self.purchases, self.parked, self.deadlocks,
                        self.crossings, self.event_ids)
        return [*(each for case in cases for each in judge.hear(case)),
                *judge.conclude(ending), *judge.hear_probes(self.probes, ending)]
