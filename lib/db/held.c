#include "lib/db/held.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/thread.h"
#include "lib/base/ticker.h"
#include "lib/db/connection.h"

/* The lock timeout itself counts only whole seconds. */
#define WAIT_BRIEFLY "SET STATEMENT max_statement_time = %s, innodb_lock_wait_timeout = 2 FOR "
/* In seconds: longer than a batch usually has its rows. A transaction that has kept one row for
 * long may keep many, and then each must cost the batch that meets it less. */
#define USUAL_WAIT "0.1"
#define WARY_WAIT "0.01"
#define PATIENT_WAIT "1"
/* With a lock timeout of 0, MariaDB fails the statement where it should skip a row. */
#define SKIP_LOCKED "SET STATEMENT innodb_lock_wait_timeout = 2 FOR %s FOR UPDATE SKIP LOCKED"

enum { LONG_MS = 500, WATCH_GAP_MS = 2, PATIENCE_MS = 5000 };

struct held_row {
    const struct db_table *table;
    const char *key, *subkey;
    int64_t since_ms;
};

struct db_held {
    pthread_mutex_t mutex;
    /* A set of `struct held_row`. Only the watcher removes and frees them. */
    GHashTable *rows;
    /* Spares the mutex while nothing is held. */
    atomic_uint count;
    _Atomic int64_t wary_until_ms, patient_until_ms;
    db *db;
    ticker *watcher;
};

static guint hash_row(const void *row)
{
    return g_str_hash(((const struct held_row *)row)->key);
}

static gboolean are_same_row(const void *left, const void *right)
{
    const struct held_row *a = left;
    const struct held_row *b = right;
    return a->table == b->table && text_equal(a->key, b->key) &&
           (!a->subkey || !b->subkey || text_equal(a->subkey, b->subkey));
}

static void free_row(void *row)
{
    g_free((char *)((struct held_row *)row)->key);
    g_free((char *)((struct held_row *)row)->subkey);
    g_free(row);
}

bool db_is_held(const db *db, const struct db_table *table, const char *key, const char *subkey)
{
    struct db_held *held = db->source->held;
    if (held->count == 0)
        return false;
    pthread_mutex_lock(&held->mutex);
    bool is_held = g_hash_table_contains(held->rows, &(struct held_row){table, key, subkey});
    pthread_mutex_unlock(&held->mutex);
    return is_held;
}

static struct held_row row_of(const struct db_table *table, const struct bytes *cells)
{
    return (struct held_row){table, cells[0].data, strchr(table->key, ',') ? cells[1].data : NULL};
}

static void note_held(struct db_held *held, struct held_row row)
{
    pthread_mutex_lock(&held->mutex);
    if (!g_hash_table_contains(held->rows, &row)) {
        row = (struct held_row){row.table, g_strdup(row.key), g_strdup(row.subkey), clock_now_ms()};
        g_hash_table_add(held->rows, g_memdup2(&row, sizeof row));
        held->count++;
    }
    pthread_mutex_unlock(&held->mutex);
    ticker_wake(held->watcher);
}

static bool lock_within_a_moment(db *db, struct db_rows *rows, const char *wait, const char *sql,
                                 struct db_args keys)
{
    db->is_waiting_briefly = true;
    bool is_locked =
        db_select_keys(db, rows, arena_printf(&db->arena, WAIT_BRIEFLY "%s FOR UPDATE", wait, sql),
                       keys, DB_NO_ARGS);
    db->is_waiting_briefly = false;
    return is_locked;
}

/* Takes the rows that are free, and tells the held ones from absent ones by a read with no lock. */
static bool lock_if_all_free(db *db, struct db_rows *rows, const struct db_table *table,
                             const char *sql, struct db_args keys)
{
    struct db_rows stored;
    db->failure = DB_FAILURE_OTHER;
    if (!db_select_keys(db, rows, arena_printf(&db->arena, SKIP_LOCKED, sql), keys, DB_NO_ARGS) ||
        !db_select_keys(db, &stored, sql, keys, DB_NO_ARGS))
        return false;
    size_t matched = 0;
    for (size_t i = 0; i < stored.count; i++) {
        struct held_row row = row_of(table, stored.rows[i]);
        if (matched < rows->count &&
            are_same_row(&row, (struct held_row[]){row_of(table, rows->rows[matched])}))
            matched++;
        else
            note_held(db->source->held, row);
    }
    return matched == stored.count || db_fail_as_busy(db);
}

void db_expect_long_waits(db *db)
{
    db->source->held->patient_until_ms = clock_now_ms() + SECOND_MS;
}

static const char *choose_wait(const struct db_held *held)
{
    int64_t now_ms = clock_now_ms();
    if (now_ms < held->patient_until_ms)
        return PATIENT_WAIT;
    return now_ms < held->wary_until_ms ? WARY_WAIT : USUAL_WAIT;
}

bool db_lock_keys(db *db, struct db_rows *rows, const struct db_table *table, const char *sql,
                  struct db_args keys)
{
    for (const struct db_value *key = keys.values; key < keys.values + keys.count; key++)
        if (key->kind == DB_KIND_LIST ? db_is_held(db, table, key->list.values[0].bytes.data,
                                                   key->list.values[1].bytes.data)
                                      : db_is_held(db, table, key->bytes.data, NULL))
            return db_fail_as_busy(db);
    /* First, or an INSERT that found its row busy would pass for this statement. */
    return db_send_deferred(db) &&
           (lock_within_a_moment(db, rows, choose_wait(db->source->held), sql, keys) ||
            (db_is_busy(db) && lock_if_all_free(db, rows, table, sql, keys)));
}

struct probe {
    const struct held_row *row;
    bool may_wait, is_held;
};

static bool probe_row(db *db, void *context)
{
    struct probe *probe = context;
    const struct db_table *table = probe->row->table;
    const char *sql =
        arena_printf(&db->arena, "SELECT 1 FROM %s WHERE (%s) IN ?", table->name, table->key);
    const char *subkey = probe->row->subkey;
    struct db_args key =
        DB_ARGS(subkey ? db_pair_key(db, probe->row->key, subkey) : DB_TEXT(probe->row->key));
    struct db_rows rows;
    bool is_free = probe->may_wait
                       ? lock_within_a_moment(db, &rows, USUAL_WAIT, sql, key)
                       : db_select_keys(db, &rows, arena_printf(&db->arena, "%s FOR UPDATE", sql),
                                        key, DB_NO_ARGS);
    probe->is_held = !is_free && db_is_busy(db);
    return is_free || probe->is_held;
}

/* A row that cannot be probed is forgotten too, so that its calls learn what is really wrong. */
static bool watch_row(struct db_held *held, struct held_row *row, bool may_wait)
{
    struct probe probe = {row, may_wait};
    int64_t held_ms = clock_now_ms() - row->since_ms;
    db_read(held->db, probe_row, &probe, clock_now_ms() + PATIENCE_MS);
    if (probe.is_held && may_wait && held_ms > LONG_MS) {
        held->wary_until_ms = clock_now_ms() + LONG_MS;
        log_warning("a row is held by another transaction", LOG_TEXT("table", row->table->name),
                    LOG_TEXT("key", row->key), LOG_TEXT("subkey", row->subkey ? row->subkey : ""),
                    LOG_NUMBER("held_ms", held_ms));
    }
    if (probe.is_held)
        return true;
    pthread_mutex_lock(&held->mutex);
    if (db_is_unreachable(held->db))
        g_hash_table_remove_all(held->rows);
    else
        g_hash_table_remove(held->rows, row);
    held->count = g_hash_table_size(held->rows);
    pthread_mutex_unlock(&held->mutex);
    return !db_is_unreachable(held->db);
}

/* A popular row may pass from one replica to the next and never be free, so glancing at it is not
 * enough. In each round the watcher also joins the queue for one of the rows. */
static struct pause watch(void *context)
{
    struct db_held *held = context;
    unsigned count = 0;
    pthread_mutex_lock(&held->mutex);
    struct held_row **rows = (struct held_row **)g_hash_table_get_keys_as_array(held->rows, &count);
    pthread_mutex_unlock(&held->mutex);
    unsigned first = random_below(count);
    for (unsigned i = 0; i < count && watch_row(held, rows[(first + i) % count], i == count - 1);)
        i++;
    g_free(rows);
    return count > 0 ? pause_for(WATCH_GAP_MS) : (struct pause){0, HOUR_MS};
}

void db_held_watch(struct db_source *source)
{
    struct db_held *held = source->held = g_new0(struct db_held, 1);
    pthread_mutex_init(&held->mutex, NULL);
    held->rows = g_hash_table_new_full(hash_row, are_same_row, free_row, NULL);
    held->db = db_new(source, DB_FOR_CALLS);
    held->watcher = ticker_start("held-rows", watch, held);
}

void db_held_unwatch(struct db_source *source)
{
    struct db_held *held = source->held;
    if (!held)
        return;
    ticker_free(held->watcher);
    db_free(held->db);
    g_hash_table_unref(held->rows);
    pthread_mutex_destroy(&held->mutex);
    g_free(g_steal_pointer(&source->held));
}
