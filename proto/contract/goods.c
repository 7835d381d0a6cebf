#include "proto/contract/goods.h"

#include "lib/base/status.h"

#include <inttypes.h>

/* The dates that one allocation keeps. */
enum { MAX_SHIPMENTS = 32 };

bool lines_equal(struct lines a, struct lines b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (!text_equal(a.items[i].sku, b.items[i].sku) ||
            a.items[i].quantity != b.items[i].quantity ||
            a.items[i].unit_price != b.items[i].unit_price ||
            a.items[i].no_stock != b.items[i].no_stock ||
            !text_equal(a.items[i].reference, b.items[i].reference))
            return false;
    return a.count == b.count;
}

bool names_equal(struct names a, struct names b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (!text_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static int by_sku(const void *a, const void *b)
{
    return strcmp(((const struct line *)a)->sku, ((const struct line *)b)->sku);
}

struct lines lines_summed(struct arena *arena, struct lines lines)
{
    struct line *sums = arena_copy(arena, lines.items, lines.count * sizeof *sums);
    size_t count = 0;
    qsort(sums, lines.count, sizeof *sums, by_sku);
    for (const struct line *line = sums; line < sums + lines.count; line++) {
        if (count > 0 && text_equal(sums[count - 1].sku, line->sku))
            sums[count - 1].quantity += line->quantity;
        else
            sums[count++] = (struct line){line->sku, line->quantity, .reference = ""};
    }
    return (struct lines){sums, count};
}

const char *shortages_describe(struct arena *arena, struct shortages shortages, const char *left)
{
    const char **items = ARENA_ARRAY(arena, const char *, shortages.count);
    for (size_t i = 0; i < shortages.count; i++) {
        const struct shortage *each = &shortages.items[i];
        items[i] = arena_printf(arena, "%s (%" PRId64 " wanted, %" PRId64 " %s)", each->sku,
                                each->requested, each->available, left);
    }
    return status_list(arena, items, shortages.count);
}

struct allocations allocations_copy(struct arena *arena, struct allocations allocations)
{
    return (struct allocations){
        arena_copy(arena, allocations.items, allocations.count * sizeof *allocations.items),
        allocations.count};
}

/* How many come before the SKU, or up to its end. */
static size_t count_before(struct allocations allocations, const char *sku, bool includes_it)
{
    size_t first = 0;
    for (size_t end = allocations.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(allocations.items[middle].sku, sku) < (includes_it ? 1 : 0))
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

struct allocations allocations_of_sku(struct allocations allocations, const char *sku)
{
    size_t first = count_before(allocations, sku, false);
    size_t count = count_before(allocations, sku, true) - first;
    return (struct allocations){count > 0 ? &allocations.items[first] : NULL, count};
}

struct allocation *allocations_find(struct allocations allocations, const char *sku,
                                    const char *warehouse)
{
    struct allocations own = allocations_of_sku(allocations, sku);
    for (size_t i = 0; i < own.count; i++)
        if (text_equal(own.items[i].warehouse, warehouse))
            return &own.items[i];
    return NULL;
}

/* Beyond the limit, a shipment joins the one before it under the earlier date. */
static void add_shipments(struct arena *arena, struct shipments *sum, struct shipments more)
{
    struct shipments old = *sum;
    size_t room = MIN(old.count + more.count, MAX_SHIPMENTS);
    *sum = (struct shipments){ARENA_ARRAY(arena, int64_t, room), ARENA_ARRAY(arena, int64_t, room),
                              0, MAX(old.latest, more.latest)};
    for (size_t i = 0; i < old.count + more.count; i++) {
        int64_t at_ms = i < old.count ? old.at_ms[i] : more.at_ms[i - old.count];
        int64_t units = i < old.count ? old.units[i] : more.units[i - old.count];
        if (units == 0)
            continue;
        if (sum->count == 0 || (sum->count < room && sum->at_ms[sum->count - 1] != at_ms))
            sum->at_ms[sum->count++] = at_ms;
        sum->at_ms[sum->count - 1] = MIN(sum->at_ms[sum->count - 1], at_ms);
        sum->units[sum->count - 1] += units;
    }
}

static void add_allocation(struct allocation *sum, const struct allocation *more)
{
    sum->quantity += more->quantity;
    sum->shipped += more->shipped;
    sum->returned += more->returned;
    sum->backordered += more->backordered;
    /* What counted against an earlier limit counts no more. */
    if (more->counted.since_ms > sum->counted.since_ms)
        sum->counted = more->counted;
    else if (more->counted.since_ms == sum->counted.since_ms)
        sum->counted.units += more->counted.units;
}

struct allocation allocations_sum(struct allocations allocations)
{
    struct allocation sum = {0};
    for (size_t i = 0; i < allocations.count; i++)
        add_allocation(&sum, &allocations.items[i]);
    return sum;
}

static guint hash_level(const void *allocation)
{
    const struct allocation *key = allocation;
    return g_str_hash(key->sku) * 31 + g_str_hash(key->warehouse);
}

static gboolean are_same_level(const void *left, const void *right)
{
    const struct allocation *a = left;
    const struct allocation *b = right;
    return text_equal(a->sku, b->sku) && text_equal(a->warehouse, b->warehouse);
}

static int by_allocated_sku(const void *a, const void *b)
{
    return strcmp((*(struct allocation *const *)a)->sku, (*(struct allocation *const *)b)->sku);
}

struct allocations allocations_merge(struct arena *arena, const struct allocations *lists,
                                     size_t count)
{
    g_autoptr(GHashTable) levels = g_hash_table_new(hash_level, are_same_level);
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < lists[i].count; j++) {
            const struct allocation *each = &lists[i].items[j];
            struct allocation *sum = g_hash_table_lookup(levels, each);
            if (sum) {
                add_allocation(sum, each);
                if (each->shipped > 0)
                    add_shipments(arena, &sum->shipments, each->shipments);
                continue;
            }
            sum = g_memdup2(each, sizeof *each);
            g_hash_table_add(levels, sum);
            g_ptr_array_add(sums, sum);
        }
    }
    g_ptr_array_sort(sums, by_allocated_sku); /* It is stable. */
    struct allocations merged = {ARENA_ARRAY(arena, struct allocation, sums->len)};
    for (unsigned i = 0; i < sums->len; i++)
        if (((struct allocation *)sums->pdata[i])->quantity > 0)
            merged.items[merged.count++] = *(struct allocation *)sums->pdata[i];
    return merged;
}

void allocation_ship(struct arena *arena, struct allocation *allocation, int64_t shipment,
                     int64_t at_ms)
{
    int64_t units = allocation_open(allocation);
    if (units > 0)
        add_shipments(arena, &allocation->shipments,
                      (struct shipments){&at_ms, &units, 1, shipment});
    allocation->shipped += units;
    allocation->backordered = 0;
    allocation->counted = (struct counted){0};
}

const struct allocation *allocations_latest_shipped(struct allocations of_sku)
{
    const struct allocation *latest = NULL;
    for (size_t i = 0; i < of_sku.count; i++)
        if (of_sku.items[i].shipped > 0 &&
            (!latest || of_sku.items[i].shipments.latest >= latest->shipments.latest))
            latest = &of_sku.items[i];
    return latest;
}
