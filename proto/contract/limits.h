#pragma once

/* The contract's limits. The .proto files state them for clients. */

#include "lib/base/clock.h"

enum {
    LIMIT_ID_SIZE = 64,
    LIMIT_SKU_SIZE = 128,
    LIMIT_NOTE_SIZE = 4096,
    LIMIT_LINES = 2000,
    LIMIT_COUNT_ROWS = 10000,
    LIMIT_WAREHOUSES = 32,
    LIMIT_ALLOCATIONS = 10000,
    /* Of `skus`, of `order_ids`, and of the orders in a Lock or a Settle. */
    LIMIT_KEYS = 1000,
    LIMIT_PAGE_SIZE = 1000,
    DEFAULT_PAGE_SIZE = 100,
};

#define LIMIT_QUANTITY INT64_C(1000000000)
/* The largest integer that every JSON reader keeps exact. */
#define LIMIT_AMOUNT ((INT64_C(1) << 53) - 1)

#define LIMIT_PAST_MS (90 * DAY_MS)
#define LIMIT_AHEAD_MS MINUTE_MS
#define LIMIT_LEAST_PAY_WINDOW_MS INT64_C(100)
#define LIMIT_PAY_WINDOW_MS (30 * DAY_MS)

#define DEFAULT_WAREHOUSE "main"
