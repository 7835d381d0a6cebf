#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/db/connection.h"
#include "lib/db/query.h"
#include "lib/db/schema.h"

#include <mysqld_error.h>

enum {
    MAX_RUNS = 20,
    /* Outlasts a frozen replica, yet a row which stays busy cannot keep a thread for long. */
    MAX_RERUN_MS = 6000,
    BARRIER_ROWS = 64,
    RERUN_FIRST_MS = 1,
    RERUN_CAP_MS = 50
};

static bool reconnect(db *db)
{
    clock_sleep_ms(db->next_connect_ms - clock_now_ms());
    if (db_connect(db, DB_SESSION_SERVICE) && schema_ensure(db)) {
        backoff_reset(&db->backoff);
        if (!atomic_exchange(&db->source->is_ready, true))
            log_info("database ready");
        return true;
    }
    db_disconnect(db);
    db->source->is_ready = false;
    db->failure = DB_FAILURE_UNREACHABLE;
    db->status.code = CODE_UNAVAILABLE;
    db->next_connect_ms = clock_now_ms() + backoff_next_ms(&db->backoff);
    return false;
}

/* A connection keeps its mode from work to work, which saves each transaction its BEGIN. */
static bool set_autocommit(db *db, bool is_on)
{
    if (db->is_autocommit != is_on &&
        !db_command(db, is_on ? "SET autocommit = 1" : "SET autocommit = 0"))
        return false;
    db->is_autocommit = is_on;
    return true;
}

/* InnoDB shows a commit to others before its log reaches the disk. A transaction that only read it
 * could answer "already done", and a crash then undo it. One write puts our commit behind theirs
 * in the log, and ours is confirmed only when that is on the disk. */
static bool pass_barrier(db *db)
{
    return !db->needs_barrier ||
           db_execute(db,
                      "INSERT INTO barrier (id, passes) VALUES (?, 1)"
                      " ON DUPLICATE KEY UPDATE passes = passes + 1",
                      DB_ARGS(DB_INT(mysql_thread_id(db->mysql) % BARRIER_ROWS)));
}

static bool commit(db *db)
{
    if (db_command(db, "COMMIT"))
        return true;
    db_disconnect(db);
    return status_set(&db->status, CODE_UNAVAILABLE,
                      "the %s database did not confirm the commit, so the outcome is unknown",
                      db->source->schema->name);
}

static void roll_back(db *db)
{
    /* Always the whole transaction: a lock timeout has undone only its own statement. */
    if (db->failure == DB_FAILURE_LOST ||
        (!db->is_autocommit && mysql_query(db->mysql, "ROLLBACK") != 0))
        db_disconnect(db);
}

static bool run(db *db, bool is_transaction, db_work *work, void *context, int64_t deadline_ms)
{
    struct backoff pause = {RERUN_FIRST_MS, RERUN_CAP_MS};
    db->has_conflicted = false;
    deadline_ms = MIN(deadline_ms, clock_now_ms() + MAX_RERUN_MS);
    for (int runs = 1;; runs++) {
        arena_clear(&db->arena);
        bool is_fresh = !db->mysql;
        if (is_fresh && !reconnect(db))
            return false;
        db->failure = DB_FAILURE_OTHER;
        db->needs_barrier = is_transaction;
        if (set_autocommit(db, !is_transaction) && work(db, context) && pass_barrier(db))
            return !is_transaction || commit(db);
        roll_back(db);

        /* A connection that sat idle may have died long ago. A new one that fails means trouble. */
        if (db->failure == DB_FAILURE_OTHER || (db->failure == DB_FAILURE_LOST && is_fresh) ||
            runs == MAX_RUNS || clock_now_ms() >= deadline_ms)
            return false;
        db->has_conflicted |= db->failure == DB_FAILURE_CONFLICT;
        if (runs > 1)
            clock_sleep_ms(backoff_next_ms(&pause));
    }
}

bool db_read(db *db, db_work *work, void *context, int64_t deadline_ms)
{
    return run(db, false, work, context, deadline_ms);
}

bool db_transact(db *db, db_work *work, void *context, int64_t deadline_ms)
{
    return run(db, true, work, context, deadline_ms);
}

bool db_has_conflicted(const db *db)
{
    return db->has_conflicted;
}

bool db_conflict(db *db)
{
    return db_fail(db, ER_DUP_ENTRY, "");
}

void db_waive_durability(db *db)
{
    db->needs_barrier = false;
}

bool db_is_unreachable(const db *db)
{
    return db->failure == DB_FAILURE_UNREACHABLE;
}
