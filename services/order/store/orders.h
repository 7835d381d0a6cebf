#pragma once

#include "lib/db/bulk.h"
#include "lib/db/query.h"
#include "services/order/rules/order.h"

/* These three add what they find to `found`, by order id. */

/* Each as a `struct standing`. It takes no lock, and reads no blob. */
bool order_store_read_standings(db *db, struct names ids, GHashTable *found);
/* Each as a `struct order`. */
bool order_store_read(db *db, struct names ids, GHashTable *found);
/* If there is a set of `large_ids`, an order of several hundred lines goes only there. */
bool order_store_lock(db *db, struct names ids, GHashTable *found, GHashTable *large_ids);
/* See `db_is_held`. */
bool order_store_is_held(const db *db, const char *id);

struct order_writes {
    struct db_bulk inserts, updates;
};

struct order_writes order_store_begin_writes(db *db);
void order_store_put(struct order_writes *writes, const struct order *order, bool is_stored);
/* A conflict unless every row is still as it was read. */
bool order_store_write(struct order_writes *writes);

/* For the lists: a statement that takes ids, and one of its rows as an order, or NULL if that is
 * damaged. */
#define SELECT_ORDERS SELECT_ORDER_COLUMNS("content, allocations, life") ORDERS_BY_ID
#define SELECT_ORDER_COLUMNS(blobs)                                                                \
    "SELECT order_id, state, version, payment_id, created_at_ms, expires_at_ms, paid_at_ms,"       \
    " last_shipped_at_ms, closed_at_ms, close_reason, close_change_id, revision, has_journal,"     \
    " journal_length, " blobs
#define ORDERS_BY_ID " FROM orders FORCE INDEX (PRIMARY) WHERE order_id IN ?"
struct order *order_store_read_row(db *db, const struct bytes *row);
