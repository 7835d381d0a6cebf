#pragma once

/* The broker's exchanges, queues and routing keys. */

#include "lib/mq/mq.h"

#define STOCK_EXCHANGE "stock-event-exchange"
#define ORDER_EXCHANGE "order-event-exchange"

#define DELAY_QUEUE "stock.delay.queue"
#define RELEASE_QUEUE "stock.release.stock.queue"
#define PARKED_QUEUE "stock.parked.queue"

/* A new lock, on its way into the delay queue. */
#define KEY_LOCKED "stock.locked"
/* Reminders for the worker: after the delay, from an order and again while it is owed, from the
 * sweep, from a person. */
#define KEY_RELEASE "stock.release"
#define KEY_RELEASE_ORDER "stock.release.order"
#define KEY_RELEASE_OWED "stock.release.owed"
#define KEY_RELEASE_SWEEP "stock.release.sweep"
#define KEY_RELEASE_MANUAL "stock.release.manual"

#define PARKED_REASON_HEADER "x-lockstock-reason"

/* Every program declares all of it, so they may start in any order. */
extern const struct mq_topology topology;

/* A message that asks for a check on these orders. Its body is in `arena`. */
struct mq_message topology_reminder(struct arena *arena, const char *routing_key,
                                    const char *const *order_ids, size_t count);
