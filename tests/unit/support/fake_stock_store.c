/* Reads give copies, so that a change which a step does not write is lost, as it would be. */

#include "services/stock/store/levels.h"
#include "services/stock/store/purchases.h"
#include "services/stock/store/reservations.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/fake_db.h"

FAKE(store_load_skus);
FAKE(store_load_levels);
FAKE(store_lock_limits);
FAKE(store_load_purchases);
FAKE(store_write_books);
FAKE(store_read_reservations);
FAKE(store_write_reservations);
FAKE(store_lock_reservations);
FAKE(store_is_level_held);
FAKE(store_is_reservation_held);

bool __wrap_store_lock_limits(G_GNUC_UNUSED db *db, struct names skus, struct books *books)
{
    for (size_t i = 0; i < skus.count; i++) {
        const struct limit *stored = g_hash_table_lookup(fake.limits, skus.items[i]);
        if (stored)
            g_hash_table_insert(books->limits, (void *)stored->sku,
                                arena_copy(&scratch, stored, sizeof *stored));
    }
    return true;
}

bool __wrap_store_load_skus(db *db, enum row_access access, struct names skus, struct books *books)
{
    (void)access;
    struct levels *levels = &books->levels;
    struct levels stored = fake.levels;
    *levels = (struct levels){ARENA_ARRAY(&scratch, struct level, stored.count)};
    for (size_t i = 0; i < stored.count; i++) {
        bool is_wanted = false;
        for (size_t j = 0; j < skus.count; j++)
            is_wanted |= text_equal(skus.items[j], stored.items[i].sku);
        if (is_wanted)
            levels->items[levels->count++] = stored.items[i];
    }
    return store_lock_limits(db, skus, books);
}

bool __wrap_store_load_levels(G_GNUC_UNUSED db *db, enum row_access access, struct levels levels)
{
    (void)access;
    for (struct level *level = levels.items; level < levels.items + levels.count; level++) {
        const struct level *stored = levels_find(fake.levels, level->sku, level->warehouse);
        if (stored)
            *level = *stored;
    }
    return true;
}

static const char *key_of(const struct purchase *purchase)
{
    return text_of("%s %s", purchase->sku, purchase->customer_id);
}

bool __wrap_store_load_purchases(G_GNUC_UNUSED db *db, struct books *books)
{
    g_autoptr(GList) opened = g_hash_table_get_values(books->purchases);
    for (const GList *each = opened; each; each = each->next) {
        const struct purchase *stored = g_hash_table_lookup(fake.purchases, key_of(each->data));
        if (stored)
            purchase_open(books, stored->sku, stored->customer_id, stored->since_ms)->stored_units =
                stored->stored_units;
    }
    return true;
}

/* A customer has one row for each SKU, which a later limit takes over. */
static void write_purchase(G_GNUC_UNUSED void *key, void *value, G_GNUC_UNUSED void *context)
{
    const struct purchase *purchase = value;
    struct purchase *stored = g_hash_table_lookup(fake.purchases, key_of(purchase));
    struct purchase row = {purchase->sku, purchase->customer_id, purchase->since_ms,
                           purchase->added_units};
    if (stored && stored->since_ms == purchase->since_ms)
        stored->stored_units += purchase->added_units;
    else if (purchase->added_units > 0)
        g_hash_table_insert(fake.purchases, (void *)key_of(purchase),
                            arena_copy(&scratch, &row, sizeof row));
}

static void write_limit(void *sku, void *value, G_GNUC_UNUSED void *context)
{
    const struct limit *limit = value;
    struct limit row = {limit->sku, limit->per_customer, limit->since_ms, .is_stored = true};
    if (limit->is_changed)
        g_hash_table_insert(fake.limits, sku, arena_copy(&scratch, &row, sizeof row));
}

bool __wrap_store_write_books(G_GNUC_UNUSED db *db, const struct books *books)
{
    g_hash_table_foreach(books->limits, write_limit, NULL);
    g_hash_table_foreach(books->purchases, write_purchase, NULL);
    struct levels levels = books->levels;
    g_ptr_array_extend(fake.movements, books->movements, NULL, NULL);
    for (const struct level *level = levels.items; level < levels.items + levels.count; level++) {
        struct level *stored = levels_find(fake.levels, level->sku, level->warehouse);
        if (level->is_changed)
            *stored = *level;
        stored->is_changed = false;
    }
    return true;
}

bool __wrap_store_read_reservations(G_GNUC_UNUSED db *db, struct names ids, GHashTable *found)
{
    for (size_t i = 0; i < ids.count; i++) {
        const struct reservation *stored = g_hash_table_lookup(fake.reservations, ids.items[i]);
        if (stored)
            g_hash_table_insert(found, (void *)ids.items[i],
                                arena_copy(&scratch, stored, sizeof *stored));
    }
    return true;
}

bool __wrap_store_write_reservations(db *db, const struct reservation_set *set)
{
    g_autoptr(GList) changed = g_hash_table_get_values(set->changed);
    for (const GList *each = changed; each; each = each->next) {
        const char *id = ((const struct reservation *)each->data)->order_id;
        if (g_hash_table_contains(fake.reservations, id) != g_hash_table_contains(set->stored, id))
            return db_conflict(db);
    }
    for (const GList *each = changed; each; each = each->next)
        g_hash_table_insert(fake.reservations,
                            (void *)((const struct reservation *)each->data)->order_id, each->data);
    return true;
}

bool __wrap_store_lock_reservations(db *db, struct names ids, G_GNUC_UNUSED bool needs_demand,
                                    GHashTable *found)
{
    return store_read_reservations(db, ids, found);
}

bool __wrap_store_is_level_held(G_GNUC_UNUSED const db *db, const char *sku,
                                G_GNUC_UNUSED const char *warehouse)
{
    return g_hash_table_contains(fake.held, sku);
}

bool __wrap_store_is_reservation_held(G_GNUC_UNUSED const db *db, const char *order_id)
{
    return g_hash_table_contains(fake.held, order_id);
}
