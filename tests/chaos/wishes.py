"""Draws requests about one order. Most fit the order as it was last seen, and a few do not."""

import itertools
from collections.abc import Callable, Mapping
from random import Random

from support.waiting import now_ms

from . import catalog
from .checker.units import by_sku, is_owing, open_units, removable_units, returnable_units
from .records import NOWHERE, Goods, Line, Request, Snapshot


class Wishes:
    def __init__(self, dice: Random) -> None:
        self._dice = dice
        self._numbers = itertools.count(1)

    def fitting(self, order: Snapshot) -> Request:
        is_unpaid, is_open = order.state == "UNPAID", order.state in ("PAID", "CONFIRMED")
        weights: dict[Callable[[], Request], float] = {
            lambda: self.amend(order): 30 if is_unpaid or is_open else 1,
            lambda: self.ship_part(order): 40 if is_open else 1,
            lambda: self.take_back(order): 30 if any(returnable_units(order).values()) else 1,
            self.pay: 25 if is_owing(order) else 4,
            self.revive: 30 if order.state == "EXPIRED" else 1,
            self.confirm: 15 if is_unpaid else 3,
            self.ship_rest: 4 if is_open else 1,
            self.extend: 1,
            self.cancel: 1,
        }
        return self._dice.choices(list(weights), list(weights.values()))[0]()

    def pay(self) -> Request:
        return Request("Pay", self._new("pay"))

    def revive(self) -> Request:
        return self.pay()._replace(revive=True)

    def confirm(self) -> Request:
        return Request("Confirm")

    def extend(self) -> Request:
        return Request("Extend", at_ms=now_ms() + self._dice.randint(1000, 8000))

    def cancel(self) -> Request:
        return Request("Cancel", text=self._new("why"))

    def ship_rest(self) -> Request:
        key = self._new("change") if self._dice.random() < 0.3 else ""
        return Request("Ship", key, text=self._new("parcel"), at_ms=self._moment_ms())

    def ship_part(self, order: Snapshot) -> Request:
        # Scarce goods leave where they are held. A shipment from elsewhere may rightly take a level
        # below zero, and that would hide any overselling.
        goods = [each if each.sku in catalog.SCARCE else each._replace(warehouse=self._warehouse())
                 for each in self._some_of(by_sku(open_units(order)))]
        return Request("Ship", self._new("change"), goods=self._split(goods),
                       text=self._new("parcel"), at_ms=self._moment_ms())

    def take_back(self, order: Snapshot) -> Request:
        goods = [each._replace(warehouse=self._warehouse())
                 for each in self._some_of(returnable_units(order))]
        return Request(
            "Return", self._new("change"), text=self._new("why"), at_ms=self._moment_ms(),
            goods=tuple(each._replace(damaged=self._dice.randint(0, each.quantity))
                        if self._dice.random() < 0.3 else each for each in self._split(goods)))

    def amend(self, order: Snapshot) -> Request:
        dice = self._dice
        adds, removes = dice.choice(((1, False), (2, False), (0, True), (0, True), (1, True)))
        return Request(
            "Amend", self._new("change"), text=self._new("why"),
            lines=tuple(self._addition(order) for _ in range(adds)),
            goods=self._split(self._some_of(removable_units(order))) if removes else (),
            if_version=order.version if dice.random() < 0.25 else 0)

    def impostor(self, request: Request, order: Snapshot) -> Request:
        """Other content under the same change id."""
        roll = self._dice.random()
        if roll < 0.25:
            other = self._dice.choice((self.amend, self.ship_part, self.take_back))(order)
            return other._replace(key=request.key)
        if roll < 0.75 and request.lines:
            line = request.lines[0]
            return request._replace(
                lines=(line._replace(quantity=line.quantity + 1), *request.lines[1:]))
        if roll < 0.75 and request.goods:
            goods = request.goods[0]
            return request._replace(
                goods=(goods._replace(quantity=goods.quantity + 1), *request.goods[1:]))
        return request._replace(text=self._new("other"))

    def _addition(self, order: Snapshot) -> Line:
        dice, roll = self._dice, self._dice.random()
        if order.customer_id.startswith(catalog.FAN_PREFIX) and dice.random() < 0.7:
            return catalog.limited_line(dice)
        if roll < 0.2:
            return dice.choice((catalog.postage, catalog.discount))(dice)
        line = catalog.stocked_line(dice)
        if roll < 0.35:
            return line._replace(sku=dice.choice(catalog.SCARCE + catalog.COUNTED))
        if roll < 0.65 and order.allocations:
            return line._replace(sku=dice.choice(order.allocations).sku)
        return line

    def _some_of(self, units: Mapping[str, int]) -> list[Goods]:
        dice = self._dice
        units = {sku: count for sku, count in units.items() if count} or {catalog.HOT[0]: 1}
        skus = dice.sample(sorted(units), min(len(units), dice.choice((1, 1, 2, 3))))
        return [Goods(sku, units[sku] + 1 if dice.random() < 0.04 else dice.randint(1, units[sku]))
                for sku in skus]

    def _split(self, goods: list[Goods]) -> tuple[Goods, ...]:
        """Now and then names a SKU twice."""
        first, *others = goods
        if first.quantity == 1 or self._dice.random() < 0.85:
            return tuple(goods)
        return (first._replace(quantity=1), *others, first._replace(quantity=first.quantity - 1))

    def _warehouse(self) -> str:
        roll = self._dice.random()
        return "" if roll < 0.7 else NOWHERE if roll < 0.71 else self._dice.choice(
            catalog.WAREHOUSES)

    def _moment_ms(self) -> int:
        return now_ms() - self._dice.randint(5, 3000) if self._dice.random() < 0.3 else 0

    def _new(self, prefix: str) -> str:
        """Orders share these ids, as they may."""
        return f"{prefix}-{next(self._numbers)}"
