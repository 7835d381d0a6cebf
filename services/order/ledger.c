#include "services/order/ledger.h"

#include "services/order/events.h"
#include "services/order/store/clock.h"
#include "services/order/store/journal.h"
#include "services/order/store/orders.h"

enum { LARGE_LINES = 400 };

/* One id's row, through all the commands of a batch. */
struct account {
    const struct order *order;
    bool is_stored, must_write;
};

/* Locks the entries' rows into `stored`, and lists the entries that can be decided now. */
static bool load(db *db, struct ledger_options options, struct ledger_entry *entries, size_t count,
                 GHashTable *stored, GPtrArray *ready)
{
    struct names ids = {ARENA_ARRAY(db_arena(db), const char *, count)};
    bool *is_held = ARENA_ARRAY(db_arena(db), bool, count);
    for (size_t i = 0; i < count; i++) {
        const struct command *command = &entries[i].command;
        is_held[i] = order_store_is_held(db, command->order_id);
        if (!is_held[i] && !(options.trusts_new_ids && entries[i].is_new))
            ids.items[ids.count++] = command->order_id;
    }
    GHashTable *large_ids = arena_map(db_arena(db));
    if (!order_store_lock(db, ids, stored, options.skips_large_orders ? large_ids : NULL))
        return false;
    for (size_t i = 0; i < count; i++) {
        entries[i].is_large = g_hash_table_contains(large_ids, entries[i].command.order_id);
        if (!is_held[i] && !entries[i].is_large)
            g_ptr_array_add(ready, &entries[i]);
    }
    return true;
}

static bool tell_the_clock_offset(db *db, const GPtrArray *entries)
{
    int64_t offset_ms = 0;
    bool is_read = false;
    for (unsigned i = 0; i < entries->len; i++) {
        struct command *command = &((struct ledger_entry *)entries->pdata[i])->command;
        bool moves_goods = command->kind == COMMAND_SHIP || command->kind == COMMAND_RETURN;
        if (moves_goods && !is_read && !order_store_read_clock_offset(db, &offset_ms))
            return false;
        is_read |= moves_goods;
        command->stock_clock_offset_ms = offset_ms;
    }
    return true;
}

/* Returns the accounts. A command sees what those before it have made of its order. */
static GPtrArray *decide(struct arena *arena, struct ledger_options options,
                         const GPtrArray *entries, GHashTable *stored, int64_t now_ms,
                         GPtrArray *decisions)
{
    GHashTable *accounts_by_id = arena_map(arena);
    GPtrArray *accounts = arena_list(arena);
    for (unsigned i = 0; i < entries->len; i++) {
        struct ledger_entry *entry = entries->pdata[i];
        const char *id = entry->command.order_id;
        struct order absent;
        struct account *account = g_hash_table_lookup(accounts_by_id, id);
        if (!account) {
            const struct order *order = g_hash_table_lookup(stored, id);
            if (!order)
                absent = order_absent(arena_text(arena, id));
            account = ARENA_NEW(arena, struct account);
            *account = (struct account){order ? order : &absent, order != NULL};
            g_hash_table_insert(accounts_by_id, (void *)id, account);
            g_ptr_array_add(accounts, account);
        }
        /* It may have grown in this batch, and each further decision would copy it. */
        entry->is_large =
            options.skips_large_orders && account->must_write &&
            MAX(account->order->lines.count, account->order->allocations.count) > LARGE_LINES;
        if (entry->is_large)
            continue;
        struct decision *decision = ARENA_NEW(arena, struct decision);
        *decision = order_decide(arena, account->order, &entry->command, now_ms);
        entry->decision = decision;
        account->order = &decision->order;
        account->must_write |= decision->must_write;
        g_ptr_array_add(decisions, decision);
    }
    return accounts;
}

static int by_order_id(const void *a, const void *b)
{
    return strcmp((*(struct account *const *)a)->order->id,
                  (*(struct account *const *)b)->order->id);
}

static bool write_accounts(db *db, GPtrArray *accounts)
{
    struct order_writes writes = order_store_begin_writes(db);
    /* In key order, like every other transaction, so that two seldom wait for each other. */
    g_ptr_array_sort(accounts, by_order_id);
    for (unsigned i = 0; i < accounts->len; i++) {
        const struct account *account = accounts->pdata[i];
        if (account->must_write)
            order_store_put(&writes, account->order, account->is_stored);
    }
    return order_store_write(&writes);
}

bool ledger_apply(db *db, struct ledger_options options, struct ledger_entry *entries, size_t count)
{
    struct arena *arena = db_arena(db);
    GPtrArray *ready = arena_list(arena);
    GHashTable *stored = arena_map(arena);
    int64_t now_ms = 0;
    /* The clock comes second: time spent waiting for a row must count towards its expiry. With no
     * row there is nothing to expire, and an estimate saves the round trip. */
    if (!load(db, options, entries, count, stored, ready) || !tell_the_clock_offset(db, ready) ||
        !(g_hash_table_size(stored) > 0 ? db_now : db_rough_now)(db, &now_ms))
        return false;

    GPtrArray *decisions = arena_list(arena);
    GPtrArray *accounts = decide(arena, options, ready, stored, now_ms, decisions);

    /* The entries, the events and the reminder commit with the change, or not at all. */
    return write_accounts(db, accounts) &&
           journal_store_write(db, decisions, now_ms, now_ms + options.remind_ms) &&
           order_events_write(db, decisions, now_ms);
}
