#include "tests/load/baseline/designs.h"

#include <inttypes.h>

enum { CATALOGUE_SIZE = 10000, HOT_SKU = 1, BULK_SIZE = 256 };

#define INSERT_ORDERS "INSERT INTO baseline_order.orders VALUES"
#define INSERT_HOLDS "INSERT INTO baseline_stock.holds VALUES"
#define INSERT_MOVEMENTS                                                                           \
    "INSERT INTO baseline_stock.movements (order_id,sku,quantity,kind,moved_at) VALUES"
#define MOVE_ORDER "UPDATE baseline_order.orders SET state=%d WHERE order_id='%s' AND state=%d"
#define RAISE_LOCKED "UPDATE baseline_stock.levels SET locked=locked+"

struct sale {
    char id[40];
    int sku;
};

/* For a SKU from `first` to just below `end`. Its id is as scattered as the load tester's. */
static struct sale new_sale_among(struct till *till, int first, int end)
{
    struct sale sale = {.sku = till->is_hot ? HOT_SKU : g_rand_int_range(till->random, first, end)};
    g_snprintf(sale.id, sizeof sale.id, "%08x-%x-%" PRIx64, g_rand_int(till->random),
               (unsigned)till->number, (uint64_t)till->serial++);
    return sale;
}

static struct sale new_sale(struct till *till)
{
    return new_sale_among(till, 1, CATALOGUE_SIZE + 1);
}

static void add_order_row(session *session, const char *lead, const struct sale *sale)
{
    session_add(session, "%s('%s','customer',1,'sku:%d',999,NOW(3))", lead, sale->id, sale->sku);
}

static void add_hold_row(session *session, const char *lead, const struct sale *sale)
{
    session_add(session, "%s('%s',%d,1,1,NOW(3))", lead, sale->id, sale->sku);
}

/* The level comes last, so that a hot row is held for the shortest time. */
static void add_lock(session *session, const struct sale *sale)
{
    add_hold_row(session, ";" INSERT_HOLDS, sale);
    session_add(session, ";" RAISE_LOCKED "1 WHERE sku=%d AND on_hand>locked", sale->sku);
}

static void commit(session *session, const char *lead)
{
    session_add(session, "%sCOMMIT", lead);
    session_send(session);
}

/* Order and stock in one local transaction. */
static int sell_as_monolith(struct till *till)
{
    struct sale sale = new_sale(till);
    add_order_row(till->orders, "BEGIN;" INSERT_ORDERS, &sale);
    add_lock(till->orders, &sale);
    commit(till->orders, ";");
    return 1;
}

/* The usual delay-queue recipe: the order's transaction stays open while stock commits its own. */
static int sell_by_recipe(struct till *till)
{
    struct sale sale = new_sale(till);
    add_order_row(till->orders, "BEGIN;" INSERT_ORDERS, &sale);
    session_send(till->orders);
    session_add(till->stock, "BEGIN");
    add_lock(till->stock, &sale);
    commit(till->stock, ";");
    commit(till->orders, "");
    return 1;
}

static void prepare_branch(session *session, const struct sale *sale, char branch)
{
    session_add(session, ";XA END '%c%s';XA PREPARE '%c%s'", branch, sale->id, branch, sale->id);
    session_send(session);
}

static void commit_branch(session *session, const struct sale *sale, char branch)
{
    session_add(session, "XA COMMIT '%c%s'", branch, sale->id);
    session_send(session);
}

/* Two-phase commit, without even a coordinator's log. */
static int sell_by_xa(struct till *till)
{
    struct sale sale = new_sale(till);
    session_add(till->orders, "XA START 'o%s'", sale.id);
    add_order_row(till->orders, ";" INSERT_ORDERS, &sale);
    prepare_branch(till->orders, &sale, 'o');
    session_add(till->stock, "XA START 's%s'", sale.id);
    add_lock(till->stock, &sale);
    prepare_branch(till->stock, &sale, 's');
    commit_branch(till->stock, &sale, 's');
    commit_branch(till->orders, &sale, 'o');
    return 1;
}

/* What the database can absorb: the same rows, many orders to a transaction. */
static int sell_in_bulk(struct till *till)
{
    struct sale sales[BULK_SIZE];
    for (int i = 0; i < BULK_SIZE; i++) {
        /* One from each band of the catalogue, so that one UPDATE adds the right amount to all. */
        sales[i] = new_sale_among(till, 1 + i * CATALOGUE_SIZE / BULK_SIZE,
                                  1 + (i + 1) * CATALOGUE_SIZE / BULK_SIZE);
        add_hold_row(till->stock, i == 0 ? "BEGIN;" INSERT_HOLDS : ",", &sales[i]);
        add_order_row(till->orders, i == 0 ? INSERT_ORDERS : ",", &sales[i]);
    }
    session_add(till->stock, ";" RAISE_LOCKED "%d WHERE sku IN (%d", till->is_hot ? BULK_SIZE : 1,
                sales[0].sku);
    for (int i = 1; i < BULK_SIZE && !till->is_hot; i++)
        session_add(till->stock, ",%d", sales[i].sku);
    commit(till->stock, ");");
    session_send(till->orders);
    return BULK_SIZE;
}

static void add_line_rows(session *session, const char *insert, const struct sale *sale,
                          const struct goods *goods)
{
    for (unsigned i = 0; i < goods->pairs->len; i++)
        session_add(session, "%s('%s',%s,1,NOW(3))", i == 0 ? insert : ",", sale->id,
                    (const char *)goods->pairs->pdata[i]);
}

/* One trip. It is spared the test for a shortage, which a real shop would pay for. */
static void place_basket(session *session, const struct sale *sale, const struct goods *goods)
{
    session_add(session, "BEGIN;" INSERT_ORDERS "('%s','customer',1,'%s',999,NOW(3))", sale->id,
                goods->content);
    add_line_rows(session, ";" INSERT_HOLDS, sale, goods);
    session_add(session, ";" RAISE_LOCKED "%s WHERE sku IN (%s)", goods->units, goods->skus);
    commit(session, ";");
}

static void ship_basket(session *session, const struct sale *sale, const struct goods *goods)
{
    session_add(session, "BEGIN;" MOVE_ORDER, 3, sale->id, 2);
    session_add(session, ";UPDATE baseline_stock.holds SET state=2 WHERE order_id='%s'", sale->id);
    add_line_rows(session, ";" INSERT_MOVEMENTS, sale, goods);
    session_add(session,
                ";UPDATE baseline_stock.levels SET locked=locked-%s,on_hand=on_hand-%s"
                " WHERE sku IN (%s)",
                goods->units, goods->units, goods->skus);
    commit(session, ";");
}

static int sell_basket(struct till *till)
{
    struct sale sale = new_sale(till);
    place_basket(till->orders, &sale, baskets_next(till->baskets));
    return 1;
}

/* The monolith, with a transaction each to place, pay and ship, and a history of the stock. */
static int sell_pay_and_ship(struct till *till)
{
    struct sale sale = new_sale(till);
    const struct goods *goods = baskets_next(till->baskets);
    place_basket(till->orders, &sale, goods);
    session_add(till->orders, MOVE_ORDER, 2, sale.id, 1);
    session_send(till->orders);
    ship_basket(till->orders, &sale, goods);
    return 1;
}

const struct design *design_find(const char *name, bool takes_baskets)
{
    static const struct design designs[] = {
        {"monolith", .sell = sell_as_monolith},
        {"monolith", .takes_baskets = true, .sell = sell_basket},
        {"life", .takes_baskets = true, .sell = sell_pay_and_ship},
        {"recipe", .has_two_connections = true, .sell = sell_by_recipe},
        {"xa", .has_two_connections = true, .sell = sell_by_xa},
        {"limit", .has_two_connections = true, .sell = sell_in_bulk},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(designs); i++)
        if (text_equal(designs[i].name, name) && designs[i].takes_baskets == takes_baskets)
            return &designs[i];
    return NULL;
}

void design_create_tables(session *session, const struct baskets *baskets)
{
    session_add(session,
                "CREATE OR REPLACE DATABASE baseline_order;"
                "CREATE TABLE baseline_order.orders (order_id VARBINARY(64) PRIMARY KEY,"
                " customer_id VARBINARY(64), state TINYINT, content BLOB, total BIGINT,"
                " created_at DATETIME(3), KEY by_state (state, created_at));"
                "CREATE OR REPLACE DATABASE baseline_stock;"
                "CREATE TABLE baseline_stock.holds (order_id VARBINARY(64), sku INT, quantity INT,"
                " state TINYINT, locked_at DATETIME(3), PRIMARY KEY (order_id, sku),"
                " KEY by_state (state, locked_at));"
                "CREATE TABLE baseline_stock.movements (id BIGINT AUTO_INCREMENT PRIMARY KEY,"
                " order_id VARBINARY(64), sku INT, quantity INT, kind TINYINT,"
                " moved_at DATETIME(3), KEY by_sku (sku, id));"
                "CREATE TABLE baseline_stock.levels (sku INT PRIMARY KEY, on_hand BIGINT,"
                " locked BIGINT);"
                "INSERT INTO baseline_stock.levels"
                " SELECT seq, 1e12, 0 FROM baseline_stock.seq_1_to_%d",
                MAX(CATALOGUE_SIZE, baskets ? baskets->highest_sku : 0));
    session_send(session);
}

void design_drop_tables(session *session)
{
    session_add(session, "DROP DATABASE baseline_order;DROP DATABASE baseline_stock");
    session_send(session);
}
