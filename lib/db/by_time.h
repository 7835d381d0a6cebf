#pragma once

/* A page of the newest rows, or the oldest, merged from several index ranges such as one for each
 * state. That saves every insert an index over the whole table. */

#include "lib/db/query.h"

struct db_by_time {
    db *db;
    size_t page_size;
    int64_t after_ms;
    const char *after_key;
    GPtrArray *candidates;
    /* Set by the fetch: the last row's time and key, or NULL if no page follows. */
    const struct bytes *last;
    bool is_oldest_first;
    const char *time_column, *key_column;
};

/* The page begins after the row with this time and key. */
struct db_by_time db_by_time_begin(db *db, const char *time_column, const char *key_column,
                                   bool is_oldest_first, size_t page_size, int64_t after_ms,
                                   const char *after_key);
/* `sql` selects the time and the key, and ends with its conditions. Add states in the order that
 * rows pass through them, so that a row which moves is not missed. */
bool db_by_time_add(struct db_by_time *listing, const char *sql, struct db_args args);
/* `sql` ends with a list of keys. */
bool db_by_time_fetch(struct db_by_time *listing, struct db_rows *rows, size_t max_size,
                      const char *sql);
