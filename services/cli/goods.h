#pragma once

/* The arithmetic of levels, and of allocations, which orders and reservations both have. */

#include "services/cli/view/cell.h"

/* Takes a level's SKU, its warehouse, and the time of its count. */
#define LATER_COUNT_NOTE                                                                           \
    "%s in %s was counted later, at %s. That count has already taken this in, so on hand does "    \
    "not change."

static inline bool record_is_in(const json_t *record, const char *state)
{
    return text_equal(member_text(record, "state"), state);
}

/* For an order. The open units of a live one are locked. */
bool record_is_live(const json_t *order);
bool record_is_void(const json_t *order);
/* The units that have not shipped. */
int64_t unshipped_units(const json_t *allocation);
/* Tells its level from every other. */
const char *allocation_key(struct arena *arena, const json_t *allocation);
/* One member, such as "shipped", over all the allocations of an order or a reservation. */
int64_t record_sum(const json_t *record, const char *key);
/* An object with the units in a reservation's pending holds, by `allocation_key`. */
json_t *pending_units(struct arena *arena, const json_t *reservation);

/* The units by which a level's `available` is below 0. Only the `missing` ones are a fault: no
 * rule accounts for them, or they have shipped without having been on hand. */
struct deficit {
    int64_t pre_ordered, backordered, missing;
};

struct deficit deficit_of(const json_t *level);
