#pragma once

/* What the other tables say about a level. */

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/levels.h"

struct evidence {
    struct level level;
    /* The sum of its LOCKED reservations, as the index by SKU has them. */
    int64_t reserved;
    /* Its latest count plus the movements dated from then on. */
    int64_t history_on_hand;
    /* The balance that its latest entry recorded. */
    int64_t last_balance;
};

/* One page of levels, all as they were at one moment. */
bool store_list_evidence(db *db, const struct page *page, struct evidence **list, size_t *count);
/* For a level that is stored and locked. */
bool store_read_evidence(db *db, const struct level *level, struct evidence *evidence);
/* The sum of a locked level's reservations, from themselves and not their index. It reads every
 * reservation that is LOCKED, so it is only for a repair. */
bool store_sum_reservations(db *db, const struct level *level, int64_t *sum);
