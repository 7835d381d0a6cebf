#include "services/order/store/orders.h"

#include "lib/db/held.h"
#include "proto/contract/goods_codec.h"
#include "services/order/store/packing.h"

/* Some 400 lines. */
#define IS_LARGE "LENGTH(allocations) + LENGTH(content) + LENGTH(life) > 16384"
#define IF_SMALL(blob) "IF(" IS_LARGE ", '', " blob "), "
#define SELECT_SMALL_ORDERS                                                                        \
    SELECT_ORDER_COLUMNS(IF_SMALL("content") IF_SMALL("allocations") IF_SMALL("life") IS_LARGE)    \
    ORDERS_BY_ID

enum { CONTENT_COLUMN = 14, ALLOCATIONS_COLUMN, LIFE_COLUMN, IS_LARGE_COLUMN };

static const struct db_table orders_table = {"orders", "order_id"};

/* `row` begins with the id and the state. */
static bool read_state(db *db, const struct bytes *row, enum order_state *state)
{
    int64_t number = db_int(row[1]);
    *state = (enum order_state)number;
    return (number > ORDER_ABSENT && number < ORDER_STATE_COUNT) ||
           db_damaged(db, "orders", row[0].data);
}

struct order *order_store_read_row(db *db, const struct bytes *row)
{
    struct order *order = ARENA_NEW(db_arena(db), struct order);
    *order = (struct order){.id = row[0].data,
                            .version = db_int(row[2]),
                            .payment_id = row[3].data,
                            .created_at_ms = db_int(row[4]),
                            .expires_at_ms = db_int(row[5]),
                            .paid_at_ms = db_int(row[6]),
                            .shipped_at_ms = db_int(row[7]),
                            .closed_at_ms = db_int(row[8]),
                            .close_reason = row[9].data,
                            .close_change_id = row[10].data,
                            .revision = db_int(row[11]),
                            .has_journal = db_int(row[12]),
                            .stored_entries = db_int(row[13])};
    bool is_whole = read_state(db, row, &order->state) &&
                    (order_unpack(db_arena(db), row[CONTENT_COLUMN], row[ALLOCATIONS_COLUMN],
                                  row[LIFE_COLUMN], order) ||
                     db_damaged(db, "orders", order->id));
    return is_whole ? order : NULL;
}

static bool read_orders(db *db, const struct db_rows *rows, GHashTable *found)
{
    for (size_t i = 0; i < rows->count; i++) {
        struct order *order = order_store_read_row(db, rows->rows[i]);
        if (!order)
            return false;
        g_hash_table_insert(found, (void *)order->id, order);
    }
    return true;
}

bool order_store_read(db *db, struct names ids, GHashTable *found)
{
    struct db_rows rows;
    return db_select_keys(db, &rows, SELECT_ORDERS, db_text_keys(db, ids.items, ids.count),
                          DB_NO_ARGS) &&
           read_orders(db, &rows, found);
}

bool order_store_lock(db *db, struct names ids, GHashTable *found, GHashTable *large_ids)
{
    struct db_rows rows;
    if (!db_lock_keys(db, &rows, &orders_table, large_ids ? SELECT_SMALL_ORDERS : SELECT_ORDERS,
                      db_text_keys(db, ids.items, ids.count)))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (large_ids && db_int(rows.rows[i][IS_LARGE_COLUMN]))
            g_hash_table_add(large_ids, (void *)rows.rows[i][0].data);
        else
            rows.rows[kept++] = rows.rows[i];
    }
    rows.count = kept;
    return read_orders(db, &rows, found);
}

bool order_store_is_held(const db *db, const char *id)
{
    return db_is_held(db, &orders_table, id, NULL);
}

bool order_store_read_standings(db *db, struct names ids, GHashTable *found)
{
    struct db_rows rows;
    if (!db_select_keys(db, &rows,
                        "SELECT order_id, state, allocations != '', has_journal, journal_length, "
                        "last_shipped_at_ms, shipped_by" ORDERS_BY_ID,
                        db_text_keys(db, ids.items, ids.count), DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        struct standing *standing = ARENA_NEW(db_arena(db), struct standing);
        if (!read_state(db, rows.rows[i], &standing->state))
            return false;
        standing->has_goods = db_int(rows.rows[i][2]);
        standing->has_journal = db_int(rows.rows[i][3]);
        standing->stored_entries = db_int(rows.rows[i][4]);
        standing->shipped_at_ms = db_int(rows.rows[i][5]);
        standing->shipped_by = rows.rows[i][6].data;
        g_hash_table_insert(found, (void *)rows.rows[i][0].data, standing);
    }
    return true;
}

struct order_writes order_store_begin_writes(db *db)
{
    return (struct order_writes){
        db_bulk_begin(db,
                      "INSERT INTO orders (order_id, state, version, customer_id, payment_id,"
                      " created_at_ms, expires_at_ms, paid_at_ms, last_shipped_at_ms, closed_at_ms,"
                      " close_reason, close_change_id, has_debt, has_journal, journal_length,"
                      " content, allocations, life)"
                      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"),
        db_bulk_begin(
            db, "UPDATE orders SET state = ?, version = ?, payment_id = ?,"
                " expires_at_ms = ?, paid_at_ms = ?, last_shipped_at_ms = ?, closed_at_ms = ?,"
                " close_reason = ?, close_change_id = ?, has_debt = ?, has_journal = ?,"
                " journal_length = ?, life = ?, shipped_by = ?, revision = revision + 1"
                " WHERE order_id = ? AND revision = ?"),
    };
}

void order_store_put(struct order_writes *writes, const struct order *order, bool is_stored)
{
    struct arena *arena = db_arena(writes->inserts.db);
    bool has_debt =
        (order->state == ORDER_PAID || order->state == ORDER_SHIPPED) && order_is_owing(order);
    struct bytes life = order_pack_life(arena, order);
    if (is_stored) {
        db_bulk_add(&writes->updates,
                    DB_ARGS(DB_INT(order->state), DB_INT(order->version),
                            DB_TEXT(order->payment_id), DB_INT(order->expires_at_ms),
                            DB_INT(order->paid_at_ms), DB_INT(order->shipped_at_ms),
                            DB_INT(order->closed_at_ms), DB_TEXT(order->close_reason),
                            DB_TEXT(order->close_change_id), DB_INT(has_debt),
                            DB_INT(order->has_journal), DB_INT(order->stored_entries),
                            DB_BYTES(life), DB_TEXT(order_standing(order).shipped_by),
                            DB_TEXT(order->id), DB_INT(order->revision)));
        return;
    }
    db_bulk_add(&writes->inserts,
                DB_ARGS(DB_TEXT(order->id), DB_INT(order->state), DB_INT(order->version),
                        DB_TEXT(order->content.customer_id), DB_TEXT(order->payment_id),
                        DB_INT(order->created_at_ms), DB_INT(order->expires_at_ms),
                        DB_INT(order->paid_at_ms), DB_INT(order->shipped_at_ms),
                        DB_INT(order->closed_at_ms), DB_TEXT(order->close_reason),
                        DB_TEXT(order->close_change_id), DB_INT(has_debt),
                        DB_INT(order->has_journal), DB_INT(order->stored_entries),
                        DB_BYTES(order_pack_content(arena, order)),
                        DB_BYTES(allocations_pack(arena, order->allocations)), DB_BYTES(life)));
}

bool order_store_write(struct order_writes *writes)
{
    return db_bulk_run(&writes->inserts) && db_bulk_run(&writes->updates);
}
