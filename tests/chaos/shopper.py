"""Takes one order through a story of its own."""

import asyncio
from collections.abc import Sequence
from random import Random

from support.waiting import now_ms

from .catalog import FICKLE, fans_basket, passing_basket
from .checker.units import is_owing
from .records import LIVE, VOID, Request
from .visit import Visit
from .wishes import Wishes

# A shopper waits no longer than this for a window to close.
LONGEST_WAIT_MS = 3000
# Of all orders.
PASSING_SHARE, FANS_SHARE = 0.01, 0.2


class Shopper:
    def __init__(self, visit: Visit, baskets: Sequence[Request], dice: Random) -> None:
        self._visit = visit
        self._baskets = baskets
        self._dice = dice
        self._wishes = Wishes(dice)

    async def shop(self, order_number: int) -> None:
        dice, basket = self._dice, self._dice.choice(self._baskets)
        roll, shares = dice.random(), (55, 33, 12)
        if roll < PASSING_SHARE:
            if await self._send(passing_basket(dice, basket)) and dice.random() < 0.5:
                await self._send(self._wishes.cancel())
            return
        if roll < PASSING_SHARE + FANS_SHARE:
            basket, shares = fans_basket(dice, basket, order_number), (30, 40, 30)
        story = dice.choices((self._buy_plainly, self._keep_changing, self._come_late), shares)[0]
        if story == self._come_late:
            basket = basket._replace(pay_window_ms=dice.randint(100, 1000))
        if await self._open(basket):
            await story()
        elif dice.random() < 0.3:
            await self._send(self._wishes.cancel())
        if dice.random() < 0.03:
            await self._send(dice.choice((basket, self._other_than(basket))))
        if dice.random() < 0.04:
            await self._send(self._wishes.fitting(self._visit.order))
        if dice.random() < 0.05:
            await self._visit.read_history()

    async def _open(self, basket: Request) -> bool:
        roll = self._dice.random()
        if roll < 0.02 or basket.text == FICKLE:
            return await self._send(basket, basket)
        if roll < 0.035:
            return await self._send(basket, self._other_than(basket))
        if roll < 0.05:
            return await self._send(basket, self._wishes.cancel())
        return await self._send(basket)

    async def _buy_plainly(self) -> None:
        wishes, roll = self._wishes, self._dice.random()
        if roll < 0.20:
            return
        if roll < 0.45:
            await self._send(wishes.cancel())
            return
        if roll < 0.50:
            await self._send(wishes.pay(), self._dice.choice((wishes.cancel, wishes.pay))())
        else:
            if roll > 0.94:
                await self._send(wishes.extend())
            await self._send(wishes.pay())
        await self._finish()

    async def _keep_changing(self) -> None:
        for _ in range(self._dice.randint(2, 9)):
            await self._send(*self._next_requests())
            if self._visit.order.state in VOID:
                return
        await self._finish()

    async def _come_late(self) -> None:
        """Aims at the moment of expiry, or just after it, when the old lock may still be held."""
        dice, wishes = self._dice, self._wishes
        wait_ms = self._visit.order.expires_at_ms - now_ms() + dice.randint(-200, 300)
        await asyncio.sleep(min(wait_ms, LONGEST_WAIT_MS) / 1000)
        roll, revival = dice.random(), wishes.revive()
        if roll < 0.25:
            await self._send(dice.choice(
                (wishes.extend(), wishes.confirm(), wishes.cancel(),
                 wishes.amend(self._visit.order), wishes.pay(), revival._replace(revive=False))))
        rivals = (revival, wishes.revive(), wishes.pay(), wishes.cancel())
        await self._send(revival, *dice.sample(rivals, roll > 0.7))
        await dice.choice((self._finish, self._keep_changing))()

    def _next_requests(self) -> tuple[Request, ...]:
        """Two of them race."""
        dice, wishes, order = self._dice, self._wishes, self._visit.order
        roll, request = dice.random(), wishes.fitting(order)
        earlier = [each for each in self._visit.outcomes if each.key]
        refunded = [each for each in earlier
                    if each.method == "Pay" and self._visit.outcomes[each] != "OK"]
        changes = [each for each in earlier if each.method != "Pay"]
        if refunded and is_owing(order) and dice.random() < 0.5:
            return (dice.choice(refunded),)
        if roll < 0.15:
            return request, wishes.fitting(order)
        if roll < 0.23:
            return request, request
        if roll < 0.27 and request.key and request.method != "Pay":
            return request, wishes.impostor(request, order)
        if 0.27 < roll < 0.31 and changes:
            return (wishes.impostor(dice.choice(changes), order),)
        if 0.31 < roll < 0.41 and earlier:
            return (dice.choice(earlier),)
        return (request,)

    async def _finish(self) -> None:
        """The few orders that this leaves paid or confirmed must keep their stock to the end."""
        wishes, order, roll = self._wishes, self._visit.order, self._dice.random()
        if order.state not in LIVE or roll > 0.99:
            return
        if is_owing(order) and not order.confirmed_at_ms:
            await self._send(wishes.pay())
        if roll < 0.85:
            await self._send(wishes.ship_rest())
        elif roll < 0.93:
            await self._send(wishes.cancel())
        else:
            await self._send(wishes.ship_rest(), wishes.cancel())

    def _other_than(self, basket: Request) -> Request:
        """With the same lines, only the order service can tell the difference."""
        same_lines = basket._replace(customer_id="impostor")
        return self._dice.choice((same_lines, self._dice.choice(self._baskets)))

    async def _send(self, *requests: Request) -> bool:
        """Sends them at once, and tells whether any was acknowledged."""
        if len(requests) == 1:
            return await self._visit.send(requests[0])
        return any(await asyncio.gather(*map(self._visit.send, requests)))
