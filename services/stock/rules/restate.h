#pragma once

/* After a loss of data: makes a reservation say what its order says. */

#include "services/stock/rules/replay.h"

/* The wire's Statement describes it. */
struct statement {
    const char *order_id;
    int64_t if_applied, applied;
    struct allocations allocations;
    bool is_live;
    int64_t locked_at_ms, shipped_at_ms;
};

/* `existing` is the order's reservation, or NULL, and stays as it is. */
struct replay reservation_restate(struct arena *arena, const struct reservation *existing,
                                  const struct statement *statement, int64_t now_ms,
                                  int64_t recheck_ms);
