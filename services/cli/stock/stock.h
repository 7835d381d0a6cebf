#pragma once

/* What the stock commands share. */

#include "services/cli/listing.h"

extern const struct column level_columns[], movement_columns[];

/* Those of the allocations of a reservation that are of `sku`, or all if that is
 * empty. Each gains `pending`: its units in the reservation's pending holds. */
json_t *allocations_of(struct arena *arena, const json_t *reservation, const char *sku);
/* Such as "4 in main (1 pending, 6 shipped)". `remarks` are the members that follow the units
 * unless they are 0, and end with NULL. */
const char *describe_units(struct arena *arena, const json_t *allocation, int64_t units,
                           const char *const *remarks);
