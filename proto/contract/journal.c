#include "proto/contract/journal.h"

/* Units of one SKU that left together. */
struct departure {
    int64_t at_ms;
    int64_t *units;
};

struct departures {
    struct departure *items;
    size_t count;
};

static int by_date(const void *left, const void *right)
{
    const struct departure *a = left;
    const struct departure *b = right;
    return (a->at_ms > b->at_ms) - (a->at_ms < b->at_ms);
}

/* Oldest first. Each allocation gets an array of its own for the units. */
static struct departures list_departures(struct arena *arena, struct allocations of_sku)
{
    size_t count = 0;
    for (size_t i = 0; i < of_sku.count; i++)
        count += of_sku.items[i].shipments.count;
    struct departures list = {ARENA_ARRAY(arena, struct departure, count)};
    for (size_t i = 0; i < of_sku.count; i++) {
        struct shipments *own = &of_sku.items[i].shipments;
        own->units = arena_copy(arena, own->units, own->count * sizeof *own->units);
        for (size_t j = 0; j < own->count; j++)
            list.items[list.count++] = (struct departure){own->at_ms[j], &own->units[j]};
    }
    qsort(list.items, list.count, sizeof *list.items, by_date);
    return list;
}

static int64_t when_enough_had_left(struct departures list, int64_t units)
{
    int64_t at_ms = 0;
    for (size_t i = 0; i < list.count && units > 0; i++) {
        units -= *list.items[i].units;
        at_ms = list.items[i].at_ms;
    }
    return at_ms;
}

/* The latest that it can be of, so that the older ones stay for a return that is entered late.
 * Dated too late, that one would be added to a count which has seen it, and be sold twice. */
static void strike(struct departures list, int64_t units, int64_t at_ms)
{
    for (size_t i = list.count; i-- > 0;) {
        int64_t struck = list.items[i].at_ms <= at_ms ? MIN(units, *list.items[i].units) : 0;
        *list.items[i].units -= struck;
        units -= struck;
    }
}

int64_t journal_date_return(struct arena *arena, struct allocations allocations, struct moves moves,
                            int64_t at_ms)
{
    struct lines back = {ARENA_ARRAY(arena, struct line, moves.count)};
    for (size_t i = 0; i < moves.count; i++)
        if (moves.items[i].kind == MOVE_BACK)
            back.items[back.count++] = (struct line){moves.items[i].sku, moves.items[i].quantity};
    back = lines_summed(arena, back);
    struct departures *lists = ARENA_ARRAY(arena, struct departures, back.count);
    for (size_t i = 0; i < back.count; i++) {
        lists[i] = list_departures(arena, allocations_of_sku(allocations, back.items[i].sku));
        at_ms = MAX(at_ms, when_enough_had_left(lists[i], back.items[i].quantity));
    }
    for (size_t i = 0; i < back.count; i++)
        strike(lists[i], back.items[i].quantity, at_ms);
    return at_ms;
}
