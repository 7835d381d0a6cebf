#pragma once

/* The inside of a `db`, for the files of this folder. */

#include "lib/base/backoff.h"
#include "lib/db/db.h"

#include <mysql.h>

enum db_failure {
    DB_FAILURE_OTHER,
    DB_FAILURE_UNREACHABLE,
    DB_FAILURE_LOST,
    /* A deadlock, or a lock that was not granted in time. */
    DB_FAILURE_LOCKED,
    DB_FAILURE_CONFLICT,
};

struct db {
    struct db_source *source;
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
    bool has_conflicted, needs_barrier;
    /* The database's clock less our monotonic one. */
    int64_t clock_offset_us, clock_good_until_us;
};

enum db_session {
    DB_SESSION_SERVICE,
    /* No statement is cut short, since changing a big table takes long. */
    DB_SESSION_MIGRATION,
};

/* Opens a connection, without looking at the schema. */
bool db_connect(db *db, enum db_session session);
void db_disconnect(db *db);
/* Records a server's or a connection's error, and returns false. */
bool db_fail(db *db, unsigned number, const char *text);
/* Runs SQL that takes no arguments and gives no rows. */
bool db_command(db *db, const char *sql);
