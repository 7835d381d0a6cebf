#pragma once

/* The rows of the table `levels`. A SKU's limit has one too, with an empty warehouse: Lock then
 * reads it for nothing with the SKU's levels, and all of that SKU's Locks queue for it. */

#include "lib/db/db.h"
#include "services/stock/rules/customers.h"

/* What a row is read from, in a statement where the table is `l`. A subquery is not locked with
 * the rest, so a warehouse's row holds up nobody. It gives one cell, so that has both settings.
 * It costs as much as the rest of a small statement, so it runs only if some warehouse has any. */
#define LEVEL_COLUMNS                                                                              \
    "sku, warehouse, on_hand, locked, counted_at_ms, terms, is_removed, IF(EXISTS(SELECT 1"        \
    " FROM warehouses w WHERE w.warehouse != '' AND (not_for_sale OR priority != 0)),"             \
    " (SELECT IF(not_for_sale, 'unsold', priority) FROM warehouses w WHERE w.warehouse ="          \
    " l.warehouse), 0)"
enum { LEVEL_COLUMN_COUNT = 8 };

static inline bool level_row_is_limit(const struct bytes *row)
{
    return row[1].size == 0;
}

/* These two fail with DATA_LOSS if `terms` is damaged, and fill in the rest even so. */
bool level_from_row(db *db, const struct bytes *row, struct level *level);
bool limit_from_row(db *db, const struct bytes *row, struct limit *limit);

struct bytes level_pack_terms(struct arena *arena, const struct level *level);
struct bytes limit_pack_terms(struct arena *arena, const struct limit *limit);
