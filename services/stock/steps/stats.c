/* StockService.Stats and StockService.Ping. */

#include "lib/db/query.h"
#include "lib/outbox/outbox.h"
#include "lib/runtime/recovery.h"
#include "proto/contract/cluster.h"
#include "services/stock/broker_watch.h"
#include "services/stock/service.h"
#include "services/stock/store/heartbeats.h"
#include "services/stock/store/reservations.h"

enum { IN_TOUCH_MS = 5000 };

static bool stats(struct batch *batch)
{
    Ls__OutboxStats outbox = LS__OUTBOX_STATS__INIT;
    Ls__StockStats reply = LS__STOCK_STATS__INIT;
    struct recovery recovery;
    if (!recovery_read(batch->db, &recovery))
        return false;
    reply.recovery = recovery.name;
    int64_t silence_ms = 0;
    if (!store_measure_check_lag(batch->db, &reply.sweep_lag_ms) ||
        !outbox_measure(batch->db, &outbox.depth, &outbox.age_ms) ||
        !store_measure_worker_silence(batch->db, &silence_ms))
        return false;
    struct queue_depths depths = queues_measure(((struct stock_service *)batch->context)->queues);
    reply.outbox = &outbox;
    struct db_cluster cluster = db_cluster(batch->db);
    reply.database_cluster = cluster_stats(batch->arena, cluster.nodes, cluster.spare_nodes, "");
    reply.broker_cluster = broker_watch_stats(batch->arena);
    reply.is_worker_in_touch = silence_ms <= IN_TOUCH_MS;
    reply.is_broker_reachable = depths.is_known;
    reply.waiting_messages = depths.waiting_messages;
    reply.workers = depths.workers;
    reply.parked_messages = depths.parked_messages;
    return batch_reply_to_all(batch, &reply.base);
}

static bool ping(struct batch *batch)
{
    Ls__PingResponse reply = LS__PING_RESPONSE__INIT;
    return db_now(batch->db, &reply.now_ms) && batch_reply_to_all(batch, &reply.base);
}

/* It is stored, because Stats may be asked of another replica. */
static bool worker_ping(struct batch *batch)
{
    return store_note_worker(batch->db) && ping(batch);
}

const struct step stats_step = {stats};
const struct step ping_step = {ping};
const struct step worker_ping_step = {worker_ping};
