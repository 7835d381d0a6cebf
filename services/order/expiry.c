/* Expires unpaid orders when their time is up. Every replica does. */

#include "lib/base/clock.h"
#include "lib/base/metrics.h"
#include "lib/runtime/recovery.h"
#include "proto/contract/limits.h"
#include "services/order/ledger.h"
#include "services/order/service.h"
#include "services/order/store/lists.h"

enum { MAX_ORDERS = 500, POLL_MS = 200, PATIENCE_MS = 5000 };

typedef struct expiry {
    relay *relay;
    size_t limit;
    int64_t remind_ms;
    /* How far this pass has come. An order that it could not expire waits for the next pass. */
    int64_t passed_at_ms;
    char passed_id[LIMIT_ID_SIZE + 1];
    /* What the latest transaction found, in its arena. */
    struct overdue *found;
    size_t found_count;
} expiry;

static bool expire_overdue(db *db, void *context)
{
    expiry *expiry = context;
    struct overdue after = {expiry->passed_at_ms, expiry->passed_id};
    db_waive_durability(db);
    expiry->found_count = 0;
    bool is_open = false;
    if (!recovery_is_open(db, &is_open) ||
        (is_open &&
         !order_store_find_overdue(db, after, expiry->limit, &expiry->found, &expiry->found_count)))
        return false;
    struct ledger_entry *entries =
        ARENA_ARRAY(db_arena(db), struct ledger_entry, expiry->found_count);
    for (size_t i = 0; i < expiry->found_count; i++)
        entries[i].command = (struct command){COMMAND_EXPIRE, expiry->found[i].order_id};
    return expiry->found_count == 0 || ledger_apply(db, (struct ledger_options){expiry->remind_ms},
                                                    entries, expiry->found_count);
}

static void pass(expiry *expiry, struct overdue order)
{
    expiry->passed_at_ms = order.expires_at_ms;
    g_strlcpy(expiry->passed_id, order.order_id, sizeof expiry->passed_id);
}

/* The orders are too big together, or one is damaged or busy. None may hold up the rest. */
static struct pause go_on_with_fewer(expiry *expiry)
{
    if (expiry->found_count == 1)
        pass(expiry, expiry->found[0]);
    expiry->limit = MAX(expiry->found_count / 4, 1);
    return pause_for(0);
}

static struct pause tick(db *db, void *context)
{
    expiry *expiry = context;
    if (!db_transact(db, expire_overdue, expiry, clock_now_ms() + PATIENCE_MS))
        return expiry->found_count > 0 && db_may_pass_with_fewer(db) ? go_on_with_fewer(expiry)
                                                                     : pause_for(POLL_MS);
    if (expiry->found_count > 0)
        relay_wake(expiry->relay);
    bool has_more = expiry->found_count == expiry->limit;
    expiry->limit = MIN(expiry->limit * 2, MAX_ORDERS);
    pass(expiry, has_more ? expiry->found[expiry->found_count - 1] : (struct overdue){0, ""});
    return pause_for(has_more ? 0 : POLL_MS);
}

void expiry_start(struct storage *storage, int64_t remind_ms)
{
    expiry *expiry = ARENA_NEW(&storage->arena, struct expiry);
    *expiry = (struct expiry){storage->relay, MAX_ORDERS, remind_ms};
    storage_add_chore(storage, "expiry", DB_FOR_CALLS, tick, expiry);
}

bool expiry_measure(db *db)
{
    static const struct metric overdue_expiry = {
        "lockstock_overdue_expiry_seconds", METRIC_GAUGE,
        "How long the most overdue unpaid order has waited to be expired."};
    int64_t lag_ms = 0;
    if (!order_store_measure_expiry_lag(db, &lag_ms))
        return false;
    metric_set(&overdue_expiry, NO_LABELS, (double)lag_ms / SECOND_MS);
    return true;
}
