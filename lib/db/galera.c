#include "lib/db/galera.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/metrics.h"
#include "lib/base/random.h"
#include "lib/db/connection.h"
#include "lib/db/query.h"

/* It changes when the node rejoins, so it is never remembered. */
#define THIS_NODE                                                                                  \
    "(SELECT CAST(variable_value AS BINARY) FROM information_schema.global_status"                 \
    " WHERE variable_name = 'wsrep_gcomm_uuid')"
/* A barrier's row is held only for a commit. */
#define PATIENTLY "SET STATEMENT innodb_lock_wait_timeout = 2 FOR "

/* How long another node keeps its turn once we want it, so that two writers both get work done.
 * Some turns are long, for large transactions; an odd spacing gives those to both nodes. */
enum { GRACE_MS = 200, LONG_GRACE_MS = 2000, TURNS_PER_LONG_ONE = 31 };
/* So seldom are the connections made anew, which costs more than a turn. */
enum { CONTEST_MS = 5000 };

static const struct metric turns_total = {
    "lockstock_database_turns_total", METRIC_COUNTER,
    "Times that this replica has moved the writing to its Galera node from another."};

/* The value that SHOW has listed under `name`, or an empty text. */
static const char *shown(const struct db_rows *rows, const char *name)
{
    for (size_t i = 0; i < rows->count; i++)
        if (text_equal(rows->rows[i][0].data, name))
            return rows->rows[i][1].data;
    return "";
}

bool galera_prepare(db *db)
{
    struct db_rows rows;
    if (!db_select(db, &rows, "SHOW GLOBAL VARIABLES LIKE 'wsrep\\_on'", DB_NO_ARGS))
        return false;
    db->turn = 0;
    db->contested_until_ms = db->source->contested_until_ms;
    db->is_on_galera = text_equal(shown(&rows, "wsrep_on"), "ON");
    if (!db->is_on_galera)
        return true;
    metric_add(&turns_total, NO_LABELS, 0);
    return db_command(db, "SET SESSION wsrep_sync_wait = 1, wsrep_dirty_reads = 0");
}

/* With SHOW, since a node that is cut off answers nothing else. */
bool galera_inspect(db *db, const char **fault)
{
    if (!db->is_on_galera) {
        db->source->cluster_size = 0;
        return true;
    }
    struct db_rows state;
    struct db_rows settings;
    if (!db_select(db, &state, "SHOW GLOBAL STATUS LIKE 'wsrep%'", DB_NO_ARGS) ||
        !db_select(db, &settings, "SHOW GLOBAL VARIABLES LIKE 'wsrep\\_provider\\_options'",
                   DB_NO_ARGS))
        return false;
    const char *options = shown(&settings, "wsrep_provider_options");
    if (!text_equal(shown(&state, "wsrep_cluster_status"), "Primary"))
        *fault = "its Galera node is outside the primary component";
    else if (!text_equal(shown(&state, "wsrep_ready"), "ON"))
        *fault = "its Galera node has not caught up with the cluster";
    else if (strstr(options, "pc.ignore_sb = true") || strstr(options, "pc.ignore_quorum = true"))
        *fault = "both halves of a split cluster would sell; turn pc.ignore_sb and "
                 "pc.ignore_quorum off";
    else
        db->source->cluster_size = db_int(bytes_of(shown(&state, "wsrep_cluster_size")));
    return true;
}

/* The other node stops writing once it sees this. Until then its commits would keep beating ours
 * to the barrier. */
static bool claim(db *db, int64_t last_turn)
{
    if (last_turn > 0)
        clock_sleep_ms(last_turn % TURNS_PER_LONG_ONE == 0 ? LONG_GRACE_MS : GRACE_MS);
    if (!db_execute(
            db, PATIENTLY "UPDATE writer SET turn = turn + 1, node = " THIS_NODE " WHERE turn = ?",
            DB_ARGS(DB_INT(last_turn))))
        return false;
    if (mysql_affected_rows(db->mysql) == 0)
        return db_conflict(db);
    if (last_turn > 0) {
        metric_add(&turns_total, NO_LABELS, 1);
        log_warning("the writing has moved to another Galera node",
                    LOG_NUMBER("turn", last_turn + 1));
    }
    return true;
}

/* Turns only rise, so a node that was slow to get here takes nothing back. */
static bool raise_barrier(db *db, int64_t turn)
{
    return db_execute(db,
                      PATIENTLY "INSERT INTO barrier (id, passes, turn) WITH RECURSIVE ids (id) AS"
                                " (SELECT 0 UNION ALL SELECT id + 1 FROM ids WHERE id + 1 < ?)"
                                " SELECT id, 0, ? FROM ids ON DUPLICATE KEY"
                                " UPDATE turn = GREATEST(barrier.turn, VALUE(turn))",
                      DB_ARGS(DB_INT(DB_BARRIER_ROWS), DB_INT(turn)));
}

static bool is_contested(const db *db)
{
    return clock_now_ms() < db->source->contested_until_ms;
}

/* While turns change often, a look before each transaction is cheaper than losing it. */
bool galera_take_turn(db *db)
{
    if (!db->is_on_galera || (db->turn > 0 && !is_contested(db)))
        return true;
    struct db_rows rows;
    if (!db_set_autocommit(db, true) ||
        !db_select(db, &rows,
                   "SELECT turn, node = " THIS_NODE ", (SELECT COUNT(*) FROM barrier b"
                   " WHERE b.turn = w.turn) FROM writer w",
                   DB_NO_ARGS))
        return false;
    if (rows.count == 0)
        return db_damaged(db, "writer", "1");
    int64_t turn = db_int(rows.rows[0][0]);
    bool is_ours = db_int(rows.rows[0][1]);
    bool is_raised = is_ours && db_int(rows.rows[0][2]) == DB_BARRIER_ROWS;
    if ((!is_ours && !claim(db, turn++)) || (!is_raised && !raise_barrier(db, turn)))
        return false;
    db->turn = turn;
    return true;
}

bool galera_prove_turn(db *db)
{
    if (!db_execute(db,
                    PATIENTLY "UPDATE barrier SET passes = passes + 1"
                              " WHERE id = ? AND turn = ? AND turn = (SELECT turn FROM writer)",
                    DB_ARGS(DB_INT(random_below(DB_BARRIER_ROWS)), DB_INT(db->turn))))
        return false;
    if (mysql_affected_rows(db->mysql) > 0)
        return true;
    db->turn = 0;
    if (!is_contested(db))
        db->source->contested_until_ms = clock_now_ms() + CONTEST_MS;
    return db_conflict(db);
}

void galera_follow_writer(db *db)
{
    if (db->contested_until_ms != db->source->contested_until_ms)
        db_disconnect(db);
}
