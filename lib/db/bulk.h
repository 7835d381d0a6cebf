#pragma once

/* One statement for many rows, sent in one go. */

#include "lib/db/db.h"
#include "lib/db/value.h"

struct db_bulk {
    db *db;
    const char *sql;
    GArray *values;
    size_t width;
    /* Set it where the number of affected rows says nothing about a conflict. */
    bool is_uncounted;
    /* Set it where other transactions should meet the rows, and wait for them, as soon as can be.
     */
    bool is_urgent;
};

/* `sql` must be a literal: its address finds the prepared statement again. */
struct db_bulk db_bulk_begin(db *db, const char *sql);
/* What the values point to must last until the run. */
void db_bulk_add(struct db_bulk *bulk, struct db_args row);
/* Each row must insert or match exactly one stored row. If not, another transaction was faster,
 * and this is a conflict: so an UPDATE with a condition is a compare-and-set.
 *
 * In a transaction, a small INSERT waits for the next statement, which is often the COMMIT and then
 * takes it along. Its failure is then reported as that statement's. */
bool db_bulk_run(struct db_bulk *bulk);
