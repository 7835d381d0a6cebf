#include "services/stock/store/warehouses.h"

#include "lib/db/bulk.h"
#include "lib/db/query.h"
#include "proto/contract/limits.h"
#include "proto/contract/warehouse.h"

/* `sql` selects a key and its value. */
static bool find(db *db, const char *sql, struct names keys, GHashTable *found)
{
    struct db_rows rows;
    if (!db_select_keys(db, &rows, sql, db_text_keys(db, keys.items, keys.count), DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        g_hash_table_insert(found, (void *)rows.rows[i][0].data, (void *)rows.rows[i][1].data);
    return true;
}

bool store_find_warehouses(db *db, struct names names, GHashTable *known)
{
    return find(db, "SELECT warehouse, '' FROM warehouses WHERE warehouse IN ?", names, known);
}

bool store_find_likenesses(db *db, struct names likenesses, GHashTable *found)
{
    return find(db, "SELECT likeness, warehouse FROM warehouses WHERE likeness IN ?", likenesses,
                found);
}

bool store_add_warehouses(db *db, struct names names, struct names likenesses)
{
    struct db_bulk rows =
        db_bulk_begin(db, "INSERT INTO warehouses (warehouse, likeness) VALUES (?, ?)");
    for (size_t i = 0; i < names.count; i++)
        db_bulk_add(&rows, DB_ARGS(DB_TEXT(names.items[i]), DB_TEXT(likenesses.items[i])));
    return db_bulk_run(&rows);
}

bool store_list_warehouses(db *db, struct page *page)
{
    struct db_rows rows;
    if (!db_select(
            db, &rows,
            "SELECT warehouse FROM warehouses WHERE warehouse > ? ORDER BY warehouse LIMIT ?",
            DB_ARGS(DB_TEXT(page_key(page)), DB_INT(page->size + 1))))
        return false;
    for (size_t i = 0; i < MIN(rows.count, page->size); i++)
        g_ptr_array_add(page->items, (void *)rows.rows[i][0].data);
    if (rows.count > page->size)
        page->next_token = page_token(db_arena(db), 0, rows.rows[page->size - 1][0].data, "");
    return true;
}

bool store_fill_likenesses(db *db)
{
    struct arena *arena = db_arena(db);
    struct page page = {.next_token = ""};
    do {
        if (!page_read(arena, LIMIT_PAGE_SIZE, page.next_token, &page, db_status(db)) ||
            !store_list_warehouses(db, &page))
            return false;
        /* IGNORE passes over a twin, whose likeness is taken. */
        struct db_bulk rows =
            db_bulk_begin(db, "UPDATE IGNORE warehouses SET likeness = ? WHERE warehouse = ?");
        rows.is_uncounted = true;
        for (unsigned i = 0; i < page.items->len; i++) {
            const char *name = page.items->pdata[i];
            db_bulk_add(&rows, DB_ARGS(DB_TEXT(warehouse_likeness(arena, name)), DB_TEXT(name)));
        }
        if (!db_bulk_run(&rows))
            return false;
    } while (*page.next_token);
    return true;
}
