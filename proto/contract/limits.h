#pragma once

/* The contract's limits. The .proto files state them for clients. */

#include "lib/base/clock.h"

enum {
    LIMIT_ID_SIZE = 64,
    LIMIT_SKU_SIZE = 128,
    LIMIT_NOTE_SIZE = 4096,
    /* Of a line's `reference`, and of a shipment's `tracking`. */
    LIMIT_LABEL_SIZE = 256,
    LIMIT_LINES = 2000,
    /* Of one order, as are the next three. */
    LIMIT_ADDED_SKUS = 10000,
    LIMIT_CHANGES = 500,
    LIMIT_REFUSALS = 500,
    LIMIT_HOLDS = LIMIT_CHANGES + LIMIT_REFUSALS,
    /* The levels of one write to stock. A transfer has two for each line. */
    LIMIT_CHANGED_LEVELS = 10000,
    /* Of that write's `reason`, which each level's history repeats. */
    LIMIT_REASONS_SIZE = 4 * 1024 * 1024,
    LIMIT_WAREHOUSES = 32,
    LIMIT_ALLOCATIONS = 10000,
    /* Of `skus`, of `order_ids`, and of the orders in a Lock or a Settle. */
    LIMIT_KEYS = 1000,
    /* Of the journal entries in a Resolution. */
    LIMIT_PAGE_ENTRIES = 32,
    LIMIT_PAGE_SIZE = 1000,
    DEFAULT_PAGE_SIZE = 100,
};

#define LIMIT_QUANTITY INT64_C(1000000000)
/* Of one SKU in one order. */
#define LIMIT_SKU_QUANTITY (LIMIT_LINES * LIMIT_QUANTITY)
/* The largest integer that every JSON reader keeps exact. */
#define LIMIT_AMOUNT ((INT64_C(1) << 53) - 1)

#define LIMIT_PAST_MS (90 * DAY_MS)
#define LIMIT_AHEAD_MS MINUTE_MS
#define LIMIT_LEAST_PAY_WINDOW_MS INT64_C(100)
#define LIMIT_PAY_WINDOW_MS (30 * DAY_MS)

#define DEFAULT_WAREHOUSE "main"
