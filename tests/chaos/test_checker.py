"""Plants one violation at a time in a sound history, so that each check is known to bite."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from .checker.judge import Judge
from .nemesis import Strike
from .plan import Fault
from .records import (
    ALWAYS_REFUSED, Attempt, Case, Change, Content, Event, Level, Movement, Place, Reservation, Row,
    Snapshot, Violation, digest,
)
from .report import explain

PLACE = ("tea", "main")
CONTENT = Content((("tea", 2, 100),), "ann", "")
HELD = (("tea", "main", 2),)


def order(order_id: str, at_ms: int, *calls: str) -> Case:
    """An order that is submitted at `at_ms`, with each later step 10 ms after the one before."""
    now = Snapshot(1, "UNPAID", CONTENT.digest, digest(HELD), "", "", at_ms, at_ms + 15, 0, 0, 0)
    case = Case(order_id, [Attempt("Submit", CONTENT.digest, at_ms - 2, at_ms + 1, "OK", now)],
                [Event("order.created", now)], None, None, [])
    reservation = Reservation("LOCKED", HELD, at_ms - 1, 0)
    for method in calls:
        at_ms += 10
        steps: dict[str, tuple[str, int | str, dict[str, Any]]] = {
            "Extend": ("extended", at_ms + 6, {"expires_at_ms": at_ms + 6}),
            "Pay": ("paid", "card", {"state": "PAID", "payment_id": "card", "paid_at_ms": at_ms}),
            "Ship": ("shipped", at_ms,
                     {"state": "SHIPPED", "shipped_at_ms": at_ms, "closed_at_ms": at_ms}),
            "Cancel": ("cancelled", "why",
                       {"state": "CANCELLED", "close_reason": "why", "closed_at_ms": at_ms}),
            "expire": ("expired", "", {"state": "EXPIRED", "closed_at_ms": at_ms}),
        }
        key, argument, changes = steps[method]
        now = now._replace(version=now.version + 1, **changes)
        case.events.append(Event(f"order.{key}", now))
        if method != "expire":
            case.attempts.append(Attempt(method, argument, at_ms - 1, at_ms + 1, "OK", now))
    if now.closed_at_ms:
        state = "DEDUCTED" if now.state == "SHIPPED" else "RELEASED"
        reservation = reservation._replace(state=state, settled_at_ms=at_ms + 1)
    if now.state == "SHIPPED":
        case.deductions.append(Movement(*PLACE, -2, at_ms))
    case.row, case.reservation = Row(now, CONTENT, HELD), reservation
    return case


def change(change_id: str, method: str, quantity: int, at_ms: int) -> Change:
    return Change(change_id, method, [Movement(*PLACE, quantity, at_ms)],
                  [Attempt(method, "", at_ms, at_ms + 1, "OK")])


@dataclass
class World:
    """Two units are counted and two received. Four orders take turns, and use every one."""

    cancelled: Case = field(default_factory=lambda: order("cancelled", 100, "Cancel"))
    expired: Case = field(default_factory=lambda: order("expired", 200, "Extend", "expire"))
    shipped: Case = field(default_factory=lambda: order("shipped", 300, "Pay", "Ship"))
    paid: Case = field(default_factory=lambda: order("paid", 500, "Pay"))
    orphan: Case = field(default_factory=lambda: Case(
        "orphan", [Attempt("Submit", CONTENT.digest, 600, 700, "NO_REPLY")], [], None, None, []))
    count: Change = field(default_factory=lambda: change("count", "Count", 2, 10))
    receipt: Change = field(default_factory=lambda: change("receipt", "Adjust", 2, 400))
    levels: dict[Place, Level] = field(default_factory=lambda: {PLACE: Level(2, 2)})
    rising: tuple[str, ...] = ("tea",)
    parked: int = 0

    def __post_init__(self) -> None:
        self.changes = [self.count, self.receipt]
        self.recorded = {each.change_id: list(each.rows) for each in self.changes}

    def record(self, extra: Change) -> None:
        self.rising = ()
        self.changes.append(extra)
        self.recorded[extra.change_id] = extra.rows

    def violations(self) -> list[Violation]:
        judge = Judge(self.changes, self.recorded, self.rising)
        cases = (self.cancelled, self.expired, self.shipped, self.paid, self.orphan)
        return [*(each for case in cases for each in judge.hear(case)),
                *judge.conclude(self.levels, self.parked)]


def tell(case: Case, method: str, argument: int | str, outcome: str, version: int = 0) -> None:
    """Adds a call after all the others."""
    answer = case.events[version - 1].order if version else None
    case.attempts.append(Attempt(method, argument, 900, 901, outcome, answer))


def retell(story: Case | Change, index: int, outcome: str) -> None:
    story.attempts[index] = story.attempts[index]._replace(outcome=outcome, order=None)


def roll_back(case: Case) -> None:
    """Undoes the last change, and its event."""
    case.events.pop()
    set_row(case, order=case.events[-1].order)


def rewrite(case: Case, **fields: Any) -> None:
    """Changes the last version in the row and in its event alike."""
    key, last = case.events[-1]
    case.events[-1] = Event(key, last._replace(**fields))
    set_row(case, order=case.events[-1].order)


def set_row(case: Case, **fields: Any) -> None:
    assert case.row
    case.row = case.row._replace(**fields)


def set_reservation(case: Case, **fields: Any) -> None:
    case.reservation = (case.reservation or Reservation("", HELD, 0, 999))._replace(**fields)


def announce(case: Case, key: str, like: Case, **fields: Any) -> None:
    case.events.append(Event(key, like.events[-1].order._replace(**fields)))


Plant = Callable[[World], object]

PLANTS: list[tuple[str, str, Plant]] = [
    ("lost-write", "the row is gone", lambda w: setattr(w.cancelled, "row", None)),
    ("lost-write", "a payment is undone", lambda w: roll_back(w.paid)),
    ("lost-write", "a payment is replaced", lambda w: rewrite(w.paid, payment_id="other")),
    ("lost-write", "a second payment is OK", lambda w: tell(w.paid, "Pay", "other", "OK", 2)),
    ("lost-write", "other content is OK", lambda w: tell(w.paid, "Submit", 1, "OK", 2)),
    ("lost-write", "Cancel does nothing", lambda w: tell(w.paid, "Cancel", "", "OK", 2)),
    ("lost-write", "Ship does nothing", lambda w: tell(w.paid, "Ship", 0, "OK", 2)),
    ("lost-write", "Extend does nothing", lambda w: tell(w.expired, "Extend", 999, "OK", 2)),
    ("lost-write", "a receipt is gone", lambda w: w.recorded.pop("receipt")),
    ("stale-answer", "time runs back", lambda w: tell(w.shipped, "Pay", "card", "OK", 2)),
    ("refused-write", "a Submit", lambda w: retell(w.paid, 0, "OUT_OF_STOCK")),
    ("refused-write", "a Pay", lambda w: retell(w.paid, 1, "NOT_FOUND")),
    ("refused-write", "an Extend", lambda w: retell(w.expired, 1, "ORDER_EXPIRED")),
    ("refused-write", "a Cancel", lambda w: retell(w.cancelled, 1, "ALREADY_SHIPPED")),
    ("refused-write", "a Ship", lambda w: retell(w.shipped, 2, "NOT_PAID")),
    ("refused-write", "an Adjust", lambda w: retell(w.receipt, 0, "BELOW_ZERO")),
    ("refused-write", "a change from nobody", lambda w: w.recorded.update(ghost=[])),
    ("refused-write", "a change id used twice",
     lambda w: w.receipt.impostors.append(w.receipt.attempts[0])),
    ("refused-write", "the hook is ignored",
     lambda w: set_row(w.paid, content=CONTENT._replace(note=ALWAYS_REFUSED))),
    ("false-refusal", "a kept payment", lambda w: tell(w.paid, "Pay", "card", "ALREADY_PAID")),
    ("false-refusal", "not expired", lambda w: tell(w.paid, "Pay", "other", "ORDER_EXPIRED")),
    ("false-refusal", "not closed", lambda w: tell(w.paid, "Ship", 0, "ORDER_CLOSED")),
    ("false-refusal", "not unpaid", lambda w: tell(w.paid, "Ship", 0, "NOT_PAID")),
    ("false-refusal", "not missing", lambda w: tell(w.paid, "Ship", 0, "NOT_FOUND")),
    ("false-refusal", "not shipped", lambda w: tell(w.paid, "Cancel", "", "ALREADY_SHIPPED")),
    ("false-refusal", "not aborted", lambda w: tell(w.orphan, "Submit", 1, "HOOK_REFUSED")),
    ("false-refusal", "a repeat is short", lambda w: tell(w.paid, "Submit", 1, "OUT_OF_STOCK")),
    ("false-refusal", "a repeat conflicts",
     lambda w: tell(w.paid, "Submit", CONTENT.digest, "ALREADY_EXISTS")),
    ("false-refusal", "an error", lambda w: tell(w.paid, "Ship", 0, "INTERNAL")),
    ("false-refusal", "a count fails", lambda w: retell(w.count, 0, "INTERNAL")),
    ("missing-event", "the first", lambda w: w.shipped.events.pop(0)),
    ("missing-event", "the last", lambda w: w.shipped.events.pop()),
    ("phantom-event", "no row", lambda w: announce(w.orphan, "order.paid", w.paid)),
    ("phantom-event", "a later version", lambda w: announce(w.paid, "order.shipped", w.shipped)),
    ("phantom-event", "a rival version",
     lambda w: announce(w.shipped, "order.cancelled", w.cancelled)),
    ("misrouted-event", "a wrong key", lambda w: announce(w.paid, "order.created", w.paid)),
    ("illegal-change", "unpaid goods ship", lambda w: rewrite(w.cancelled, state="SHIPPED")),
    ("illegal-change", "the content changes", lambda w: rewrite(w.paid, content=1)),
    ("illegal-change", "the window shrinks",
     lambda w: rewrite(w.expired, state="UNPAID", closed_at_ms=0, expires_at_ms=1)),
    ("pay-window", "a late payment", lambda w: rewrite(w.paid, paid_at_ms=515)),
    ("pay-window", "an early expiry", lambda w: rewrite(w.expired, closed_at_ms=215)),
    ("never-expired", "still unpaid", lambda w: roll_back(w.expired)),
    ("leaked-lock", "no order", lambda w: set_reservation(w.orphan, state="LOCKED")),
    ("leaked-lock", "a void order", lambda w: set_reservation(w.expired, state="LOCKED")),
    ("leaked-lock", "a shipped order", lambda w: set_reservation(w.shipped, state="LOCKED")),
    ("wrong-verdict", "a paid order is freed", lambda w: set_reservation(w.paid, state="RELEASED")),
    ("wrong-verdict", "no fence", lambda w: set_reservation(w.orphan, state="RELEASED")),
    ("wrong-verdict", "no reservation", lambda w: setattr(w.paid, "reservation", None)),
    ("wrong-verdict", "an early release", lambda w: set_reservation(w.expired, settled_at_ms=201)),
    ("wrong-allocation", "less is held",
     lambda w: set_reservation(w.paid, allocations=(("tea", "main", 1),))),
    ("wrong-allocation", "more is ordered",
     lambda w: set_row(w.paid, content=CONTENT._replace(lines=CONTENT.lines * 2))),
    ("wrong-allocation", "a barred warehouse",
     lambda w: set_row(w.paid, content=CONTENT._replace(warehouses=("east",)))),
    ("wrong-deduction", "twice", lambda w: w.shipped.deductions.append(w.shipped.deductions[0])),
    ("wrong-deduction", "never", lambda w: w.shipped.deductions.clear()),
    ("wrong-deduction", "not shipped", lambda w: w.paid.deductions.extend(w.shipped.deductions)),
    ("wrong-movement", "twice", lambda w: w.recorded["receipt"].extend(w.receipt.rows)),
    ("wrong-movement", "never", lambda w: w.recorded["receipt"].clear()),
    ("wrong-movement", "another", lambda w: w.recorded.update(count=w.receipt.rows)),
    ("wrong-on-hand", "deducted twice", lambda w: w.levels.update({PLACE: Level(0, 2)})),
    ("wrong-on-hand", "a count is ignored", lambda w: w.record(change("new", "Count", 9, 350))),
    ("wrong-locked", "released twice", lambda w: w.levels.update({PLACE: Level(2, 0)})),
    ("wrong-locked", "locked twice", lambda w: w.levels.update({PLACE: Level(2, 4)})),
    ("oversold", "before a receipt", lambda w: setattr(w, "paid", order("paid", 350, "Pay"))),
    ("oversold", "for a moment only",
     lambda w: setattr(w, "cancelled", order("cancelled", 205, "Cancel"))),
    ("parked", "one message", lambda w: setattr(w, "parked", 1)),
]

HARMLESS: dict[str, Plant] = {
    "nothing": lambda w: None,
    "events repeat, out of order": lambda w: w.shipped.events.extend(w.shipped.events[::-1]),
    "an unknown Pay applied": lambda w: retell(w.paid, 1, "UNAVAILABLE"),
    "an unknown Cancel did not": lambda w: tell(w.paid, "Cancel", "", "CONNECTION_LOST"),
    "an unknown receipt applied": lambda w: retell(w.receipt, 0, "NO_REPLY"),
    "a count is stale": lambda w: w.record(change("old", "Count", 50, 5)),
    "a count saw the shipment": lambda w: w.record(change("new", "Count", 0, 350)),
    "a count shares its time": lambda w: w.record(change("new", "Count", 2, 320)),
    "a count saw the receipt": lambda w: w.record(change("old", "Adjust", 7, 5)),
}


@pytest.mark.parametrize(
    "check, plant", [pytest.param(check, plant, id=f"{check}: {name}")
                     for check, name, plant in PLANTS])
def test_a_planted_violation_is_found(check: str, plant: Plant) -> None:
    plant(world := World())
    assert check in {violation.check for violation in world.violations()}


@pytest.mark.parametrize("plant", HARMLESS.values(), ids=list(HARMLESS))
def test_a_sound_history_passes(plant: Plant) -> None:
    plant(world := World())
    assert world.violations() == []


def test_every_check_has_a_plant() -> None:
    source = "".join(path.read_text() for path in Path(__file__).parent.glob("checker/*.py"))
    checks = set(re.findall(r'(?:yield |Violation\()"([a-z-]+)"', source))
    assert checks == {check for check, _, _ in PLANTS}


def test_a_failure_shows_the_history_and_the_faults_near_it() -> None:
    roll_back((world := World()).paid)
    near, far = (Strike(Fault("kill", "order", target, 1, 0, 0), at_ms, at_ms + 5, True)
                 for target, at_ms in (("order-1", 505), ("order-2", 60_000)))
    text = explain(world.violations()[0], world.paid, [near, far])
    assert text.index("Submit(") < text.index("FAULT kill order-1") < text.index("Pay(card) -> OK")
    assert "order-2" not in text
