#pragma once

/* A page of the newest rows, merged from several index ranges such as one for each state. That
 * saves every insert an index over the whole table. */

#include "lib/db/query.h"

struct db_newest {
    db *db;
    size_t page_size;
    int64_t after_ms;
    const char *after_key;
    GPtrArray *candidates;
    /* Set by the fetch: the last row's time and key, or NULL if no page follows. */
    const struct bytes *last;
    /* Turns it round. The ranges then end with DB_OLDEST_PAGE, and the fetch sorts upwards. */
    bool is_oldest_first;
};

/* The page begins after the row with this time and key. */
struct db_newest db_newest_begin(db *db, size_t page_size, int64_t after_ms, const char *after_key);
/* The end of a range's SQL, after its conditions. */
#define DB_NEWEST_PAGE(time, key)                                                                  \
    " AND (" time " < ? OR (" time " = ? AND " key " < ?)) ORDER BY " time " DESC, " key           \
    " DESC LIMIT ?"
#define DB_OLDEST_PAGE(time, key)                                                                  \
    " AND (" time " > ? OR (" time " = ? AND " key " > ?)) ORDER BY " time ", " key " LIMIT ?"
/* `sql` selects the time and the key, and ends with DB_NEWEST_PAGE; `args` are for what comes
 * before. Add states in the order that rows pass through them, so that a row which moves is not
 * missed. */
bool db_newest_add(struct db_newest *newest, const char *sql, struct db_args args);
/* `sql` takes a list of keys, and sorts by time and key, both descending. */
bool db_newest_fetch(struct db_newest *newest, struct db_rows *rows, size_t max_size,
                     const char *sql);
