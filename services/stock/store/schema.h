#pragma once

/* This folder has all of the stock service's SQL, and its results are in `db_arena`. Transactions
 * take levels first, in key order, and other tables after them. */

#include "lib/db/schema.h"

extern const struct schema stock_schema;
