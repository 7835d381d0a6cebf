#pragma once

/* What the stock commands share. */

#include "services/cli/listing.h"

/* A rule's column shows only if some row has that rule. */
extern const struct column level_columns[];
extern const struct column movement_columns[];

/* Says which of `skus` have none of these levels. */
void note_unknown_skus(const json_t *skus, const json_t *levels);

/* Those of the allocations of a reservation that are of `sku`, or all if that is
 * empty. Each gains `pending`: its units in the reservation's pending holds. */
json_t *allocations_of(struct arena *arena, const json_t *reservation, const char *sku);
/* Such as "4 in main (1 pending, 6 shipped)". `remarks` are the members that follow the units
 * unless they are 0, and end with NULL. */
const char *describe_units(struct arena *arena, const json_t *allocation, int64_t units,
                           const char *const *remarks);
