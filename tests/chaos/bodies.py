"""Turns records into the bodies of calls, and the bodies of replies into records."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from support.wire import Body

from .records import (
    Allocation, Change, Entry, Filter, Goods, Level, Line, Offer, Request, Reservation, Snapshot,
    Warehouse,
)

Record = TypeVar("Record", bound=NamedTuple)

# For each method, its names for the fields of a Request.
FIELDS: dict[str, dict[str, str]] = {
    "Submit": {"lines": "lines", "text": "note", "customer_id": "customer_id",
               "warehouses": "warehouses", "pay_window_ms": "pay_window_ms"},
    "Pay": {"key": "payment_id", "revive": "revive"},
    "Confirm": {},
    "Extend": {"at_ms": "expires_at_ms"},
    "Cancel": {"text": "reason"},
    "Amend": {"key": "change_id", "lines": "add", "goods": "remove", "text": "reason",
              "if_version": "if_version"},
    "Ship": {"key": "change_id", "goods": "lines", "text": "tracking", "at_ms": "shipped_at_ms"},
    "Return": {"key": "change_id", "goods": "lines", "text": "reason", "at_ms": "returned_at_ms"},
}


def body_of(order_id: str, request: Request) -> Body:
    body: Body = {"order_id": order_id}
    for ours, theirs in FIELDS[request.method].items():
        if value := getattr(request, ours):
            body[theirs] = list(map(given, value)) if ours in ("lines", "goods") else value
    return body


def change_body(change: Change) -> Body:
    rows, (sku, warehouse, quantity, at_ms) = change.rows, change.rows[0]
    places = [{"sku": row.sku, "warehouse": row.warehouse} for row in rows]
    lines = [{"sku": row.sku, "quantity": row.quantity} for row in rows if row.quantity > 0]
    counts = [place | {"on_hand": row.quantity} for place, row in zip(places, rows)]
    by_method: dict[str, Body] = {
        "Count": {"counts": counts, "counted_at_ms": at_ms},
        "Adjust": {**places[0], "delta": quantity, "happened_at_ms": at_ms},
        "Receive": {"warehouse": warehouse, "lines": lines, "happened_at_ms": at_ms},
        "Transfer": {"source": warehouse, "destination": rows[-1].warehouse, "lines": lines,
                     "happened_at_ms": at_ms},
        "Remove": {"levels": places},
        "SetRules": {"rules": [place | change.settings for place in places]},
        "SetLimit": {"sku": sku, **change.settings},
        "SetWarehouse": {"warehouse": warehouse, **change.settings},
    }
    return {"change_id": change.change_id, **by_method[change.method]}


def given(record: Line | Goods | Filter) -> Body:
    return {name: value for name, value in zip(record._fields, record) if value}


def _reader(
    kind: type[Record], **lists: Callable[[Body], Any]
) -> Callable[[Body], Record]:
    """Reads the fields that `kind` has, and each item of a list with that list's own reader."""
    pick = itemgetter(*kind._fields)
    nested = [(kind._fields.index(name), read) for name, read in lists.items()]

    def read_record(body: Body) -> Record:
        values: list[Any] = list(pick(body))
        for at, read in nested:
            items: Iterable[Body] = values[at]
            values[at] = tuple(map(read, items))
        return kind._make(values)

    return read_record


_line, _goods, _allocation = _reader(Line), _reader(Goods), _reader(Allocation)
level, warehouse, offer = _reader(Level), _reader(Warehouse), _reader(Offer)
snapshot = _reader(Snapshot, lines=_line, allocations=_allocation)
entry = _reader(Entry, added=_line, removed=_line, lines=_goods)
reservation = _reader(Reservation, allocations=_allocation, pending_holds=itemgetter("name"))
