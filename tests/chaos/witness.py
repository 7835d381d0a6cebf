"""Asks one replica about the change that was last acknowledged, by whichever replica."""

import asyncio
from random import Random

from .caller import Caller
from .checker.reads import check_read
from .logbook import Logbook
from .records import UNKNOWN, Violation

REST_S = 0.02
TIMEOUT_MS = 1000


async def read_latest(
    orders: Caller, stock: Caller, logbook: Logbook, dice: Random
) -> list[Violation]:
    await asyncio.sleep(REST_S)
    order_id, order = logbook.latest
    if not order_id:
        return []
    method = dice.choice(("Get", "History", "GetReservation" if order.allocations else "Get"))
    body = {"order_id": order_id} | ({"page_size": 1000} if method == "History" else {})
    answer = await (stock if method == "GetReservation" else orders).call(method, body, TIMEOUT_MS)
    if answer.outcome in UNKNOWN:
        return []
    found = answer.body or {}
    version = len(found.get("entries", ())) or found.get("version", 0)
    return [Violation(check, order_id, detail, (answer.sent_ms,))
            for check, detail in check_read(method, order, answer.outcome, version)]
