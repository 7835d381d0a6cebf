"""A client that takes one order after another through a story of its own."""

import asyncio
from collections.abc import Sequence
from functools import cache
from random import Random

from support.waiting import now_ms
from support.wire import Body

from .caller import Caller
from .catalog import FICKLE
from .crowd import Crowd
from .journal import Journal, snapshot
from .records import UNKNOWN, Attempt, Content, Snapshot
from .retries import choose_timeout_ms, tries_again

# A shopper waits no longer than this for a window to close.
LONGEST_WAIT_MS = 3000


@cache
def submit_fields(content: Content) -> Body:
    lines = [{"sku": sku, "quantity": quantity, "unit_price": price}
             for sku, quantity, price in content.lines]
    return content._asdict() | {"lines": lines}


class Shopper:
    def __init__(
        self, caller: Caller, journal: Journal, baskets: Sequence[Content], dice: Random,
        crowd: Crowd,
    ) -> None:
        self._crowd = crowd
        self._caller = caller
        self._journal = journal
        self._baskets = baskets
        self._dice = dice
        self._order_id = ""
        self._is_acknowledged = False

    async def shop(self, order_id: str) -> None:
        self._order_id = order_id
        self._is_acknowledged = False
        content = self._dice.choice(self._baskets)
        order = await self._open(content)
        if order:
            await self._go_on(order)
        elif self._dice.random() < 0.3:
            await self._cancel()
        if self._dice.random() < 0.06:
            await self._blunder(content)

    async def _open(self, content: Content) -> Snapshot | None:
        roll = self._dice.random()
        if roll < 0.02 or content.note == FICKLE:
            rival = self._submit(content)
        elif roll < 0.035:
            rival = self._submit(self._other_than(content))
        elif roll < 0.05:
            rival = self._cancel()
        else:
            return await self._submit(content)
        first, second = await asyncio.gather(self._submit(content), rival)
        return first or second

    async def _go_on(self, order: Snapshot) -> None:
        roll = self._dice.random()
        if roll < 0.20:
            return
        if roll < 0.45:
            await self._cancel()
        elif roll < 0.49:
            await asyncio.gather(self._pay(), self._dice.choice((self._cancel, self._pay_again))())
            await self._fulfil()
        elif roll < 0.57 and order.expires_at_ms - now_ms() < LONGEST_WAIT_MS:
            # Aims at the moment of expiry.
            await asyncio.sleep((order.expires_at_ms - now_ms() - self._dice.randrange(200)) / 1000)
            await self._dice.choice((self._pay, self._extend))()
            await self._fulfil()
        else:
            if roll > 0.94:
                await self._extend()
            if await self._pay():
                await self._fulfil()

    async def _fulfil(self) -> None:
        """The few orders that this leaves paid must keep their stock to the end."""
        roll = self._dice.random()
        if roll < 0.85:
            await self._ship()
        elif roll < 0.93:
            await self._cancel()
        elif roll < 0.995:
            await asyncio.gather(self._ship(), self._cancel())

    async def _blunder(self, content: Content) -> None:
        """Any call at all, whatever state the order is in."""
        if self._dice.random() < 0.4:
            await self._submit(self._dice.choice((content, self._other_than(content))))
        else:
            await self._dice.choice(
                (self._pay, self._pay_again, self._extend, self._cancel, self._ship))()

    def _other_than(self, content: Content) -> Content:
        """With the same lines, only the order service can tell the difference."""
        same_lines = content._replace(customer_id="impostor")
        return self._dice.choice((same_lines, self._dice.choice(self._baskets)))

    async def _submit(self, content: Content) -> Snapshot | None:
        order = await self._call("Submit", content.digest, submit_fields(content))
        if order and not self._is_acknowledged:
            self._is_acknowledged = True
            self._journal.acknowledged_orders += 1
        return order

    async def _pay(self) -> Snapshot | None:
        return await self._call("Pay", "first", {"payment_id": "first"})

    async def _pay_again(self) -> Snapshot | None:
        return await self._call("Pay", "second", {"payment_id": "second"})

    async def _extend(self) -> Snapshot | None:
        until_ms = now_ms() + self._dice.randint(1000, 8000)
        return await self._call("Extend", until_ms, {"expires_at_ms": until_ms})

    async def _cancel(self) -> Snapshot | None:
        reason = f"r{self._dice.randrange(1000)}"
        return await self._call("Cancel", reason, {"reason": reason})

    async def _ship(self) -> Snapshot | None:
        at_ms = now_ms() - self._dice.randint(5, 3000) if self._dice.random() < 0.3 else 0
        return await self._call("Ship", at_ms, {"shipped_at_ms": at_ms})

    async def _call(self, method: str, argument: int | str, fields: Body) -> Snapshot | None:
        body = {"order_id": self._order_id, **fields}
        tries = 0
        while True:
            sent_ms, ended_ms, outcome, reply = await self._caller.call(
                method, body, choose_timeout_ms(self._dice))
            order = snapshot(reply) if reply else None
            self._journal.add_attempt(
                self._order_id, Attempt(method, argument, sent_ms, ended_ms, outcome, order))
            if method == "Submit" and outcome in ("OK", "ABORTED"):
                self._crowd.note_submit(ended_ms - sent_ms)
            tries += 1
            if outcome not in UNKNOWN or not await tries_again(self._dice, tries):
                return order
