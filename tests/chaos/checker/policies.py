"""Which warehouses sold, and what the limits were, at each moment.

Each such change took effect after it read the clock, and before it was acknowledged.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..records import Change, Record, Violation, Warehouse
from .claims import Claim
from .timeline import Timeline


class Limit(NamedTuple):
    per_customer: int = 0
    since_ms: int = 0


class Policies:
    def __init__(self, applied: Sequence[Change], recorded: Mapping[str, Record]) -> None:
        warehouses: defaultdict[str, Timeline[Warehouse]] = defaultdict(
            lambda: Timeline(Warehouse()))
        limits: defaultdict[str, Timeline[Limit]] = defaultdict(lambda: Timeline(Limit()))
        self._violations: list[Violation] = []
        for change in applied:
            record, (sku, name, _, _) = recorded[change.change_id], change.rows[0]
            span = record.at_ms, min(
                (each.ended_ms for each in change.attempts if each.outcome == "OK"),
                default=math.inf)
            if change.method == "SetWarehouse":
                warehouses[name].add(warehouses[name].last._replace(**change.settings), *span)
            elif change.method == "SetLimit":
                before, number = limits[sku].last, change.settings["per_customer"]
                limits[sku].add(Limit(number, number and (before.since_ms or record.at_ms)), *span)
                if number != before.per_customer and not record.bookings:
                    self._violations.append(Violation(
                        "wrong-movement", change.change_id, "the new limit is not in the history"))
        self.warehouses, self.limits = dict(warehouses), dict(limits)

    def check_claims(self, claims: list[Claim]) -> Iterator[Violation]:
        for at_ms, units, (sku, name), order_id, _, asked_ms in claims:
            if units > 0 and name in self.warehouses and all(
                    each.not_for_sale for each in self.warehouses[name].between(asked_ms, at_ms)):
                yield Violation("not-for-sale", order_id, f"it took {sku} from {name}", (at_ms,))

    def check(self, warehouses: Mapping[str, Warehouse]) -> Iterator[Violation]:
        yield from self._violations
        for name in sorted({*warehouses, *self.warehouses}):
            due = self.warehouses[name].last if name in self.warehouses else Warehouse()
            if warehouses.get(name) != due:
                yield Violation("wrong-rules", name, f"it is {warehouses.get(name)}, and not {due}")
