#include "services/stock/store/reservations.h"

#include "lib/codec/stored.h"
#include "lib/db/bulk.h"
#include "lib/db/newest.h"

#define LOCKED LS__RESERVATION_STATE__LOCKED

#define SELECT_RESERVATIONS                                                                        \
    "SELECT order_id, state, locked_at_ms, settled_at_ms, next_check_at_ms, demand, allocations"   \
    " FROM reservations FORCE INDEX (PRIMARY) WHERE order_id IN ?"

#define PAGE_OF_KEYS DB_NEWEST_PAGE("locked_at_ms", "order_id")

static struct reservation *read_reservation(db *db, const struct bytes *row)
{
    const Ls__StoredAllocations *held =
        stored_unpack(db_arena(db), &ls__stored_allocations__descriptor, row[6]);
    int64_t state = db_int(row[1]);
    if (!held || held->n_allocations == 0 || state < LOCKED ||
        state > LS__RESERVATION_STATE__RELEASED) {
        db_damaged(db, "reservations", row[0].data);
        return NULL;
    }
    struct reservation *reservation = ARENA_NEW(db_arena(db), struct reservation);
    Ls__Reservation *view = &reservation->view;
    ls__reservation__init(view);
    view->order_id = row[0].data;
    view->state = (Ls__ReservationState)state;
    view->locked_at_ms = db_int(row[2]);
    view->settled_at_ms = db_int(row[3]);
    view->next_check_at_ms = db_int(row[4]);
    view->allocations = held->allocations;
    view->n_allocations = held->n_allocations;
    reservation->demand = row[5];
    return reservation;
}

bool store_read_reservations(db *db, const char *const *ids, size_t count, GHashTable *found)
{
    struct db_rows rows;
    if (!db_select_keys(db, &rows, SELECT_RESERVATIONS, db_text_keys(db, ids, count), DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct reservation *reservation = read_reservation(db, rows.rows[i]);
        if (!reservation)
            return false;
        g_hash_table_insert(found, (void *)reservation->view.order_id, reservation);
    }
    return true;
}

static int by_order_id(const void *a, const void *b)
{
    return strcmp((*(struct reservation *const *)a)->view.order_id,
                  (*(struct reservation *const *)b)->view.order_id);
}

bool store_insert_reservations(db *db, GPtrArray *reservations)
{
    struct db_bulk rows =
        db_bulk_begin(db, "INSERT INTO reservations (order_id, state, locked_at_ms, settled_at_ms,"
                          " next_check_at_ms, demand, allocations) VALUES (?, ?, ?, 0, ?, ?, ?)");
    struct db_bulk index =
        db_bulk_begin(db, "INSERT INTO allocations (sku, state, locked_at_ms, order_id, warehouse,"
                          " quantity) VALUES (?, ?, ?, ?, ?, ?)");
    g_ptr_array_sort(reservations, by_order_id);
    for (unsigned i = 0; i < reservations->len; i++) {
        const struct reservation *reservation = reservations->pdata[i];
        const Ls__Reservation *view = &reservation->view;
        Ls__StoredAllocations held = LS__STORED_ALLOCATIONS__INIT;
        held.allocations = view->allocations;
        held.n_allocations = view->n_allocations;
        db_bulk_add(&rows,
                    DB_ARGS(DB_TEXT(view->order_id), DB_INT(LOCKED), DB_INT(view->locked_at_ms),
                            DB_INT(view->next_check_at_ms), DB_BYTES(reservation->demand),
                            DB_BYTES(stored_pack(db_arena(db), &held.base))));
        for (size_t j = 0; j < view->n_allocations; j++) {
            const Ls__Allocation *allocation = view->allocations[j];
            db_bulk_add(&index,
                        DB_ARGS(DB_TEXT(allocation->sku), DB_INT(LOCKED),
                                DB_INT(view->locked_at_ms), DB_TEXT(view->order_id),
                                DB_TEXT(allocation->warehouse), DB_INT(allocation->quantity)));
        }
    }
    return db_bulk_run(&rows) && db_bulk_run(&index);
}

bool store_end_reservations(db *db, GPtrArray *reservations)
{
    struct db_bulk rows =
        db_bulk_begin(db, "UPDATE reservations FORCE INDEX (PRIMARY)"
                          " SET state = ?, settled_at_ms = ?, next_check_at_ms = NULL"
                          " WHERE order_id = ? AND state = ?");
    struct db_bulk index =
        db_bulk_begin(db, "UPDATE allocations SET state = ? WHERE sku = ? AND state = ?"
                          " AND locked_at_ms = ? AND order_id = ? AND warehouse = ?");
    /* The index is derived, so a missing row must not stop a release. */
    index.is_uncounted = true;
    g_ptr_array_sort(reservations, by_order_id);
    for (unsigned i = 0; i < reservations->len; i++) {
        const Ls__Reservation *view = &((struct reservation *)reservations->pdata[i])->view;
        db_bulk_add(&rows, DB_ARGS(DB_INT(view->state), DB_INT(view->settled_at_ms),
                                   DB_TEXT(view->order_id), DB_INT(LOCKED)));
        for (size_t j = 0; j < view->n_allocations; j++)
            db_bulk_add(&index,
                        DB_ARGS(DB_INT(view->state), DB_TEXT(view->allocations[j]->sku),
                                DB_INT(LOCKED), DB_INT(view->locked_at_ms), DB_TEXT(view->order_id),
                                DB_TEXT(view->allocations[j]->warehouse)));
    }
    return db_bulk_run(&rows) && db_bulk_run(&index);
}

static bool find_page(struct db_newest *newest, const char *sku, Ls__ReservationState state)
{
    if (*sku)
        return db_newest_add(newest,
                             "SELECT DISTINCT locked_at_ms, order_id FROM allocations"
                             " WHERE sku = ? AND state = ?" PAGE_OF_KEYS,
                             DB_ARGS(DB_TEXT(sku), DB_INT(state)));
    return db_newest_add(newest,
                         "SELECT locked_at_ms, order_id FROM reservations FORCE INDEX (by_state)"
                         " WHERE state = ?" PAGE_OF_KEYS,
                         DB_ARGS(DB_INT(state)));
}

static bool is_wanted(const Ls__ListReservationsRequest *filter, Ls__ReservationState state)
{
    return filter->state == LS__RESERVATION_STATE__RESERVATION_STATE_UNSPECIFIED ||
           filter->state == state;
}

bool store_list_reservations(db *db, const Ls__ListReservationsRequest *filter,
                             const struct page *page, Ls__ListReservationsResponse *reply)
{
    struct db_newest newest = db_newest_begin(db, page->size, page_number(page), page_key(page));
    for (Ls__ReservationState state = LOCKED; state <= LS__RESERVATION_STATE__RELEASED; state++)
        if (is_wanted(filter, state) && !find_page(&newest, filter->sku, state))
            return false;
    struct db_rows rows;
    if (!db_newest_fetch(&newest, &rows, PAGE_MAX_STORED_SIZE,
                         SELECT_RESERVATIONS " ORDER BY locked_at_ms DESC, order_id DESC"))
        return false;
    reply->damaged_ids = ARENA_ARRAY(db_arena(db), const char *, rows.count);
    reply->reservations = ARENA_ARRAY(db_arena(db), Ls__Reservation *, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        struct reservation *reservation = read_reservation(db, rows.rows[i]);
        /* It may also have ended since its key was found. */
        if (!reservation)
            reply->damaged_ids[reply->n_damaged_ids++] = rows.rows[i][0].data;
        else if (is_wanted(filter, reservation->view.state))
            reply->reservations[reply->n_reservations++] = &reservation->view;
    }
    if (newest.last)
        reply->next_page_token =
            page_token(db_arena(db), db_int(newest.last[0]), newest.last[1].data, "");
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
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT GREATEST(" DB_NOW_SQL " - MIN(next_check_at_ms), 0) FROM reservations",
                   DB_NO_ARGS))
        return false;
    *lag_ms = db_int(rows.rows[0][0]);
    return true;
}
