#include "services/order/expiry.h"

#include "lib/base/clock.h"
#include "lib/base/ticker.h"
#include "services/order/ledger.h"
#include "services/order/store.h"

enum { MAX_ORDERS = 500, POLL_MS = 200, PATIENCE_MS = 5000 };

struct expiry {
    db *db;
    relay *relay;
    ticker *ticker;
    size_t limit, found;
};

static bool expire_overdue(db *db, void *context)
{
    expiry *expiry = context;
    struct arena *arena = db_arena(db);
    GPtrArray *ids = arena_list(arena);
    db_waive_durability(db);
    if (!order_store_find_overdue(db, expiry->limit, ids))
        return false;
    expiry->found = ids->len;
    struct ledger_entry *entries = ARENA_ARRAY(arena, struct ledger_entry, ids->len);
    for (unsigned i = 0; i < ids->len; i++) {
        struct command expire = {COMMAND_EXPIRE, ids->pdata[i]};
        entries[i].command = arena_copy(arena, &expire, sizeof expire);
    }
    return ids->len == 0 || ledger_apply(db, entries, ids->len);
}

static struct pause tick(void *context)
{
    expiry *expiry = context;
    if (!db_transact(expiry->db, expire_overdue, expiry, clock_now_ms() + PATIENCE_MS)) {
        if (!status_is_too_large(db_status(expiry->db)))
            return pause_for(POLL_MS);
        expiry->limit = MAX(expiry->limit / 4, 1);
        return pause_for(0);
    }
    if (expiry->found > 0)
        relay_wake(expiry->relay);
    bool has_more = expiry->found == expiry->limit;
    expiry->limit = MIN(expiry->limit * 2, MAX_ORDERS);
    return pause_for(has_more ? 0 : POLL_MS);
}

expiry *expiry_start(struct storage *storage)
{
    expiry *expiry = g_new(struct expiry, 1);
    *expiry = (struct expiry){db_new(&storage->database), storage->relay, .limit = MAX_ORDERS};
    expiry->ticker = ticker_start("expiry", tick, expiry);
    return expiry;
}

void expiry_free(expiry *expiry)
{
    if (!expiry)
        return;
    ticker_free(expiry->ticker);
    db_free(expiry->db);
    g_free(expiry);
}
