"""Opens the shop, and then decides which warehouses sell and how much one customer may have.

The history does not say just when these changes took effect. So it sends one for a warehouse or a
limit only when the last has been acknowledged, and the checker relies on that.
"""

import asyncio
from random import Random

from support.waiting import now_ms

from .bookkeeper import Bookkeeper
from .catalog import LIFTED, LIMITED, OUTLET, TRANSIT, opening_stock
from .records import Change, Movement

HOUR_MS = 3_600_000
MOST_PER_CUSTOMER = 6


class Manager:
    def __init__(self, books: Bookkeeper, dice: Random) -> None:
        self._books = books
        self._dice = dice

    async def open_shop(self) -> None:
        # It would be the first to sell, if it sold.
        await self._set_warehouse(TRANSIT, not_for_sale=True, priority=9)
        at_ms = now_ms() - HOUR_MS
        await self._books.insist(Change("Count", [
            Movement(*place, on_hand, at_ms) for place, on_hand in opening_stock().items()]))
        for sku in LIMITED:
            await self._set_limit(sku, self._dice.randint(1, MOST_PER_CUSTOMER))

    async def open_and_close_outlet(self) -> None:
        priority = self._dice.choice((-1, 1, 2))
        await self._set_warehouse(OUTLET, not_for_sale=False, priority=priority)
        await asyncio.sleep(self._dice.uniform(0.5, 2))
        await self._set_warehouse(OUTLET, not_for_sale=True)
        await asyncio.sleep(self._dice.uniform(1, 4))

    async def change_a_limit(self) -> None:
        sku = self._dice.choice(LIMITED)
        if sku == LIFTED:
            await self._set_limit(sku, 0)
            await asyncio.sleep(self._dice.uniform(0, 1))
        await self._set_limit(sku, self._dice.randint(1, MOST_PER_CUSTOMER))
        await asyncio.sleep(self._dice.uniform(0.5, 3))

    async def _set_warehouse(self, name: str, **settings: int) -> None:
        await self._books.insist(Change("SetWarehouse", [Movement("", name, 0, 0)], settings))

    async def _set_limit(self, sku: str, per_customer: int) -> None:
        await self._books.insist(
            Change("SetLimit", [Movement(sku, "", 0, 0)], {"per_customer": per_customer}))
