#include "services/stock/store/levels.h"

#include "lib/db/bulk.h"
#include "lib/db/held.h"
#include "services/stock/store/history.h"
#include "services/stock/store/level_row.h"
#include "services/stock/store/purchases.h"

#define SELECT_LEVELS "SELECT " LEVEL_COLUMNS " FROM levels l FORCE INDEX (PRIMARY)"
#define IN_KEY_ORDER " ORDER BY sku, warehouse"
#define OF_SKUS SELECT_LEVELS " WHERE sku IN ?" IN_KEY_ORDER
#define OF_KEYS SELECT_LEVELS " WHERE (sku, warehouse) IN ?" IN_KEY_ORDER
#define INSERT_LEVELS                                                                              \
    "INSERT INTO levels (sku, warehouse, on_hand, locked, counted_at_ms, terms, is_removed, "      \
    "concern)"                                                                                     \
    " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"

static const struct db_table levels_table = {"levels", "sku, warehouse"};

static bool select_levels(db *db, enum row_access access, struct db_rows *rows, const char *sql,
                          struct db_args keys)
{
    return access == ROWS_LOCK ? db_lock_keys(db, rows, &levels_table, sql, keys)
                               : db_select_keys(db, rows, sql, keys, DB_NO_ARGS);
}

bool store_is_level_held(const db *db, const char *sku, const char *warehouse)
{
    return db_is_held(db, &levels_table, sku, warehouse);
}

static bool add_limit(db *db, const struct bytes *row, struct books *books)
{
    struct limit *limit = ARENA_NEW(db_arena(db), struct limit);
    g_hash_table_insert(books->limits, (void *)row[0].data, limit);
    return limit_from_row(db, row, limit);
}

bool store_load_skus(db *db, enum row_access access, struct names skus, struct books *books)
{
    struct db_rows rows;
    if (!select_levels(db, access, &rows, OF_SKUS, db_text_keys(db, skus.items, skus.count)))
        return false;
    struct levels *levels = &books->levels;
    *levels = (struct levels){ARENA_ARRAY(db_arena(db), struct level, rows.count)};
    for (size_t i = 0; i < rows.count; i++) {
        struct level *level = &levels->items[levels->count];
        if (!(level_row_is_limit(rows.rows[i]) ? add_limit(db, rows.rows[i], books)
                                               : level_from_row(db, rows.rows[i], level)))
            return false;
        /* Not left out by the statement, which would wait for a held one and never notice it. */
        levels->count += !level_row_is_limit(rows.rows[i]) && !level->is_removed;
    }
    return true;
}

bool store_load_levels(db *db, enum row_access access, struct levels levels)
{
    struct db_value *keys = ARENA_ARRAY(db_arena(db), struct db_value, levels.count);
    for (size_t i = 0; i < levels.count; i++)
        keys[i] = db_pair_key(db, levels.items[i].sku, levels.items[i].warehouse);
    struct db_rows rows;
    if (!select_levels(db, access, &rows, OF_KEYS, (struct db_args){keys, levels.count}))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        const struct bytes *row = rows.rows[i];
        if (!level_from_row(db, row, levels_find(levels, row[0].data, row[1].data)))
            return false;
    }
    return true;
}

bool store_lock_limits(db *db, struct names skus, struct books *books)
{
    struct db_args sorted = db_text_keys(db, skus.items, skus.count);
    struct db_value *keys = ARENA_ARRAY(db_arena(db), struct db_value, sorted.count);
    for (size_t i = 0; i < sorted.count; i++)
        keys[i] = db_pair_key(db, sorted.values[i].bytes.data, "");
    struct db_rows rows;
    if (!select_levels(db, ROWS_LOCK, &rows, OF_KEYS, (struct db_args){keys, sorted.count}))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        if (!add_limit(db, rows.rows[i], books))
            return false;
    return true;
}

static void put_row(struct db_bulk *rows, const struct level *level, struct bytes terms)
{
    db_bulk_add(rows,
                DB_ARGS(DB_TEXT(level->sku), DB_TEXT(level->warehouse), DB_INT(level->on_hand),
                        DB_INT(level->locked), DB_INT(level->counted_at_ms), DB_BYTES(terms),
                        DB_INT(level->is_removed), DB_INT(level_concern(level))));
}

bool store_write_books(db *db, const struct books *books)
{
    struct levels levels = books->levels;
    struct db_bulk inserts = db_bulk_begin(db, INSERT_LEVELS);
    /* These rows are locked, so they exist. A bulk UPDATE would be planned anew for each. */
    struct db_bulk updates =
        db_bulk_begin(db, INSERT_LEVELS " ON DUPLICATE KEY UPDATE on_hand = VALUE(on_hand),"
                                        " locked = VALUE(locked),"
                                        " counted_at_ms = VALUE(counted_at_ms),"
                                        " terms = VALUE(terms), is_removed = VALUE(is_removed),"
                                        " concern = VALUE(concern)");
    updates.is_uncounted = true;
    /* Or a Lock would pass the place of a new level, or limit, while it waits for the others. */
    inserts.is_urgent = true;
    for (const struct level *level = levels.items; level < levels.items + levels.count; level++)
        if (level->is_changed)
            put_row(level->is_stored ? &updates : &inserts, level,
                    level_pack_terms(books->arena, level));
    GHashTableIter limits;
    g_hash_table_iter_init(&limits, books->limits);
    for (const struct limit *limit = NULL; g_hash_table_iter_next(&limits, NULL, (void **)&limit);)
        if (limit->is_changed)
            put_row(limit->is_stored ? &updates : &inserts,
                    &(struct level){limit->sku, "", .is_removed = limit->per_customer == 0},
                    limit_pack_terms(books->arena, limit));
    return db_bulk_run(&inserts) && db_bulk_run(&updates) && store_write_purchases(db, books) &&
           store_record_movements(db, books->movements);
}

/* Leaves the page's rows, and sets its next token. `condition` has one ?, for the warehouse. */
static bool select_page(db *db, const char *index, const char *condition,
                        struct level_filter filter, struct page *page, struct db_rows *rows)
{
    struct arena *arena = db_arena(db);
    /* A range, since LIKE would take % and _ for wildcards. UTF-8 never has the byte 0xff. */
    const char *beyond = arena_printf(arena, "%s\xff", filter.prefix);
    struct db_value sku = DB_TEXT(page_key(page));
    struct db_value concern = DB_INT(filter.concern);
    if (!db_select(
            db, rows,
            arena_printf(arena,
                         "SELECT " LEVEL_COLUMNS " FROM levels l FORCE INDEX (%s) WHERE %s"
                         " AND is_removed = 0 AND (? = 0 OR concern = ?) AND sku >= ? AND sku < ?"
                         " AND (sku > ? OR (sku = ? AND warehouse > ?))" IN_KEY_ORDER " LIMIT ?",
                         index, condition),
            DB_ARGS(DB_TEXT(filter.warehouse), concern, concern, DB_TEXT(filter.prefix),
                    DB_TEXT(beyond), sku, sku, DB_TEXT(page_subkey(page)), DB_INT(page->size + 1))))
        return false;
    if (rows->count > page->size) {
        rows->count = page->size;
        const struct bytes *last = rows->rows[page->size - 1];
        page->next_token = page_token(arena, 0, last[0].data, last[1].data);
    }
    return true;
}

bool store_list_levels(db *db, struct level_filter filter, struct page *page)
{
    const char *index = filter.concern      ? "by_concern"
                        : *filter.warehouse ? "by_warehouse"
                                            : "PRIMARY";
    struct db_rows rows;
    if (!select_page(db, index, *filter.warehouse ? "warehouse = ?" : "warehouse != ?", filter,
                     page, &rows))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        g_ptr_array_add(page->items, ARENA_NEW(db_arena(db), struct level));
        if (!level_from_row(db, rows.rows[i], page->items->pdata[i]))
            return false;
    }
    return true;
}

bool store_list_limits(db *db, struct page *page)
{
    struct db_rows rows;
    if (!select_page(db, "by_warehouse", "warehouse = ?", (struct level_filter){"", ""}, page,
                     &rows))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        g_ptr_array_add(page->items, ARENA_NEW(db_arena(db), struct limit));
        if (!limit_from_row(db, rows.rows[i], page->items->pdata[i]))
            return false;
    }
    return true;
}
