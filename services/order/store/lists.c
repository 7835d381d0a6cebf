#include "services/order/store/lists.h"

#include "lib/base/clock.h"
#include "lib/db/by_time.h"
#include "services/order/store/orders.h"

#define SELECT_KEYS(index) "SELECT created_at_ms, order_id FROM orders FORCE INDEX (" index ")"
#define SELECT_WHOLE_ORDERS                                                                        \
    SELECT_ORDER_COLUMNS("content, allocations, life") " FROM orders FORCE INDEX (PRIMARY)"
#define IN_RANGE " WHERE state = ? AND has_debt = ?"
#define OF_CUSTOMER SELECT_KEYS("of_customer") " WHERE customer_id = ?"
#define IN_PERIOD " AND created_at_ms >= ? AND created_at_ms < ?"
/* It spares reading most of the orders that cannot match. */
#define MENTIONS "LOCATE(?, IF(has_journal, life, allocations))"
/* For a condition that no index serves. After so many rows it lets all pass, so the page ends
 * there, short or empty, and the next goes on. */
#define FOR_A_WHILE(condition) " AND ((@walked := @walked + 1) > 10000 OR (" condition "))"

/* The ranges of the index `of_state`, in an order in which rows pass through them. */
static const struct range {
    enum order_state state;
    /* An order whose debt is paid moves back. */
    bool has_debt, is_second_look;
} ranges[] = {
    {ORDER_UNPAID},     {ORDER_EXPIRED},           {ORDER_CONFIRMED},     {ORDER_PAID},
    {ORDER_PAID, true}, {ORDER_PAID, false, true}, {ORDER_SHIPPED, true}, {ORDER_SHIPPED},
    {ORDER_CANCELLED},  {ORDER_ABORTED},
};

static bool may_match(const struct order_filter *filter, struct range range)
{
    return (filter->state == ORDER_ABSENT || filter->state == range.state) &&
           (!*filter->warehouse || order_is_live(range.state)) &&
           (!filter->is_owing || range.has_debt || range.state == ORDER_UNPAID ||
            range.state == ORDER_CONFIRMED);
}

static bool matches(const struct order_filter *filter, const struct order *order)
{
    return (filter->state == ORDER_ABSENT || filter->state == order->state) &&
           (!*filter->warehouse || order_has_open_units_in(order, filter->warehouse)) &&
           (!filter->is_owing || order_is_owing(order));
}

static struct db_value end_of(const struct order_filter *filter)
{
    return DB_INT(filter->created_before_ms != 0 ? filter->created_before_ms : INT64_MAX);
}

/* For SQL with FOR_A_WHILE. */
static bool walk(struct db_by_time *listing, const char *sql, struct db_args args)
{
    return db_execute(listing->db, "SET @walked = 0", DB_NO_ARGS) &&
           db_by_time_add(listing, sql, args);
}

static bool find_in_ranges(struct db_by_time *listing, const struct order_filter *filter)
{
    struct db_value from = DB_INT(filter->created_from_ms);
    struct db_value before = end_of(filter);
    for (const struct range *range = ranges; range < ranges + G_N_ELEMENTS(ranges); range++) {
        struct db_value state = DB_INT(range->state);
        struct db_value has_debt = DB_INT(range->has_debt);
        if (may_match(filter, *range) &&
            !(*filter->warehouse
                  ? walk(listing, SELECT_KEYS("of_state") IN_RANGE FOR_A_WHILE(MENTIONS) IN_PERIOD,
                         DB_ARGS(state, has_debt, DB_TEXT(filter->warehouse), from, before))
                  : db_by_time_add(listing, SELECT_KEYS("of_state") IN_RANGE IN_PERIOD,
                                   DB_ARGS(state, has_debt, from, before))))
            return false;
    }
    return true;
}

static bool find_of_customer(struct db_by_time *listing, const struct order_filter *filter)
{
    struct db_value parts[G_N_ELEMENTS(ranges)][2];
    struct db_value wanted[G_N_ELEMENTS(ranges)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        parts[i][0] = DB_INT(ranges[i].state);
        parts[i][1] = DB_INT(ranges[i].has_debt);
        if (may_match(filter, ranges[i]))
            wanted[count++] = DB_LIST(parts[i], 2);
    }
    return count == 0 ||
           walk(listing, OF_CUSTOMER FOR_A_WHILE("(state, has_debt) IN ? AND " MENTIONS) IN_PERIOD,
                DB_ARGS(DB_TEXT(filter->customer_id), DB_LIST(wanted, count),
                        DB_TEXT(filter->warehouse), DB_INT(filter->created_from_ms),
                        end_of(filter)));
}

static void add_row(db *db, const struct bytes *row, const struct order_filter *filter,
                    struct page *page)
{
    struct order *order = order_store_read_row(db, row);
    if (!order)
        g_ptr_array_add(page->damaged_ids, (void *)row[0].data);
    else if (matches(filter, order))
        g_ptr_array_add(page->items, order);
}

bool order_store_list(db *db, const struct order_filter *filter, struct page *page)
{
    struct db_by_time listing =
        db_by_time_begin(db, "created_at_ms", "order_id", filter->is_oldest_first, page->size,
                         page_number(page, filter->is_oldest_first), page_key(page));
    struct db_rows rows;
    if (!(*filter->customer_id ? find_of_customer : find_in_ranges)(&listing, filter) ||
        !db_by_time_fetch(&listing, &rows, PAGE_MAX_STORED_SIZE, SELECT_ORDERS))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        add_row(db, rows.rows[i], filter, page);
    if (listing.last)
        page->next_token =
            page_token(db_arena(db), db_int(listing.last[0]), listing.last[1].data, "");
    return true;
}

bool order_store_list_by_id(db *db, struct page *page)
{
    static const struct order_filter any = {.warehouse = ""};
    struct db_value after = DB_TEXT(page_key(page));
    struct db_rows rows;
    if (!db_select_some(db, &rows, PAGE_MAX_STORED_SIZE,
                        SELECT_WHOLE_ORDERS " WHERE ? = '' OR order_id < ?"
                                            " ORDER BY order_id DESC LIMIT ?",
                        DB_ARGS(after, after, DB_INT(page_row_limit(page)))))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        add_row(db, rows.rows[i], &any, page);
    if (rows.count > 0)
        page_end_at_key(db_arena(db), page, rows.count, rows.is_cut,
                        rows.rows[rows.count - 1][0].data);
    return true;
}

bool order_store_find_overdue(db *db, struct overdue after, size_t limit, struct overdue **list,
                              size_t *count)
{
    struct db_value time = DB_INT(after.expires_at_ms);
    struct db_rows rows;
    if (!db_select(
            db, &rows,
            "SELECT expires_at_ms, order_id FROM orders FORCE INDEX (by_expiry)"
            " WHERE state = ? AND expires_at_ms <= " DB_NOW_SQL
            " AND (expires_at_ms > ? OR (expires_at_ms = ? AND order_id > ?))"
            " ORDER BY expires_at_ms, order_id LIMIT ?",
            DB_ARGS(DB_INT(ORDER_UNPAID), time, time, DB_TEXT(after.order_id), DB_INT(limit))))
        return false;
    *count = rows.count;
    *list = ARENA_ARRAY(db_arena(db), struct overdue, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        (*list)[i] = (struct overdue){db_int(rows.rows[i][0]), rows.rows[i][1].data};
    return true;
}

static bool add_rate(db *db, struct range range, int64_t now_ms, int64_t *per_minute)
{
    enum { SAMPLE = 20000 };
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT COUNT(*), MIN(created_at_ms) FROM (SELECT created_at_ms FROM orders"
                   " FORCE INDEX (of_state) WHERE state = ? AND has_debt = ? AND created_at_ms > ?"
                   " ORDER BY created_at_ms DESC LIMIT ?) newest",
                   DB_ARGS(DB_INT(range.state), DB_INT(range.has_debt), DB_INT(now_ms - MINUTE_MS),
                           DB_INT(SAMPLE))))
        return false;
    int64_t count = db_int(rows.rows[0][0]);
    int64_t span_ms = count < SAMPLE ? MINUTE_MS : MAX(now_ms - db_int(rows.rows[0][1]), 1);
    *per_minute += count * MINUTE_MS / span_ms;
    return true;
}

bool order_store_measure_expiry_lag(db *db, int64_t *lag_ms)
{
    return db_select_number(db, lag_ms,
                            "SELECT GREATEST(" DB_NOW_SQL " - MIN(expires_at_ms), 0) FROM orders"
                            " WHERE state = ?",
                            DB_ARGS(DB_INT(ORDER_UNPAID)));
}

bool order_store_measure_rate(db *db, int64_t *orders_per_minute)
{
    int64_t now_ms = 0;
    *orders_per_minute = 0;
    if (!db_now(db, &now_ms))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (!ranges[i].is_second_look && ranges[i].state != ORDER_ABORTED &&
            !add_rate(db, ranges[i], now_ms, orders_per_minute))
            return false;
    return true;
}
