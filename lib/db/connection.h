#pragma once

/* The inside of a `db`, for the files of this folder. */

#include "lib/base/backoff.h"
#include "lib/db/db.h"
#include "lib/db/value.h"

#include <mysql.h>

enum { DB_BARRIER_ROWS = 256 };

enum db_failure {
    DB_FAILURE_OTHER,
    DB_FAILURE_UNREACHABLE,
    DB_FAILURE_LOST,
    /* A commit may have happened or not. */
    DB_FAILURE_UNCONFIRMED,
    /* Another transaction holds a row. */
    DB_FAILURE_BUSY,
    /* Another transaction has won: a deadlock, a key that is taken, or a compare-and-set. */
    DB_FAILURE_CONFLICT,
};

struct db {
    struct db_source *source;
    enum db_purpose purpose;
    /* Of a lock on the server, by which it finds its previous connection. */
    char *name;
    /* NULL while there is no connection. */
    MYSQL *mysql;
    /* Prepared statements, by the address of their SQL. */
    GHashTable *statements;
    bool is_autocommit, is_on_galera;
    /* Its node's turn to write, as galera.h has it; or 0 before that is known. */
    int64_t turn;
    /* The source's, when it connected. */
    int64_t contested_until_ms;
    struct backoff backoff;
    int64_t next_connect_ms;

    struct arena arena;
    struct status status;
    enum db_failure failure;
    /* INSERTs that wait for the transaction's next statement, each with a semicolon. */
    GString *deferred;
    size_t deferred_count;
    /* The server refused one of them, and so did not run the command behind them. */
    bool has_deferred_failed;
    bool has_written, is_durability_waived, is_waiting_briefly;
    /* The database's clock less our monotonic one. */
    int64_t clock_offset_us, clock_good_until_us;
};

/* Opens a connection, without looking at the schema. */
bool db_connect(db *db);
void db_disconnect(db *db);
/* Records a server's or a connection's error, and returns false. */
bool db_fail(db *db, unsigned number, const char *text);
bool db_fail_as_unfit(db *db, const char *unfitness);
/* A connection keeps its mode from work to work, which saves each transaction its BEGIN. */
bool db_set_autocommit(db *db, bool is_on);
/* Makes a write that means nothing, so that there is a commit to be confirmed. */
bool db_pass_barrier(db *db);
/* Runs SQL that takes no arguments and gives no rows, in one trip with the deferred INSERTs. */
bool db_command(db *db, const char *sql);
/* Any other statement needs this first. */
bool db_send_deferred(db *db);
void db_drop_deferred(db *db);
/* Appends `template` with each ? filled in. */
void db_format(db *db, GString *sql, struct bytes template, struct db_args args);
