#include "services/stock/store/evidence.h"

#include "lib/codec/stored.h"
#include "lib/db/query.h"

#define OF_THIS_LEVEL " WHERE m.sku = l.sku AND m.warehouse = l.warehouse"

/* One statement, because under READ COMMITTED that is what shares a snapshot. The numbers are those
 * of LOCKED, DEDUCTED and RELEASED, and of COUNT, ADJUSTMENT and DEDUCTION. A reservation whose
 * state is damaged still counts, or a repair would free its goods on a guess. */
#define SELECT_EVIDENCE                                                                            \
    "SELECT sku, warehouse, on_hand, locked, counted_at_ms,"                                       \
    " (SELECT SUM(m.quantity) FROM allocations m STRAIGHT_JOIN reservations r"                     \
    "  ON r.order_id = m.order_id" OF_THIS_LEVEL " AND m.state = 1 AND r.state NOT IN (2, 3)),"    \
    " (SELECT m.quantity FROM movements m FORCE INDEX (by_time)" OF_THIS_LEVEL                     \
    "  AND m.kind = 1 AND m.happened_at_ms = l.counted_at_ms ORDER BY m.id DESC LIMIT 1),"         \
    " (SELECT SUM(m.quantity) FROM movements m FORCE INDEX (by_time)" OF_THIS_LEVEL                \
    "  AND m.kind IN (2, 3) AND m.happened_at_ms >= l.counted_at_ms),"                             \
    " (SELECT m.on_hand FROM movements m FORCE INDEX (by_arrival)" OF_THIS_LEVEL                   \
    "  ORDER BY m.sku DESC, m.id DESC LIMIT 1)"                                                    \
    " FROM levels l FORCE INDEX (PRIMARY)"

static struct evidence read_evidence(const struct bytes *row)
{
    return (struct evidence){
        .level = {row[0].data, row[1].data, db_int(row[2]), db_int(row[3]), db_int(row[4])},
        .reserved = db_int(row[5]),
        .history_on_hand = db_int(row[6]) + db_int(row[7]),
        .last_balance = db_int(row[8]),
    };
}

bool store_list_evidence(db *db, const struct page *page, struct evidence **list, size_t *count)
{
    struct db_value sku = DB_TEXT(page_key(page));
    struct db_rows rows;
    if (!db_select(db, &rows,
                   SELECT_EVIDENCE " WHERE sku > ? OR (sku = ? AND warehouse > ?)"
                                   " ORDER BY sku, warehouse LIMIT ?",
                   DB_ARGS(sku, sku, DB_TEXT(page_subkey(page)), DB_INT(page->size))))
        return false;
    *count = rows.count;
    *list = ARENA_ARRAY(db_arena(db), struct evidence, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        (*list)[i] = read_evidence(rows.rows[i]);
    return true;
}

bool store_read_evidence(db *db, const struct level *level, struct evidence *evidence)
{
    struct db_rows rows;
    if (!db_select(db, &rows, SELECT_EVIDENCE " WHERE sku = ? AND warehouse = ?",
                   DB_ARGS(DB_TEXT(level->sku), DB_TEXT(level->warehouse))))
        return false;
    *evidence = read_evidence(rows.rows[0]);
    return true;
}

struct tally {
    const struct level *level;
    int64_t sum;
};

static bool add_held(db *db, const struct bytes *row, struct arena *scratch, void *context)
{
    struct tally *tally = context;
    const Ls__StoredAllocations *held =
        stored_unpack(scratch, &ls__stored_allocations__descriptor, row[1]);
    if (!held)
        return db_damaged(db, "reservations", row[0].data);
    for (size_t i = 0; i < held->n_allocations; i++)
        if (text_equal(held->allocations[i]->sku, tally->level->sku) &&
            text_equal(held->allocations[i]->warehouse, tally->level->warehouse))
            tally->sum += held->allocations[i]->quantity;
    return true;
}

bool store_sum_reservations(db *db, const struct level *level, int64_t *sum)
{
    struct tally tally = {level, 0};
    bool is_read =
        db_select_each(db, add_held, &tally,
                       "SELECT order_id, allocations FROM reservations FORCE INDEX (by_state)"
                       " WHERE state = ? AND LOCATE(?, allocations)",
                       DB_ARGS(DB_INT(LS__RESERVATION_STATE__LOCKED), DB_TEXT(level->sku)));
    *sum = tally.sum;
    return is_read;
}
