"""The ways that an order can go. Each story has SKUs and order ids of its own."""

from collections.abc import Callable

import screen
from broker_tap import Fate
from shop import Reply
from stage import DELAY_S, Stage
from waiting import Failure, expect, wait_until


def submit_pay_ship(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("TEA", 10)
    shop.run("order submit o-1 TEA:3 --customer ada", "UNPAID")
    shop.expect_level("now", "TEA", on_hand=10, locked=3)
    shop.run("order pay o-1 payment-1", "PAID")
    shop.run("order ship o-1", "SHIPPED")
    shop.wait_for_reservation("o-1", "DEDUCTED")
    shop.expect_level("after", "TEA", on_hand=7, locked=0)


def order_database_down(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("MUG", 10)
    screen.fault("The order service is cut off from its database. Stock still has its own.")
    stage.order_database.go_down()
    shop.run_unanswered("order submit o-2 MUG:3 --timeout 2s")
    stage.order_database.come_up()
    shop.wait_until_healthy()
    screen.event("The database is back, and the service has reconnected.")
    shop.run("order get o-2", "NOT_FOUND")
    shop.expect_never_locked("o-2")
    shop.expect_level("after", "MUG", on_hand=10, locked=0)


def one_line_short(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("CUP", 10)
    shop.stock_up("POT", 1)
    refusal = shop.run("order submit o-3 CUP:4 POT:2", "OUT_OF_STOCK")
    _expect_shortage(refusal, "POT", requested=2, available=1)
    shop.run("order get o-3", "NOT_FOUND")
    shop.expect_never_locked("o-3")
    shop.expect_level("after", "CUP", on_hand=10, locked=0)
    shop.expect_level("after", "POT", on_hand=1, locked=0)


def hook_refuses(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("JAM", 10)
    screen.fault("The shop's hook, which runs after the lock, will refuse this coupon.")
    shop.run("order submit o-4 JAM:3 --note coupon=EXPIRED", "HOOK_REFUSED")
    shop.wait_for_reservation("o-4", "RELEASED")
    shop.run("order get o-4", "ABORTED")
    shop.expect_level("after", "JAM", on_hand=10, locked=0)


def lock_reply_lost(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("OAT", 10)
    _lock_without_order(stage, "o-5", "OAT:3")
    shop.show_level("now", "OAT")
    screen.event("No order holds this stock. A reminder waits in the delay queue.")
    seconds = shop.wait_for_reservation("o-5", "RELEASED")
    if round(seconds) < DELAY_S:
        raise Failure(f"the stock came back before the delay of {DELAY_S} s had passed")
    shop.run("order get o-5", "ABORTED")
    shop.expect_level("after", "OAT", on_hand=10, locked=0)


def order_service_down(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("FIG", 10)
    _lock_without_order(stage, "o-6", "FIG:3")
    stage.stack.kill("order")
    screen.fault("The order service is killed with SIGKILL, before the check.")
    wait_until(lambda: stage.deliveries.about("o-6", Fate.REQUEUED), "the worker to requeue")
    screen.event("The worker cannot ask about the order, so it requeues the reminder.")
    shop.expect_level("now", "FIG", on_hand=10, locked=3)
    stage.stack.start("order")
    screen.event("The order service is started again.")
    shop.wait_for_reservation("o-6", "RELEASED")
    shop.run("order get o-6", "ABORTED")
    shop.expect_level("after", "FIG", on_hand=10, locked=0)


def nobody_pays(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("NUT", 10)
    shop.run("order submit o-7 NUT:3 --pay-window 2s", "UNPAID")
    shop.show_level("now", "NUT")
    shop.wait_for_reservation("o-7", "RELEASED")
    shop.run("order get o-7", "EXPIRED")
    shop.run("order pay o-7 payment-7", "ORDER_EXPIRED")
    screen.event("The shop refunds, or pays again with --revive to lock the goods anew.")
    shop.expect_level("after", "NUT", on_hand=10, locked=0)


def delivered_twice(stage: Stage) -> None:
    shop, deliveries = stage.shop, stage.deliveries
    shop.stock_up("RYE", 10)
    # A second release would eat into the first order's lock.
    shop.run("order submit o-8a RYE:4", "UNPAID")
    shop.run("order submit o-8b RYE:3", "UNPAID")
    shop.expect_level("now", "RYE", on_hand=10, locked=7)
    screen.fault("The worker's connection to RabbitMQ will break just as it acks.")
    deliveries.lose_ack_of = "o-8b"
    shop.run("order cancel o-8b", "CANCELLED")
    shop.wait_for_reservation("o-8b", "RELEASED")
    wait_until(lambda: deliveries.about("o-8b", Fate.ACK_LOST), "the worker's first ack")
    wait_until(
        lambda: any(each.is_repeat for each in deliveries.about("o-8b", Fate.ACKED)),
        "the worker to ack the second delivery")
    screen.event("RabbitMQ delivers the message again. The worker handles it again, and acks.")
    shop.expect_level("after", "RYE", on_hand=10, locked=4)


def ships_in_parts(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("PEA", 20)
    shop.run("order submit o-9 PEA:10", "UNPAID")
    shop.run("order pay o-9 payment-9", "PAID")
    shop.wait_for_stock(shop.run("order ship o-9 PEA:6 --change-id box-1", "PAID"))
    shop.expect_level("now", "PEA", on_hand=14, locked=4)
    screen.event("The night's count finds what the books say.")
    shop.run("stock count PEA 14", "OK")
    refusal = shop.run("order ship o-9 PEA:5 --change-id box-2", "MORE_THAN_OPEN")
    _expect_shortage(refusal, "PEA", requested=5, available=4)
    shop.run("order ship o-9", "SHIPPED")
    shop.wait_for_reservation("o-9", "DEDUCTED")
    shop.expect_level("after", "PEA", on_hand=10, locked=0)


def order_is_amended(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("YAM", 10)
    shop.run("order submit o-10a YAM:10@100 POST:1@395,no-stock", "UNPAID")
    shop.expect_level("now", "YAM", on_hand=10, locked=10)
    smaller = shop.run("order amend o-10a YAM:-2", "UNPAID")
    _expect_total(smaller, 1195)
    shop.wait_for_stock(smaller)
    shop.expect_level("now", "YAM", on_hand=10, locked=8)
    screen.event("The order kept its 8 throughout. A rival can have only the other 2.")
    refusal = shop.run("order submit o-10b YAM:3", "OUT_OF_STOCK")
    _expect_shortage(refusal, "YAM", requested=3, available=2)
    larger = shop.run("order amend o-10a YAM:+1@100", "UNPAID")
    _expect_total(larger, 1295)
    shop.wait_for_stock(larger)
    shop.expect_level("after", "YAM", on_hand=10, locked=9)


def goods_come_back(stage: Stage) -> None:
    shop = stage.shop
    shop.stock_up("PAN", 10)
    shop.run("order submit o-11 PAN:2", "UNPAID")
    shop.run("order pay o-11 payment-11", "PAID")
    shop.wait_for_stock(shop.run("order ship o-11", "SHIPPED"))
    shop.expect_level("now", "PAN", on_hand=8, locked=0)
    shop.run("order return o-11 PAN:2 --change-id credit-1", "SHIPPED")
    screen.fault("The credit note is entered again, and then under another number.")
    repeat = shop.run("order return o-11 PAN:2 --change-id credit-1", "SHIPPED")
    refusal = shop.run("order return o-11 PAN:2 --change-id credit-2", "MORE_THAN_SHIPPED")
    _expect_shortage(refusal, "PAN", requested=2, available=0)
    shop.wait_for_stock(repeat)
    shop.expect_level("after", "PAN", on_hand=10, locked=0)


def _expect_shortage(refusal: Reply, sku: str, requested: int, available: int) -> None:
    expect(refusal.body.get("details", {}).get("shortages"),
           [{"sku": sku, "requested": requested, "available": available}], "the list of shortages")


def _expect_total(order: Reply, total: int) -> None:
    screen.event(f"The total is now {order.body['total']}.")
    expect(order.body["total"], total, "the total")


def _lock_without_order(stage: Stage, order_id: str, line: str) -> None:
    def submit_locks() -> bool:
        stage.shop.run_unanswered(f"order submit {order_id} {line} --timeout 2s")
        return stage.shop.reservation(order_id).outcome != "NOT_FOUND"

    screen.fault("The network loses the stock service's reply to Lock.")
    stage.is_losing_lock_replies.set()
    # On a busy machine, a Submit may run out of time before it reaches the lock.
    wait_until(submit_locks, "the lock to commit")
    stage.is_losing_lock_replies.clear()


STORIES: list[tuple[str, Callable[[Stage], None]]] = [
    ("Submit, pay, ship", submit_pay_ship),
    ("The order database is down", order_database_down),
    ("One line of several is short", one_line_short),
    ("A step after the lock fails", hook_refuses),
    ("The lock commits, and its reply is lost", lock_reply_lost),
    ("The order service is down at the check", order_service_down),
    ("Nobody pays", nobody_pays),
    ("A message is delivered twice", delivered_twice),
    ("An order ships in parts", ships_in_parts),
    ("An order for the last units is amended", order_is_amended),
    ("A return is entered twice", goods_come_back),
]
