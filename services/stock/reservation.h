#pragma once

/* A reservation's life: LOCKED, then DEDUCTED or RELEASED for good. No SQL, socket or clock. */

#include "services/stock/levels.h"

struct reservation {
    Ls__Reservation view;
    /* Its `struct demand`, packed: what a repeated Lock must equal. */
    struct bytes demand;
};

/* What an order asks for, in one spelling: a line for each SKU, sorted, and no warehouse twice. */
struct demand {
    Ls__LockOrder order;
    struct bytes packed;
};

struct demand demand_from(struct arena *arena, const Ls__LockOrder *order);

/* Sets all of `result` but its id. `existing` is the id's reservation, or NULL. Returns true if it
 * has locked stock in `levels`, and the caller must record a new reservation. */
bool reservation_lock(struct arena *arena, const struct demand *demand,
                      const struct reservation *existing, struct levels levels,
                      Ls__LockResult *result);

/* What a final verdict does to a reservation, or to NULL for none. */
Ls__SettleResult__Outcome reservation_judge(const struct reservation *reservation,
                                            Ls__Verdict verdict);
/* Ends a LOCKED reservation, and appends its deductions to `movements`. `levels` must hold those of
 * its allocations. */
void reservation_settle(struct arena *arena, struct reservation *reservation,
                        const Ls__Resolution *resolution, int64_t now_ms, struct levels levels,
                        GPtrArray *movements);

/* The time of the next sweep, for a lock that the sweep has just asked about. */
int64_t reservation_next_check_ms(int64_t locked_at_ms, int64_t now_ms, int64_t recheck_ms);
