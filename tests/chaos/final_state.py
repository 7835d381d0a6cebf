"""Reads what the services hold once they are at rest, through their own methods."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from itertools import groupby
from operator import itemgetter

from support.wire import Body

from . import bodies
from .caller import Answer, Caller
from .logbook import Logbook, Shelf
from .records import UNKNOWN, Case, Ending, Filter, Reservation, Snapshot
from .tables import Tables

TIMEOUT_MS = 20_000
MOST_TRIES = 20
CASES_AT_ONCE = 200


class FinalState:
    def __init__(self, orders: Caller, stock: Caller, tables: Tables, logbook: Logbook) -> None:
        self._order_service = orders
        self._stock_service = stock
        self._logbook = logbook
        self._tables = tables
        # Each with its journal's length.
        self._orders: Shelf[tuple[Snapshot, int]] = Shelf()
        self._reservations: Shelf[Reservation] = Shelf()

    async def pending_holds(self) -> int:
        return sum([len(each["pending_holds"]) async for each in _items(
            self._stock_service, "ListReservations", {"state": "LOCKED"}, "reservations")])

    async def load(self) -> list[int]:
        """Returns when each order was created, newest first."""
        async def load_orders() -> list[int]:
            created_ms = []
            async for each in _items(self._order_service, "List", {}, "orders"):
                self._orders.add(each["order_id"], (bodies.snapshot(each), each["journal_length"]))
                created_ms.append(each["created_at_ms"])
            return created_ms

        async def load_reservations() -> None:
            async for each in _items(self._stock_service, "ListReservations", {}, "reservations"):
                self._reservations.add(each["order_id"], bodies.reservation(each))

        return (await asyncio.gather(load_orders(), load_reservations()))[0]

    async def ending(self, parked: int, deadlocks: int) -> Ending:
        stock = self._stock_service
        levels = {(each["sku"], each["warehouse"]): bodies.level(each)
                  async for each in _items(stock, "List", {}, "levels")}
        warehouses = {each["warehouse"]: bodies.warehouse(each)
                      async for each in _items(stock, "ListWarehouses", {}, "warehouses")}
        return Ending(levels, warehouses, self._tables.purchases(), parked, deadlocks,
                      self._logbook.crossings, self._logbook.event_ids)

    async def listed(self, wanted: Filter) -> Counter[str]:
        body = bodies.given(wanted) | {"page_size": 100}
        return Counter([each["order_id"]
                        async for each in _items(self._order_service, "List", body, "orders")])

    async def cases(self) -> AsyncIterator[Case]:
        """Covers the ids of every source, so that one which only one of them knows is judged."""
        owed = self._tables.owed_entries()
        ids = sorted(self._logbook.order_ids().union(
            self._orders.ids(), self._reservations.ids(), owed, self._tables.moving_orders()))
        movements = groupby(self._tables.order_movements(), itemgetter(0))
        mover, rows = next(movements, ("", iter(())))
        for start in range(0, len(ids), CASES_AT_ONCE):
            for case in await asyncio.gather(*map(self.case, ids[start:start + CASES_AT_ONCE])):
                case.owed_entries = owed[case.order_id]
                if case.order_id == mover:
                    case.movements = [movement for _, movement in rows]
                    mover, rows = next(movements, ("", iter(())))
                yield case

    async def case(self, order_id: str) -> Case:
        """All but what only the tables tell."""
        case = self._logbook.case(order_id)
        case.reservation = next(iter(self._reservations.read(order_id)), None)
        if found := self._orders.read(order_id):
            case.order, case.journal_length = found[0]
            case.history = [bodies.entry(each) async for each in _items(
                self._order_service, "History", {"order_id": order_id}, "entries")]
        return case


async def _items(caller: Caller, method: str, body: Body, name: str) -> AsyncIterator[Body]:
    body = {"page_size": 1000} | body
    while True:
        page = await _page(caller, method, body)
        for item in page[name]:
            yield item
        if not page["next_page_token"]:
            return
        body["page_token"] = page["next_page_token"]


async def ask(caller: Caller, method: str, body: Body) -> Answer:
    """Patiently, and again while the outcome is unknown."""
    for tries in range(MOST_TRIES):
        answer = await caller.call(method, body, TIMEOUT_MS)
        if answer.outcome not in UNKNOWN:
            break
        await asyncio.sleep(0.1 * tries)
    return answer


async def _page(caller: Caller, method: str, body: Body) -> Body:
    answer = await ask(caller, method, body)
    if not answer.body or answer.body.get("damaged_ids"):
        raise RuntimeError(f"{method} {body} was answered {answer.outcome}: {answer.body}")
    return answer.body
