#pragma once

#include "lib/db/db.h"
#include "services/stock/rules/customers.h"

/* Fills in the purchases that the books have opened. It takes no lock: only a transaction that has
 * the SKU's limit can add to them. */
bool store_load_purchases(db *db, struct books *books);
bool store_write_purchases(db *db, const struct books *books);
