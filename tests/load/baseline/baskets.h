#pragma once

/* A file of baskets, one to a line, such as "7:2 31:1": each SKU's number, rising, and its units.
 * The SQL that depends only on a basket is written once, so that it costs a run nothing. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <stdatomic.h>

enum { BASKETS_MAX_SKU = 1000 * 1000 };

struct goods {
    /* The file's line. */
    const char *content;
    /* For each SKU, "7,2". */
    GPtrArray *pairs;
    /* "7,31", and an expression for the units of a row's `sku`. */
    const char *skus, *units;
};

struct baskets {
    /* Of `struct goods`. */
    GPtrArray *all;
    int highest_sku;
    atomic_uint turn;
};

/* They live in `arena`. NULL, with INVALID_ARGUMENT, if the file will not do. */
struct baskets *baskets_read(struct arena *arena, const char *path, struct status *status);
/* Round and round, as the load tester replays. Any thread may call it. */
const struct goods *baskets_next(struct baskets *baskets);
