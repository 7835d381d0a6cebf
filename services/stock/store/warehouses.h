#pragma once

/* The warehouses, each with its `warehouse_likeness`. Twins were once allowed, so two may
 * share it. A warehouse exists while it has a level, or once it has been set. Its row stays
 * beyond that, so that a late return can bring a level back without looking here. */

#include "lib/db/db.h"
#include "proto/contract/page.h"
#include "services/stock/rules/levels.h"

/* Both add a `struct warehouse` to `found` for each that exists: by name, or by likeness. */
bool store_find_warehouses(db *db, struct names names, GHashTable *found);
bool store_find_likenesses(db *db, struct names likenesses, GHashTable *found);
/* Keeps other transactions from adding any, so that two cannot each add a twin of the other's. */
bool store_lock_warehouse_names(db *db);
bool store_add_warehouses(db *db, struct names names, struct names likenesses);
/* These two are for one that has been added. */
bool store_lock_warehouse(db *db, const char *name, struct warehouse *warehouse);
bool store_set_warehouse(db *db, const struct warehouse *warehouse);
/* Locks a warehouse that has gone off sale or on, and whose levels after the SKU `told_up_to` have
 * yet to be told so. `name` is NULL if there is none. */
bool store_claim_untold_warehouse(db *db, const char **name, const char **told_up_to);
/* NULL means all of them. */
bool store_note_told(db *db, const char *name, const char *told_up_to);
/* Their settings last while they have levels, so that damaged goods stay off sale. */
bool store_unset_warehouses(db *db, struct names names);
/* Each item is a `struct warehouse`. */
bool store_list_warehouses(db *db, struct page *page);
/* For the migration that makes the table. */
bool store_fill_likenesses(db *db);
