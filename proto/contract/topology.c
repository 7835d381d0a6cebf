#include "proto/contract/topology.h"

#include "lib/codec/encode.h"
#include "lockstock/v1/events.pb-c.h"

const struct mq_topology topology = {
    .exchanges = (const char *const[]){STOCK_EXCHANGE, ORDER_EXCHANGE, NULL},
    /* Targets first: a dead letter that finds no route holds up the delay queue for minutes. */
    .queues =
        (const struct mq_queue[]){
            {PARKED_QUEUE, .is_retried_for_ever = true},
            {RELEASE_QUEUE, STOCK_EXCHANGE, KEY_RELEASE ".#", .is_retried_for_ever = true},
            {DELAY_QUEUE, STOCK_EXCHANGE, KEY_LOCKED, .dead_letter_exchange = STOCK_EXCHANGE,
             .dead_letter_key = KEY_RELEASE},
            {0},
        },
};

struct mq_message topology_reminder(struct arena *arena, const char *routing_key,
                                    const char *const *order_ids, size_t count)
{
    Ls__Reminder reminder = LS__REMINDER__INIT;
    reminder.order_ids = (const char **)order_ids;
    reminder.n_order_ids = count;
    return (struct mq_message){STOCK_EXCHANGE, routing_key, encode_to_arena(arena, &reminder.base),
                               .is_mandatory = true};
}
