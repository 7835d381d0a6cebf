"""What today's programs must make of all that `trade.py` left. Each function asserts it."""

import re
import subprocess
from collections.abc import Iterator

from ..audit import audit
from ..broker import PARKED_QUEUE
from ..database import Database
from ..process import SANITIZER_OPTIONS
from ..proxy import Fault
from ..shop import Shop, line
from ..stack import neutral_environment
from ..statement_proxy import StatementProxy
from ..waiting import wait_for_value, wait_until
from ..wire import Body
from . import SCHEMA_VERSION, read_everything
from .trade import UNREADABLE, wait_for_outboxes

# `on_hand` and `locked`, by SKU and warehouse.
Levels = dict[tuple[str, str], tuple[int, int]]

ONCE_FINISHED: Levels = {
    ("MUG", "main"): (93, 3), ("LAMP", "depot"): (4, 4), ("LAMP", "main"): (5, 3),
    ("BULB", "depot"): (0, 0), ("BULB", "main"): (3, 0), ("SHADE", "main"): (40, 5),
    ("QUEUED", "main"): (97, 0), ("PENDING", "main"): (45, 0)}
# After `change_orders`, if nothing replays their journals: what grew is held, and that is all.
ONCE_GROWN: Levels = ONCE_FINISHED | {
    ("MUG", "main"): (93, 8), ("SHADE", "main"): (40, 10), ("QUEUED", "main"): (97, 8)}
ONCE_CHANGED: Levels = ONCE_GROWN | {
    ("MUG", "main"): (93, 7), ("LAMP", "depot"): (0, 0), ("LAMP", "main"): (4, 2),
    ("BULB", "main"): (5, 0), ("QUEUED", "main"): (98, 8)}
ONCE_ENDED: Levels = ONCE_CHANGED | {
    ("MUG", "main"): (87, 0), ("LAMP", "main"): (2, 0), ("SHADE", "main"): (30, 0),
    ("QUEUED", "main"): (98, 0)}

# The event that `change_orders` adds to each order.
CHANGES = {"split": "order.partly_shipped", "extended": "order.amended", "paid": "order.amended",
           "split-shipped": "order.returned", "queued-shipped": "order.returned",
           "expired": "order.paid", "queued-expired": "order.paid"}
# One for each level from which 0.2.0 failed to deduct a backdated shipment.
MISDATED_SKUS = ("MISSED", "OVERSOLD", "SPLIT", "SPLIT")

# A COM_QUERY packet that changes something.
WRITE = re.compile(rb"\x03\s*(ALTER|CREATE|DELETE|DROP|INSERT|RENAME|REPLACE|UPDATE)\b")


def kill_at_each_step(shop: Shop, name: str) -> Iterator[None]:
    """Lets each start take the migration one statement further, and yields after each kill."""
    def is_a_new_step(packet: bytes) -> bool:
        if packet in steps or not WRITE.match(packet):
            return False
        steps.add(packet)
        return True

    def is_migrated() -> bool:
        return Database(url).query("SELECT version FROM schema_version") != [(SCHEMA_VERSION,)]

    url = getattr(shop, f"{name}_db")
    steps: set[bytes] = set()
    proxy = shop.own(StatementProxy(url))
    trap = proxy.trap_if(Fault.HOLD_REPLY, is_a_new_step)
    while not is_migrated():
        trap.catches.clear()
        victim = shop.spawn(name, **{f"{name}_db": proxy.url})
        wait_until(lambda: trap.catches or is_migrated(), "the migration's next step")
        victim.kill()
        yield


def _as_known_to(old: object, new: object) -> object:
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: _as_known_to(value, new[key]) for key, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [_as_known_to(*pair) for pair in zip(old, new)]
    return new


def reads_as_before(shop: Shop, then: dict[str, list[Body]]) -> None:
    now = read_everything(shop)
    for kind, rows in then.items():
        assert len(now[kind]) == len(rows), kind
        for old, new in zip(rows, now[kind]):
            assert _as_known_to(old, new) == old, (old, new)
    for order in now["orders"]:
        assert order["paid_total"] == (order["total"] if order["payment_id"] else 0), order
        for each in order["allocations"]:
            assert each["shipped"] == each["quantity"] * (order["state"] == "SHIPPED"), order
    for each in now["reservations"]:
        assert each["applied"] == (each["state"] != "LOCKED"), each


def _told_by_row(order: Body) -> list[Body]:
    state = order["state"]
    if state == "ABORTED":
        beginning = []
    else:
        beginning = [{"kind": "order.created", "state": "UNPAID", "at_ms": order["created_at_ms"],
                      "added": order["lines"], "total": order["total"]}]
    rest: list[Body] = []
    if order["payment_id"]:
        rest.append({"kind": "order.paid", "state": "PAID", "at_ms": order["paid_at_ms"],
                     "payment_id": order["payment_id"]})
    if order["closed_at_ms"]:
        rest.append({"kind": f"order.{state.lower()}", "state": state,
                     "at_ms": order["closed_at_ms"], "reason": order["close_reason"],
                     "happened_at_ms": order["shipped_at_ms"]})
    extensions = [{"kind": "order.extended"}] * (order["version"] - len(beginning) - len(rest))
    return [{"version": version, **entry}
            for version, entry in enumerate([*beginning, *extensions, *rest], 1)]


def history_tells_what_the_rows_told(shop: Shop, then: dict[str, list[Body]],
                                     changes: dict[str, str]) -> None:
    for order in then["orders"]:
        told = _told_by_row(order)
        if kind := changes.get(order["order_id"]):
            told.append({"version": len(told) + 1, "kind": kind})
        entries = shop.order.rows("History", "entries", order_id=order["order_id"])
        assert _as_known_to(told, entries) == told, (order["order_id"], told, entries)


def levels(shop: Shop) -> Levels:
    return {place: shop.level(*place) for place in ONCE_FINISHED}


def wait_for_levels(shop: Shop, wanted: Levels) -> None:
    wait_for_value(lambda: levels(shop), wanted, "the levels")


def replay_parked(shop: Shop) -> None:
    subprocess.run(
        [shop.stack.bin_dir / "lockstock", "parked", "replay"], check=True, capture_output=True,
        env=SANITIZER_OPTIONS | neutral_environment() | {"LOCKSTOCK_AMQP_URL": shop.amqp_url})


def queued_work_completes(shop: Shop) -> None:
    """A worker must be running."""
    replay_parked(shop)
    wait_for_levels(shop, ONCE_FINISHED)
    wait_for_outboxes(shop)
    for order_id in ("orphan", "queued-orphan", "delayed-orphan"):
        assert shop.order_state(order_id) == "ABORTED", order_id
    parked = wait_until(lambda: shop.broker.take(PARKED_QUEUE), "a message to be parked again")
    assert [message.data for message in parked] == [UNREADABLE], parked


def change_orders(shop: Shop) -> None:
    """The queued ones need not have been settled."""
    def change(method: str, order_id: str, **fields: object) -> None:
        shop.order.ok(method, order_id=order_id, change_id="first", **fields)

    change("Ship", "split", lines=[{"sku": "LAMP", "quantity": 5}])
    change("Amend", "extended", add=[line("SHADE", 5, 400)])
    change("Amend", "paid", remove=[{"sku": "MUG", "quantity": 1}])
    change("Return", "split-shipped", lines=[{"sku": "BULB", "quantity": 3, "damaged": 1}])
    change("Return", "queued-shipped", lines=[{"sku": "QUEUED", "quantity": 1}])
    for order_id in ("expired", "queued-expired"):
        shop.order.ok("Pay", order_id=order_id, payment_id="late", revive=True)


def changed_orders_end(shop: Shop) -> None:
    shop.pay("extended").ok()
    for order_id in ("split", "extended", "paid", "expired"):
        assert shop.order.ok("Ship", order_id=order_id)["state"] == "SHIPPED", order_id
    for order_id in ("unpaid", "queued-expired"):
        shop.order.ok("Cancel", order_id=order_id)
    wait_for_levels(shop, ONCE_ENDED)


def audit_is_clean(shop: Shop) -> None:
    """But for the faults that 0.2.0 itself made, which the first audit repairs."""
    faults = audit(shop, "--repair")
    assert faults == [("WRONG_ON_HAND", sku, "REPAIRED") for sku in MISDATED_SKUS], faults
    faults = audit(shop)
    assert faults == [], faults
