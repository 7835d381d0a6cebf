/* Reminds the worker again of each journal entry that stock has not applied. A return finds nothing
 * locked, so stock's own sweep would never ask for it. Every replica does. */

#include "lib/base/metrics.h"
#include "lib/db/query.h"
#include "lib/outbox/outbox.h"
#include "proto/contract/limits.h"
#include "proto/contract/topology.h"
#include "services/order/service.h"
#include "services/order/store/journal.h"

enum {
    /* With the time to notice it, an entry is reminded of once a minute. */
    LONGEST_WAIT_MS = 55000,
    MOST_POLL_MS = 1000,
    /* After a full round. That many are owed only under a backlog, to which more reminders add. */
    ROUND_GAP_MS = 500,
    PATIENCE_MS = 5000,
};

struct owed {
    relay *relay;
    int64_t remind_ms;
    /* What the latest transaction found. */
    struct names ids;
    bool has_more;
};

static bool remind_of_due(db *db, void *context)
{
    struct owed *owed = context;
    int64_t now_ms = 0;
    db_waive_durability(db);
    if (!db_now(db, &now_ms) ||
        !journal_store_claim_due(db, now_ms, MIN(owed->remind_ms, LONGEST_WAIT_MS), LONGEST_WAIT_MS,
                                 &owed->ids, &owed->has_more))
        return false;
    struct outbox outbox = outbox_begin(db, now_ms);
    struct mq_message reminder =
        topology_reminder(db_arena(db), KEY_RELEASE_OWED, owed->ids.items, owed->ids.count);
    if (owed->ids.count > 0)
        outbox_add(&outbox, &reminder);
    return outbox_write(&outbox);
}

static struct pause tick(db *db, void *context)
{
    struct owed *owed = context;
    bool is_done = db_transact(db, remind_of_due, owed, clock_now_ms() + PATIENCE_MS);
    if (is_done && owed->ids.count > 0)
        relay_wake(owed->relay);
    return pause_for(is_done && owed->has_more ? ROUND_GAP_MS : MIN(owed->remind_ms, MOST_POLL_MS));
}

void owed_start(struct storage *storage, int64_t remind_ms)
{
    struct owed *owed = ARENA_NEW(&storage->arena, struct owed);
    *owed = (struct owed){storage->relay, remind_ms};
    storage_add_chore(storage, "owed", DB_FOR_BACKGROUND, tick, owed);
}

bool owed_measure(db *db)
{
    static const struct metric owed_entry = {
        "lockstock_owed_entry_seconds", METRIC_GAUGE,
        "How long the oldest journal entry has waited for stock to apply it."};
    int64_t lag_ms = 0;
    if (!journal_store_measure_lag(db, &lag_ms))
        return false;
    metric_set(&owed_entry, NO_LABELS, (double)lag_ms / SECOND_MS);
    return true;
}
