"""A back office that lists orders and looks around during the faults."""

import asyncio
from random import Random

from support.waiting import now_ms
from support.wire import Body

from . import bodies, catalog
from .caller import Caller
from .checker.lists import check_page
from .records import UNKNOWN, Filter, Violation
from .retries import choose_timeout_ms

REST_S = 0.2
GLANCE_REST_S = 0.5
# The methods that no other client calls, by service. They need only be answered.
GLANCES: list[tuple[str, str, Body]] = [
    *((service, method, body) for service in ("order", "stock") for method, body in (
        ("Stats", {}), ("Whoami", {}), ("Bookmark", {"name": "clerk", "holder": "clerk"}))),
    ("stock", "List", {}), ("stock", "ListLimits", {}), ("stock", "ListWarehouses", {}),
    ("stock", "ListReservations", {}), ("stock", "History", {"sku": catalog.SCARCE[0]})]


async def glance(orders: Caller, stock: Caller, dice: Random) -> list[Violation]:
    await asyncio.sleep(GLANCE_REST_S)
    service, method, body = dice.choice(GLANCES)
    answer = await (orders if service == "order" else stock).call(
        method, body, choose_timeout_ms(dice))
    if answer.outcome == "OK" or answer.outcome in UNKNOWN:
        return []
    return [Violation("false-refusal", f"{service}'s {method}", answer.outcome, (answer.sent_ms,))]


async def browse(caller: Caller, dice: Random) -> list[Violation]:
    await asyncio.sleep(REST_S)
    from_ms = now_ms() - dice.randrange(10_000)
    every = bodies.given(Filter(
        dice.choice(("UNPAID", "CONFIRMED", "PAID", "SHIPPED")), catalog.customer(dice),
        dice.choice(catalog.WAREHOUSES), True, from_ms, from_ms + dice.randint(1, 5000)))
    chosen = dict(dice.sample(list(every.items()), dice.randint(1, 3)))
    answer = await caller.call("List", chosen | {"page_size": 20}, choose_timeout_ms(dice))
    if answer.outcome in UNKNOWN:
        return []
    if answer.body is None:
        return [Violation("false-refusal", f"List {chosen}", answer.outcome, (answer.sent_ms,))]
    return list(check_page(Filter(**chosen), {
        each["order_id"]: bodies.snapshot(each) for each in answer.body["orders"]}))
