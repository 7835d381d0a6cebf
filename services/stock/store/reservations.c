#include "services/stock/store/reservations.h"

#include "lib/db/bulk.h"
#include "lib/db/by_time.h"
#include "lib/db/held.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/limits.h"
#include "services/stock/store/packing.h"

#define SELECT_RESERVATIONS(demand)                                                                \
    "SELECT order_id, state, locked_at_ms, ended_at_ms, next_check_at_ms, revision, " demand       \
    ", IF(life = '', allocations, ''), life FROM reservations FORCE INDEX (PRIMARY) WHERE "        \
    "order_id IN ?"

static const struct db_table reservations_table = {"reservations", "order_id"};

static struct reservation *read_reservation(db *db, const struct bytes *row)
{
    int64_t state = db_int(row[1]);
    struct reservation *reservation = ARENA_NEW(db_arena(db), struct reservation);
    *reservation = (struct reservation){row[0].data, (enum reservation_state)state,
                                        .locked_at_ms = db_int(row[2])};
    if (state <= RESERVATION_NONE || state >= RESERVATION_STATE_COUNT ||
        !reservation_unpack(db_arena(db), row[6], row[7], row[8], reservation)) {
        db_damaged(db, "reservations", row[0].data);
        return NULL;
    }
    reservation->ended_at_ms = db_int(row[3]);
    reservation->next_check_at_ms = db_int(row[4]);
    reservation->revision = db_int(row[5]);
    return reservation;
}

static bool read_reservations(db *db, const struct db_rows *rows, size_t max_allocations,
                              GHashTable *found)
{
    size_t allocation_count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct reservation *reservation = read_reservation(db, rows->rows[i]);
        if (!reservation)
            return false;
        g_hash_table_insert(found, (void *)reservation->order_id, reservation);
        allocation_count += reservation_size(reservation);
        if (allocation_count > max_allocations && rows->count > 1)
            return status_too_large(db_status(db),
                                    "the orders have more than %zu allocations together",
                                    max_allocations);
    }
    return true;
}

bool store_read_reservations(db *db, struct names ids, GHashTable *found)
{
    struct db_rows rows;
    return db_select_keys(db, &rows, SELECT_RESERVATIONS("demand"),
                          db_text_keys(db, ids.items, ids.count), DB_NO_ARGS) &&
           read_reservations(db, &rows, SIZE_MAX, found);
}

bool store_lock_reservations(db *db, struct names ids, bool needs_demand, GHashTable *found)
{
    struct db_rows rows;
    return db_lock_keys(db, &rows, &reservations_table,
                        needs_demand ? SELECT_RESERVATIONS("demand") : SELECT_RESERVATIONS("''"),
                        db_text_keys(db, ids.items, ids.count)) &&
           read_reservations(db, &rows, LIMIT_ALLOCATIONS, found);
}

bool store_is_reservation_held(const db *db, const char *order_id)
{
    return db_is_held(db, &reservations_table, order_id, NULL);
}

struct reservation_set reservation_set_open(struct arena *arena)
{
    return (struct reservation_set){arena_map(arena), arena_map(arena)};
}

const struct reservation *reservation_set_find(const struct reservation_set *set,
                                               const char *order_id)
{
    const struct reservation *changed = g_hash_table_lookup(set->changed, order_id);
    return changed ? changed : g_hash_table_lookup(set->stored, order_id);
}

void reservation_set_put(struct reservation_set *set, const struct reservation *changed)
{
    g_hash_table_insert(set->changed, (void *)changed->order_id, (void *)changed);
}

struct writes {
    struct db_bulk inserts, updates;
    /* Of the index by SKU. */
    struct db_bulk added, changed, removed;
};

static struct writes begin_writes(db *db)
{
#define OF_THIS_ALLOCATION                                                                         \
    " WHERE sku = ? AND state = ? AND locked_at_ms = ? AND order_id = ? AND warehouse = ?"
    struct writes writes = {
        db_bulk_begin(db, "INSERT INTO reservations (order_id, state, locked_at_ms, ended_at_ms, "
                          "next_check_at_ms,"
                          " demand, allocations, life) VALUES (?, ?, ?, ?, NULLIF(?, 0), ?, ?, ?)"),
        db_bulk_begin(db,
                      "UPDATE reservations FORCE INDEX (PRIMARY) SET state = ?, ended_at_ms = ?,"
                      " next_check_at_ms = NULLIF(?, 0), life = ?, revision = revision + 1"
                      " WHERE order_id = ? AND revision = ?"),
        db_bulk_begin(db, "INSERT INTO allocations (sku, state, locked_at_ms, order_id, warehouse,"
                          " quantity) VALUES (?, ?, ?, ?, ?, ?)"),
        db_bulk_begin(db, "UPDATE allocations SET state = ?, quantity = ?" OF_THIS_ALLOCATION),
        db_bulk_begin(db, "DELETE FROM allocations" OF_THIS_ALLOCATION),
    };
    /* The index is derived, so a missing row must not stop a release. */
    writes.changed.is_uncounted = writes.removed.is_uncounted = true;
    return writes;
}

static int64_t indexed_quantity(const struct reservation *reservation,
                                const struct allocation *allocation)
{
    return reservation->state == RESERVATION_LOCKED ? allocation_open(allocation)
                                                    : allocation->quantity;
}

/* Only the rows that differ, since a part shipment changes few of a large order's. `stored` is
 * NULL for a new reservation. */
static void put_index(struct writes *writes, const struct reservation *stored,
                      const struct reservation *changed, struct allocations now)
{
    struct arena *arena = db_arena(writes->added.db);
    struct allocations before =
        stored ? reservation_allocations(arena, stored) : (struct allocations){0};
    struct db_value id = DB_TEXT(changed->order_id);
    struct db_value locked_at = DB_INT(changed->locked_at_ms);
    bool *is_indexed = ARENA_ARRAY(arena, bool, now.count);
    for (size_t i = 0; i < before.count; i++) {
        const struct allocation *old = &before.items[i];
        const struct allocation *new = allocations_find(now, old->sku, old->warehouse);
        struct db_value sku = DB_TEXT(old->sku);
        struct db_value state = DB_INT(stored->state);
        if (!new) {
            db_bulk_add(&writes->removed,
                        DB_ARGS(sku, state, locked_at, id, DB_TEXT(old->warehouse)));
            continue;
        }
        is_indexed[new - now.items] = true;
        int64_t quantity = indexed_quantity(changed, new);
        if (changed->state != stored->state || quantity != indexed_quantity(stored, old))
            db_bulk_add(&writes->changed, DB_ARGS(DB_INT(changed->state), DB_INT(quantity), sku,
                                                  state, locked_at, id, DB_TEXT(old->warehouse)));
    }
    for (size_t i = 0; i < now.count; i++)
        if (!is_indexed[i])
            db_bulk_add(&writes->added, DB_ARGS(DB_TEXT(now.items[i].sku), DB_INT(changed->state),
                                                locked_at, id, DB_TEXT(now.items[i].warehouse),
                                                DB_INT(indexed_quantity(changed, &now.items[i]))));
}

bool store_write_reservations(db *db, const struct reservation_set *set)
{
    struct arena *arena = db_arena(db);
    struct writes writes = begin_writes(db);
    unsigned count = 0;
    const char **ids =
        arena_adopt(arena, g_hash_table_get_keys_as_array(set->changed, &count), g_free);
    qsort(ids, count, sizeof *ids, text_compare_indirect);
    for (unsigned i = 0; i < count; i++) {
        const struct reservation *now = g_hash_table_lookup(set->changed, ids[i]);
        const struct reservation *stored = g_hash_table_lookup(set->stored, ids[i]);
        struct allocations allocations = reservation_allocations(arena, now);
        struct db_value life = DB_BYTES(reservation_pack_life(arena, now));
        if (stored)
            db_bulk_add(&writes.updates, DB_ARGS(DB_INT(now->state), DB_INT(now->ended_at_ms),
                                                 DB_INT(now->next_check_at_ms), life,
                                                 DB_TEXT(now->order_id), DB_INT(stored->revision)));
        else
            db_bulk_add(&writes.inserts,
                        DB_ARGS(DB_TEXT(now->order_id), DB_INT(now->state),
                                DB_INT(now->locked_at_ms), DB_INT(now->ended_at_ms),
                                DB_INT(now->next_check_at_ms),
                                DB_BYTES(reservation_pack_demand(arena, now)),
                                DB_BYTES(allocations_pack(arena, allocations)), life));
        put_index(&writes, stored, now, allocations);
    }
    return db_bulk_run(&writes.inserts) && db_bulk_run(&writes.updates) &&
           db_bulk_run(&writes.added) && db_bulk_run(&writes.changed) &&
           db_bulk_run(&writes.removed);
}

static bool find_in_state(struct db_by_time *listing, const char *sku, enum reservation_state state)
{
    if (*sku)
        return db_by_time_add(listing,
                              "SELECT DISTINCT locked_at_ms, order_id FROM allocations"
                              " WHERE sku = ? AND state = ?",
                              DB_ARGS(DB_TEXT(sku), DB_INT(state)));
    return db_by_time_add(listing,
                          "SELECT locked_at_ms, order_id FROM reservations"
                          " FORCE INDEX (by_state) WHERE state = ?",
                          DB_ARGS(DB_INT(state)));
}

bool store_list_reservations(db *db, enum reservation_state state, const char *sku,
                             bool is_oldest_first, struct page *page)
{
    struct db_by_time listing =
        db_by_time_begin(db, "locked_at_ms", "order_id", is_oldest_first, page->size,
                         page_number(page, is_oldest_first), page_key(page));
    /* A revival moves a row from RELEASED back to LOCKED. */
    static const enum reservation_state states[] = {RESERVATION_RELEASED, RESERVATION_LOCKED,
                                                    RESERVATION_DEDUCTED, RESERVATION_RELEASED};
    for (size_t i = state == RESERVATION_NONE ? 0 : 1; i < G_N_ELEMENTS(states); i++)
        if ((state == RESERVATION_NONE || state == states[i]) &&
            !find_in_state(&listing, sku, states[i]))
            return false;
    struct db_rows rows;
    if (!db_by_time_fetch(&listing, &rows, PAGE_MAX_STORED_SIZE, SELECT_RESERVATIONS("''")))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct reservation *reservation = read_reservation(db, rows.rows[i]);
        /* It may also have ended since its key was found. */
        if (!reservation)
            g_ptr_array_add(page->damaged_ids, (void *)rows.rows[i][0].data);
        else if (state == RESERVATION_NONE || state == reservation->state)
            g_ptr_array_add(page->items, reservation);
    }
    if (listing.last)
        page->next_token =
            page_token(db_arena(db), db_int(listing.last[0]), listing.last[1].data, "");
    return true;
}

bool store_claim_due_checks(db *db, size_t limit, struct due_check **checks, size_t *count)
{
    /* Found without locks and then locked by key, because Settle takes the key before the index. */
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT order_id FROM reservations FORCE INDEX (by_check)"
                   " WHERE next_check_at_ms <= " DB_NOW_SQL " ORDER BY next_check_at_ms LIMIT ?",
                   DB_ARGS(DB_INT(limit))))
        return false;
    const char **ids = ARENA_ARRAY(db_arena(db), const char *, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        ids[i] = rows.rows[i][0].data;
    if (!db_select_keys(db, &rows,
                        "SELECT order_id, locked_at_ms FROM reservations FORCE INDEX (PRIMARY)"
                        " WHERE order_id IN ? AND next_check_at_ms <= " DB_NOW_SQL
                        " FOR UPDATE SKIP LOCKED",
                        db_text_keys(db, ids, rows.count), DB_NO_ARGS))
        return false;
    *count = rows.count;
    *checks = ARENA_ARRAY(db_arena(db), struct due_check, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        (*checks)[i] = (struct due_check){rows.rows[i][0].data, db_int(rows.rows[i][1])};
    return true;
}

bool store_postpone_checks(db *db, const struct due_check *checks, size_t count)
{
    struct db_bulk rows =
        db_bulk_begin(db, "UPDATE reservations SET next_check_at_ms = ? WHERE order_id = ?");
    for (size_t i = 0; i < count; i++)
        db_bulk_add(&rows,
                    DB_ARGS(DB_INT(checks[i].next_check_at_ms), DB_TEXT(checks[i].order_id)));
    return db_bulk_run(&rows);
}

bool store_measure_check_lag(db *db, int64_t *lag_ms)
{
    return db_select_number(
        db, lag_ms, "SELECT GREATEST(" DB_NOW_SQL " - MIN(next_check_at_ms), 0) FROM reservations",
        DB_NO_ARGS);
}
