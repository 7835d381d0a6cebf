"""Makes the keepers' and the manager's calls. Each change is retried, and is in the logbook."""

import asyncio
from collections.abc import Sequence
from random import Random

from . import bodies
from .caller import Caller
from .logbook import Logbook
from .records import CHANGE_PREFIX, UNKNOWN, Attempt, Change, Offer, Place, Request
from .retries import choose_timeout_ms, tries_again

INSISTING_REST_S = 0.05


class Bookkeeper:
    def __init__(self, caller: Caller, logbook: Logbook, dice: Random) -> None:
        self._caller = caller
        self._logbook = logbook
        self._dice = dice

    async def send(self, change: Change) -> bool:
        """Tells whether it was acknowledged. It may give up, and leave that unknown."""
        self._begin(change)
        copies = 2 if self._dice.random() < 0.2 else 1
        outcomes = await asyncio.gather(*(self._retry(change) for _ in range(copies)))
        if "OK" in outcomes and self._dice.random() < 0.1:
            await self._try(_impostor(change), change.impostors)
        return "OK" in outcomes

    async def insist(self, change: Change) -> None:
        """Returns once the outcome is known."""
        self._begin(change)
        while await self._try(change, change.attempts) in UNKNOWN:
            await asyncio.sleep(INSISTING_REST_S)

    async def offers(self, skus: Sequence[str], warehouses: Sequence[str]) -> list[Offer]:
        """Empty if the call fails."""
        answer = await self._caller.call(
            "Availability", {"skus": skus, "warehouses": warehouses}, choose_timeout_ms(self._dice))
        return list(map(bodies.offer, answer.body["skus"])) if answer.body else []

    async def on_hand(self, place: Place) -> int:
        """0 if the call fails."""
        answer = await self._caller.call("Get", {"skus": place[:1]}, choose_timeout_ms(self._dice))
        levels = answer.body["levels"] if answer.body else ()
        return sum(each["on_hand"] for each in levels if each["warehouse"] == place[1])

    def _begin(self, change: Change) -> None:
        change.change_id = f"{CHANGE_PREFIX}{len(self._logbook.changes)}"
        self._logbook.changes.append(change)

    async def _retry(self, change: Change) -> str:
        tries = 1
        while (outcome := await self._try(change, change.attempts)) in UNKNOWN:
            if not await tries_again(self._dice, tries):
                break
            tries += 1
        return outcome

    async def _try(self, change: Change, attempts: list[Attempt]) -> str:
        answer = await self._caller.call(
            change.method, bodies.change_body(change), choose_timeout_ms(self._dice))
        attempts.append(
            Attempt(Request(change.method), answer.sent_ms, answer.ended_ms, answer.outcome))
        return answer.outcome


def _impostor(change: Change) -> Change:
    """Other content under the same id."""
    rows = [row._replace(sku="other") if change.method == "Remove"
            else row._replace(quantity=2 * row.quantity or 1) for row in change.rows]
    settings = {name: value + 1 for name, value in change.settings.items()}
    return Change(change.method, rows, settings, change.change_id)
