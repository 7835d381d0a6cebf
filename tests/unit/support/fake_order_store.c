#include "proto/contract/journal_codec.h"
#include "services/order/store/clock.h"
#include "services/order/store/journal.h"
#include "services/order/store/orders.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/fake_db.h"

FAKE(order_store_read_standings);
FAKE(order_store_lock);
FAKE(order_store_read_clock_offset);
FAKE(order_store_is_held);
FAKE(order_store_begin_writes);
FAKE(order_store_put);
FAKE(order_store_write);
FAKE(journal_store_write);
FAKE(journal_store_read);

struct write {
    struct order order;
    bool is_stored;
};

bool __wrap_order_store_read_standings(G_GNUC_UNUSED db *db, struct names ids, GHashTable *found)
{
    for (size_t i = 0; i < ids.count; i++) {
        const struct order *order = g_hash_table_lookup(fake.orders, ids.items[i]);
        if (!order)
            continue;
        struct standing standing = order_standing(order);
        g_hash_table_insert(found, (void *)order->id,
                            arena_copy(&scratch, &standing, sizeof standing));
    }
    return true;
}

bool __wrap_order_store_read_clock_offset(G_GNUC_UNUSED db *db, int64_t *offset_ms)
{
    *offset_ms = 0;
    return true;
}

bool __wrap_order_store_is_held(G_GNUC_UNUSED const db *db, const char *id)
{
    return g_hash_table_contains(fake.held, id);
}

bool __wrap_order_store_lock(G_GNUC_UNUSED db *db, struct names ids, GHashTable *found,
                             G_GNUC_UNUSED GHashTable *large_ids)
{
    for (size_t i = 0; i < ids.count; i++) {
        const struct order *order = g_hash_table_lookup(fake.orders, ids.items[i]);
        if (order)
            g_hash_table_insert(found, (void *)ids.items[i],
                                arena_copy(&scratch, order, sizeof *order));
    }
    return true;
}

struct order_writes __wrap_order_store_begin_writes(db *db)
{
    fake.pending_orders = arena_list(&scratch);
    return (struct order_writes){.inserts.db = db};
}

void __wrap_order_store_put(G_GNUC_UNUSED struct order_writes *writes, const struct order *order,
                            bool is_stored)
{
    struct write write = {*order, is_stored};
    g_ptr_array_add(fake.pending_orders, arena_copy(&scratch, &write, sizeof write));
}

bool __wrap_order_store_write(struct order_writes *writes)
{
    for (unsigned i = 0; i < fake.pending_orders->len; i++) {
        const struct write *write = fake.pending_orders->pdata[i];
        const struct order *stored = g_hash_table_lookup(fake.orders, write->order.id);
        if (write->is_stored ? stored->revision != write->order.revision : stored != NULL)
            return db_conflict(writes->inserts.db);
    }
    for (unsigned i = 0; i < fake.pending_orders->len; i++) {
        struct write *write = fake.pending_orders->pdata[i];
        write->order.revision += write->is_stored;
        g_hash_table_insert(fake.orders, (void *)write->order.id, &write->order);
    }
    return true;
}

bool __wrap_journal_store_write(G_GNUC_UNUSED db *db, const GPtrArray *decisions,
                                G_GNUC_UNUSED int64_t now_ms, G_GNUC_UNUSED int64_t remind_at_ms)
{
    for (unsigned i = 0; i < decisions->len; i++) {
        struct decision *decision = decisions->pdata[i];
        for (size_t j = 0; j < decision->entry_count; j++)
            g_ptr_array_add(fake.journal, &decision->entries[j]);
    }
    return true;
}

/* The fake has room for only one order's journal. */
bool __wrap_journal_store_read(G_GNUC_UNUSED db *db, const struct journal_query *queries,
                               size_t count)
{
    cr_assert_eq(count, 1);
    const struct progress *progress = queries->progress;
    Ls__Resolution *resolution = queries->resolution;
    resolution->entries = ARENA_ARRAY(&scratch, Ls__JournalEntry *, fake.journal->len);
    for (int64_t i = progress ? progress->applied : 0; i < resolution->journal_length; i++)
        resolution->entries[resolution->n_entries++] =
            journal_entry_to_wire(&scratch, fake.journal->pdata[i]);
    return true;
}
