#pragma once

/* The table `allocations`: the reservations again, as an index by SKU. */

#include "lib/db/bulk.h"
#include "services/stock/rules/reservation.h"

struct sku_index_writes {
    struct db_bulk added, changed, removed;
};

/* The rows that one reservation has, or needs. */
struct sku_index_rows {
    const char *order_id;
    enum reservation_state state;
    int64_t locked_at_ms;
    /* In the order of their SKUs. */
    struct allocations allocations;
};

struct sku_index_rows sku_index_rows_of(struct arena *arena, const struct reservation *reservation);
struct sku_index_writes sku_index_begin(db *db);
/* Either may have no allocations. */
void sku_index_put(struct sku_index_writes *writes, struct sku_index_rows old,
                   struct sku_index_rows new);
bool sku_index_write(struct sku_index_writes *writes);
