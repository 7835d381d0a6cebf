#pragma once

/* The names of the warehouses, each with its `warehouse_likeness`. Twins were once allowed, and of
 * those only one has it. */

#include "lib/db/db.h"
#include "proto/contract/goods.h"
#include "proto/contract/page.h"

/* Adds those that exist to the set `known`. */
bool store_find_warehouses(db *db, struct names names, GHashTable *known);
/* Adds the warehouses that have these likenesses to `found`, by likeness. */
bool store_find_likenesses(db *db, struct names likenesses, GHashTable *found);
/* A conflict if a name or a likeness has been taken meanwhile. */
bool store_add_warehouses(db *db, struct names names, struct names likenesses);
/* Each item is a name. */
bool store_list_warehouses(db *db, struct page *page);
/* For the migration that makes the table. */
bool store_fill_likenesses(db *db);
