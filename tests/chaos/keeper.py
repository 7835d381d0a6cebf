"""A warehouse's client: it counts, receives, moves and removes stock, and sets its rules."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from random import Random

from support.waiting import now_ms

from .bookkeeper import Bookkeeper
from .catalog import COUNTED, PASSING, SCARCE, TRANSIT, WAREHOUSES, WAREHOUSES_FOR_SALE
from .records import MISSPELT, Change, Movement, Place


class Keeper:
    """Several tasks may work for one keeper at once."""

    def __init__(self, books: Bookkeeper, sights: Counter[str], dice: Random) -> None:
        self._books = books
        self._sights = sights
        self._dice = dice
        self._count_times: set[int] = set()
        self._removed: set[Place] = set()

    async def work(self) -> None:
        chores = {
            self._restock: 20, self._take_preorders: 8, self._set_rules: 8, self._adjust: 12,
            self._receive: 10, self._count: 6, self._swap: 10, self._transfer_among_counts: 8,
            self._transfer_slowly: 8, self._stock_and_remove: 12, self._misspell: 2}
        await self._dice.choices(list(chores), list(chores.values()))[0]()
        await self._rest(0.3)

    async def _restock(self) -> None:
        """Only what has sold out, so that scarce goods stay scarce on a machine of any speed."""
        warehouse = self._dice.choice(WAREHOUSES)
        offers = await self._books.offers(SCARCE, [warehouse])
        if sold_out := [each.sku for each in offers if not each.sellable]:
            await self._bring(self._lines(sold_out, 4), warehouse)

    async def _take_preorders(self) -> None:
        """The goods arrive whole or in part, and by any way."""
        dice, warehouse = self._dice, self._dice.choice(WAREHOUSES)
        sku, incoming = dice.choice(SCARCE), dice.randint(2, 6)
        is_announced = await self._rule([(sku, warehouse)], incoming=incoming)
        await self._rest(1.5)
        lines = {sku: incoming - dice.randint(0, 1)}
        if dice.random() < 0.3:
            await self._bring(lines, TRANSIT)
            has_arrived = await self._transfer(lines, TRANSIT, warehouse)
        else:
            has_arrived = await self._bring(lines, warehouse)
        self._sights["arrival of a pre-order"] += is_announced and has_arrived

    async def _set_rules(self) -> None:
        """Where counts meet shipments, `incoming` would hang on locks that no client can see."""
        dice = self._dice
        skus = dice.choice((SCARCE, COUNTED))
        rules = ["keep_back", "backorder_limit"] + (["incoming"] if skus == SCARCE else [])
        places = [(sku, dice.choice(WAREHOUSES_FOR_SALE)) for sku in self._some(skus)]
        names = dice.sample(rules, dice.randint(1, 2))
        await self._rule(places, **{name: dice.randrange(5) for name in names})

    async def _adjust(self) -> None:
        dice = self._dice
        await self._send("Adjust", [Movement(
            dice.choice(COUNTED), dice.choice(WAREHOUSES),
            dice.choice((-1, 1)) * dice.randint(1, 150), self._recently())])

    async def _receive(self) -> None:
        await self._bring(self._lines(COUNTED, 40), self._dice.choice(WAREHOUSES))

    async def _count(self) -> None:
        places = [(sku, self._dice.choice(WAREHOUSES)) for sku in self._some(COUNTED)]
        await self._count_at(places, self._recently(), 300)

    async def _swap(self) -> None:
        """The same SKUs in both directions at once, and listed in opposite orders."""
        here, there = self._dice.sample(WAREHOUSES_FOR_SALE, 2)
        lines = self._lines(*self._dice.choice(((SCARCE, 3), (COUNTED, 40))))
        await asyncio.gather(self._transfer(lines, here, there),
                             self._transfer(dict(reversed(lines.items())), there, here))

    async def _transfer_among_counts(self) -> None:
        """Each side is counted just before, at or just after it. The three arrive in any order."""
        async def count_is_later(warehouse: str) -> bool:
            await self._rest(0.2)
            gap_ms = dice.choice((-50, -1, 0, 1, 50, 50))
            places = [(sku, warehouse) for sku in lines]
            return await self._count_at(places, at_ms + gap_ms, 300) and gap_ms > 1

        dice, lines, at_ms = self._dice, self._lines(COUNTED, 40), self._recently() - 50
        source, destination = dice.sample((*WAREHOUSES, TRANSIT), 2)
        counts = asyncio.gather(count_is_later(source), count_is_later(destination))
        is_seen = dice.random() < 0.6 and any(await counts)
        await self._rest(0.2)
        is_done = await self._transfer(lines, source, destination, at_ms)
        self._sights["transfer that a count had seen"] += is_seen and is_done
        await counts

    async def _transfer_slowly(self) -> None:
        source, destination = self._dice.sample(WAREHOUSES, 2)
        lines = self._lines(*self._dice.choice(((SCARCE, 2), (COUNTED, 40))))
        if await self._transfer(lines, source, TRANSIT):
            await self._rest(1)
            has_arrived = await self._transfer(lines, TRANSIT, destination)
            self._sights["transfer by way of transit"] += has_arrived

    async def _stock_and_remove(self) -> None:
        """Shoppers may hold its units meanwhile, on the shelf or backordered."""
        dice, levels = self._dice, list(product(PASSING, WAREHOUSES))
        place = dice.choice(sorted(self._removed) if self._removed and dice.random() < 0.5
                            else levels)
        other = dice.choice([each for each in levels if each != place])
        was_removed, roll = place in self._removed, dice.random()
        if roll < 0.3:
            rule = dice.choice(("backorder_limit", "incoming"))
            is_made = await self._rule([place], **{rule: dice.randint(1, 3)})
        elif roll < 0.5:
            is_made = await self._count_at([place], self._recently(), 3)
        else:
            is_made = await self._bring({place[0]: dice.randint(1, 3)}, place[1])
        if is_made:
            self._removed.discard(place)
            self._sights["new level after a removal"] += was_removed
        await self._rest(1)
        if not await self._remove((place, other)[:dice.randint(1, 2)]):
            if on_hand := await self._books.on_hand(place):
                await self._send("Adjust", [Movement(*place, -on_hand, 0)])
            await self._remove([place])

    async def _misspell(self) -> None:
        await self._bring(self._lines(COUNTED, 40), MISSPELT)

    async def _bring(self, lines: dict[str, int], warehouse: str) -> bool:
        method = "Adjust" if len(lines) == 1 and self._dice.random() < 0.3 else "Receive"
        at_ms = self._now_or_recently()
        return await self._send(
            method, [Movement(sku, warehouse, units, at_ms) for sku, units in lines.items()])

    async def _transfer(
        self, lines: dict[str, int], source: str, destination: str, at_ms: int = 0
    ) -> bool:
        rows = both_sides(lines, source, destination, at_ms or self._now_or_recently())
        return await self._send("Transfer", rows)

    async def _count_at(self, places: Iterable[Place], at_ms: int, below: int) -> bool:
        # Of equal times the later arrival wins, which a client cannot know.
        while at_ms in self._count_times:
            at_ms -= 1
        self._count_times.add(at_ms)
        return await self._send(
            "Count", [Movement(*place, self._dice.randrange(below), at_ms) for place in places])

    async def _remove(self, places: Sequence[Place]) -> bool:
        if is_done := await self._send("Remove", [Movement(*place, 0, 0) for place in places]):
            self._removed.update(places)
        return is_done

    async def _rule(self, places: Iterable[Place], **rules: int) -> bool:
        return await self._books.send(
            Change("SetRules", [Movement(*place, 0, 0) for place in places], rules))

    async def _send(self, method: str, rows: list[Movement]) -> bool:
        is_done = await self._books.send(Change(method, rows))
        if is_done and method in ("Receive", "Transfer") and len({row.sku for row in rows}) > 1:
            self._sights[f"{method} of several SKUs"] += 1
        return is_done

    def _lines(self, skus: Sequence[str], most: int) -> dict[str, int]:
        return {sku: self._dice.randint(1, most) for sku in self._some(skus)}

    def _some(self, skus: Sequence[str]) -> list[str]:
        return self._dice.sample(skus, min(len(skus), self._dice.randint(1, 3)))

    def _recently(self) -> int:
        return now_ms() - self._dice.randint(5, 4000)

    def _now_or_recently(self) -> int:
        return self._dice.choice((0, self._recently()))

    async def _rest(self, longest_s: float) -> None:
        await asyncio.sleep(self._dice.uniform(0, longest_s))


def both_sides(lines: dict[str, int], source: str, destination: str, at_ms: int) -> list[Movement]:
    return [Movement(sku, warehouse, sign * units, at_ms)
            for warehouse, sign in ((source, -1), (destination, 1)) for sku, units in lines.items()]
