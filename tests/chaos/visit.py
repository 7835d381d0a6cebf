"""One client's calls about one order, each with its retries, and all in the logbook."""

from collections.abc import Iterator
from random import Random

from support.waiting import now_ms

from . import bodies
from .caller import Caller
from .catalog import LIMITED, OUTLET
from .crowd import Crowd
from .logbook import Logbook
from .records import ABSENT, UNKNOWN, Attempt, Entry, Reading, Request, Snapshot
from .retries import choose_timeout_ms, tries_again


class Visit:
    def __init__(
        self, order_id: str, caller: Caller, logbook: Logbook, dice: Random, crowd: Crowd
    ) -> None:
        self._order_id = order_id
        self._caller = caller
        self._logbook = logbook
        self._dice = dice
        self._crowd = crowd
        self._is_acknowledged = False
        # The newest version that a reply has shown.
        self.order = ABSENT
        # The latest outcome of each request.
        self.outcomes: dict[Request, str] = {}

    async def send(self, request: Request) -> bool:
        """Tells whether it was acknowledged."""
        body, tries = bodies.body_of(self._order_id, request), 1
        while True:
            sent_ms, ended_ms, outcome, reply = await self._caller.call(
                request.method, body, choose_timeout_ms(self._dice))
            order = bodies.snapshot(reply) if reply else None
            self._note(Attempt(request, sent_ms, ended_ms, outcome, order))
            if outcome not in UNKNOWN or not await tries_again(self._dice, tries):
                return outcome == "OK"
            tries += 1

    async def read_history(self) -> None:
        body = {"order_id": self._order_id, "page_size": self._dice.randint(1, 5), "page_token": ""}
        began_ms = now_ms()
        entries: list[Entry] = []
        while True:
            _, _, outcome, page = await self._caller.call(
                "History", body, choose_timeout_ms(self._dice))
            if outcome in UNKNOWN:
                return
            entries += map(bodies.entry, page["entries"] if page else ())
            if not page or not page["next_page_token"]:
                break
            body["page_token"] = page["next_page_token"]
        self._logbook.readings.add(self._order_id, Reading(began_ms, tuple(entries)))

    def _note(self, attempt: Attempt) -> None:
        self._logbook.attempts.add(self._order_id, attempt)
        self.outcomes[attempt.request] = attempt.outcome
        if attempt.order and attempt.order.version > self.order.version:
            self._logbook.sights.update(_sights(self.order, attempt.request, attempt.order))
            self.order = attempt.order
            self._logbook.latest = self._order_id, attempt.order
        if attempt.request.method != "Submit":
            return
        if attempt.outcome in ("OK", "ABORTED"):
            self._crowd.note_submit(attempt.ended_ms - attempt.sent_ms)
        if attempt.order and not self._is_acknowledged:
            self._is_acknowledged = True
            self._logbook.acknowledged_orders += 1


def _sights(seen: Snapshot, request: Request, order: Snapshot) -> Iterator[str]:
    if any(each.sku in LIMITED for each in request.lines):
        yield f"limited {request.method}"
    elif any(each.sku in LIMITED for each in order.lines):
        if request.method == "Cancel" and order.state == "CANCELLED":
            yield "limited Cancel"
        was_late = not order.confirmed_at_ms and order.paid_at_ms >= order.expires_at_ms
        if request.revive and was_late and not seen.payment_id:
            yield "limited revival"
    if request.method == "Submit" and any(each.warehouse == OUTLET for each in order.allocations):
        yield "sale from the outlet"
