#include "services/stock/store/purchases.h"

#include "lib/db/bulk.h"
#include "lib/db/query.h"

static int by_key(const void *left, const void *right)
{
    const struct purchase *a = *(struct purchase *const *)left;
    const struct purchase *b = *(struct purchase *const *)right;
    int by_sku = strcmp(a->sku, b->sku);
    return by_sku != 0 ? by_sku : strcmp(a->customer_id, b->customer_id);
}

static void add_to_list(G_GNUC_UNUSED void *key, void *purchase, void *list)
{
    g_ptr_array_add(list, purchase);
}

static GPtrArray *in_key_order(const struct books *books)
{
    GPtrArray *purchases = arena_list(books->arena);
    g_hash_table_foreach(books->purchases, add_to_list, purchases);
    g_ptr_array_sort(purchases, by_key);
    return purchases;
}

bool store_load_purchases(db *db, struct books *books)
{
    if (g_hash_table_size(books->purchases) == 0)
        return true;
    const GPtrArray *purchases = in_key_order(books);
    struct db_value *keys = ARENA_ARRAY(db_arena(db), struct db_value, purchases->len);
    for (unsigned i = 0; i < purchases->len; i++) {
        const struct purchase *each = purchases->pdata[i];
        keys[i] = db_pair_key(db, each->sku, each->customer_id);
    }
    struct db_rows rows;
    if (!db_select_keys(db, &rows,
                        "SELECT sku, customer_id, since_ms, units FROM purchases"
                        " FORCE INDEX (PRIMARY) WHERE (sku, customer_id) IN ?",
                        (struct db_args){keys, purchases->len}, DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        const struct bytes *row = rows.rows[i];
        purchase_open(books, row[0].data, row[1].data, db_int(row[2]))->stored_units =
            db_int(row[3]);
    }
    return true;
}

/* A customer has one row for each SKU, which a later limit takes over. */
bool store_write_purchases(db *db, const struct books *books)
{
    if (g_hash_table_size(books->purchases) == 0)
        return true;
    struct db_bulk rises = db_bulk_begin(
        db, "INSERT INTO purchases (units, sku, customer_id, since_ms) VALUES (?, ?, ?, ?)"
            " ON DUPLICATE KEY UPDATE units = IF(since_ms = VALUE(since_ms), units, 0) +"
            " VALUE(units), since_ms = VALUE(since_ms)");
    struct db_bulk falls = db_bulk_begin(db, "UPDATE purchases SET units = GREATEST(units + ?, 0)"
                                             " WHERE sku = ? AND customer_id = ? AND since_ms = ?");
    rises.is_uncounted = falls.is_uncounted = true;
    const GPtrArray *purchases = in_key_order(books);
    for (unsigned i = 0; i < purchases->len; i++) {
        const struct purchase *each = purchases->pdata[i];
        if (each->added_units != 0)
            db_bulk_add(each->added_units > 0 ? &rises : &falls,
                        DB_ARGS(DB_INT(each->added_units), DB_TEXT(each->sku),
                                DB_TEXT(each->customer_id), DB_INT(each->since_ms)));
    }
    return db_bulk_run(&rises) && db_bulk_run(&falls);
}
