#include "services/stock/rules/customers.h"

#include <inttypes.h>

const struct limit *limit_find(const struct books *books, const char *sku)
{
    const struct limit *limit =
        g_hash_table_size(books->limits) > 0 ? g_hash_table_lookup(books->limits, sku) : NULL;
    return limit && limit->per_customer > 0 ? limit : NULL;
}

void limit_set(struct books *books, const char *sku, int64_t per_customer, const char *change_id)
{
    struct limit *limit = g_hash_table_lookup(books->limits, sku);
    if (!limit) {
        limit = arena_copy(books->arena, &(struct limit){sku}, sizeof *limit);
        g_hash_table_insert(books->limits, (void *)sku, limit);
    }
    if (limit->per_customer == per_customer)
        return;
    const char *reason = arena_printf(books->arena, "per_customer %" PRId64 " to %" PRId64,
                                      limit->per_customer, per_customer);
    level_note(books, &(struct level){sku, ""},
               (struct level_change){MOVEMENT_LIMIT, .happened_at_ms = books->now_ms,
                                     .change_id = change_id, .reason = reason},
               0);
    if (limit->per_customer == 0)
        limit->since_ms = MAX(books->now_ms, limit->since_ms + 1);
    limit->per_customer = per_customer;
    limit->is_changed = true;
}

struct purchase *purchase_open(struct books *books, const char *sku, const char *customer_id,
                               int64_t since_ms)
{
    /* No name has a control character. */
    const char *key = arena_printf(books->arena, "%s\n%s\n%" PRId64, sku, customer_id, since_ms);
    struct purchase *purchase = g_hash_table_lookup(books->purchases, key);
    if (!purchase) {
        purchase = arena_copy(books->arena, &(struct purchase){sku, customer_id, since_ms},
                              sizeof *purchase);
        g_hash_table_insert(books->purchases, (void *)key, purchase);
    }
    return purchase;
}

void purchase_expect(struct books *books, const char *sku, const char *customer_id)
{
    const struct limit *limit = limit_find(books, sku);
    if (limit && *customer_id)
        purchase_open(books, sku, customer_id, limit->since_ms);
}

int64_t purchase_room(struct books *books, const char *sku, const char *customer_id)
{
    const struct limit *limit = limit_find(books, sku);
    if (!limit || !*customer_id)
        return limit ? 0 : INT64_MAX;
    const struct purchase *purchase = purchase_open(books, sku, customer_id, limit->since_ms);
    return MAX(limit->per_customer - purchase->stored_units - purchase->added_units, 0);
}

struct counted purchase_count(struct books *books, const char *sku, const char *customer_id,
                              int64_t units)
{
    const struct limit *limit = limit_find(books, sku);
    if (!limit)
        return (struct counted){0};
    purchase_open(books, sku, customer_id, limit->since_ms)->added_units += units;
    return (struct counted){units, customer_id, limit->since_ms};
}

void purchase_uncount(struct books *books, const char *sku, struct counted freed)
{
    if (freed.units > 0)
        purchase_open(books, sku, freed.customer_id, freed.since_ms)->added_units -= freed.units;
}
