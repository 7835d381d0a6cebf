#include "services/stock/store/history.h"

#include "lib/db/bulk.h"
#include "lib/db/query.h"

bool store_record_movements(db *db, const GPtrArray *movements, int64_t now_ms)
{
    struct db_bulk rows =
        db_bulk_begin(db, "INSERT INTO movements (sku, warehouse, kind, quantity, delta, on_hand,"
                          " order_id, change_id, reason, happened_at_ms, recorded_at_ms)"
                          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (unsigned i = 0; i < movements->len; i++) {
        const Ls__Movement *each = movements->pdata[i];
        db_bulk_add(&rows,
                    DB_ARGS(DB_TEXT(each->sku), DB_TEXT(each->warehouse), DB_INT(each->kind),
                            DB_INT(each->quantity), DB_INT(each->delta), DB_INT(each->on_hand),
                            DB_TEXT(each->order_id), DB_TEXT(each->change_id),
                            DB_TEXT(each->reason), DB_INT(each->happened_at_ms), DB_INT(now_ms)));
    }
    return db_bulk_run(&rows);
}

bool store_sum_movements(db *db, struct levels levels, int64_t since_ms)
{
    const char **skus = ARENA_ARRAY(db_arena(db), const char *, levels.count);
    size_t count = 0;
    for (size_t i = 0; i < levels.count; i++)
        if (levels.items[i].is_stored)
            skus[count++] = levels.items[i].sku;
    struct db_rows rows;
    if (!db_select_keys(db, &rows,
                        "SELECT sku, warehouse, SUM(quantity) FROM movements FORCE INDEX (by_time)"
                        " WHERE sku IN ? AND happened_at_ms >= ? AND kind IN (?, ?)"
                        " GROUP BY sku, warehouse",
                        db_text_keys(db, skus, count),
                        DB_ARGS(DB_INT(since_ms), DB_INT(LS__MOVEMENT__KIND__ADJUSTMENT),
                                DB_INT(LS__MOVEMENT__KIND__DEDUCTION))))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct level *level = levels_find(levels, rows.rows[i][0].data, rows.rows[i][1].data);
        if (level)
            level->moved_since_count = db_int(rows.rows[i][2]);
    }
    return true;
}

static Ls__Movement *read_movement(struct arena *arena, const char *sku, const struct bytes *row)
{
    Ls__Movement *movement = ARENA_NEW(arena, Ls__Movement);
    ls__movement__init(movement);
    movement->sku = sku;
    movement->warehouse = row[1].data;
    movement->kind = (Ls__Movement__Kind)db_int(row[2]);
    movement->quantity = db_int(row[3]);
    movement->delta = db_int(row[4]);
    movement->on_hand = db_int(row[5]);
    movement->order_id = row[6].data;
    movement->change_id = row[7].data;
    movement->reason = row[8].data;
    movement->happened_at_ms = db_int(row[9]);
    movement->recorded_at_ms = db_int(row[10]);
    return movement;
}

bool store_list_movements(db *db, const char *sku, const struct page *page,
                          Ls__HistoryResponse *reply)
{
    struct db_rows rows;
    if (!db_select_some(db, &rows, PAGE_MAX_STORED_SIZE,
                        "SELECT id, warehouse, kind, quantity, delta, on_hand, order_id, change_id,"
                        " reason, happened_at_ms, recorded_at_ms"
                        " FROM movements FORCE INDEX (by_arrival)"
                        " WHERE sku = ? AND id < ? ORDER BY id DESC LIMIT ?",
                        DB_ARGS(DB_TEXT(sku), DB_INT(page_number(page)), DB_INT(page->size + 1))))
        return false;
    size_t count = reply->n_movements = MIN(rows.count, page->size);
    reply->movements = ARENA_ARRAY(db_arena(db), Ls__Movement *, count);
    for (size_t i = 0; i < count; i++)
        reply->movements[i] = read_movement(db_arena(db), sku, rows.rows[i]);
    if (rows.is_cut || rows.count > count)
        reply->next_page_token = page_token(db_arena(db), db_int(rows.rows[count - 1][0]), "", "");
    return true;
}

bool store_find_change(db *db, const char *change_id, struct bytes *fingerprint)
{
    struct db_rows rows;
    if (!db_select(db, &rows, "SELECT fingerprint FROM changes WHERE change_id = ?",
                   DB_ARGS(DB_TEXT(change_id))))
        return false;
    *fingerprint = rows.count > 0 ? rows.rows[0][0] : (struct bytes){0};
    return true;
}

bool store_record_change(db *db, const char *change_id, struct bytes fingerprint, int64_t now_ms)
{
    return db_execute(
        db, "INSERT INTO changes (change_id, fingerprint, recorded_at_ms) VALUES (?, ?, ?)",
        DB_ARGS(DB_TEXT(change_id), DB_BYTES(fingerprint), DB_INT(now_ms)));
}
