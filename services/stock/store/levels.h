#pragma once

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/levels.h"

enum row_access { ROWS_READ, ROWS_LOCK };

/* Every level of these SKUs. */
bool store_load_skus(db *db, enum row_access access, const char *const *skus, size_t count,
                     struct levels *levels);
/* Fills in those of `levels` that are stored. */
bool store_load_levels(db *db, enum row_access access, struct levels levels);
/* Writes the changed ones. Those that were stored must have been locked. */
bool store_write_levels(db *db, struct levels levels);
/* Gives up to one more than the page's size, to show whether another page follows. */
bool store_list_levels(db *db, const char *prefix, const struct page *page, struct levels *levels);
