/* Reminds the worker again of every lock that stays, so that no stock depends on the broker having
 * kept a message. Every replica does. */

#include "lib/base/metrics.h"
#include "lib/db/query.h"
#include "lib/outbox/outbox.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/stock/service.h"
#include "services/stock/store/reservations.h"

enum {
    LEAST_POLL_MS = 100,
    MOST_POLL_MS = 1000,
    /* After a full round. Under a backlog most reminders are only late, and more would add to it.
     */
    ROUND_GAP_MS = 50,
    BACKLOG_GAP_MS = 3000,
    BACKLOG_MESSAGES = 100,
    PATIENCE_MS = 5000,
};

static const struct metric swept_total = {"lockstock_swept_total", METRIC_COUNTER,
                                          "Locks that the sweep has announced again."};

typedef struct sweep {
    relay *relay;
    queues *queues;
    int64_t recheck_ms;
    size_t swept;
} sweep;

static bool announce_due(db *db, void *context)
{
    sweep *sweep = context;
    struct due_check *checks = NULL;
    int64_t now_ms = 0;
    db_waive_durability(db);
    if (!store_claim_due_checks(db, LIMIT_KEYS, &checks, &sweep->swept))
        return false;
    if (sweep->swept == 0)
        return true;
    if (!db_now(db, &now_ms))
        return false;

    const char **ids = ARENA_ARRAY(db_arena(db), const char *, sweep->swept);
    for (size_t i = 0; i < sweep->swept; i++) {
        ids[i] = checks[i].order_id;
        checks[i].next_check_at_ms =
            reservation_next_check_ms(checks[i].locked_at_ms, now_ms, sweep->recheck_ms);
    }
    struct mq_message reminder =
        topology_reminder(db_arena(db), KEY_RELEASE_SWEEP, ids, sweep->swept);
    struct outbox outbox = outbox_begin(db, now_ms);
    outbox_add(&outbox, &reminder);
    return store_postpone_checks(db, checks, sweep->swept) && outbox_write(&outbox);
}

/* A broker that cannot be asked counts as a backlog: the outbox is growing. */
static bool has_backlog(sweep *sweep)
{
    struct queue_depths depths = queues_measure(sweep->queues);
    return !depths.is_known || depths.waiting_messages > BACKLOG_MESSAGES;
}

static struct pause tick(db *db, void *context)
{
    sweep *sweep = context;
    if (!db_transact(db, announce_due, sweep, clock_now_ms() + PATIENCE_MS))
        sweep->swept = 0;
    metric_add(&swept_total, NO_LABELS, (double)sweep->swept);
    if (sweep->swept > 0)
        relay_wake(sweep->relay);
    if (sweep->swept == LIMIT_KEYS)
        return pause_for(has_backlog(sweep) ? BACKLOG_GAP_MS : ROUND_GAP_MS);
    return pause_for(CLAMP(sweep->recheck_ms / 2, LEAST_POLL_MS, MOST_POLL_MS));
}

void sweep_start(struct storage *storage, const struct stock_service *service)
{
    sweep *sweep = ARENA_NEW(&storage->arena, struct sweep);
    *sweep = (struct sweep){storage->relay, service->queues, service->recheck_ms};
    storage_add_chore(storage, "sweep", DB_FOR_BACKGROUND, tick, sweep);
}

bool sweep_measure(db *db)
{
    static const struct metric overdue_check = {
        "lockstock_overdue_check_seconds", METRIC_GAUGE,
        "How long the most overdue lock has waited for the sweep."};
    int64_t lag_ms = 0;
    if (!store_measure_check_lag(db, &lag_ms))
        return false;
    metric_set(&overdue_check, NO_LABELS, (double)lag_ms / SECOND_MS);
    return true;
}
