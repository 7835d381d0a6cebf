#pragma once

/* Settle's rules: what an order's journal does to its reservation, and then to the levels. */

#include "services/stock/rules/levels.h"
#include "services/stock/rules/reservation.h"

/* The wire has the same numbers. */
enum settle_outcome {
    SETTLE_SETTLED = 1,
    SETTLE_UNCHANGED,
    SETTLE_CONTRADICTED,
    SETTLE_NO_RESERVATION,
    SETTLE_BUSY,
};

/* What is to happen to one level. */
struct booking {
    const char *sku, *warehouse;
    struct level_change change;
    /* The freed units that had counted against a limit. */
    struct counted uncounted;
};

struct replay {
    enum settle_outcome outcome;
    struct progress progress;
    /* The rest is set only with SETTLE_SETTLED. The reservation as it must be stored: */
    const struct reservation *changed;
    /* Of `struct booking`. */
    GPtrArray *bookings;
    /* How the order's goods have ended, if they have just now. */
    enum reservation_state ended_as;
    int applied_entries, freed_holds;
};

/* `existing` is the order's reservation, or NULL, and stays as it is. A contradiction changes
 * nothing, unless it is to be skipped. */
struct replay reservation_replay(struct arena *arena, const struct reservation *existing,
                                 const struct resolution *resolution, bool skips_contradictions,
                                 int64_t now_ms);
/* The books must have the bookings' levels, stored or not. A `repair_reason` that is not empty is
 * noted in the history of each. */
void replay_book(struct books *books, const struct replay *replay, const char *repair_reason);
