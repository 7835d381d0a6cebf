#pragma once

#include "lockstock/v1/common.pb-c.h"
#include "services/order/rules/order.h"

/* What stock is to do for an order that has a row. `journal_store_read` adds the entries. */
Ls__Resolution *resolution_begin(struct arena *arena, const char *order_id,
                                 struct standing standing, struct names refused_holds);
