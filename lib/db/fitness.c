#include "lib/db/fitness.h"

#include "lib/base/log.h"
#include "lib/db/connection.h"
#include "lib/db/galera.h"
#include "lib/db/query.h"

/* The first with SKIP LOCKED. */
enum { OLDEST_VERSION = 100600 };

static const char select_faults[] = "SELECT CONCAT(@@global.read_only) NOT IN ('0', 'OFF'),"
                                    " @@global.innodb_flush_log_at_trx_commit NOT IN (1, 3),"
                                    " @@global.innodb_flush_method IN ('nosync', 'littlesync'),"
                                    " @@global.log_bin AND @@global.sync_binlog != 1,"
                                    " @@global.log_bin AND @@global.binlog_format = 'STATEMENT'";
/* One for each column. */
static const char *const faults[] = {
    "it has read_only on, and the service needs a primary that it can write to",
    "a crash would lose confirmed commits; set innodb_flush_log_at_trx_commit=1",
    "a crash would lose confirmed commits; leave innodb_flush_method at its default",
    "with the binary log on, a crash would lose confirmed commits; set sync_binlog=1",
    "its binary log cannot record these transactions; set binlog_format=ROW or MIXED",
};

static bool refuse(db *db, const char *fault)
{
    db->source->unfitness = fault;
    db_fail_as_unfit(db, fault);
    log_warning("the database is refused", LOG_TEXT("cause", db->status.message));
    return false;
}

bool fitness_require_make(db *db)
{
    if (!mariadb_connection(db->mysql))
        return refuse(db, "the server is MySQL, and Lockstock needs MariaDB 10.6 or later");
    return mysql_get_server_version(db->mysql) >= OLDEST_VERSION ||
           refuse(db, "the server is too old; Lockstock needs MariaDB 10.6 or later");
}

bool fitness_require_settings(db *db)
{
    const char *fault = NULL;
    if (!galera_inspect(db, &fault))
        return false;
    if (fault)
        return refuse(db, fault);
    struct db_rows rows;
    if (!db_select(db, &rows, select_faults, DB_NO_ARGS))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (db_int(rows.rows[0][i]))
            return refuse(db, faults[i]);
    db->source->unfitness = NULL;
    return true;
}

bool fitness_probe(db *db)
{
    return fitness_require_settings(db) && db_pass_barrier(db);
}
