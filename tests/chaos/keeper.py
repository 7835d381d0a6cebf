"""A warehouse's client: it counts and adjusts stock."""

import asyncio
from random import Random

from support.waiting import now_ms
from support.wire import Body

from .caller import Caller
from .catalog import COUNTED, SCARCE, WAREHOUSES, opening_stock
from .logbook import Logbook
from .records import CHANGE_PREFIX, UNKNOWN, Attempt, Change, Movement, Request
from .retries import choose_timeout_ms, tries_again

HOUR_MS = 3_600_000


def request(change: Change, surplus: int = 0) -> Body:
    first = change.rows[0]
    if change.method == "Adjust":
        return {"change_id": change.change_id, "sku": first.sku, "warehouse": first.warehouse,
                "delta": first.quantity + surplus, "happened_at_ms": first.happened_at_ms}
    counts = [{"sku": row.sku, "warehouse": row.warehouse, "on_hand": row.quantity + surplus}
              for row in change.rows]
    return {"change_id": change.change_id, "counts": counts, "counted_at_ms": first.happened_at_ms}


class Keeper:
    """Several tasks may work for one keeper at once."""

    def __init__(self, caller: Caller, logbook: Logbook, dice: Random) -> None:
        self._caller = caller
        self._logbook = logbook
        self._dice = dice
        self._count_times: set[int] = set()

    async def open_shop(self) -> None:
        at_ms = now_ms() - HOUR_MS
        change = self._begin("Count", [Movement(*place, on_hand, at_ms)
                                       for place, on_hand in opening_stock().items()])
        while await self._try(change, change.attempts) in UNKNOWN:
            pass

    async def work(self) -> None:
        dice = self._dice
        change = dice.choices((self._receipt, self._adjustment, self._count), (5, 3, 2))[0]()
        copies = 2 if dice.random() < 0.2 else 1
        outcomes = await asyncio.gather(*(self._send(change) for _ in range(copies)))
        if "OK" in outcomes and dice.random() < 0.1:
            await self._try(change, change.impostors, surplus=1000)
        await asyncio.sleep(dice.uniform(0, 0.4))

    def _receipt(self) -> Change:
        return self._begin("Adjust", [Movement(
            self._dice.choice(SCARCE), self._dice.choice(WAREHOUSES), self._dice.randint(1, 20),
            self._recently())])

    def _adjustment(self) -> Change:
        delta = self._dice.choice((-1, 1)) * self._dice.randint(1, 150)
        return self._begin("Adjust", [Movement(
            self._dice.choice(COUNTED), self._dice.choice(WAREHOUSES), delta, self._recently())])

    def _count(self) -> Change:
        # Of equal times the later arrival wins, which a client cannot know.
        at_ms = self._recently()
        while at_ms in self._count_times:
            at_ms -= 1
        self._count_times.add(at_ms)
        return self._begin("Count", [
            Movement(sku, self._dice.choice(WAREHOUSES), self._dice.randrange(300), at_ms)
            for sku in self._dice.sample(COUNTED, self._dice.randint(1, 2))])

    def _recently(self) -> int:
        return now_ms() - self._dice.randint(5, 4000)

    def _begin(self, method: str, rows: list[Movement]) -> Change:
        change = Change(f"{CHANGE_PREFIX}{len(self._logbook.changes)}", method, rows)
        self._logbook.changes.append(change)
        return change

    async def _send(self, change: Change) -> str:
        tries = 1
        while (outcome := await self._try(change, change.attempts)) in UNKNOWN:
            if not await tries_again(self._dice, tries):
                break
            tries += 1
        return outcome

    async def _try(self, change: Change, attempts: list[Attempt], surplus: int = 0) -> str:
        answer = await self._caller.call(
            change.method, request(change, surplus), choose_timeout_ms(self._dice))
        attempts.append(
            Attempt(Request(change.method), answer.sent_ms, answer.ended_ms, answer.outcome))
        return answer.outcome
