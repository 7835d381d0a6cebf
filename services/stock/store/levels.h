#pragma once

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/rules/crossings.h"

enum row_access { ROWS_READ, ROWS_LOCK };

/* Gives the books every level of these SKUs, and their limits. */
bool store_load_skus(db *db, enum row_access access, struct names skus, struct books *books);
/* Fills in those of `levels` that are stored, even if they are removed. */
bool store_load_levels(db *db, enum row_access access, struct levels levels);
/* Adds the limits of these SKUs to the books. */
bool store_lock_limits(db *db, struct names skus, struct books *books);
/* A NULL `warehouse` stands for any, and an empty one for the SKU's limit; see `db_is_held`. */
bool store_is_level_held(const db *db, const char *sku, const char *warehouse);
/* Writes all that has changed. The levels and limits that were stored must have been locked. */
bool store_write_books(db *db, const struct books *books);

/* An empty text, or CONCERN_NONE, stands for any. */
struct level_filter {
    const char *prefix, *warehouse;
    enum concern concern;
};

bool store_list_levels(db *db, struct level_filter filter, struct page *page);
/* Each item is a `struct limit` that is in force. */
bool store_list_limits(db *db, struct page *page);
