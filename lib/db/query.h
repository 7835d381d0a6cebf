#pragma once

#include "lib/db/db.h"
#include "lib/db/value.h"

/* Rows in `db_arena`. Each row is an array of cells; a cell's `data` is also a string, and NULL
 * reads as an empty one. */
struct db_rows {
    const struct bytes **rows;
    size_t count;
    /* More rows matched than were kept. */
    bool is_cut;
};

/* Fails with the reason TOO_LARGE if the rows pass 12 MiB. */
bool db_select(db *db, struct db_rows *rows, const char *sql, struct db_args args);
/* For SQL that gives exactly one cell. NULL reads as 0. */
bool db_select_number(db *db, int64_t *number, const char *sql, struct db_args args);
/* Keeps as many rows as fit in `max_size` bytes, but at least one. */
bool db_select_some(db *db, struct db_rows *rows, size_t max_size, const char *sql,
                    struct db_args args);
/* Like `db_select`, but the first ? stands for the list of `keys`, which may be long or empty.
 * Keys that are sorted are locked in their order. */
bool db_select_keys(db *db, struct db_rows *rows, const char *sql, struct db_args keys,
                    struct db_args args);
/* The same, cut like `db_select_some`. Rows follow the order of the keys if the SQL sorts alike. */
bool db_select_some_keys(db *db, struct db_rows *rows, size_t max_size, const char *sql,
                         struct db_args keys);
/* Shows any number of rows to `visit`, in flat memory. A row, and all else in `scratch`, lasts only
 * for its visit. `visit` runs no statement, and sets `db_status` before it returns false. */
typedef bool db_visit(db *db, const struct bytes *row, struct arena *scratch, void *context);
bool db_select_each(db *db, db_visit *visit, void *context, const char *sql, struct db_args args);
bool db_execute(db *db, const char *sql, struct db_args args);
/* The database's clock, which is the only one that stored times and expiry go by. */
bool db_now(db *db, int64_t *now_ms);
/* The same to within a millisecond, mostly with no round trip. For dating a new row; never for
 * deciding between two events. */
bool db_rough_now(db *db, int64_t *now_ms);
#define DB_NOW_SQL "CAST(FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000) AS SIGNED)"

/* Keys for `db_select_keys`: these texts, sorted and each once. */
struct db_args db_text_keys(db *db, const char *const *texts, size_t count);
/* One key of two columns. */
struct db_value db_pair_key(db *db, const char *key, const char *subkey);
int64_t db_int(struct bytes cell);
/* Fails the work with DATA_LOSS, naming the row so that an operator can find it. */
bool db_damaged(db *db, const char *table, const char *key);
