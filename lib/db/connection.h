#pragma once

/* The inside of a `db`, for the files of this folder. */

#include "lib/base/backoff.h"
#include "lib/db/db.h"

#include <mysql.h>

enum db_failure {
    DB_FAILURE_OTHER,
    DB_FAILURE_UNREACHABLE,
    DB_FAILURE_LOST,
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
    bool is_autocommit;
    struct backoff backoff;
    int64_t next_connect_ms;

    struct arena arena;
    struct status status;
    enum db_failure failure;
    bool needs_barrier, is_waiting_briefly;
    /* The database's clock less our monotonic one. */
    int64_t clock_offset_us, clock_good_until_us;
};

/* Opens a connection, without looking at the schema. */
bool db_connect(db *db);
void db_disconnect(db *db);
/* Records a server's or a connection's error, and returns false. */
bool db_fail(db *db, unsigned number, const char *text);
bool db_fail_as_unfit(db *db, const char *unfitness);
/* Makes a write that means nothing, so that there is a commit to be confirmed. */
bool db_pass_barrier(db *db);
/* Runs SQL that takes no arguments and gives no rows. */
bool db_command(db *db, const char *sql);
