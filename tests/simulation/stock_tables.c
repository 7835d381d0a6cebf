/* Stock's levels, limits, purchases and history in memory, loaded and written as
 * services/stock/store does it. Books that are not committed leave no trace. */

#include "tests/simulation/world.h"

struct stock_view stock_view;

static struct {
    struct level levels[GOODS][WAREHOUSES];
    struct warehouse warehouses[WAREHOUSES];
    struct limit limits[GOODS];
    /* A customer has one row for each SKU, which a later limit takes over. */
    struct purchase_row {
        int64_t since_ms, units;
    } purchases[GOODS][CUSTOMERS];
    /* Of `struct movement`. */
    GPtrArray *history;
} tables;

void stock_tables_start(void)
{
    memset(&stock_view, 0, sizeof stock_view);
    memset(&tables, 0, sizeof tables);
    tables.history = arena_list(&world.arena);
    EACH_LEVEL (sku, place)
        tables.levels[sku][place] = (struct level){sku_names[sku], warehouse_names[place]};
}

static struct level read_level(int sku, int place)
{
    struct level level = tables.levels[sku][place];
    level.not_for_sale = tables.warehouses[place].not_for_sale;
    level.priority = tables.warehouses[place].priority;
    return level;
}

struct books stock_tables_open(struct levels keys)
{
    struct books books = books_open(&world.arena);
    books.now_ms = now_ms;
    levels_sort(&keys);
    books.levels = keys;
    for (struct level *key = keys.items; key < keys.items + keys.count; key++)
        *key = read_level(sku_number(key->sku), warehouse_number(key->warehouse));
    for (const struct limit *limit = tables.limits; limit < tables.limits + GOODS; limit++)
        if (limit->is_stored)
            g_hash_table_insert(books.limits, (void *)limit->sku,
                                arena_copy(books.arena, limit, sizeof *limit));
    return books;
}

struct books stock_tables_open_sale(const char *customer_id)
{
    struct levels keys = {ARENA_ARRAY(&world.arena, struct level, GOODS * WAREHOUSES)};
    EACH_LEVEL (sku, place)
        if (level_exists(&tables.levels[sku][place]))
            keys.items[keys.count++] = tables.levels[sku][place];
    struct books books = stock_tables_open(keys);
    for (int sku = 0; sku < GOODS; sku++)
        for (int customer = 0; customer < CUSTOMERS; customer++)
            if (text_equal(customer_names[customer], customer_id) &&
                tables.purchases[sku][customer].since_ms > 0)
                purchase_open(&books, sku_names[sku], customer_id,
                              tables.purchases[sku][customer].since_ms)
                    ->stored_units = tables.purchases[sku][customer].units;
    return books;
}

static void refresh_view(void)
{
    EACH_LEVEL (sku, place) {
        struct level level = read_level(sku, place);
        stock_view.has_level[sku][place] = level_exists(&level);
        stock_view.on_hand.at[sku][place] = level.on_hand;
        stock_view.locked.at[sku][place] = level.locked;
        stock_view.sellable.at[sku][place] = level_sellable(&level);
        for (int rule = 0; rule < RULES; rule++)
            stock_view.rules[rule].at[sku][place] = level.rules[rule];
    }
    for (int sku = 0; sku < GOODS; sku++) {
        const struct limit *limit = &tables.limits[sku];
        for (int customer = 0; customer < CUSTOMERS; customer++)
            stock_view.bought[sku][customer] =
                limit->per_customer > 0 &&
                        tables.purchases[sku][customer].since_ms == limit->since_ms
                    ? tables.purchases[sku][customer].units
                    : 0;
    }
}

static void write_level(struct level level)
{
    TRACE(NONE,
          "    %s in %s: on_hand %" PRId64 ", locked %" PRId64 ", incoming %" PRId64
          ", sellable %" PRId64 "%s",
          level.sku, level.warehouse, level.on_hand, level.locked, level.rules[RULE_INCOMING],
          level_sellable(&level), level.is_removed ? ", removed" : "");
    level.is_stored = true;
    level.is_changed = false;
    tables.levels[sku_number(level.sku)][warehouse_number(level.warehouse)] = level;
}

static void write_limit(G_GNUC_UNUSED void *key, void *value, G_GNUC_UNUSED void *unused)
{
    const struct limit *limit = value;
    if (limit->is_changed)
        tables.limits[sku_number(limit->sku)] =
            (struct limit){limit->sku, limit->per_customer, limit->since_ms, .is_stored = true};
}

static void write_purchase(G_GNUC_UNUSED void *key, void *value, G_GNUC_UNUSED void *unused)
{
    const struct purchase *purchase = value;
    if (purchase->added_units == 0)
        return;
    struct purchase_row *row =
        &tables.purchases[sku_number(purchase->sku)][customer_number(purchase->customer_id)];
    if (row->since_ms == purchase->since_ms)
        row->units += purchase->added_units;
    else if (purchase->added_units > 0)
        *row = (struct purchase_row){purchase->since_ms, purchase->added_units};
    TRACE(NONE, "    %s has %" PRId64 " %s under the limit of %" PRId64 " ms",
          purchase->customer_id, row->units, purchase->sku, row->since_ms);
}

void stock_tables_commit(const struct books *books)
{
    for (size_t i = 0; i < books->levels.count; i++)
        if (books->levels.items[i].is_changed)
            write_level(books->levels.items[i]);
    g_hash_table_foreach(books->limits, write_limit, NULL);
    g_hash_table_foreach(books->purchases, write_purchase, NULL);
    g_ptr_array_extend(tables.history, books->movements, NULL, NULL);
    refresh_view();
}

void stock_tables_set_warehouse(int place, struct warehouse warehouse)
{
    tables.warehouses[place] = warehouse;
    refresh_view();
}

int64_t stock_tables_moved_since(const struct level *level, int64_t since_ms)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < tables.history->len; i++) {
        const struct movement *each = tables.history->pdata[i];
        if (each->kind != MOVEMENT_COUNT && each->happened_at_ms >= since_ms &&
            text_equal(each->sku, level->sku) && text_equal(each->warehouse, level->warehouse))
            sum += each->quantity;
    }
    return sum;
}
