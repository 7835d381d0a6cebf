"""A run must not pass because some kind of change never succeeded, or was never refused."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ..records import Probe, Violation
from .changes import KINDS as STOCK_METHODS
from .life import Step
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

# The clients see these for themselves, so the run can go on until each has happened.
CALLS = (
    *((method, "OK") for method in (*STOCK_METHODS, "Availability")),
    ("Transfer", "NOT_AVAILABLE"), ("Remove", "NOT_EMPTY"), ("Receive", "SIMILAR_WAREHOUSE"),
    ("Submit", "OUT_OF_STOCK"), ("Submit", "LIMIT_REACHED"), ("Submit", "CUSTOMER_REQUIRED"),
    ("Amend", "LIMIT_REACHED"))
SIGHTS = (
    "Receive of several SKUs", "Transfer of several SKUs", "transfer that a count had seen",
    "transfer by way of transit", "arrival of a pre-order", "new level after a removal",
    "limited Submit", "limited Amend", "limited revival", "limited Cancel", "sale from the outlet")

PROBES = ("offer bought up", "offer bought up to a limit")


def kinds_of(step: Step) -> list[str]:
    return [name for name, is_one in KINDS.get(step.request.method, {}).items() if is_one(step)]


def kinds_of_probes(probes: Sequence[Probe]) -> list[str]:
    return [PROBES[bool(each.offer.per_customer)] for each in probes if each.taken]


def unseen(calls: Counter[tuple[str, str]], sights: Counter[str]) -> list[str]:
    return [*(" ".join(each) for each in CALLS if not calls[each]),
            *(each for each in SIGHTS if not sights[each])]


def check_variety(applied: Counter[str]) -> Iterator[Violation]:
    missing = [name for kinds in (*KINDS.values(), PROBES) for name in kinds if not applied[name]]
    if missing:
        yield Violation("untried", "the run", f"none of these succeeded: {', '.join(missing)}")
