"""The sweep: stock comes back although the broker lost the reminder."""

import pytest

from checks import HOUR_MS, SOON, wait_for_empty_outboxes
from support.broker import DELAY_QUEUE, QUEUES, RELEASE_QUEUE, STOCK_EXCHANGE
from support.proxy import Proxy
from support.waiting import now_ms, wait_for_value, wait_until


def reservation(shop, order_id):
    return shop.stock.ok("GetReservation", order_id=order_id)


def test_the_first_sweep_is_due_a_delay_and_a_recheck_after_the_lock(lab):
    lab.start_stock(delay="1h", recheck="2h")
    order_id = lab.orphan(lab.new_sku(1))
    held = reservation(lab, order_id)
    assert held["next_check_at_ms"] - held["locked_at_ms"] == 3 * HOUR_MS
    lab.settle(order_id, "RELEASE")
    assert reservation(lab, order_id)["next_check_at_ms"] == 0


@pytest.mark.guards_sweep
@pytest.mark.parametrize("loss", ["purged", "deleted", "all deleted"])
def test_a_lost_reminder_leaks_no_stock(lab, loss):
    lab.start_stock(delay=SOON, recheck="1s")
    lab.start_order()
    sku = lab.new_sku(10)
    orphan = lab.orphan(sku, 3)
    # Or the relay might join the two in one message.
    wait_until(lambda: lab.broker.depth(RELEASE_QUEUE), "the first reminder")
    live = lab.submit(sku, 4)
    wait_until(lambda: (lab.broker.depth(RELEASE_QUEUE) or 0) >= 2, "the reminders")

    if loss == "purged":
        lab.broker.purge(RELEASE_QUEUE)
    elif loss == "deleted":
        lab.broker.channel.queue_delete(RELEASE_QUEUE)
    else:
        for queue in QUEUES:
            lab.broker.channel.queue_delete(queue)
        lab.broker.channel.exchange_delete(STOCK_EXCHANGE)

    lab.start_worker()
    lab.wait_for_reservation(orphan, "RELEASED")
    assert lab.reservation_state(live) == "LOCKED"
    assert lab.level(sku) == (10, 4)


@pytest.mark.guards_sweep
def test_a_broker_that_lost_its_disk_leaks_no_stock_and_needs_no_restart(lab):
    to_broker = lab.own(Proxy(lab.amqp_url))
    lab.start_stock(delay=SOON, recheck="1s")
    lab.start_order()
    lab.start_worker(amqp_url=to_broker.url)
    to_broker.go_down()
    sku = lab.new_sku(10)
    lab.orphan(sku, 1)
    lab.order.ok("Cancel", order_id=lab.submit(sku, 2))
    shipped = lab.submit(sku, 3)
    lab.pay(shipped).ok()
    lab.order.ok("Ship", order_id=shipped)
    lab.submit(sku, 4)
    wait_for_empty_outboxes(lab)

    lab.broker.close()
    lab.stack.wipe_rabbitmq()
    assert lab.level(sku) == (10, 10)
    lab.stack.start("rabbitmq")
    to_broker.heal()
    lab.wait_for_level(sku, on_hand=7, locked=4)
    assert None not in map(lab.broker.depth, QUEUES)


@pytest.mark.guards_sweep
def test_a_lost_release_of_a_shipped_order_is_still_deducted(lab):
    lab.start_stock(delay=SOON, recheck="1s")
    lab.start_order()
    releases = lab.broker.tap(STOCK_EXCHANGE, "stock.release.#")
    sku = lab.new_sku(10)
    order_id = lab.submit(sku, 3)
    lab.pay(order_id).ok()
    lab.order.ok("Ship", order_id=order_id)
    releases.wait_for(order_id, count=2)
    wait_until(lambda: lab.broker.depth(RELEASE_QUEUE) >= 2, "the reminders")
    lab.broker.purge(RELEASE_QUEUE)

    lab.start_worker()
    lab.wait_for_level(sku, on_hand=7, locked=0)


@pytest.mark.parametrize("queue", [DELAY_QUEUE, RELEASE_QUEUE])
def test_a_deleted_queue_is_declared_again_without_a_restart(lab, queue):
    lab.start_stock(delay=SOON, recheck="1s")
    lab.start_order()
    lab.start_worker()
    sku = lab.new_sku(10)
    lab.run_check()
    lab.broker.channel.queue_delete(queue)

    lab.wait_for_reservation(lab.orphan(sku, 3), "RELEASED")
    wait_for_value(lambda: lab.broker.depth(queue), 0, f"the depth of {queue}")


@pytest.mark.guards_sweep
def test_the_sweep_backs_off_for_a_lock_that_stays(lab):
    lab.start_stock(delay="100ms", recheck="100ms")
    reminders = lab.broker.tap(STOCK_EXCHANGE)
    order_id = lab.orphan(lab.new_sku(1))
    # Without a back-off, the next check would never be further off than the first one was.
    wait_until(lambda: reservation(lab, order_id)["next_check_at_ms"] > now_ms() + 300,
               "a longer pause between sweeps")
    # The lock's own message is seen twice, going into the delay queue and coming out.
    assert reminders.wait_for(order_id, count=3)[-1].body == {"order_ids": [order_id]}
