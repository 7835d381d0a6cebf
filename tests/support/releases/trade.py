"""Has the programs of release 0.2.0 store one of everything, and leave work undone."""

from ..broker import DELAY_QUEUE, PARKED_QUEUE, QUEUES
from ..database import Database
from ..process import Process
from ..proxy import Proxy
from ..shop import Shop, line
from ..waiting import now_ms, wait_for_clock, wait_until
from ..wire import Body
from . import RELEASE, read_everything

HOUR_MS = 3_600_000
DELAY = "2s"
# Outlasts the rest of the trade.
LONG_DELAY = "15s"
DEAD_COUPON = "coupon=EXPIRED"
UNREADABLE = b"not a reminder"


def start_example_hook(shop: Shop) -> str:
    """Returns its URL."""
    url = shop.spare_url()
    hook = Process(shop.stack.bin_dir / "lockstock-example-hook",
                   shop.log_dir / f"{len(shop.processes)}-hook.log", {"HOOK_LISTEN": url})
    shop.processes.append(hook)
    hook.wait_for_log("started")
    return url


def count(shop: Shop, change_id: str, rows: list[tuple[str, str, int]], **fields: int) -> None:
    shop.stock.ok("Count", change_id=change_id, **fields, counts=[
        {"sku": sku, "warehouse": warehouse, "on_hand": units} for sku, warehouse, units in rows])


def submit(shop: Shop, order_id: str, sku: str, quantity: int, window_ms: int = HOUR_MS) -> None:
    shop.order.ok("Submit", order_id=order_id, lines=[line(sku, quantity, 250)], currency="GBP",
                  customer_id="zoë", note="Ring twice", pay_window_ms=window_ms)


def ship(shop: Shop, order_id: str, shipped_at_ms: int = 0) -> None:
    shop.pay(order_id).ok()
    shop.order.ok("Ship", order_id=order_id, shipped_at_ms=shipped_at_ms)
    shop.wait_for_reservation(order_id, "DEDUCTED")


def trade_in_every_state(shop: Shop) -> None:
    count(shop, "opening", [("MUG", "main", 100), ("EMPTY", "main", 0)])
    shop.stock.ok("Adjust", change_id="breakage", sku="MUG", delta=-4, reason="dropped")
    for quantity, order_id in enumerate(("unpaid", "paid", "shipped", "cancelled"), 1):
        submit(shop, order_id, "MUG", quantity)
    submit(shop, "expired", "MUG", 5, window_ms=100)
    shop.lock({"order_id": "aborted", "lines": [line("MUG", 6)]})
    shop.pay("paid").ok()
    ship(shop, "shipped")
    for order_id in ("cancelled", "aborted"):
        shop.order.ok("Cancel", order_id=order_id, reason="changed her mind")
    for order_id in ("cancelled", "aborted", "expired"):
        shop.wait_for_reservation(order_id, "RELEASED")


def extend(shop: Shop, order_id: str, hours: int) -> None:
    shop.order.ok("Extend", order_id=order_id, expires_at_ms=now_ms() + hours * HOUR_MS)


def trade_less_plainly(shop: Shop) -> None:
    count(shop, "lights", [("LAMP", "depot", 4), ("LAMP", "main", 5), ("BULB", "depot", 4),
                           ("BULB", "main", 5), ("SHADE", "main", 40), ("QUEUED", "main", 100)])
    shop.order.ok("Submit", order_id="split", pay_window_ms=HOUR_MS, warehouses=["depot", "main"],
                  lines=[line("LAMP", 3, 900), line("SHADE", 2, 400), line("LAMP", 4, 800)])
    shop.pay("split").ok()
    submit(shop, "split-shipped", "BULB", 6)
    extend(shop, "split-shipped", 2)
    ship(shop, "split-shipped")
    submit(shop, "extended", "SHADE", 3)
    extend(shop, "extended", 2)
    extend(shop, "extended", 3)
    shop.order.ok("Cancel", order_id="withdrawn")
    assert shop.order.call("Submit", order_id="hook-refused", lines=[line("SHADE")],
                           note=DEAD_COUPON).outcome == "HOOK_REFUSED"
    shop.wait_for_reservation("hook-refused", "RELEASED")


def count_into_twins(shop: Shop) -> None:
    count(shop, "twins", [("TWIN", "depot", 10), ("TWIN", "Depot", 8), ("TWIN", "north-yard", 1)])


def ship_before_the_lock(shop: Shop) -> None:
    """The SKUs are named after what came of it."""
    an_hour_ago_ms = now_ms() - HOUR_MS
    count(shop, "today", [("MISSED", "main", 20), ("OVERSOLD", "main", 5), ("SPLIT", "depot", 4),
                          ("SPLIT", "main", 5), ("RECOUNTED", "main", 20), ("SEEN", "main", 20)])
    count(shop, "yesterday", [("DEDUCTED", "main", 20)], counted_at_ms=now_ms() - 24 * HOUR_MS)
    sales = [("MISSED", 5), *[("OVERSOLD", 5)] * 3, ("SPLIT", 7), ("RECOUNTED", 5), ("DEDUCTED", 5)]
    for number, (sku, quantity) in enumerate(sales):
        submit(shop, f"backdated-{number}", sku, quantity)
        ship(shop, f"backdated-{number}", an_hour_ago_ms)
    shop.stock.ok("Adjust", change_id="delivery", sku="MISSED", delta=2)
    submit(shop, "seen", "SEEN", 5)
    wait_for_clock(now_ms() + 2)
    count(shop, "recount", [("RECOUNTED", "main", 15), ("SEEN", "main", 15)])
    ship(shop, "seen", an_hour_ago_ms)


def wait_for_outboxes(shop: Shop) -> None:
    wait_until(lambda: shop.outbox_size(shop.order_db) + shop.outbox_size(shop.stock_db) == 0,
               "the outboxes to empty")


def wait_for_delays(shop: Shop) -> None:
    wait_for_outboxes(shop)
    wait_until(lambda: shop.broker.depth(DELAY_QUEUE) == 0, "the reminders to fall due")


def leave_messages_parked(shop: Shop) -> None:
    """One that can never be read, and one about a row that has since been mended."""
    submit(shop, "parked", "QUEUED", 1)
    shop.pay("parked").ok()
    wait_for_delays(shop)
    # Once the worker has passed this, no earlier reminder can come after the mending.
    shop.lock({"order_id": "fenced", "lines": [line("QUEUED")]})
    shop.wait_for_reservation("fenced", "RELEASED")
    database, row = Database(shop.stock_db), "WHERE order_id = 'parked'"
    ((whole,),) = database.query(f"SELECT allocations FROM reservations {row}")
    database.query(f"UPDATE reservations SET allocations = x'ff' {row}")
    shop.order.ok("Ship", order_id="parked")
    shop.broker.publish(UNREADABLE)
    wait_until(lambda: shop.broker.depth(PARKED_QUEUE) == 2, "two parked messages")
    database.query(f"UPDATE reservations SET allocations = %s {row}", whole)


def leave_releases_queued(shop: Shop) -> None:
    submit(shop, "queued-shipped", "QUEUED", 2)
    submit(shop, "queued-cancelled", "QUEUED", 4)
    submit(shop, "queued-expired", "QUEUED", 8, window_ms=100)
    shop.lock({"order_id": "queued-orphan", "lines": [line("QUEUED", 16)]})
    shop.pay("queued-shipped").ok()
    shop.order.ok("Ship", order_id="queued-shipped")
    shop.order.ok("Cancel", order_id="queued-cancelled")
    shop.wait_for_order("queued-expired", "EXPIRED")
    wait_for_delays(shop)


def leave_a_check_delayed(shop: Shop) -> None:
    shop.lock({"order_id": "delayed-orphan", "lines": [line("QUEUED", 32)]})
    wait_for_outboxes(shop)


def leave_outboxes_unsent(shop: Shop, broker: Proxy) -> None:
    broker.go_down()
    count(shop, "pending", [("PENDING", "main", 50)])
    submit(shop, "to-deduct", "PENDING", 1)
    submit(shop, "to-release", "PENDING", 2)
    submit(shop, "backdated-to-deduct", "PENDING", 4)
    shop.lock({"order_id": "orphan", "lines": [line("PENDING", 8)]})
    shop.order.ok("Cancel", order_id="to-release")
    for order_id, moment_ms in (("to-deduct", 0), ("backdated-to-deduct", now_ms() - HOUR_MS)):
        shop.pay(order_id).ok()
        shop.order.ok("Ship", order_id=order_id, shipped_at_ms=moment_ms)


def trade(shop: Shop) -> dict[str, list[Body]]:
    """Stops the programs again, and returns what `read_everything` gave last."""
    broker = shop.own(Proxy(shop.amqp_url))
    stock = shop.start_stock(amqp_url=broker.url, delay=DELAY)
    shop.start_order(amqp_url=broker.url, hook_url=start_example_hook(shop))
    worker = shop.start_worker(amqp_url=broker.url)
    assert shop.stock.ok("lockstock.rpc.v1.Reflection/Describe")["version"] == RELEASE
    trade_in_every_state(shop)
    trade_less_plainly(shop)
    count_into_twins(shop)
    ship_before_the_lock(shop)
    leave_messages_parked(shop)
    worker.stop()
    leave_releases_queued(shop)
    stock.stop()
    stock = shop.start_stock(amqp_url=broker.url, delay=LONG_DELAY)
    leave_a_check_delayed(shop)
    stock.stop()
    shop.start_stock(amqp_url=broker.url, delay=DELAY)
    wait_until(lambda: shop.order.call("Submit", order_id="probe", lines=[line("EMPTY")]).outcome
               == "OUT_OF_STOCK", "the order service to find stock again")
    leave_outboxes_unsent(shop, broker)
    answers = read_everything(shop)
    for process in shop.processes:
        process.stop()
    assert all(map(shop.broker.depth, QUEUES)), "a queue is empty"
    assert shop.outbox_size(shop.order_db) and shop.outbox_size(shop.stock_db)
    return answers
