"""Experiments on a shop at rest, where each answer can be foretold."""

import asyncio
from collections.abc import Iterable
from random import Random

from . import bodies
from .bookkeeper import Bookkeeper
from .caller import Caller
from .catalog import (
    COUNTED, HOT, LIMITED, OUTLET, PASSING, PLAIN, SCARCE, TRANSIT, UNSTOCKED, WAREHOUSES,
)
from .final_state import ask
from .keeper import both_sides
from .records import Change, Line, Probe, Request
from .tables import Tables

TRANSFERS, LINES_PER_TRANSFER = 48, 10
MOST_PER_LINE = 10**9
# What a probe takes must stay taken while the others run.
PAY_WINDOW_MS = 3_600_000


async def count_deadlocks(books: Bookkeeper, tables: Tables, dice: Random) -> int:
    """Sends opposite transfers at once. It asks MariaDB, since a retry would hide a deadlock."""
    def transfer() -> Change:
        lines = dict.fromkeys(dice.sample(PLAIN[:LINES_PER_TRANSFER], LINES_PER_TRANSFER), 1)
        source, destination = dice.sample(WAREHOUSES[:2], 2)
        return Change("Transfer", both_sides(lines, source, destination, 0))

    before = await asyncio.to_thread(tables.deadlocks)
    await asyncio.gather(*(books.insist(transfer()) for _ in range(TRANSFERS)))
    rise = await asyncio.to_thread(tables.deadlocks) - before
    return rise if rise and await asyncio.to_thread(tables.was_last_deadlock_on_levels) else 0


async def buy_up(
    orders: Caller, stock: Caller, customers: Iterable[str], dice: Random
) -> list[Probe]:
    """Asks what is for sale, and then submits one unit more than that, and just that."""
    async def submit(order_id: str, probe: Probe, units: int) -> tuple[str, Probe]:
        lines = tuple(Line(probe.sku, min(units - taken, MOST_PER_LINE))
                      for taken in range(0, units, MOST_PER_LINE))
        answer = await ask(orders, "Submit", bodies.body_of(order_id, Request(
            "Submit", lines=lines, customer_id=probe.customer_id, warehouses=probe.warehouses,
            pay_window_ms=PAY_WINDOW_MS)))
        taken = bodies.snapshot(answer.body).allocations if answer.body else ()
        return answer.outcome, probe._replace(taken=taken)

    async def buy(sku: str) -> None:
        # The narrow ones come first, so that they leave something for the wide ones.
        one, *two = dice.sample(WAREHOUSES, 3)
        choices = [(TRANSIT,), (OUTLET,), (one,), (TRANSIT, two[0]), ()]
        buyers = [(dice.choice(choices), each) for each in customers] if sku in LIMITED else [
            (each, "") for each in choices]
        for number, (warehouses, customer_id) in enumerate(buyers):
            answer = await ask(stock, "Availability", {
                "skus": [sku], "warehouses": warehouses, "customer_id": customer_id})
            if not answer.body:
                raise RuntimeError(f"Availability of {sku} was answered {answer.outcome}")
            offer = bodies.offer(answer.body["skus"][0])
            probe = Probe(sku, warehouses, customer_id, offer)
            one_more, _ = await submit(f"more-{sku}-{number}", probe, offer.sellable + 1)
            exact = "OK"
            if offer.sellable:
                exact, probe = await submit(f"all-{sku}-{number}", probe, offer.sellable)
            # On a slow machine the check may come first. Then this SKU is no longer at rest.
            if exact == "ABORTED":
                return
            probes.append(probe._replace(one_more=one_more, exact=exact))

    probes: list[Probe] = []
    await asyncio.gather(*map(buy, (*HOT, *SCARCE, *COUNTED, *PASSING, *LIMITED, UNSTOCKED)))
    return probes
