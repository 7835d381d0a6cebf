#pragma once

/* Removes what runs have left. It goes by what stock has stored, so it can stop anywhere and be
 * done again. */

#include "services/load/run.h"

struct cleanup {
    /* The caller sets these, and leaves the rest zeroed. */
    struct arena *arena;
    const struct load_plan *plan;
    struct channel *channel;
    /* One run's, or NAMES_START for all. */
    const char *prefix;
    /* The run that has just ended, or NULL for earlier ones. */
    const struct run *run;

    /* Why it could not finish, if it could not. */
    struct status failure;
    int64_t cancelled_orders, removed_levels;
    /* It has found the levels, and so knows what is left. */
    bool is_surveyed;
    int64_t left_levels, left_locked;

    /* Of `struct leftover`. */
    GPtrArray *leftovers;
    GHashTable *leftovers_by_sku;
};

void cleanup_perform(struct cleanup *cleanup);
