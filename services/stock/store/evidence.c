#include "services/stock/store/evidence.h"

#include "lib/db/query.h"
#include "services/stock/store/level_row.h"
#include "services/stock/store/packing.h"

#define OF_THIS_LEVEL " WHERE m.sku = l.sku AND m.warehouse = l.warehouse"
#define BY_TIME " FROM movements m FORCE INDEX (by_date)"
#define LAST_ENTRY                                                                                 \
    " FROM movements m FORCE INDEX (by_arrival)" OF_THIS_LEVEL                                     \
    " ORDER BY m.sku DESC, m.id DESC LIMIT 1"

/* The numbers are those of `enum reservation_state` and `enum movement_kind`. */

/* A reservation whose state is damaged still counts, or a repair would free its goods on a guess.
 */
#define RESERVED                                                                                   \
    "SELECT SUM(m.quantity) FROM allocations m STRAIGHT_JOIN reservations r"                       \
    " ON r.order_id = m.order_id" OF_THIS_LEVEL " AND m.state = 1 AND r.state NOT IN (2, 3)"
#define COUNTED                                                                                    \
    "SELECT m.quantity" BY_TIME OF_THIS_LEVEL                                                      \
    " AND m.kind = 1 AND m.happened_at_ms = l.counted_at_ms ORDER BY m.id DESC LIMIT 1"
#define MOVED_SINCE                                                                                \
    "SELECT SUM(m.quantity)" BY_TIME OF_THIS_LEVEL                                                 \
    " AND m.kind NOT IN (1, 4) AND m.happened_at_ms >= l.counted_at_ms"
/* Nothing up to this entry can have been locked after the count, which spares most of the joins. */
#define RECORDED_BEFORE_COUNT                                                                      \
    "SELECT m.id" BY_TIME OF_THIS_LEVEL " AND m.happened_at_ms < l.counted_at_ms"                  \
    " AND m.recorded_at_ms < l.counted_at_ms ORDER BY m.sku DESC, m.happened_at_ms DESC LIMIT 1"
#define MISDATED                                                                                   \
    "SELECT -SUM(m.quantity)" BY_TIME " STRAIGHT_JOIN movements whole ON whole.id = m.id"          \
    " STRAIGHT_JOIN reservations r ON r.order_id = whole.order_id" OF_THIS_LEVEL                   \
    " AND m.kind = 3 AND m.happened_at_ms < l.counted_at_ms"                                       \
    " AND m.id > COALESCE((" RECORDED_BEFORE_COUNT "), 0) AND r.locked_at_ms >= l.counted_at_ms"

/* A SKU's limit has no evidence, and is read only to see that it can be. */
#define COLUMN(sql) ", IF(warehouse = '', 0, (" sql "))"
/* One statement, because under READ COMMITTED that is what shares a snapshot. */
#define SELECT_EVIDENCE                                                                            \
    "SELECT " LEVEL_COLUMNS COLUMN(RESERVED) COLUMN(COUNTED) COLUMN(MOVED_SINCE) COLUMN(MISDATED)  \
        COLUMN("SELECT m.id" LAST_ENTRY)                                                           \
            COLUMN("SELECT m.on_hand" LAST_ENTRY) " FROM levels l FORCE INDEX (PRIMARY)"

static struct evidence read_evidence(db *db, const struct bytes *row)
{
    const struct bytes *sums = row + LEVEL_COLUMN_COUNT;
    struct evidence evidence = {
        .reserved = db_int(sums[0]),
        .history_on_hand = db_int(sums[1]) + db_int(sums[2]) - db_int(sums[3]),
        .misdated_units = db_int(sums[3]),
        .last_id = db_int(sums[4]),
        .last_balance = db_int(sums[5]),
    };
    evidence.is_damaged = !level_from_row(db, row, &evidence.level);
    return evidence;
}

bool store_list_evidence(db *db, struct page *page)
{
    struct db_value sku = DB_TEXT(page_key(page));
    struct db_rows rows;
    if (!db_select(db, &rows,
                   SELECT_EVIDENCE " WHERE sku > ? OR (sku = ? AND warehouse > ?)"
                                   " ORDER BY sku, warehouse LIMIT ?",
                   DB_ARGS(sku, sku, DB_TEXT(page_subkey(page)), DB_INT(page->size))))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct evidence evidence = read_evidence(db, rows.rows[i]);
        g_ptr_array_add(page->items, arena_copy(db_arena(db), &evidence, sizeof evidence));
        if (i + 1 == page->size)
            page->next_token =
                page_token(db_arena(db), 0, evidence.level.sku, evidence.level.warehouse);
    }
    return true;
}

bool store_read_evidence(db *db, const char *sku, const char *warehouse, struct evidence *evidence)
{
    struct db_rows rows;
    if (!db_select(db, &rows, SELECT_EVIDENCE " WHERE sku = ? AND warehouse = ?",
                   DB_ARGS(DB_TEXT(sku), DB_TEXT(warehouse))))
        return false;
    if (rows.count == 0)
        return status_set(db_status(db), CODE_NOT_FOUND, "there is no level of %s in %s", sku,
                          warehouse);
    *evidence = read_evidence(db, rows.rows[0]);
    return !evidence->is_damaged;
}

struct tally {
    const struct level *level;
    int64_t units;
};

static bool add_row(db *db, const struct bytes *row, struct arena *scratch, void *context)
{
    struct tally *tally = context;
    /* One row is the level's. */
    if (row[0].size == 0) {
        tally->units -= db_int(row[3]);
        return true;
    }
    struct reservation reservation = {row[0].data, RESERVATION_LOCKED};
    if (!reservation_unpack(scratch, (struct bytes){0}, row[1], row[2], &reservation))
        return db_damaged(db, "reservations", row[0].data);
    const struct allocation *own = allocations_find(reservation_allocations(scratch, &reservation),
                                                    tally->level->sku, tally->level->warehouse);
    tally->units += own ? allocation_open(own) : 0;
    return true;
}

bool store_measure_unlocked(db *db, const struct level *level, int64_t *units)
{
    struct tally tally = {level, 0};
    bool is_read = db_select_each(
        db, add_row, &tally,
        "SELECT order_id, allocations, life, 0 FROM reservations FORCE INDEX (by_state)"
        " WHERE state = 1 AND LOCATE(?, IF(life = '', allocations, life))"
        " UNION ALL SELECT '', '', '', locked FROM levels WHERE sku = ? AND warehouse = ?",
        DB_ARGS(DB_TEXT(level->sku), DB_TEXT(level->sku), DB_TEXT(level->warehouse)));
    *units = tally.units;
    return is_read;
}

bool store_require_fresh_evidence(db *db, const struct evidence *evidence)
{
    struct db_rows rows;
    return db_select(db, &rows,
                     "SELECT 1 FROM movements FORCE INDEX (by_arrival) WHERE sku = ? AND id > ?"
                     " AND warehouse = ? AND kind IN (?, ?) LIMIT 1",
                     DB_ARGS(DB_TEXT(evidence->level.sku), DB_INT(evidence->last_id),
                             DB_TEXT(evidence->level.warehouse), DB_INT(MOVEMENT_COUNT),
                             DB_INT(MOVEMENT_REPAIR))) &&
           (rows.count == 0 || db_conflict(db));
}
