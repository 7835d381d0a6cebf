#pragma once

/* Levels in memory, and how they change. This folder sees only values: no SQL, socket, clock or
 * message. */

#include "lib/base/arena.h"
#include "proto/contract/goods.h"

/* The wire's Level describes them. */
enum rule { RULE_KEEP_BACK, RULE_BACKORDER_LIMIT, RULE_INCOMING, RULE_LOW_AT, RULE_COUNT };

struct warehouse {
    const char *name;
    bool not_for_sale;
    int64_t priority;
};

/* What a level's events go by. */
struct level_marks {
    int64_t sellable;
    bool is_short;
};

struct level {
    const char *sku, *warehouse;
    int64_t on_hand, locked, counted_at_ms;
    bool is_stored, is_changed;
    /* It stays stored for the date of its count, by which late movements are still judged. */
    bool is_removed;
    /* Its `incoming` has at some time fallen, so an old number must not raise it again. */
    bool has_incoming_fallen;
    /* Its latest count came while this `incoming` was open. */
    bool is_incoming_counted;
    /* Units that its counts have missed and no late movement has explained, and the date of the
     * latest count that missed any. */
    int64_t missed_units, missed_at_ms;
    /* These two are its warehouse's. */
    bool not_for_sale;
    int64_t priority;
    int64_t rules[RULE_COUNT];
    /* `not_for_sale` when it last changed, and so as far as its events have told. */
    bool was_not_for_sale;
    /* If it has changed: as it was before. */
    struct level_marks before;
};

static inline bool level_exists(const struct level *level)
{
    return (level->is_stored || level->is_changed) && !level->is_removed;
}

/* What a Submit can take, and how much of that is on the shelf. */
int64_t level_sellable(const struct level *level);
int64_t level_on_shelf(const struct level *level);
struct level_marks level_marks(const struct level *level);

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
    MOVEMENT_RECEIPT,
    MOVEMENT_TRANSFER,
    /* These three have no quantity. The last is no level's, but its SKU's. */
    MOVEMENT_REMOVAL,
    MOVEMENT_RULES,
    MOVEMENT_LIMIT,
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
    const char *order_id, *change_id, *reason, *counterpart, *actor;
    /* With MOVEMENT_RULES: all of them. */
    const int64_t *rules;
    /* It locks units that were sold before a loss of data, whether or not they are sellable now. */
    bool is_forced;
};

/* An entry in a level's history. */
struct movement {
    const char *sku, *warehouse;
    enum movement_kind kind;
    /* `delta` is what it did to `on_hand`, and `on_hand` the balance after it. */
    int64_t quantity, delta, on_hand;
    const char *order_id, *change_id, *reason;
    int64_t happened_at_ms, recorded_at_ms;
    const char *counterpart, *actor;
};

/* The levels that a transaction has loaded, and the history that it will add. */
struct books {
    struct arena *arena;
    /* Of `struct movement`. */
    GPtrArray *movements;
    struct levels levels;
    int64_t now_ms;
    /* For customers.h: a `struct limit` by SKU, and the `struct purchase`s. */
    GHashTable *limits, *purchases;
    /* For the changes that name none of their own. It may be NULL. */
    const char *actor;
};

struct books books_open(struct arena *arena);
/* Every change of a level goes through here. It keeps `on_hand` at the latest count plus the
 * movements dated from then on, in whatever order they arrive. Returns false, with nothing done,
 * for a count that is older than the level's. A level that was removed comes back. */
bool level_apply(struct books *books, struct level *level, struct level_change change);
/* Only adds the change to the level's history. */
void level_note(struct books *books, const struct level *level, struct level_change change,
                int64_t delta);
/* How many units may have left at that time with no record, going by the counts since. */
int64_t level_missed_since(const struct level *level, int64_t happened_at_ms);
/* What a movement would add to `on_hand`: nothing if a later count has already seen it. */
int64_t level_effect(const struct level *level, int64_t quantity, int64_t happened_at_ms);
