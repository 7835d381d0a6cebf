#pragma once

/* Journal entries, and the details of changes. Both commit with their order's row and never change
 * afterwards, so whatever that row has named can be read with no lock. */

#include "lib/db/bulk.h"
#include "lockstock/v1/order.pb-c.h"
#include "services/order/rules/decide.h"

/* Stores those of a list of `struct decision`. Each entry is owed from now on. */
bool journal_store_write(db *db, const GPtrArray *decisions, int64_t now_ms, int64_t remind_at_ms);

struct journal_query {
    /* May be NULL. */
    const struct progress *progress;
    Ls__Resolution *resolution;
};

/* Adds a page of entries to each resolution, a REPLAY, up to its `journal_length`: those after what
 * stock has applied, or without a `progress` those that are owed. TOO_LARGE if several are too long
 * together. */
bool journal_store_read(db *db, const struct journal_query *queries, size_t count);

struct applied_entries {
    const char *order_id;
    int64_t number;
};

/* The entries up to each number are owed no more. */
bool journal_store_confirm(db *db, const struct applied_entries *list, size_t count);
/* Gives the orders that have an owed entry whose reminder is due. It postpones each by as long as
 * it has been owed, from `least_ms` to `most_ms`. `is_full` says that there may be more. */
bool journal_store_claim_due(db *db, int64_t now_ms, int64_t least_ms, int64_t most_ms,
                             struct names *ids, bool *is_full);
/* How long the oldest owed entry has waited, or 0. */
bool journal_store_measure_lag(db *db, int64_t *lag_ms);

/* Adds the details of the versions `first` to `last` to `found`, each as an Ls__OrderChange that
 * has its version. If they are too large together, it lowers `last`. */
bool journal_store_read_details(db *db, const char *order_id, int64_t first, int64_t *last,
                                GPtrArray *found);
