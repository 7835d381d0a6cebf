#pragma once

/* Where this replica last took each SKU from. It is only good for a guess: no decision rests on it.
 * Any thread may use it. */

#include "services/stock/rules/locking.h"

/* What a Lock would allocate if its SKUs kept their habits. Lines without one are left out, and
 * all if a SKU was last refused, so that a sold-out rush still writes nothing. */
struct allocations habits_guess(struct arena *arena, const struct demand *demand);
void habits_learn(const struct demand *demand, const struct lock_result *result);
