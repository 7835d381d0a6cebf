"""A run must not pass because some kind of change never succeeded, or was never refused."""

from collections import Counter
from collections.abc import Callable, Iterator

from ..records import Change, Probe, Record, Violation
from .claims import Claim
from .life import Step
from .policies import Policies
from .shelves import Shelves
from .units import open_units, rise, shipped


def _growth(step: Step) -> Counter[tuple[str, str]]:
    return rise(open_units(step.before), open_units(step.after))


def _names_another(step: Step, places: Counter[tuple[str, str]]) -> bool:
    return any(each.warehouse and (each.sku, each.warehouse) not in places
               for each in step.request.goods)


# By method.
KINDS: dict[str, dict[str, Callable[[Step], object]]] = {
    "Ship": {
        "part shipment": lambda step: step.after.state != "SHIPPED",
        "shipment from elsewhere": lambda step: _names_another(step, open_units(step.before)),
        "shipment on account": lambda step: step.before.state == "CONFIRMED",
    },
    "Amend": {
        "growth": lambda step: +_growth(step) and not step.request.goods,
        "removal": lambda step: -_growth(step) and not step.request.lines,
        "growth with removal": lambda step: +_growth(step) and -_growth(step),
        "removal of the rest": lambda step: step.after.state == "SHIPPED",
        "no_stock line added": lambda step: any(each.no_stock for each in step.request.lines),
        "amendment with if_version": lambda step: step.request.if_version,
    },
    "Return": {
        "return": lambda step: True,
        "damaged return": lambda step: any(each.damaged for each in step.request.goods),
        "return to elsewhere": lambda step: _names_another(step, shipped(step.before.allocations)),
    },
    "Confirm": {"confirmation": lambda step: True},
    "Pay": {
        "payment on account": lambda step: step.before.confirmed_at_ms,
        "further payment": lambda step: step.before.payment_id,
        "revival": lambda step: step.before.state == "EXPIRED",
    },
}

STOCK_KINDS = (
    "receipt of several SKUs", "transfer of several SKUs", "transfer that a count had seen",
    "arrival of a pre-order", "removal of a level", "new level after a removal",
    "limited Submit", "limited Amend", "limited revival", "limited units freed",
    "sale from a warehouse that closes", "offer bought up", "offer bought up to a limit")

# By method and outcome. The clients see these, so the run can go on until each has happened.
CALLS = (
    *((method, "OK") for method in (
        "Count", "Adjust", "Receive", "Transfer", "Remove", "SetRules", "SetLimit", "SetWarehouse",
        "Availability")),
    ("Transfer", "NOT_AVAILABLE"), ("Remove", "NOT_EMPTY"), ("Receive", "SIMILAR_WAREHOUSE"),
    ("Submit", "OUT_OF_STOCK"), ("Submit", "LIMIT_REACHED"), ("Submit", "CUSTOMER_REQUIRED"),
    ("Amend", "LIMIT_REACHED"))


def kinds_of(step: Step) -> list[str]:
    return [name for name, is_one in KINDS.get(step.request.method, {}).items() if is_one(step)]


def kinds_of_change(change: Change, record: Record, shelves: Shelves) -> Iterator[str]:
    if len({each.sku for each in record.bookings}) > 1 and change.method in ("Receive", "Transfer"):
        yield f"{'receipt' if change.method == 'Receive' else 'transfer'} of several SKUs"
    if change.method == "Transfer" and not all(each.delta for each in record.bookings):
        yield "transfer that a count had seen"
    if change.method == "Remove" and record.bookings:
        yield "removal of a level"
    for each in record.bookings if change.method != "SetLimit" else ():
        before = shelves.timelines[each.sku, each.warehouse].between(record.at_ms, record.at_ms)[0]
        if before.incoming and each.quantity > 0 and change.method != "Count":
            yield "arrival of a pre-order"
        if before.counted_at_ms and not before.exists:
            yield "new level after a removal"


def kinds_of_claims(claims: list[Claim], steps: list[Step], policies: Policies) -> Iterator[str]:
    for at_ms, units, (sku, warehouse), _, _ in claims:
        if sku in policies.limits and units < 0:
            yield "limited units freed"
        elif sku in policies.limits:
            method = next(each.request.method for each in steps if each.entry.at_ms == at_ms)
            yield f"limited {'revival' if method == 'Pay' else method}"
        if warehouse in policies.warehouses and units > 0:
            yield "sale from a warehouse that closes"


def kinds_of_probe(probe: Probe) -> Iterator[str]:
    if probe.taken:
        yield "offer bought up to a limit" if probe.offer.per_customer else "offer bought up"


def missing_calls(calls: Counter[tuple[str, str]]) -> list[str]:
    return [" ".join(each) for each in CALLS if not calls[each]]


def check_variety(applied: Counter[str], calls: Counter[tuple[str, str]]) -> Iterator[Violation]:
    names = [*(name for kinds in KINDS.values() for name in kinds), *STOCK_KINDS]
    if missing := [name for name in names if not applied[name]] + missing_calls(calls):
        yield Violation("untried", "the run", f"none of these happened: {', '.join(missing)}")
