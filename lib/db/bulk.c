#include "lib/db/bulk.h"

#include "lib/db/connection.h"

enum {
    /* With the largest row on top, this stays well below the server's default packet limit. */
    MAX_PACKET_SIZE = 2 * 1024 * 1024,
    /* Beyond these, parsing rows as text costs the server more than a trip of their own. */
    MAX_DEFERRED_VALUES = 320,
    MAX_DEFERRED_SIZE = 32 * 1024,
};

struct db_bulk db_bulk_begin(db *db, const char *sql)
{
    GArray *values = g_array_new(false, false, sizeof(struct db_value));
    return (struct db_bulk){db, sql, arena_adopt(&db->arena, values, (GDestroyNotify)g_array_unref),
                            0};
}

void db_bulk_add(struct db_bulk *bulk, struct db_args row)
{
    g_assert(bulk->width == 0 || bulk->width == row.count);
    bulk->width = row.count;
    g_array_append_vals(bulk->values, row.values, (guint)row.count);
}

static bool fail_statement(db *db, MYSQL_STMT *statement)
{
    return db_fail(db, mysql_stmt_errno(statement), mysql_stmt_error(statement));
}

static MYSQL_STMT *prepare(db *db, const char *sql)
{
    MYSQL_STMT *statement = g_hash_table_lookup(db->statements, sql);
    if (statement)
        return statement;
    statement = mysql_stmt_init(db->mysql);
    if (!statement)
        g_error("out of memory");
    if (mysql_stmt_prepare(statement, sql, strlen(sql)) != 0) {
        fail_statement(db, statement);
        mysql_stmt_close(statement);
        return NULL;
    }
    g_hash_table_insert(db->statements, (void *)sql, statement);
    return statement;
}

/* `first` is the column's value in the first row. */
static MYSQL_BIND bind_column(struct arena *arena, const struct db_value *first, size_t width,
                              size_t count)
{
    if (first->kind == DB_KIND_BYTES) {
        const char **texts = ARENA_ARRAY(arena, const char *, count);
        unsigned long *sizes = ARENA_ARRAY(arena, unsigned long, count);
        for (size_t i = 0; i < count; i++) {
            struct bytes bytes = first[i * width].bytes;
            texts[i] = bytes.size > 0 ? bytes.data : "";
            sizes[i] = bytes.size;
        }
        /* As a string: a BLOB parameter would keep the optimiser from using a key. */
        return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_STRING, .buffer = texts, .length = sizes};
    }
    int64_t *numbers = ARENA_ARRAY(arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = first[i * width].number;
    return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_LONGLONG, .buffer = numbers};
}

static bool send_rows(const struct db_bulk *bulk, const struct db_value *values, size_t count)
{
    db *db = bulk->db;
    MYSQL_STMT *statement = db_send_deferred(db) ? prepare(db, bulk->sql) : NULL;
    if (!statement)
        return false;
    g_assert(mysql_stmt_param_count(statement) == bulk->width);
    MYSQL_BIND *columns = ARENA_ARRAY(&db->arena, MYSQL_BIND, bulk->width);
    for (size_t i = 0; i < bulk->width; i++)
        columns[i] = bind_column(&db->arena, &values[i], bulk->width, count);
    if (mysql_stmt_attr_set(statement, STMT_ATTR_ARRAY_SIZE, &(unsigned){(unsigned)count}) ||
        mysql_stmt_bind_param(statement, columns) || mysql_stmt_execute(statement))
        return fail_statement(db, statement);
    db->has_written |= mysql_stmt_affected_rows(statement) > 0;
    return mysql_stmt_affected_rows(statement) == count || bulk->is_uncounted || db_conflict(db);
}

static size_t size_of(const struct db_value *value)
{
    return sizeof(int64_t) + (value->kind == DB_KIND_BYTES ? value->bytes.size : 0);
}

/* Only an INSERT fails by itself on a conflict, and so stops a COMMIT that is sent behind it. */
static bool may_defer(const struct db_bulk *bulk, const struct db_value *values)
{
    size_t count = bulk->values->len;
    if (count == 0 || count > MAX_DEFERRED_VALUES || bulk->db->is_autocommit || bulk->is_urgent ||
        !g_str_has_prefix(bulk->sql, "INSERT INTO "))
        return false;
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += size_of(&values[i]);
    return size <= MAX_DEFERRED_SIZE;
}

static void defer(const struct db_bulk *bulk, const struct db_value *values)
{
    db *db = bulk->db;
    const char *row = strstr(bulk->sql, " VALUES ") + strlen(" VALUES ");
    const char *update = strstr(row, " ON DUPLICATE ");
    struct bytes template = {row, update ? (size_t)(update - row) : strlen(row)};
    g_string_append_len(db->deferred, bulk->sql, row - bulk->sql);
    for (size_t first = 0; first < bulk->values->len; first += bulk->width)
        db_format(db, g_string_append(db->deferred, first > 0 ? "," : ""), template,
                  (struct db_args){values + first, bulk->width});
    g_string_append_c(g_string_append(db->deferred, row + template.size), ';');
    db->deferred_count++;
    db->has_written = true;
}

bool db_bulk_run(struct db_bulk *bulk)
{
    const struct db_value *values = (const struct db_value *)(void *)bulk->values->data;
    if (may_defer(bulk, values)) {
        defer(bulk, values);
        return true;
    }
    size_t start = 0;
    size_t size = 0;
    for (size_t end = 1; end <= bulk->values->len; end++) {
        size += size_of(&values[end - 1]);
        if (end % bulk->width != 0 || (size < MAX_PACKET_SIZE && end < bulk->values->len))
            continue;
        if (!send_rows(bulk, values + start, (end - start) / bulk->width))
            return false;
        start = end;
        size = 0;
    }
    return true;
}
