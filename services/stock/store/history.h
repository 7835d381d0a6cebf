#pragma once

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/levels.h"

/* Takes a list of `Ls__Movement`, whose levels are locked. */
bool store_record_movements(db *db, const GPtrArray *movements, int64_t now_ms);
/* Sets each level's `moved_since_count`. */
bool store_sum_movements(db *db, struct levels levels, int64_t since_ms);
bool store_list_movements(db *db, const char *sku, const struct page *page,
                          Ls__HistoryResponse *reply);

/* Leaves `fingerprint` empty if the id is new. */
bool store_find_change(db *db, const char *change_id, struct bytes *fingerprint);
/* A conflict if another transaction has recorded the id first. */
bool store_record_change(db *db, const char *change_id, struct bytes fingerprint, int64_t now_ms);
