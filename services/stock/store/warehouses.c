#include "services/stock/store/warehouses.h"

#include "lib/db/bulk.h"
#include "lib/db/query.h"
#include "proto/contract/limits.h"
#include "proto/contract/warehouse.h"

#define SELECT_WAREHOUSES "SELECT warehouse, not_for_sale, priority, likeness FROM warehouses w"
/* With the LIMIT, the optimiser cannot choose to read all the levels first. */
#define IT_EXISTS                                                                                  \
    "(is_set OR (SELECT 1 FROM levels l FORCE INDEX (by_warehouse)"                                \
    " WHERE l.warehouse = w.warehouse AND l.is_removed = 0 LIMIT 1) IS NOT NULL)"

enum { NAME, NOT_FOR_SALE, PRIORITY, LIKENESS };

static struct warehouse *read_warehouse(db *db, const struct bytes *row)
{
    struct warehouse warehouse = {row[NAME].data, db_int(row[NOT_FOR_SALE]) != 0,
                                  db_int(row[PRIORITY])};
    return arena_copy(db_arena(db), &warehouse, sizeof warehouse);
}

static bool find(db *db, const char *sql, struct names keys, int key_column, GHashTable *found)
{
    struct db_rows rows;
    if (!db_select_keys(db, &rows, sql, db_text_keys(db, keys.items, keys.count), DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        g_hash_table_insert(found, (void *)rows.rows[i][key_column].data,
                            read_warehouse(db, rows.rows[i]));
    return true;
}

bool store_find_warehouses(db *db, struct names names, GHashTable *found)
{
    return find(db, SELECT_WAREHOUSES " WHERE warehouse IN ? AND " IT_EXISTS, names, NAME, found);
}

bool store_find_likenesses(db *db, struct names likenesses, GHashTable *found)
{
    return find(db, SELECT_WAREHOUSES " WHERE likeness IN ? AND " IT_EXISTS, likenesses, LIKENESS,
                found);
}

/* They queue for the row with no name, which no list shows. */
bool store_lock_warehouse_names(db *db)
{
    return db_execute(db,
                      "INSERT INTO warehouses (warehouse) VALUES ('')"
                      " ON DUPLICATE KEY UPDATE priority = priority + 1",
                      DB_NO_ARGS);
}

bool store_add_warehouses(db *db, struct names names, struct names likenesses)
{
    struct db_bulk rows =
        db_bulk_begin(db, "INSERT INTO warehouses (warehouse, likeness) VALUES (?, ?)"
                          " ON DUPLICATE KEY UPDATE not_for_sale = 0, priority = 0");
    rows.is_uncounted = true;
    for (size_t i = 0; i < names.count; i++)
        db_bulk_add(&rows, DB_ARGS(DB_TEXT(names.items[i]), DB_TEXT(likenesses.items[i])));
    return db_bulk_run(&rows);
}

bool store_lock_warehouse(db *db, const char *name, struct warehouse *warehouse)
{
    struct db_rows rows;
    if (!db_select(db, &rows, SELECT_WAREHOUSES " WHERE warehouse = ? FOR UPDATE",
                   DB_ARGS(DB_TEXT(name))))
        return false;
    if (rows.count == 0)
        return db_damaged(db, "warehouses", name);
    *warehouse = *read_warehouse(db, rows.rows[0]);
    return true;
}

bool store_set_warehouse(db *db, const struct warehouse *warehouse)
{
    return db_execute(db,
                      "UPDATE warehouses SET told_up_to = IF(not_for_sale = ?, told_up_to, ''),"
                      " is_set = 1, not_for_sale = ?, priority = ? WHERE warehouse = ?",
                      DB_ARGS(DB_INT(warehouse->not_for_sale), DB_INT(warehouse->not_for_sale),
                              DB_INT(warehouse->priority), DB_TEXT(warehouse->name)));
}

bool store_claim_untold_warehouse(db *db, const char **name, const char **told_up_to)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT warehouse FROM warehouses WHERE told_up_to IS NOT NULL"
                   " ORDER BY RAND() LIMIT 1",
                   DB_NO_ARGS) ||
        (rows.count > 0 &&
         !db_select(db, &rows,
                    "SELECT warehouse, told_up_to FROM warehouses WHERE warehouse = ?"
                    " AND told_up_to IS NOT NULL FOR UPDATE SKIP LOCKED",
                    DB_ARGS(DB_BYTES(rows.rows[0][0])))))
        return false;
    *name = rows.count > 0 ? rows.rows[0][0].data : NULL;
    *told_up_to = rows.count > 0 ? rows.rows[0][1].data : NULL;
    return true;
}

bool store_note_told(db *db, const char *name, const char *told_up_to)
{
    return db_execute(
        db, "UPDATE warehouses SET told_up_to = IF(?, ?, NULL) WHERE warehouse = ?",
        DB_ARGS(DB_INT(told_up_to != NULL), DB_TEXT(told_up_to ? told_up_to : ""), DB_TEXT(name)));
}

bool store_unset_warehouses(db *db, struct names names)
{
    struct db_bulk rows = db_bulk_begin(db, "UPDATE warehouses SET is_set = 0 WHERE warehouse = ?");
    rows.is_uncounted = true;
    for (size_t i = 0; i < names.count; i++)
        db_bulk_add(&rows, DB_ARGS(DB_TEXT(names.items[i])));
    return db_bulk_run(&rows);
}

bool store_list_warehouses(db *db, struct page *page)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   SELECT_WAREHOUSES " WHERE warehouse > ? AND " IT_EXISTS
                                     " ORDER BY warehouse LIMIT ?",
                   DB_ARGS(DB_TEXT(page_key(page)), DB_INT(page->size + 1))))
        return false;
    for (size_t i = 0; i < MIN(rows.count, page->size); i++)
        g_ptr_array_add(page->items, read_warehouse(db, rows.rows[i]));
    if (rows.count > page->size)
        page->next_token = page_token(db_arena(db), 0, rows.rows[page->size - 1][NAME].data, "");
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
        struct db_bulk rows =
            db_bulk_begin(db, "UPDATE warehouses SET likeness = ? WHERE warehouse = ?");
        for (unsigned i = 0; i < page.items->len; i++) {
            const char *name = ((const struct warehouse *)page.items->pdata[i])->name;
            db_bulk_add(&rows, DB_ARGS(DB_TEXT(warehouse_likeness(arena, name)), DB_TEXT(name)));
        }
        if (!db_bulk_run(&rows))
            return false;
    } while (*page.next_token);
    return true;
}
