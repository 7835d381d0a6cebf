#pragma once

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/rules/levels.h"

/* Takes a list of `struct movement`. Their levels are locked, so the ids of one level's movements
 * rise in the order of their commits. */
bool store_record_movements(db *db, const GPtrArray *movements);
bool store_last_movement_id(db *db, int64_t *id);
/* Both add to `sums`, for each level, the goods that came and went from `since_ms` on: the one in
 * the movements up to an id, and the other in those after it. */
bool store_sum_movements_up_to(db *db, struct levels levels, int64_t since_ms, int64_t id,
                               int64_t *sums);
bool store_sum_movements_after(db *db, struct levels levels, int64_t since_ms, int64_t id,
                               int64_t *sums);
bool store_list_movements(db *db, const char *sku, struct page *page);

/* Leaves `fingerprint` empty if the id is new. */
bool store_find_change(db *db, const char *change_id, struct bytes *fingerprint,
                       int64_t *recorded_at_ms);
/* A conflict if another transaction has recorded the id first. */
bool store_record_change(db *db, const char *change_id, struct bytes fingerprint, int64_t now_ms);
