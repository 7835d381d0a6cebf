"""What clients were told, what the broker announced, and what the services hold at the end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

ORDER_PREFIX = "ord-"
CHANGE_PREFIX = "chg-"

# The first two are the client's own; after any of them the request may or may not take effect.
UNKNOWN = frozenset(
    {"NO_REPLY", "CONNECTION_LOST", "UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"})
LIVE = frozenset({"UNPAID", "CONFIRMED", "PAID"})
VOID = frozenset({"CANCELLED", "EXPIRED", "ABORTED"})

# The one warehouse that clients name although it does not exist.
NOWHERE = "nowhere"
# Too like a real one to be created.
MISSPELT = "East."

# SKU and warehouse.
Place = tuple[str, str]
# Check and detail.
Finding = tuple[str, str]


def order_id(number: int) -> str:
    """Ids sort as their numbers do, so that a table can be merged as it streams in."""
    return f"{ORDER_PREFIX}{number:09}"


class Line(NamedTuple):
    sku: str
    quantity: int
    unit_price: int = 0
    no_stock: bool = False
    reference: str = ""


class Goods(NamedTuple):
    """Units to ship, to take back or to remove."""

    sku: str
    quantity: int
    warehouse: str = ""
    damaged: int = 0


class Allocation(NamedTuple):
    sku: str
    warehouse: str
    quantity: int
    shipped: int = 0
    returned: int = 0
    backordered: int = 0


class Request(NamedTuple):
    """Any call about one order. What its method does not take is empty."""

    method: str
    # The change id or the payment id.
    key: str = ""
    lines: tuple[Line, ...] = ()
    goods: tuple[Goods, ...] = ()
    # The note, the reason or the tracking.
    text: str = ""
    # When the goods moved, or the pay window is to end.
    at_ms: int = 0
    if_version: int = 0
    revive: bool = False
    customer_id: str = ""
    warehouses: tuple[str, ...] = ()
    pay_window_ms: int = 0


class Snapshot(NamedTuple):
    """One version of an order."""

    version: int = 0
    state: str = ""
    lines: tuple[Line, ...] = ()
    allocations: tuple[Allocation, ...] = ()
    total: int = 0
    paid_total: int = 0
    customer_id: str = ""
    note: str = ""
    payment_id: str = ""
    tracking: str = ""
    close_reason: str = ""
    created_at_ms: int = 0
    expires_at_ms: int = 0
    confirmed_at_ms: int = 0
    paid_at_ms: int = 0
    shipped_at_ms: int = 0
    closed_at_ms: int = 0


# Stands before an order's first version.
ABSENT = Snapshot()


class Entry(NamedTuple):
    """What History says of one version."""

    version: int
    kind: str
    at_ms: int
    state: str
    total: int
    change_id: str = ""
    payment_id: str = ""
    revived: bool = False
    happened_at_ms: int = 0
    tracking: str = ""
    reason: str = ""
    added: tuple[Line, ...] = ()
    removed: tuple[Line, ...] = ()
    lines: tuple[Goods, ...] = ()


class Attempt(NamedTuple):
    """One call."""

    request: Request
    sent_ms: int
    ended_ms: int
    outcome: str
    order: Snapshot | None = None

    @property
    def may_have_applied(self) -> bool:
        return self.outcome == "OK" or self.outcome in UNKNOWN


class Event(NamedTuple):
    routing_key: str
    order: Snapshot


class Ruling(NamedTuple):
    """The hook's answer about the order as it would be."""

    version: int
    lines: tuple[Line, ...]
    is_approved: bool


class Reading(NamedTuple):
    """An order's History, as a client paged through it during the faults."""

    sent_ms: int
    entries: tuple[Entry, ...]


class Reservation(NamedTuple):
    state: str
    allocations: tuple[Allocation, ...]
    locked_at_ms: int
    settled_at_ms: int
    applied: int
    pending_holds: tuple[str, ...] = ()


class Movement(NamedTuple):
    sku: str
    warehouse: str
    quantity: int
    happened_at_ms: int


@dataclass(slots=True)
class Case:
    """Everything known about one order id."""

    order_id: str
    attempts: list[Attempt] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    rulings: list[Ruling] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    # Its events as the feed gave them; `events` has the broker's.
    feed: list[Event] = field(default_factory=list)
    # The rest is read at the end.
    order: Snapshot = ABSENT
    history: list[Entry] = field(default_factory=list)
    journal_length: int = 0
    owed_entries: int = 0
    reservation: Reservation | None = None
    # Its deductions and returns, as they arrived.
    movements: list[Movement] = field(default_factory=list)


class Filter(NamedTuple):
    """Of List."""

    state: str = ""
    customer_id: str = ""
    warehouse: str = ""
    owing: bool = False
    created_from_ms: int = 0
    created_before_ms: int = 0


@dataclass
class Change:
    """A write to stock, as one client sent it, perhaps many times."""

    method: str
    # One for each level, with what the method does not take left empty. A date of 0 is now. A
    # Transfer has its source's rows first, and negative.
    rows: list[Movement]
    # The rules for each row, the limit, or how the warehouse sells.
    settings: dict[str, int] = field(default_factory=dict)
    change_id: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    # Calls that used the id for other content, after the first was acknowledged.
    impostors: list[Attempt] = field(default_factory=list)


class Booking(NamedTuple):
    """What the history says that a change did to one level."""

    # They rise in the order of arrival.
    number: int
    kind: str
    sku: str
    warehouse: str
    quantity: int
    happened_at_ms: int
    delta: int
    on_hand: int = 0
    counterpart: str = ""


class Record(NamedTuple):
    """A change that the database knows."""

    at_ms: int
    bookings: list[Booking]


class Level(NamedTuple):
    on_hand: int
    locked: int
    sellable: int = 0
    keep_back: int = 0
    backorder_limit: int = 0
    incoming: int = 0


class Crossing(NamedTuple):
    """An event of the stock feed."""

    kind: str
    level: Level


class Warehouse(NamedTuple):
    not_for_sale: int = False
    priority: int = 0


class Purchase(NamedTuple):
    """What a customer's units are counted under."""

    sku: str
    customer_id: str
    # When the limit began, or 0 for units that count against none.
    since_ms: int


class Ending(NamedTuple):
    """Stock at rest."""

    levels: dict[Place, Level]
    warehouses: dict[str, Warehouse]
    purchases: dict[Purchase, int]
    parked: int
    # Those that opposite transfers met.
    deadlocks: int
    crossings: dict[Place, list[Crossing]]
    # A hash of the id of each event in either feed.
    event_ids: Sequence[int]


class Offer(NamedTuple):
    """What Availability says of one SKU."""

    sku: str
    sellable: int
    on_shelf: int
    per_customer: int = 0


class Probe(NamedTuple):
    """An offer at rest, and the outcomes of Submits of one unit more and of just so many."""

    sku: str
    warehouses: tuple[str, ...]
    customer_id: str
    offer: Offer
    one_more: str = ""
    exact: str = ""
    taken: tuple[Allocation, ...] = ()


class Violation(NamedTuple):
    check: str
    subject: str
    detail: str
    # What to show the faults around.
    moments_ms: Iterable[int] = ()
