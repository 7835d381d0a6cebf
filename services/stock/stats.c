/* StockService.Stats. */

#include "lib/outbox/outbox.h"
#include "proto/contract/topology.h"
#include "services/stock/service.h"
#include "services/stock/store/reservations.h"

static void ask_broker(const struct mq_source *broker, Ls__StockStats *stats)
{
    struct status ignored;
    Ls__StockStats asked = *stats;
    mq *mq = mq_open(broker, &ignored);
    asked.is_broker_reachable =
        mq && mq_depth(mq, RELEASE_QUEUE, &asked.waiting_messages, &asked.workers, &ignored) &&
        mq_depth(mq, PARKED_QUEUE, &asked.parked_messages, NULL, &ignored);
    mq_close(mq);
    if (asked.is_broker_reachable)
        *stats = asked;
}

bool stats_step(struct batch *batch)
{
    Ls__OutboxStats outbox = LS__OUTBOX_STATS__INIT;
    Ls__StockStats reply = LS__STOCK_STATS__INIT;
    reply.outbox = &outbox;
    if (!store_measure_check_lag(batch->db, &reply.sweep_lag_ms) ||
        !outbox_measure(batch->db, &outbox.depth, &outbox.age_ms))
        return false;
    ask_broker(batch->context, &reply);
    for (size_t i = 0; i < batch->count; i++)
        rpc_prepare_reply(batch->calls[i], &reply.base);
    return true;
}
