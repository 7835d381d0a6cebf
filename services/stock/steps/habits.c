#include "services/stock/steps/habits.h"

#include <stdatomic.h>

/* SKUs that share a place only spoil each other's guesses. */
enum { PLACES = 64 * 1024 };

static const char refused[] = "";

static const char *_Atomic *habit_of(const char *sku)
{
    /* Each is an interned name, `refused` or NULL. */
    static const char *_Atomic warehouses[PLACES];
    return &warehouses[g_str_hash(sku) % PLACES];
}

struct allocations habits_guess(struct arena *arena, const struct demand *demand)
{
    /* An order that names its warehouses follows no habit. */
    size_t count = demand->warehouses.count == 0 ? demand->lines.count : 0;
    struct allocations guess = {ARENA_ARRAY(arena, struct allocation, count)};
    for (size_t i = 0; i < count; i++) {
        const struct line *line = &demand->lines.items[i];
        const char *warehouse = *habit_of(line->sku);
        if (warehouse == refused)
            return (struct allocations){0};
        if (warehouse)
            guess.items[guess.count++] = (struct allocation){line->sku, warehouse, line->quantity};
    }
    return guess;
}

void habits_learn(const struct demand *demand, const struct lock_result *result)
{
    if (demand->warehouses.count > 0)
        return;
    for (size_t i = 0; i < result->shortages.count; i++)
        *habit_of(result->shortages.items[i].sku) = refused;
    for (size_t i = 0; i < result->unknown_skus.count; i++)
        *habit_of(result->unknown_skus.items[i]) = refused;
    struct allocations taken = result->allocations;
    for (size_t i = 0; i < taken.count; i++) {
        const char *_Atomic *habit = habit_of(taken.items[i].sku);
        if (i > 0 && text_equal(taken.items[i - 1].sku, taken.items[i].sku))
            *habit = NULL;
        else if (g_strcmp0(*habit, taken.items[i].warehouse) != 0)
            *habit = g_intern_string(taken.items[i].warehouse);
    }
}
