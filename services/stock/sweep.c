#include "services/stock/sweep.h"

#include "lib/base/metrics.h"
#include "lib/base/ticker.h"
#include "lib/db/query.h"
#include "lib/outbox/outbox.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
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

struct sweep {
    struct storage *storage;
    int64_t recheck_ms;
    db *db;
    /* Open only while rounds are full. */
    mq *mq;
    ticker *ticker;
    size_t swept;
};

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
    struct status ignored;
    int64_t depth = 0;
    if (!sweep->mq)
        sweep->mq = mq_open(&sweep->storage->broker, &ignored);
    if (sweep->mq && mq_depth(sweep->mq, RELEASE_QUEUE, &depth, NULL, &ignored))
        return depth > BACKLOG_MESSAGES;
    mq_close(g_steal_pointer(&sweep->mq));
    return true;
}

static struct pause tick(void *context)
{
    sweep *sweep = context;
    if (!db_transact(sweep->db, announce_due, sweep, clock_now_ms() + PATIENCE_MS))
        sweep->swept = 0;
    metric_add(&swept_total, NO_LABELS, (double)sweep->swept);
    if (sweep->swept > 0)
        relay_wake(sweep->storage->relay);
    if (sweep->swept == LIMIT_KEYS)
        return pause_for(has_backlog(sweep) ? BACKLOG_GAP_MS : ROUND_GAP_MS);
    mq_close(g_steal_pointer(&sweep->mq));
    /* Until the first connection this is also what creates the tables, so it comes back soon. */
    return pause_for(db_is_unreachable(sweep->db)
                         ? LEAST_POLL_MS
                         : CLAMP(sweep->recheck_ms / 2, LEAST_POLL_MS, MOST_POLL_MS));
}

sweep *sweep_start(struct storage *storage, int64_t recheck_ms)
{
    sweep *sweep = g_new(struct sweep, 1);
    *sweep = (struct sweep){storage, recheck_ms, db_new(&storage->database)};
    sweep->ticker = ticker_start("sweep", tick, sweep);
    return sweep;
}

void sweep_free(sweep *sweep)
{
    if (!sweep)
        return;
    ticker_free(sweep->ticker);
    mq_close(sweep->mq);
    db_free(sweep->db);
    g_free(sweep);
}
