#pragma once

#include "lib/db/db.h"
#include "lockstock/v1/common.pb-c.h"
#include "services/order/rules/order.h"

/* What stock is to do next for an order that has a row, or NULL. `progress` may be NULL. It adds
 * the stored size of the entries to `size`. */
Ls__Resolution *resolve_order(db *db, const char *order_id, struct standing standing,
                              const struct progress *progress, struct names refused_holds,
                              size_t *size);
