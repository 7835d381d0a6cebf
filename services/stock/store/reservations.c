#include "services/stock/store/reservations.h"

#include "lib/db/bulk.h"
#include "lib/db/by_time.h"
#include "lib/db/held.h"
#include "proto/contract/goods_codec.h"
#include "proto/contract/limits.h"
#include "services/stock/store/packing.h"
#include "services/stock/store/sku_index.h"

#define SELECT_ALL_RESERVATIONS(demand)                                                            \
    "SELECT order_id, state, locked_at_ms, ended_at_ms, next_check_at_ms, revision, " demand       \
    ", IF(life = '', allocations, ''), life FROM reservations FORCE INDEX (PRIMARY)"
#define SELECT_RESERVATIONS(demand) SELECT_ALL_RESERVATIONS(demand) " WHERE order_id IN ?"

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
    return (struct reservation_set){arena_map(arena), arena_map(arena), arena_map(arena)};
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

bool store_index_guesses(db *db, const struct reservation_set *set)
{
    struct sku_index_writes index = sku_index_begin(db);
    GHashTableIter guesses;
    g_hash_table_iter_init(&guesses, set->guessed);
    for (struct sku_index_rows *rows = NULL;
         g_hash_table_iter_next(&guesses, NULL, (void **)&rows);)
        sku_index_put(&index, (struct sku_index_rows){0}, *rows);
    return sku_index_write(&index);
}

static struct sku_index_rows indexed_rows(struct arena *arena, const struct reservation_set *set,
                                          const char *id)
{
    const struct reservation *stored = g_hash_table_lookup(set->stored, id);
    const struct sku_index_rows *guess = g_hash_table_lookup(set->guessed, id);
    if (stored)
        return sku_index_rows_of(arena, stored);
    return guess ? *guess : (struct sku_index_rows){0};
}

static void withdraw_unused_guesses(struct sku_index_writes *index,
                                    const struct reservation_set *set)
{
    GHashTableIter guesses;
    g_hash_table_iter_init(&guesses, set->guessed);
    for (struct sku_index_rows *rows = NULL;
         g_hash_table_iter_next(&guesses, NULL, (void **)&rows);)
        if (g_hash_table_contains(set->stored, rows->order_id) ||
            !g_hash_table_contains(set->changed, rows->order_id))
            sku_index_put(index, *rows, (struct sku_index_rows){0});
}

bool store_write_reservations(db *db, const struct reservation_set *set)
{
    struct arena *arena = db_arena(db);
    struct db_bulk inserts = db_bulk_begin(
        db,
        "INSERT INTO reservations (order_id, state, locked_at_ms, ended_at_ms, next_check_at_ms,"
        " demand, allocations, life) VALUES (?, ?, ?, ?, NULLIF(?, 0), ?, ?, ?)");
    struct db_bulk updates = db_bulk_begin(
        db, "UPDATE reservations FORCE INDEX (PRIMARY) SET state = ?, ended_at_ms = ?,"
            " next_check_at_ms = NULLIF(?, 0), life = ?, revision = revision + 1"
            " WHERE order_id = ? AND revision = ?");
    struct sku_index_writes index = sku_index_begin(db);
    unsigned count = 0;
    const char **ids =
        arena_adopt(arena, g_hash_table_get_keys_as_array(set->changed, &count), g_free);
    qsort(ids, count, sizeof *ids, text_compare_indirect);
    for (unsigned i = 0; i < count; i++) {
        const struct reservation *now = g_hash_table_lookup(set->changed, ids[i]);
        const struct reservation *stored = g_hash_table_lookup(set->stored, ids[i]);
        struct sku_index_rows rows = sku_index_rows_of(arena, now);
        struct db_value life = DB_BYTES(reservation_pack_life(arena, now));
        if (stored)
            db_bulk_add(&updates, DB_ARGS(DB_INT(now->state), DB_INT(now->ended_at_ms),
                                          DB_INT(now->next_check_at_ms), life,
                                          DB_TEXT(now->order_id), DB_INT(stored->revision)));
        else
            db_bulk_add(&inserts,
                        DB_ARGS(DB_TEXT(now->order_id), DB_INT(now->state),
                                DB_INT(now->locked_at_ms), DB_INT(now->ended_at_ms),
                                DB_INT(now->next_check_at_ms),
                                DB_BYTES(reservation_pack_demand(arena, now)),
                                DB_BYTES(allocations_pack(arena, rows.allocations)), life));
        sku_index_put(&index, indexed_rows(arena, set, ids[i]), rows);
    }
    withdraw_unused_guesses(&index, set);
    return db_bulk_run(&inserts) && db_bulk_run(&updates) && sku_index_write(&index);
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

static void add_if_in_state(db *db, const struct bytes *row, enum reservation_state state,
                            struct page *page)
{
    struct reservation *reservation = read_reservation(db, row);
    if (!reservation)
        g_ptr_array_add(page->damaged_ids, (void *)row[0].data);
    else if (state == RESERVATION_NONE || state == reservation->state)
        g_ptr_array_add(page->items, reservation);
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
    /* One may have ended since its key was found. */
    for (size_t i = 0; i < rows.count; i++)
        add_if_in_state(db, rows.rows[i], state, page);
    if (listing.last)
        page->next_token =
            page_token(db_arena(db), db_int(listing.last[0]), listing.last[1].data, "");
    return true;
}

bool store_list_reservations_by_id(db *db, struct page *page)
{
    struct db_value after = DB_TEXT(page_key(page));
    struct db_rows rows;
    if (!db_select_some(db, &rows, PAGE_MAX_STORED_SIZE,
                        SELECT_ALL_RESERVATIONS("demand") " WHERE ? = '' OR order_id < ?"
                                                          " ORDER BY order_id DESC LIMIT ?",
                        DB_ARGS(after, after, DB_INT(page_row_limit(page)))))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        add_if_in_state(db, rows.rows[i], RESERVATION_NONE, page);
    if (rows.count > 0)
        page_end_at_key(db_arena(db), page, rows.count, rows.is_cut,
                        rows.rows[rows.count - 1][0].data);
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
