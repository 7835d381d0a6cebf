#include "lib/db/query.h"

#include "lib/base/log.h"
#include "lib/db/connection.h"

#include <inttypes.h>

enum {
    MAX_RESULT_SIZE = 12 * 1024 * 1024,
    /* The optimiser gives up on ranges, and scans the table, when a list is very long. */
    MAX_KEYS_AT_ONCE = 500,
    /* Where a cut is expected, so that few rows are fetched in vain. */
    FEW_KEYS_AT_ONCE = 50,
    /* A reading of the clock is off by at most half of its round trip. */
    MAX_CLOCK_TRIP_US = 1000,
};

struct collector {
    GPtrArray *rows;
    size_t size, max_size;
    bool is_cut;
};

static void append_value(db *db, GString *sql, const struct db_value *value)
{
    switch (value->kind) {
    case DB_KIND_INT:
        g_string_append_printf(sql, "%" PRId64, value->number);
        break;
    case DB_KIND_BYTES: {
        size_t start = g_string_append_c(sql, '\'')->len;
        g_string_set_size(sql, start + 2 * value->bytes.size);
        size_t size = mysql_real_escape_string(db->mysql, sql->str + start, value->bytes.data,
                                               value->bytes.size);
        g_string_append_c(g_string_truncate(sql, start + size), '\'');
        break;
    }
    case DB_KIND_LIST:
        g_assert(value->list.count > 0);
        for (size_t i = 0; i < value->list.count; i++)
            append_value(db, g_string_append_c(sql, i == 0 ? '(' : ','), &value->list.values[i]);
        g_string_append_c(sql, ')');
        break;
    }
}

void db_format(db *db, GString *sql, struct bytes template, struct db_args args)
{
    const char *next = template.data;
    const char *end = next + template.size;
    for (size_t i = 0; i < args.count; i++) {
        const char *mark = memchr(next, '?', (size_t)(end - next));
        g_assert(mark);
        append_value(db, g_string_append_len(sql, next, mark - next), &args.values[i]);
        next = mark + 1;
    }
    g_assert(!memchr(next, '?', (size_t)(end - next)));
    g_string_append_len(sql, next, end - next);
}

static bool send_statement(db *db, const char *template, struct db_args args)
{
    if (!db_send_deferred(db))
        return false;
    GString *sql = g_string_sized_new(512);
    db_format(db, sql, bytes_of(template), args);
    int error = mysql_real_query(db->mysql, sql->str, sql->len);
    g_string_free(sql, true);
    return error == 0 || db_fail(db, mysql_errno(db->mysql), mysql_error(db->mysql));
}

static struct bytes *copy_row(struct arena *arena, MYSQL_RES *result, MYSQL_ROW row)
{
    unsigned width = mysql_num_fields(result);
    const unsigned long *sizes = mysql_fetch_lengths(result);
    struct bytes *cells = ARENA_ARRAY(arena, struct bytes, width);
    for (unsigned i = 0; i < width; i++)
        cells[i] = arena_bytes(arena, (struct bytes){row[i], row[i] ? sizes[i] : 0});
    return cells;
}

/* Rows are streamed, so that those which are not kept cost no memory. NULL after a failure. */
static MYSQL_RES *open_result(db *db, const char *sql, struct db_args args)
{
    if (!send_statement(db, sql, args))
        return NULL;
    MYSQL_RES *result = mysql_use_result(db->mysql);
    if (!result)
        db_fail(db, mysql_errno(db->mysql), mysql_error(db->mysql));
    return result;
}

/* Returns whether the rows ended without an error. */
static bool close_result(db *db, MYSQL_RES *result)
{
    bool is_whole =
        mysql_errno(db->mysql) == 0 || db_fail(db, mysql_errno(db->mysql), mysql_error(db->mysql));
    mysql_free_result(result);
    return is_whole;
}

static bool collect(db *db, struct collector *collector, const char *sql, struct db_args args)
{
    MYSQL_RES *result = open_result(db, sql, args);
    for (MYSQL_ROW row = NULL; result && (row = mysql_fetch_row(result));) {
        const unsigned long *sizes = mysql_fetch_lengths(result);
        for (unsigned i = 0; i < mysql_num_fields(result); i++)
            collector->size += sizeof(struct bytes) + sizes[i];
        collector->is_cut = collector->size > collector->max_size && collector->rows->len > 0;
        if (!collector->is_cut)
            g_ptr_array_add(collector->rows, copy_row(&db->arena, result, row));
    }
    return result && close_result(db, result);
}

bool db_select_each(db *db, db_visit *visit, void *context, const char *sql, struct db_args args)
{
    MYSQL_RES *result = open_result(db, sql, args);
    bool is_visited = true;
    for (MYSQL_ROW row = NULL; result && is_visited && (row = mysql_fetch_row(result));) {
        struct arena scratch = {0};
        is_visited = visit(db, copy_row(&scratch, result, row), &scratch, context);
        arena_clear(&scratch);
    }
    return result && close_result(db, result) && is_visited;
}

static struct db_rows collected(const struct collector *collector)
{
    return (struct db_rows){(const struct bytes **)collector->rows->pdata, collector->rows->len,
                            collector->is_cut};
}

static bool is_uncut(db *db, const struct db_rows *rows)
{
    return !rows->is_cut ||
           status_too_large(&db->status, "the request touches more than 12 MiB of stored data; "
                                         "ask for less at once");
}

bool db_select_some(db *db, struct db_rows *rows, size_t max_size, const char *sql,
                    struct db_args args)
{
    struct collector collector = {.rows = arena_list(&db->arena), .max_size = max_size};
    bool is_read = collect(db, &collector, sql, args);
    *rows = collected(&collector);
    return is_read;
}

bool db_select(db *db, struct db_rows *rows, const char *sql, struct db_args args)
{
    return db_select_some(db, rows, MAX_RESULT_SIZE, sql, args) && is_uncut(db, rows);
}

static bool select_in_chunks(db *db, struct db_rows *rows, size_t max_size, size_t chunk_size,
                             const char *sql, struct db_args keys, struct db_args args)
{
    struct collector collector = {.rows = arena_list(&db->arena), .max_size = max_size};
    struct db_value *values = ARENA_ARRAY(&db->arena, struct db_value, args.count + 1);
    for (size_t i = 0; i < args.count; i++)
        values[i + 1] = args.values[i];
    for (size_t done = 0; done < keys.count && !collector.is_cut; done += chunk_size) {
        values[0] = DB_LIST(keys.values + done, MIN(keys.count - done, chunk_size));
        if (!collect(db, &collector, sql, (struct db_args){values, args.count + 1}))
            return false;
    }
    *rows = collected(&collector);
    return true;
}

bool db_select_keys(db *db, struct db_rows *rows, const char *sql, struct db_args keys,
                    struct db_args args)
{
    return select_in_chunks(db, rows, MAX_RESULT_SIZE, MAX_KEYS_AT_ONCE, sql, keys, args) &&
           is_uncut(db, rows);
}

bool db_select_some_keys(db *db, struct db_rows *rows, size_t max_size, const char *sql,
                         struct db_args keys)
{
    return select_in_chunks(db, rows, max_size, FEW_KEYS_AT_ONCE, sql, keys, DB_NO_ARGS);
}

bool db_execute(db *db, const char *sql, struct db_args args)
{
    if (!send_statement(db, sql, args))
        return false;
    db->has_written |= mysql_affected_rows(db->mysql) > 0;
    return true;
}

bool db_select_number(db *db, int64_t *number, const char *sql, struct db_args args)
{
    struct db_rows rows;
    if (!db_select(db, &rows, sql, args))
        return false;
    g_assert(rows.count == 1);
    *number = db_int(rows.rows[0][0]);
    return true;
}

bool db_now(db *db, int64_t *now_ms)
{
    return db_select_number(db, now_ms, "SELECT " DB_NOW_SQL, DB_NO_ARGS);
}

bool db_rough_now(db *db, int64_t *now_ms)
{
    int64_t asked_us = g_get_monotonic_time();
    if (asked_us < db->clock_good_until_us) {
        *now_ms = (asked_us + db->clock_offset_us) / 1000;
        return true;
    }
    int64_t now_us = 0;
    if (!db_select_number(db, &now_us, "SELECT FLOOR(UNIX_TIMESTAMP(NOW(6)) * 1000000)",
                          DB_NO_ARGS))
        return false;
    int64_t trip_us = g_get_monotonic_time() - asked_us;
    db->clock_offset_us = now_us - (asked_us + trip_us / 2);
    db->clock_good_until_us = trip_us <= MAX_CLOCK_TRIP_US ? asked_us + G_USEC_PER_SEC : 0;
    *now_ms = now_us / 1000;
    return true;
}

struct db_args db_text_keys(db *db, const char *const *texts, size_t count)
{
    if (count == 0)
        return DB_NO_ARGS;
    const char **sorted = arena_copy(&db->arena, texts, count * sizeof *texts);
    qsort(sorted, count, sizeof *sorted, text_compare_indirect);
    struct db_value *values = ARENA_ARRAY(&db->arena, struct db_value, count);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !text_equal(sorted[i], sorted[i - 1]))
            values[distinct++] = DB_TEXT(sorted[i]);
    return (struct db_args){values, distinct};
}

struct db_value db_pair_key(db *db, const char *key, const char *subkey)
{
    struct db_value parts[] = {DB_TEXT(key), DB_TEXT(subkey)};
    return DB_LIST(arena_copy(&db->arena, parts, sizeof parts), 2);
}

int64_t db_int(struct bytes cell)
{
    return strtoll(cell.data, NULL, 10);
}

bool db_damaged(db *db, const char *table, const char *key)
{
    log_warning("a stored row is damaged", LOG_TEXT("table", table), LOG_TEXT("key", key));
    return status_set(&db->status, CODE_DATA_LOSS, "the row %s of the table %s is damaged", key,
                      table);
}
