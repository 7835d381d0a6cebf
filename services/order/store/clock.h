#pragma once

#include "lib/db/db.h"

/* How far the stock database's clock is ahead of this one. It is stored, so that Ship has it while
 * stock is down. It moves only as far as it must to lie within new bounds, so clocks that agree
 * keep exactly 0. */
bool order_store_read_clock_offset(db *db, int64_t *offset_ms);
bool order_store_bound_clock_offset(db *db, int64_t least_ms, int64_t most_ms);
