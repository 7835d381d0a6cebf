"""What clients were told, what the broker announced, and what the databases hold at the end."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

ORDER_PREFIX = "ord-"
CHANGE_PREFIX = "chg-"

# The first two are the client's own; after any of them the request may or may not take effect.
UNKNOWN = frozenset(
    {"NO_REPLY", "CONNECTION_LOST", "UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED"})
VOID = frozenset({"CANCELLED", "EXPIRED", "ABORTED"})

# An order with this note is one that the hook never approves.
ALWAYS_REFUSED = "refuse"

# SKU and warehouse.
Place = tuple[str, str]
# SKU, warehouse and quantity.
Allocations = tuple[tuple[str, str, int], ...]


def order_id(number: int) -> str:
    """Ids sort as their numbers do, so that tables can be merged as they stream in."""
    return f"{ORDER_PREFIX}{number:09}"


def digest(value: object) -> int:
    """Good within one process only."""
    return hash(value) & 0xFFFF_FFFF


class Content(NamedTuple):
    # SKU, quantity and unit price.
    lines: tuple[tuple[str, int, int], ...]
    customer_id: str
    note: str
    warehouses: tuple[str, ...] = ()
    pay_window_ms: int = 0

    @property
    def digest(self) -> int:
        """Covers the fields that an Order shows."""
        return digest(self[:3])


class Snapshot(NamedTuple):
    """One version of an order. `content` and `allocations` are digests."""

    version: int
    state: str
    content: int
    allocations: int
    payment_id: str
    close_reason: str
    created_at_ms: int
    expires_at_ms: int
    paid_at_ms: int
    shipped_at_ms: int
    closed_at_ms: int


class Attempt(NamedTuple):
    """One call. `argument` is the content's digest, the payment, the time or the reason."""

    method: str
    argument: int | str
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


class Row(NamedTuple):
    order: Snapshot
    content: Content
    allocations: Allocations


class Reservation(NamedTuple):
    state: str
    allocations: Allocations
    locked_at_ms: int
    settled_at_ms: int


class Movement(NamedTuple):
    sku: str
    warehouse: str
    quantity: int
    happened_at_ms: int


@dataclass(slots=True)
class Case:
    """Everything known about one order id."""

    order_id: str
    attempts: list[Attempt]
    events: list[Event]
    row: Row | None
    reservation: Reservation | None
    deductions: list[Movement]


@dataclass
class Change:
    """A Count or an Adjust, as one client sent it, perhaps many times."""

    change_id: str
    method: str
    rows: list[Movement]
    attempts: list[Attempt] = field(default_factory=list)
    # Calls that used the id for other content, after the first was acknowledged.
    impostors: list[Attempt] = field(default_factory=list)


class Level(NamedTuple):
    on_hand: int
    locked: int


class Violation(NamedTuple):
    check: str
    subject: str
    detail: str
    # What to show the faults around.
    moments_ms: Iterable[int] = ()
