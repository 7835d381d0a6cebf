#pragma once

/* What the other tables say about a level. */

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/rules/levels.h"

struct evidence {
    struct level level;
    /* The sum of its LOCKED reservations, as the index by SKU has them. */
    int64_t reserved;
    /* Its latest count plus the movements dated from then on, less the misdated units. */
    int64_t history_on_hand;
    /* Deducted with a date before that count, although they were locked after it. */
    int64_t misdated_units;
    /* The latest entry of its history, and the balance that it recorded. */
    int64_t last_id, last_balance;
    /* Its rules cannot be read. */
    bool is_damaged;
};

/* These three take no lock, and each sees one moment. */

/* Each item is a `struct evidence`. Removed levels are among them, and so are limits, with an
 * empty warehouse. */
bool store_list_evidence(db *db, struct page *page);
/* NOT_FOUND if there is no such level. */
bool store_read_evidence(db *db, const char *sku, const char *warehouse, struct evidence *evidence);
/* By how much a level's reservations pass its `locked`, going by themselves and not their index.
 * It reads every reservation that is LOCKED, so it is only for a repair. */
bool store_measure_unlocked(db *db, const struct level *level, int64_t *units);

/* A conflict if the level, which is now locked, has had a count or a repair since. */
bool store_require_fresh_evidence(db *db, const struct evidence *evidence);
