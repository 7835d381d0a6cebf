#include "lib/db/by_time.h"

enum { TIME, KEY };

struct db_by_time db_by_time_begin(db *db, const char *time_column, const char *key_column,
                                   bool is_oldest_first, size_t page_size, int64_t after_ms,
                                   const char *after_key)
{
    return (struct db_by_time){
        db,   page_size,       after_ms,    after_key, arena_list(db_arena(db)),
        NULL, is_oldest_first, time_column, key_column};
}

static const char *sorted(const struct db_by_time *listing, const char *sql)
{
    const char *way = listing->is_oldest_first ? "ASC" : "DESC";
    return arena_printf(db_arena(listing->db), "%s ORDER BY %s %s, %s %s", sql,
                        listing->time_column, way, listing->key_column, way);
}

static const char *paged(const struct db_by_time *listing, const char *sql)
{
    struct arena *arena = db_arena(listing->db);
    char beyond = listing->is_oldest_first ? '>' : '<';
    sql = arena_printf(arena, "%s AND (%s %c ? OR (%s = ? AND %s %c ?))", sql, listing->time_column,
                       beyond, listing->time_column, listing->key_column, beyond);
    return arena_printf(arena, "%s LIMIT ?", sorted(listing, sql));
}

bool db_by_time_add(struct db_by_time *listing, const char *sql, struct db_args args)
{
    struct db_args page = DB_ARGS(DB_INT(listing->after_ms), DB_INT(listing->after_ms),
                                  DB_TEXT(listing->after_key), DB_INT(listing->page_size + 1));
    struct db_value *values =
        ARENA_ARRAY(db_arena(listing->db), struct db_value, args.count + page.count);
    memcpy(values, args.values, args.count * sizeof *values);
    memcpy(values + args.count, page.values, page.count * sizeof *values);
    struct db_rows rows;
    if (!db_select(listing->db, &rows, paged(listing, sql),
                   (struct db_args){values, args.count + page.count}))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        g_ptr_array_add(listing->candidates, (void *)rows.rows[i]);
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const struct bytes *a = *(const struct bytes *const *)left;
    const struct bytes *b = *(const struct bytes *const *)right;
    int64_t a_ms = db_int(a[TIME]);
    int64_t b_ms = db_int(b[TIME]);
    if (a_ms != b_ms)
        return a_ms > b_ms ? -1 : 1;
    return strcmp(b[KEY].data, a[KEY].data);
}

static int oldest_first(const void *left, const void *right)
{
    return -newest_first(left, right);
}

bool db_by_time_fetch(struct db_by_time *listing, struct db_rows *rows, size_t max_size,
                      const char *sql)
{
    g_ptr_array_sort(listing->candidates, listing->is_oldest_first ? oldest_first : newest_first);
    const struct bytes **candidates = (const struct bytes **)listing->candidates->pdata;
    struct db_value *keys =
        ARENA_ARRAY(db_arena(listing->db), struct db_value, listing->candidates->len);
    size_t count = 0;
    for (size_t i = 0; i < listing->candidates->len; i++) {
        if (count > 0 && bytes_equal(candidates[i][KEY], keys[count - 1].bytes))
            continue;
        candidates[count] = candidates[i];
        keys[count++] = DB_BYTES(candidates[i][KEY]);
    }
    if (!db_select_some_keys(listing->db, rows, max_size, sorted(listing, sql),
                             (struct db_args){keys, MIN(count, listing->page_size)}))
        return false;
    listing->last = rows->count > 0 && rows->count < count ? candidates[rows->count - 1] : NULL;
    return true;
}
