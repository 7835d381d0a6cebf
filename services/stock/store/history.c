#include "services/stock/store/history.h"

#include "lib/db/bulk.h"
#include "lib/db/query.h"

bool store_record_movements(db *db, const GPtrArray *movements)
{
    struct db_bulk rows = db_bulk_begin(
        db, "INSERT INTO movements (sku, warehouse, kind, quantity, delta, on_hand,"
            " order_id, change_id, reason, happened_at_ms, recorded_at_ms, counterpart, actor)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (unsigned i = 0; i < movements->len; i++) {
        const struct movement *each = movements->pdata[i];
        db_bulk_add(&rows, DB_ARGS(DB_TEXT(each->sku), DB_TEXT(each->warehouse), DB_INT(each->kind),
                                   DB_INT(each->quantity), DB_INT(each->delta),
                                   DB_INT(each->on_hand), DB_TEXT(each->order_id),
                                   DB_TEXT(each->change_id), DB_TEXT(each->reason),
                                   DB_INT(each->happened_at_ms), DB_INT(each->recorded_at_ms),
                                   DB_TEXT(each->counterpart), DB_TEXT(each->actor)));
    }
    return db_bulk_run(&rows);
}

bool store_last_movement_id(db *db, int64_t *id)
{
    return db_select_number(db, id, "SELECT MAX(id) FROM movements", DB_NO_ARGS);
}

#define SUM_MOVEMENTS(index, id_range)                                                             \
    "SELECT sku, warehouse, SUM(quantity) FROM movements FORCE INDEX (" index ")"                  \
    " WHERE sku IN ? AND happened_at_ms >= ? AND " id_range " AND kind NOT IN (?, ?)"              \
    " GROUP BY sku, warehouse"

static bool sum_movements(db *db, const char *sql, struct levels levels, int64_t since_ms,
                          int64_t id, int64_t *sums)
{
    const char **skus = ARENA_ARRAY(db_arena(db), const char *, levels.count);
    size_t count = 0;
    for (size_t i = 0; i < levels.count; i++)
        if (levels.items[i].is_stored)
            skus[count++] = levels.items[i].sku;
    struct db_rows rows;
    if (!db_select_keys(
            db, &rows, sql, db_text_keys(db, skus, count),
            DB_ARGS(DB_INT(since_ms), DB_INT(id), DB_INT(MOVEMENT_COUNT), DB_INT(MOVEMENT_REPAIR))))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct level *level = levels_find(levels, rows.rows[i][0].data, rows.rows[i][1].data);
        if (level)
            sums[level - levels.items] += db_int(rows.rows[i][2]);
    }
    return true;
}

bool store_sum_movements_up_to(db *db, struct levels levels, int64_t since_ms, int64_t id,
                               int64_t *sums)
{
    return sum_movements(db, SUM_MOVEMENTS("by_date", "id <= ?"), levels, since_ms, id, sums);
}

bool store_sum_movements_after(db *db, struct levels levels, int64_t since_ms, int64_t id,
                               int64_t *sums)
{
    return sum_movements(db, SUM_MOVEMENTS("by_arrival", "id > ?"), levels, since_ms, id, sums);
}

static struct movement *read_movement(struct arena *arena, const char *sku, const struct bytes *row)
{
    struct movement movement = {sku,
                                .warehouse = row[1].data,
                                .kind = (enum movement_kind)db_int(row[2]),
                                .quantity = db_int(row[3]),
                                .delta = db_int(row[4]),
                                .on_hand = db_int(row[5]),
                                .order_id = row[6].data,
                                .change_id = row[7].data,
                                .reason = row[8].data,
                                .happened_at_ms = db_int(row[9]),
                                .recorded_at_ms = db_int(row[10]),
                                .counterpart = row[11].data,
                                .actor = row[12].data};
    return arena_copy(arena, &movement, sizeof movement);
}

bool store_list_movements(db *db, const char *sku, struct page *page)
{
    struct db_rows rows;
    if (!db_select_some(
            db, &rows, PAGE_MAX_STORED_SIZE,
            "SELECT id, warehouse, kind, quantity, delta, on_hand, order_id, change_id,"
            " reason, happened_at_ms, recorded_at_ms, counterpart, actor"
            " FROM movements FORCE INDEX (by_arrival)"
            " WHERE sku = ? AND id < ? ORDER BY id DESC LIMIT ?",
            DB_ARGS(DB_TEXT(sku), DB_INT(page_number(page, false)), DB_INT(page->size + 1))))
        return false;
    size_t count = MIN(rows.count, page->size);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(page->items, read_movement(db_arena(db), sku, rows.rows[i]));
    if (rows.is_cut || rows.count > count)
        page->next_token = page_token(db_arena(db), db_int(rows.rows[count - 1][0]), "", "");
    return true;
}

bool store_find_change(db *db, const char *change_id, struct bytes *fingerprint,
                       int64_t *recorded_at_ms)
{
    struct db_rows rows;
    if (!db_select(db, &rows, "SELECT fingerprint, recorded_at_ms FROM changes WHERE change_id = ?",
                   DB_ARGS(DB_TEXT(change_id))))
        return false;
    *fingerprint = rows.count > 0 ? rows.rows[0][0] : (struct bytes){0};
    *recorded_at_ms = rows.count > 0 ? db_int(rows.rows[0][1]) : 0;
    return true;
}

bool store_record_change(db *db, const char *change_id, struct bytes fingerprint, int64_t now_ms)
{
    return db_execute(
        db, "INSERT INTO changes (change_id, fingerprint, recorded_at_ms) VALUES (?, ?, ?)",
        DB_ARGS(DB_TEXT(change_id), DB_BYTES(fingerprint), DB_INT(now_ms)));
}
