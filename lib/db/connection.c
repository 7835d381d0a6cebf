#include "lib/db/connection.h"

#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/db/fitness.h"
#include "lib/db/galera.h"
#include "lib/db/query.h"
#include "lib/db/schema.h"

#include <mysqld_error.h>
#include <pthread.h>

enum { CONNECT_TIMEOUT_S = 3, IO_TIMEOUT_S = 10, RECONNECT_FIRST_MS = 20, RECONNECT_CAP_MS = 300 };

static const struct url_form url_form = {
    "mariadb",
    3306,
    "mariadb://user:password@host:port/database",
    "mariadbs",
    3306,
    "name one address that always leads to a server which can write, such as a proxy's"};

/* READ COMMITTED, because REPEATABLE READ deadlocks on absent keys. A key list stays a list of
 * ranges, which is locked in key order, and planned without a look at each. Strict mode refuses a
 * value instead of cutting it. */
#define COMMON_SESSION                                                                             \
    "SET SESSION tx_isolation = 'READ-COMMITTED', autocommit = 1, time_zone = '+00:00',"           \
    " sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', completion_type = 0,"                 \
    " in_predicate_conversion_threshold = 0, eq_range_index_dive_limit = 4,"

/* The server soon drops a replica that froze while it held rows, and every statement ends before
 * our read times out. */
#define SERVICE_SESSION                                                                            \
    COMMON_SESSION " idle_transaction_timeout = 3, net_read_timeout = 3, net_write_timeout = 3,"   \
                   " max_statement_time = 9,"

static const char *const session_sql[] = {
    [DB_FOR_CALLS] = SERVICE_SESSION " innodb_lock_wait_timeout = 0",
    [DB_FOR_BACKGROUND] = SERVICE_SESSION " innodb_lock_wait_timeout = 2",
    /* This drops a replica that froze while it held the migration lock. DDL that waits for a table
     * makes everyone else wait too, so it gives up soon and is tried again. */
    [DB_FOR_MIGRATION] = COMMON_SESSION " wait_timeout = 5, lock_wait_timeout = 1",
};

bool db_parse_url(struct arena *arena, const char *text, struct url *url, struct status *status)
{
    return url_parse(arena, text, &url_form, url, status) &&
           ((*url->user && *url->path) ||
            status_invalid(status, "must name a user and a database, as in %s", url_form.example));
}

static void start_library(void)
{
    if (mysql_library_init(0, NULL, NULL) != 0)
        g_error("cannot start the MariaDB client library");
}

static void close_statement(void *statement)
{
    mysql_stmt_close(statement);
}

db *db_new(struct db_source *source, enum db_purpose purpose)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    db *db = g_new0(struct db, 1);
    db->source = source;
    db->purpose = purpose;
    db->name = random_name();
    db->statements = g_hash_table_new_full(NULL, NULL, NULL, close_statement);
    db->deferred = g_string_new("");
    db->backoff = (struct backoff){RECONNECT_FIRST_MS, RECONNECT_CAP_MS};
    return db;
}

void db_free(db *db)
{
    if (!db)
        return;
    db_disconnect(db);
    g_hash_table_unref(db->statements);
    arena_clear(&db->arena);
    g_string_free(db->deferred, true);
    g_free(db->name);
    g_free(db);
}

/* Only with verification on does the connector refuse a server that offers no TLS. From 3.4 it is
 * on by default, so it is set either way. */
static void choose_tls(MYSQL *mysql, const struct db_source *source)
{
    my_bool is_on = source->url.is_secure ? 1 : 0;
    mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &is_on);
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &is_on);
    if (is_on)
        mysql_options(mysql, MYSQL_OPT_SSL_CA, tls_ca(&source->tls));
}

/* The server may still be running a connection that we gave up on: no timeout ends a COMMIT that
 * waits for a replica. We do no new work until it has ended, or each retry would leave the server
 * another thread. A KILL would be worse: it confirms the commits that wait behind that one. */
static bool await_predecessor(db *db)
{
    struct db_rows rows;
    if (!db_select(db, &rows,
                   "SELECT 1 FROM information_schema.processlist"
                   " WHERE id = IS_USED_LOCK(?) AND command != 'Sleep'",
                   DB_ARGS(DB_TEXT(db->name))))
        return false;
    /* One that is idle may keep its lock for hours, and does no harm. */
    if (rows.count == 0) {
        g_free(db->name);
        db->name = random_name();
    }
    if (!db_select(db, &rows, "SELECT GET_LOCK(?, 1)", DB_ARGS(DB_TEXT(db->name))))
        return false;
    return db_int(rows.rows[0][0]) == 1 ||
           db_fail(db, ER_LOCK_ABORTED,
                   "an earlier commit has not ended, and may be waiting for a replica");
}

bool db_connect(db *db)
{
    const struct url *url = &db->source->url;
    db->mysql = mysql_init(NULL);
    if (!db->mysql)
        g_error("out of memory");
    mysql_options(db->mysql, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    mysql_options(db->mysql, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_options(db->mysql, MYSQL_SET_CHARSET_NAME, "binary");
    mysql_options(db->mysql, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){CONNECT_TIMEOUT_S});
    choose_tls(db->mysql, db->source);
    if (db->purpose != DB_FOR_MIGRATION) {
        mysql_options(db->mysql, MYSQL_OPT_READ_TIMEOUT, &(unsigned){IO_TIMEOUT_S});
        mysql_options(db->mysql, MYSQL_OPT_WRITE_TIMEOUT, &(unsigned){IO_TIMEOUT_S});
    }
    db->is_autocommit = true;
    /* With FOUND_ROWS an update counts the rows that it matched, as a compare-and-set needs.
     * MULTI_STATEMENTS is for `db_command`, and is safe since only `db_format` puts values in SQL.
     */
    if (!mysql_real_connect(db->mysql, url->host, url->user, url->password, url->path,
                            (unsigned)url->port, NULL,
                            CLIENT_FOUND_ROWS | CLIENT_MULTI_STATEMENTS)) {
        db->source->unfitness = NULL;
        return db_fail(db, mysql_errno(db->mysql), mysql_error(db->mysql));
    }
    return fitness_require_make(db) && db_command(db, session_sql[db->purpose]) &&
           galera_prepare(db) && fitness_require_settings(db) && await_predecessor(db);
}

void db_disconnect(db *db)
{
    if (!db->mysql)
        return;
    /* The connection first: the statements then close without a word to a server that is gone. */
    mysql_close(g_steal_pointer(&db->mysql));
    g_hash_table_remove_all(db->statements);
}

static enum db_failure classify(const db *db, unsigned number)
{
    switch (number) {
    case ER_LOCK_WAIT_TIMEOUT:
        return DB_FAILURE_BUSY;
    case ER_STATEMENT_TIMEOUT:
        return db->is_waiting_briefly ? DB_FAILURE_BUSY : DB_FAILURE_LOST;
    case ER_LOCK_DEADLOCK:
    case ER_DUP_ENTRY:
        return DB_FAILURE_CONFLICT;
    /* What one request's data can cause. */
    case ER_BAD_NULL_ERROR:
    case ER_CONSTRAINT_FAILED:
    case ER_DATA_OUT_OF_RANGE:
    case ER_DATA_TOO_LONG:
    case ER_NET_PACKET_TOO_LARGE:
    case ER_PARSE_ERROR:
    case ER_SIGNAL_EXCEPTION:
    case ER_WARN_DATA_OUT_OF_RANGE:
        return DB_FAILURE_OTHER;
    /* All else may pass with time or a new connection: a full disk, a primary that was demoted. */
    default:
        return DB_FAILURE_LOST;
    }
}

bool db_fail(db *db, unsigned number, const char *text)
{
    db->failure = classify(db, number);
    /* Callers get only the number: the text names our accounts, hosts and tables. */
    switch (db->failure) {
    case DB_FAILURE_OTHER:
        log_warning("the database refused a statement", LOG_NUMBER("error", number),
                    LOG_TEXT("cause", text));
        return status_set(&db->status, CODE_INTERNAL,
                          "the database refused a statement (error %u; see the service's log)",
                          number);
    case DB_FAILURE_LOST:
        log_warning("the database is unavailable", LOG_NUMBER("error", number),
                    LOG_TEXT("cause", text));
        return status_set(&db->status, CODE_UNAVAILABLE,
                          "the %s database is unavailable (error %u; see the service's log)",
                          db->source->schema->name, number);
    default:
        return status_set(&db->status, CODE_UNAVAILABLE,
                          "other transactions kept the rows busy (error %u)", number);
    }
}

bool db_conflict(db *db)
{
    return db_fail(db, ER_DUP_ENTRY, "");
}

bool db_fail_as_busy(db *db)
{
    return db_fail(db, ER_LOCK_WAIT_TIMEOUT, "");
}

bool db_fail_as_unfit(db *db, const char *unfitness)
{
    db->failure = DB_FAILURE_UNREACHABLE;
    return status_set(&db->status, CODE_UNAVAILABLE, "the %s database cannot be used: %s",
                      db->source->schema->name, unfitness);
}

void db_drop_deferred(db *db)
{
    g_string_truncate(db->deferred, 0);
    db->deferred_count = 0;
}

/* Any other error that counts as a loss may be a proxy's, made up after the server went on. */
static bool is_refusal(const db *db, unsigned number)
{
    return db->failure != DB_FAILURE_LOST || number == ER_OPTION_PREVENTS_STATEMENT ||
           number == ER_READ_ONLY_MODE || number == ER_DISK_FULL || number == ER_RECORD_FILE_FULL;
}

/* The server stops at the first statement that fails. */
bool db_command(db *db, const char *sql)
{
    g_string_append(db->deferred, sql);
    size_t done = 0;
    int result = mysql_real_query(db->mysql, db->deferred->str, db->deferred->len) ? 1 : 0;
    for (; result == 0; done++)
        result = mysql_next_result(db->mysql);
    bool is_done = result < 0 || db_fail(db, mysql_errno(db->mysql), mysql_error(db->mysql));
    db->has_deferred_failed =
        !is_done && done < db->deferred_count && is_refusal(db, mysql_errno(db->mysql));
    db_drop_deferred(db);
    return is_done;
}

bool db_send_deferred(db *db)
{
    return db->deferred_count == 0 || db_command(db, "");
}

struct db_cluster db_cluster(const db *db)
{
    /* Those that are left must be more than half. */
    int64_t nodes = db->source->cluster_size;
    return (struct db_cluster){nodes, (nodes - 1) / 2};
}

struct arena *db_arena(db *db)
{
    return &db->arena;
}

struct status *db_status(db *db)
{
    return &db->status;
}
