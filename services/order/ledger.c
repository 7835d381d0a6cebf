#include "services/order/ledger.h"

#include "lib/db/query.h"
#include "services/order/events.h"
#include "services/order/store.h"

/* One id's row, through all the commands of a batch. */
struct account {
    struct order order;
    int64_t stored_version;
};

/* These come after a read that found no row, so their insert can be its own check. */
static bool expects_no_row(const struct command *command)
{
    return command->kind == COMMAND_SAVE || command->kind == COMMAND_REFUSE ||
           command->kind == COMMAND_FENCE;
}

static bool lock_orders(db *db, const struct ledger_entry *entries, size_t count, GHashTable *found)
{
    const char **ids = ARENA_ARRAY(db_arena(db), const char *, count);
    size_t id_count = 0;
    for (size_t i = 0; i < count; i++)
        if (db_has_conflicted(db) || !expects_no_row(entries[i].command))
            ids[id_count++] = entries[i].command->order_id;
    return order_store_lock(db, ids, id_count, found);
}

static struct account *open_account(struct arena *arena, GHashTable *found, const char *order_id)
{
    const struct order *stored = g_hash_table_lookup(found, order_id);
    struct account *account = ARENA_NEW(arena, struct account);
    account->order = stored ? *stored : order_absent(order_id);
    account->stored_version = account->order.view.version;
    return account;
}

static void decide(struct arena *arena, struct order *order, struct ledger_entry *entry,
                   int64_t now_ms, GPtrArray *changes)
{
    struct status outcome;
    if (order_expire_if_due(order, now_ms))
        g_ptr_array_add(changes, arena_copy(arena, &order->view, sizeof order->view));
    if (order_apply(order, entry->command, now_ms, &outcome))
        g_ptr_array_add(changes, &entry->order);
    entry->order = order->view;
    entry->refusal = outcome.code == CODE_OK ? NULL : arena_copy(arena, &outcome, sizeof outcome);
}

static int by_order_id(const void *a, const void *b)
{
    return strcmp((*(struct account *const *)a)->order.view.order_id,
                  (*(struct account *const *)b)->order.view.order_id);
}

static bool write_accounts(db *db, GPtrArray *accounts)
{
    struct order_writes writes = order_store_begin_writes(db);
    /* In key order, like every other transaction, so that inserts seldom deadlock. */
    g_ptr_array_sort(accounts, by_order_id);
    for (unsigned i = 0; i < accounts->len; i++) {
        const struct account *account = accounts->pdata[i];
        if (account->order.view.version != account->stored_version)
            order_store_put(&writes, &account->order, account->stored_version);
    }
    return order_store_write(&writes);
}

bool ledger_apply(db *db, struct ledger_entry *entries, size_t count)
{
    struct arena *arena = db_arena(db);
    GHashTable *found = arena_map(arena);
    int64_t now_ms = 0;
    /* The clock comes second: time spent waiting for a row must count towards its expiry. With no
     * row there is nothing to expire. */
    if (!lock_orders(db, entries, count, found) ||
        !(g_hash_table_size(found) > 0 ? db_now : db_rough_now)(db, &now_ms))
        return false;

    GHashTable *accounts_by_id = arena_map(arena);
    GPtrArray *accounts = arena_list(arena);
    GPtrArray *changes = arena_list(arena);
    for (size_t i = 0; i < count; i++) {
        const char *order_id = entries[i].command->order_id;
        struct account *account = g_hash_table_lookup(accounts_by_id, order_id);
        if (!account) {
            account = open_account(arena, found, order_id);
            g_hash_table_insert(accounts_by_id, (void *)order_id, account);
            g_ptr_array_add(accounts, account);
        }
        decide(arena, &account->order, &entries[i], now_ms, changes);
    }

    struct outbox outbox = outbox_begin(db, now_ms);
    order_events_announce(&outbox, arena, changes);
    return write_accounts(db, accounts) && outbox_write(&outbox);
}

bool ledger_step(struct batch *batch)
{
    struct ledger_entry *entries = ARENA_ARRAY(batch->arena, struct ledger_entry, batch->count);
    for (size_t i = 0; i < batch->count; i++)
        entries[i].command = batch->calls[i]->work;
    if (!ledger_apply(batch->db, entries, batch->count))
        return false;
    for (size_t i = 0; i < batch->count; i++) {
        if (entries[i].refusal)
            rpc_prepare_error(batch->calls[i], entries[i].refusal);
        else
            rpc_prepare_reply(batch->calls[i], &entries[i].order.base);
    }
    return true;
}
