#pragma once

/* Levels in memory, and how they change. This folder sees only values: no SQL, socket, clock or
 * message. */

#include "lib/base/arena.h"
#include "proto/contract/goods.h"

struct level {
    const char *sku, *warehouse;
    int64_t on_hand, locked, counted_at_ms;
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
size_t levels_count_stored(struct levels levels);

/* The tables and the wire have the same numbers. */
enum movement_kind {
    /* Only `locked` changes, and the history does not show it. */
    MOVEMENT_NONE,
    MOVEMENT_COUNT,
    MOVEMENT_ADJUSTMENT,
    MOVEMENT_DEDUCTION,
    MOVEMENT_REPAIR,
    MOVEMENT_RETURN,
};

/* What is to happen to a level. */
struct level_change {
    enum movement_kind kind;
    /* The units counted; or those that came (positive) or went (negative). */
    int64_t quantity;
    int64_t happened_at_ms;
    /* Added to `locked`. */
    int64_t locked;
    /* Added to `on_hand`, beside the quantity. For a count, the sum of the movements that are dated
     * from its time on; for a repair, the correction. */
    int64_t extra;
    /* Its cause. Each may be NULL. */
    const char *order_id, *change_id, *reason;
};

/* An entry in a level's history. */
struct movement {
    const char *sku, *warehouse;
    enum movement_kind kind;
    /* `delta` is what it did to `on_hand`, and `on_hand` the balance after it. */
    int64_t quantity, delta, on_hand;
    const char *order_id, *change_id, *reason;
    int64_t happened_at_ms, recorded_at_ms;
};

/* The levels that a transaction has loaded, and the history that it will add. */
struct books {
    struct arena *arena;
    /* Of `struct movement`. */
    GPtrArray *movements;
    struct levels levels;
    int64_t now_ms;
};

struct books books_open(struct arena *arena);
/* Every change of a level goes through here. It keeps `on_hand` at the latest count plus the
 * movements dated from then on, in whatever order they arrive. Returns false, with nothing done,
 * for a count that is older than the level's. */
bool level_apply(struct books *books, struct level *level, struct level_change change);
/* What a movement would add to `on_hand`: nothing if a later count has already seen it. */
int64_t level_effect(const struct level *level, int64_t quantity, int64_t happened_at_ms);
