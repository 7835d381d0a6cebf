#include "services/order/store.h"

#include "lib/base/clock.h"
#include "lib/codec/stored.h"
#include "lib/db/newest.h"

#define SELECT_ORDERS                                                                              \
    "SELECT order_id, state, version, payment_id, created_at_ms, expires_at_ms, paid_at_ms,"       \
    " shipped_at_ms, closed_at_ms, close_reason, content, allocations"                             \
    " FROM orders FORCE INDEX (PRIMARY) WHERE order_id IN ?"

#define PAGE_OF_KEYS DB_NEWEST_PAGE("created_at_ms", "order_id")

/* `row` begins with the id and the state. */
static bool read_state(db *db, const struct bytes *row, Ls__OrderState *state)
{
    int64_t number = db_int(row[1]);
    *state = (Ls__OrderState)number;
    return (number > ORDER_ABSENT && number <= LS__ORDER_STATE__ABORTED) ||
           db_damaged(db, "orders", row[0].data);
}

static struct order *read_order(db *db, const struct bytes *row)
{
    const Ls__SubmitRequest *request =
        stored_unpack(db_arena(db), &ls__submit_request__descriptor, row[10]);
    const Ls__StoredAllocations *held =
        stored_unpack(db_arena(db), &ls__stored_allocations__descriptor, row[11]);
    if (!request || !held) {
        db_damaged(db, "orders", row[0].data);
        return NULL;
    }
    struct order *order = ARENA_NEW(db_arena(db), struct order);
    *order = order_draft(request, row[10]);
    Ls__Order *view = &order->view;
    view->order_id = row[0].data;
    view->version = db_int(row[2]);
    view->payment_id = row[3].data;
    view->created_at_ms = db_int(row[4]);
    view->expires_at_ms = db_int(row[5]);
    view->paid_at_ms = db_int(row[6]);
    view->shipped_at_ms = db_int(row[7]);
    view->closed_at_ms = db_int(row[8]);
    view->close_reason = row[9].data;
    view->allocations = held->allocations;
    view->n_allocations = held->n_allocations;
    return read_state(db, row, &view->state) ? order : NULL;
}

static bool select_orders(db *db, const char *sql, struct db_args keys, GHashTable *found)
{
    struct db_rows rows;
    if (!db_select_keys(db, &rows, sql, keys, DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct order *order = read_order(db, rows.rows[i]);
        if (!order)
            return false;
        g_hash_table_insert(found, (void *)order->view.order_id, order);
    }
    return true;
}

bool order_store_read(db *db, const char *const *ids, size_t count, GHashTable *found)
{
    return select_orders(db, SELECT_ORDERS, db_text_keys(db, ids, count), found);
}

bool order_store_lock(db *db, const char *const *ids, size_t count, GHashTable *found)
{
    return select_orders(db, SELECT_ORDERS " FOR UPDATE", db_text_keys(db, ids, count), found);
}

bool order_store_resolve(db *db, const char *const *ids, size_t count, GHashTable *found)
{
    struct db_rows rows;
    if (!db_select_keys(db, &rows,
                        "SELECT order_id, state, shipped_at_ms FROM orders FORCE INDEX (PRIMARY)"
                        " WHERE order_id IN ?",
                        db_text_keys(db, ids, count), DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct standing *standing = ARENA_NEW(db_arena(db), struct standing);
        if (!read_state(db, rows.rows[i], &standing->state))
            return false;
        standing->shipped_at_ms = db_int(rows.rows[i][2]);
        g_hash_table_insert(found, (void *)rows.rows[i][0].data, standing);
    }
    return true;
}

static bool find_in_state(struct db_newest *newest, const char *customer_id, Ls__OrderState state)
{
    if (*customer_id)
        return db_newest_add(newest,
                             "SELECT created_at_ms, order_id FROM orders FORCE INDEX (by_customer)"
                             " WHERE customer_id = ? AND state = ?" PAGE_OF_KEYS,
                             DB_ARGS(DB_TEXT(customer_id), DB_INT(state)));
    return db_newest_add(newest,
                         "SELECT created_at_ms, order_id FROM orders FORCE INDEX (by_state)"
                         " WHERE state = ?" PAGE_OF_KEYS,
                         DB_ARGS(DB_INT(state)));
}

static bool find_page(struct db_newest *newest, const Ls__ListOrdersRequest *filter)
{
    Ls__OrderState first = filter->state != ORDER_ABSENT ? filter->state : LS__ORDER_STATE__UNPAID;
    Ls__OrderState last = filter->state != ORDER_ABSENT ? filter->state : LS__ORDER_STATE__ABORTED;
    for (Ls__OrderState state = first; state <= last; state++)
        if (!find_in_state(newest, filter->customer_id, state))
            return false;
    return true;
}

bool order_store_list(db *db, const Ls__ListOrdersRequest *filter, const struct page *page,
                      Ls__ListOrdersResponse *reply)
{
    struct db_newest newest = db_newest_begin(db, page->size, page_number(page), page_key(page));
    struct db_rows rows;
    if (!find_page(&newest, filter) ||
        !db_newest_fetch(&newest, &rows, PAGE_MAX_STORED_SIZE,
                         SELECT_ORDERS " ORDER BY created_at_ms DESC, order_id DESC"))
        return false;
    reply->damaged_ids = ARENA_ARRAY(db_arena(db), const char *, rows.count);
    reply->orders = ARENA_ARRAY(db_arena(db), Ls__Order *, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        struct order *order = read_order(db, rows.rows[i]);
        /* It may also have moved on since its key was found. */
        if (!order)
            reply->damaged_ids[reply->n_damaged_ids++] = rows.rows[i][0].data;
        else if (filter->state == ORDER_ABSENT || filter->state == order->view.state)
            reply->orders[reply->n_orders++] = &order->view;
    }
    if (newest.last)
        reply->next_page_token =
            page_token(db_arena(db), db_int(newest.last[0]), newest.last[1].data, "");
    return true;
}

bool order_store_find_overdue(db *db, struct overdue after, size_t limit, struct overdue **list,
                              size_t *count)
{
    struct db_value time = DB_INT(after.expires_at_ms);
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT expires_at_ms, order_id FROM orders FORCE INDEX (by_expiry)"
                   " WHERE state = ? AND expires_at_ms <= " DB_NOW_SQL
                   " AND (expires_at_ms > ? OR (expires_at_ms = ? AND order_id > ?))"
                   " ORDER BY expires_at_ms, order_id LIMIT ?",
                   DB_ARGS(DB_INT(LS__ORDER_STATE__UNPAID), time, time, DB_TEXT(after.order_id),
                           DB_INT(limit))))
        return false;
    *count = rows.count;
    *list = ARENA_ARRAY(db_arena(db), struct overdue, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        (*list)[i] = (struct overdue){db_int(rows.rows[i][0]), rows.rows[i][1].data};
    return true;
}

static bool add_rate(db *db, Ls__OrderState state, int64_t now_ms, int64_t *per_minute)
{
    enum { SAMPLE = 20000 };
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT COUNT(*), MIN(created_at_ms) FROM (SELECT created_at_ms FROM orders"
                   " FORCE INDEX (by_state) WHERE state = ? AND created_at_ms > ?"
                   " ORDER BY created_at_ms DESC LIMIT ?) newest",
                   DB_ARGS(DB_INT(state), DB_INT(now_ms - MINUTE_MS), DB_INT(SAMPLE))))
        return false;
    int64_t count = db_int(rows.rows[0][0]);
    int64_t span_ms = count < SAMPLE ? MINUTE_MS : MAX(now_ms - db_int(rows.rows[0][1]), 1);
    *per_minute += count * MINUTE_MS / span_ms;
    return true;
}

bool order_store_measure_expiry_lag(db *db, int64_t *lag_ms)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT GREATEST(" DB_NOW_SQL " - MIN(expires_at_ms), 0) FROM orders"
                   " WHERE state = ?",
                   DB_ARGS(DB_INT(LS__ORDER_STATE__UNPAID))))
        return false;
    *lag_ms = db_int(rows.rows[0][0]);
    return true;
}

bool order_store_measure(db *db, Ls__OrderStats *stats)
{
    int64_t now_ms = 0;
    if (!db_now(db, &now_ms) || !order_store_measure_expiry_lag(db, &stats->expiry_lag_ms))
        return false;
    for (Ls__OrderState state = LS__ORDER_STATE__UNPAID; state <= LS__ORDER_STATE__EXPIRED; state++)
        if (!add_rate(db, state, now_ms, &stats->orders_per_minute))
            return false;
    return true;
}

struct order_writes order_store_begin_writes(db *db)
{
    return (struct order_writes){
        db_bulk_begin(db, "INSERT INTO orders (order_id, state, version, customer_id, payment_id,"
                          " created_at_ms, expires_at_ms, paid_at_ms, shipped_at_ms, closed_at_ms,"
                          " close_reason, content, allocations)"
                          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
        db_bulk_begin(db, "UPDATE orders SET state = ?, version = ?, payment_id = ?,"
                          " expires_at_ms = ?, paid_at_ms = ?, shipped_at_ms = ?, closed_at_ms = ?,"
                          " close_reason = ? WHERE order_id = ? AND version = ?"),
    };
}

void order_store_put(struct order_writes *writes, const struct order *order, int64_t stored_version)
{
    const Ls__Order *view = &order->view;
    if (stored_version > 0) {
        db_bulk_add(&writes->updates,
                    DB_ARGS(DB_INT(view->state), DB_INT(view->version), DB_TEXT(view->payment_id),
                            DB_INT(view->expires_at_ms), DB_INT(view->paid_at_ms),
                            DB_INT(view->shipped_at_ms), DB_INT(view->closed_at_ms),
                            DB_TEXT(view->close_reason), DB_TEXT(view->order_id),
                            DB_INT(stored_version)));
        return;
    }
    Ls__StoredAllocations held = LS__STORED_ALLOCATIONS__INIT;
    held.allocations = view->allocations;
    held.n_allocations = view->n_allocations;
    db_bulk_add(
        &writes->inserts,
        DB_ARGS(DB_TEXT(view->order_id), DB_INT(view->state), DB_INT(view->version),
                DB_TEXT(view->customer_id), DB_TEXT(view->payment_id), DB_INT(view->created_at_ms),
                DB_INT(view->expires_at_ms), DB_INT(view->paid_at_ms), DB_INT(view->shipped_at_ms),
                DB_INT(view->closed_at_ms), DB_TEXT(view->close_reason), DB_BYTES(order->content),
                DB_BYTES(stored_pack(db_arena(writes->inserts.db), &held.base))));
}

bool order_store_write(struct order_writes *writes)
{
    return db_bulk_run(&writes->inserts) && db_bulk_run(&writes->updates);
}
