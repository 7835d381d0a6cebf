#pragma once

/* Levels in memory, and how counts and movements change them. No SQL, socket or clock. */

#include "lib/base/arena.h"
#include "lockstock/v1/stock.pb-c.h"

struct level {
    const char *sku, *warehouse;
    int64_t on_hand, locked, counted_at_ms;
    /* The sum of the movements dated from a new count's time on. Loaded only for a count. */
    int64_t moved_since_count;
    bool is_stored, is_changed;
};

/* Sorted by SKU and then warehouse, each once. */
struct levels {
    struct level *items;
    size_t count;
};

/* Sorts levels that have only their keys set, and drops the repeated ones. */
void levels_sort(struct levels *levels);
/* One SKU's levels, which may be none. */
struct levels levels_of(struct levels levels, const char *sku);
/* NULL if there is none. */
struct level *levels_find(struct levels levels, const char *sku, const char *warehouse);
/* A request's warehouse, or the default for an empty one. */
const char *level_warehouse(const char *given);
Ls__Level *level_describe(struct arena *arena, const struct level *level);

/* `on_hand` is the latest count plus the movements dated from then on, whatever the order in which
 * they arrive. The next three keep it so. */

/* What a movement would add: nothing if a later count has already seen it. */
int64_t level_effect(const struct level *level, int64_t quantity, int64_t happened_at_ms);
/* Both return an entry for the history, whose cause the caller fills in. */
Ls__Movement *level_move(struct arena *arena, struct level *level, Ls__Movement__Kind kind,
                         int64_t quantity, int64_t happened_at_ms);
/* NULL if the level has a later count. */
Ls__Movement *level_count(struct arena *arena, struct level *level, int64_t counted,
                          int64_t counted_at_ms);

/* An entry for the history that moves nothing. */
Ls__Movement *level_note_repair(struct arena *arena, struct level *level, const char *reason,
                                int64_t now_ms);
