#include "services/stock/rules/sources.h"

#include "proto/contract/limits.h"
#include "services/stock/rules/customers.h"

enum supply { SUPPLY_SHELF, SUPPLY_BACKORDER, SUPPLY_COUNT };

/* A level that an order may take from. */
struct source {
    const struct level *level;
    int64_t offered[SUPPLY_COUNT], taken[SUPPLY_COUNT];
};

struct sources {
    struct source *items;
    size_t count;
};

struct names warehouses_distinct(struct arena *arena, struct names warehouses)
{
    struct names distinct = {ARENA_ARRAY(arena, const char *, warehouses.count + 1)};
    for (size_t i = 0; i < warehouses.count; i++)
        if (!g_strv_contains(distinct.items, warehouses.items[i]))
            distinct.items[distinct.count++] = warehouses.items[i];
    return distinct;
}

static int by_priority(const void *left, const void *right)
{
    const struct level *a = ((const struct source *)left)->level;
    const struct level *b = ((const struct source *)right)->level;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return strcmp(a->warehouse, b->warehouse);
}

/* Those that have anything to sell, best first. The caller frees the items. */
static struct sources list_sources(struct levels levels, struct names warehouses)
{
    struct sources sources = {g_new(struct source, levels.count)};
    bool is_ranked = false;
    size_t count = warehouses.count > 0 && levels.count > 0 ? warehouses.count : levels.count;
    for (size_t i = 0; i < count; i++) {
        const struct level *level =
            warehouses.count > 0 ? levels_find(levels, levels.items->sku, warehouses.items[i])
                                 : &levels.items[i];
        if (!level || level_sellable(level) == 0)
            continue;
        int64_t on_shelf = level_on_shelf(level);
        sources.items[sources.count++] =
            (struct source){level, {on_shelf, level_sellable(level) - on_shelf}};
        is_ranked |= level->priority != 0;
    }
    if (is_ranked && warehouses.count == 0)
        qsort(sources.items, sources.count, sizeof *sources.items, by_priority);
    return sources;
}

/* Takes the whole quantity from the first source that has it, or else what each has in turn.
 * Returns how much it found. */
static int64_t take(struct sources sources, enum supply supply, int64_t wanted)
{
    struct source *end = sources.items + sources.count;
    for (struct source *source = sources.items; source < end; source++)
        if (source->offered[supply] >= wanted)
            return source->taken[supply] = wanted;
    int64_t found = 0;
    for (struct source *source = sources.items; source < end; source++) {
        source->taken[supply] = MIN(source->offered[supply], wanted - found);
        found += source->taken[supply];
    }
    return found;
}

int64_t sources_plan(struct levels levels, struct names warehouses, int64_t wanted, GArray *plan)
{
    struct sources sources = list_sources(levels, warehouses);
    int64_t found = take(sources, SUPPLY_SHELF, wanted);
    found += take(sources, SUPPLY_BACKORDER, wanted - found);
    /* A plan that is already too long only needs to stay so. */
    for (size_t i = 0; i < sources.count && plan->len <= LIMIT_ALLOCATIONS; i++) {
        const struct source *source = &sources.items[i];
        struct allocation allocation = {source->level->sku, source->level->warehouse,
                                        source->taken[SUPPLY_SHELF] +
                                            source->taken[SUPPLY_BACKORDER],
                                        .backordered = source->taken[SUPPLY_BACKORDER]};
        if (allocation.quantity > 0)
            g_array_append_val(plan, allocation);
    }
    g_free(sources.items);
    return found;
}

struct availability sources_availability(struct books *books, const char *sku,
                                         struct names warehouses, const char *customer_id)
{
    int64_t most = LIMIT_SKU_QUANTITY;
    if (*customer_id)
        most = MIN(most, purchase_room(books, sku, customer_id));
    struct sources sources = list_sources(levels_of(books->levels, sku), warehouses);
    int64_t on_shelf = take(sources, SUPPLY_SHELF, most);
    int64_t backordered = take(sources, SUPPLY_BACKORDER, most - on_shelf);
    g_free(sources.items);
    const struct limit *limit = limit_find(books, sku);
    return (struct availability){on_shelf + backordered, on_shelf, limit ? limit->per_customer : 0};
}
