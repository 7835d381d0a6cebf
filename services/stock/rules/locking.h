#pragma once

/* Lock's rules: whether an order gets its goods, and what a repeat is told. */

#include "services/stock/rules/levels.h"
#include "services/stock/rules/reservation.h"

/* The wire has the same numbers. */
enum lock_outcome {
    LOCK_HELD = 1,
    LOCK_OUT_OF_STOCK,
    LOCK_UNKNOWN_SKU,
    LOCK_CONFLICT,
    LOCK_ENDED,
    LOCK_TOO_MANY_ALLOCATIONS,
    LOCK_BUSY,
    LOCK_TOO_MANY_HOLDS,
    LOCK_LIMIT_REACHED,
    LOCK_CUSTOMER_REQUIRED,
};

struct lock_request {
    const char *order_id;
    /* Empty for a Submit. */
    const char *hold;
    struct demand demand;
    /* From a lock to its check, and from there to its first sweep. */
    int64_t delay_ms, recheck_ms;
    /* Empty for none. */
    const char *customer_id;
    /* The order has had these goods before a loss of data. */
    bool is_recovery;
};

struct lock_result {
    enum lock_outcome outcome;
    struct allocations allocations;
    struct shortages shortages;
    struct names unknown_skus;
    /* Set if stock was locked just now: the reservation as it must be stored. */
    const struct reservation *changed;
};

struct demand demand_from(struct arena *arena, struct lines lines, struct names warehouses);

/* `existing` is the id's reservation, or NULL. The books must hold every level of the SKUs, their
 * limits, and the customer's purchases under those. */
struct lock_result reservation_lock(struct books *books, const struct lock_request *request,
                                    const struct reservation *existing);
