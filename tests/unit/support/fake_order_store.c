#include "services/order/store.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/fake_db.h"

FAKE(order_store_lock);
FAKE(order_store_begin_writes);
FAKE(order_store_put);
FAKE(order_store_write);

struct write {
    struct order order;
    int64_t stored_version;
};

bool __wrap_order_store_lock(db *db, const char *const *ids, size_t count, GHashTable *found)
{
    for (size_t i = 0; i < count; i++) {
        const struct order *order = g_hash_table_lookup(fake_of(db)->orders, ids[i]);
        if (order)
            g_hash_table_insert(found, (void *)ids[i], arena_copy(&scratch, order, sizeof *order));
    }
    return true;
}

struct order_writes __wrap_order_store_begin_writes(db *db)
{
    fake_of(db)->pending_orders = arena_list(&scratch);
    return (struct order_writes){.inserts.db = db};
}

void __wrap_order_store_put(struct order_writes *writes, const struct order *order,
                            int64_t stored_version)
{
    struct write write = {*order, stored_version};
    g_ptr_array_add(fake_of(writes->inserts.db)->pending_orders,
                    arena_copy(&scratch, &write, sizeof write));
}

bool __wrap_order_store_write(struct order_writes *writes)
{
    struct fake_db *fake = fake_of(writes->inserts.db);
    for (unsigned i = 0; i < fake->pending_orders->len; i++) {
        const struct write *write = fake->pending_orders->pdata[i];
        const struct order *stored = g_hash_table_lookup(fake->orders, write->order.view.order_id);
        if ((stored ? stored->view.version : 0) != write->stored_version)
            return db_conflict(writes->inserts.db);
    }
    for (unsigned i = 0; i < fake->pending_orders->len; i++) {
        struct write *write = fake->pending_orders->pdata[i];
        g_hash_table_insert(fake->orders, (void *)write->order.view.order_id, &write->order);
    }
    return true;
}
