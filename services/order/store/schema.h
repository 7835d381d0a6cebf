#pragma once

/* This folder has all of the order service's SQL. Results are in `db_arena`. */

#include "lib/db/schema.h"

extern const struct schema order_schema;
