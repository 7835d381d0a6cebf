/* The transaction runner: connects, runs a work, commits, and decides what is worth another run. */

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/db/connection.h"
#include "lib/db/galera.h"
#include "lib/db/query.h"
#include "lib/db/schema.h"

enum {
    MAX_RUNS = 20,
    /* The second run knows which rows are held. One that stays busy beyond that is waited for
     * elsewhere, with no thread. */
    MAX_BUSY_RUNS = 3,
    MAX_RERUN_MS = 6000,
    RERUN_FIRST_MS = 1,
    RERUN_CAP_MS = 50,
    /* How often a server that is unfit gets a connection, from all threads together. */
    RETRY_UNFIT_MS = 500,
};

static bool reconnect(db *db)
{
    clock_sleep_ms(db->next_connect_ms - clock_now_ms());
    bool is_ready = db_connect(db) && schema_ensure(db);
    /* Also after a success, since a server may take every connection and fail every statement. */
    db->next_connect_ms = clock_now_ms() + backoff_next_ms(&db->backoff);
    if (atomic_exchange(&db->source->is_ready, is_ready) != is_ready && is_ready)
        log_info("database ready");
    if (is_ready)
        return true;
    db_disconnect(db);
    db->failure = DB_FAILURE_UNREACHABLE;
    db->status.code = CODE_UNAVAILABLE;
    return false;
}

/* The connection goes, because the next one may lead to a new primary. */
static bool heed_unfitness(db *db)
{
    const char *unfitness = db->source->unfitness;
    if (!unfitness)
        return true;
    db_disconnect(db);
    if (clock_now_ms() < db->source->retry_at_ms)
        return db_fail_as_unfit(db, unfitness);
    db->source->retry_at_ms = clock_now_ms() + RETRY_UNFIT_MS;
    return true;
}

bool db_set_autocommit(db *db, bool is_on)
{
    if (db->is_autocommit != is_on &&
        !db_command(db, is_on ? "SET autocommit = 1" : "SET autocommit = 0"))
        return false;
    db->is_autocommit = is_on;
    return true;
}

static bool begin(db *db, bool is_transaction)
{
    db->failure = DB_FAILURE_OTHER;
    if (is_transaction && !galera_take_turn(db))
        return false;
    db->has_written = db->is_durability_waived = false;
    return db_set_autocommit(db, !is_transaction);
}

/* InnoDB shows a commit to others before its log reaches the disk. A transaction that only read it
 * could answer "already done", and a crash then undo it. One write puts our commit behind theirs
 * in the log, and ours is confirmed only when that is on the disk. */
bool db_pass_barrier(db *db)
{
    return db_execute(db,
                      "INSERT INTO barrier (id, passes) VALUES (?, 1)"
                      " ON DUPLICATE KEY UPDATE passes = passes + 1",
                      DB_ARGS(DB_INT(random_below(DB_BARRIER_ROWS))));
}

static bool seal(db *db)
{
    if (db->is_durability_waived && !db->has_written)
        return true;
    return db->is_on_galera ? galera_prove_turn(db) : db->has_written || db_pass_barrier(db);
}

static bool commit(db *db)
{
    if (db_command(db, "COMMIT"))
        return true;
    /* Galera finds a conflict only now. Another run is as safe as a caller's own retry. */
    if (db->has_deferred_failed || db->failure == DB_FAILURE_CONFLICT)
        return false;
    db->failure = DB_FAILURE_UNCONFIRMED;
    return status_set(&db->status, CODE_UNAVAILABLE,
                      "the %s database did not confirm the commit, so the outcome is unknown",
                      db->source->schema->name);
}

/* Always the whole transaction: a lock timeout has undone only its own statement. */
static void roll_back(db *db)
{
    db_drop_deferred(db);
    if (db->failure == DB_FAILURE_LOST || db->failure == DB_FAILURE_UNREACHABLE ||
        db->failure == DB_FAILURE_UNCONFIRMED) {
        db_disconnect(db);
        return;
    }
    enum db_failure failure = db->failure;
    struct status cause = db->status;
    if (!db->is_autocommit && !db_command(db, "ROLLBACK"))
        db_disconnect(db);
    db->failure = failure;
    db->status = cause;
}

static bool is_worth_another_run(enum db_failure failure, int runs, bool was_new_connection)
{
    /* A connection that sat idle may have died long ago. A new one that fails means trouble. */
    if (failure == DB_FAILURE_LOST)
        return !was_new_connection && runs < MAX_RUNS;
    if (failure == DB_FAILURE_BUSY)
        return runs < MAX_BUSY_RUNS;
    return failure == DB_FAILURE_CONFLICT && runs < MAX_RUNS;
}

static bool run(db *db, bool is_transaction, db_work *shortcut, db_work *work, void *context,
                int64_t deadline_ms)
{
    struct backoff pause = {RERUN_FIRST_MS, RERUN_CAP_MS};
    deadline_ms = MIN(deadline_ms, clock_now_ms() + MAX_RERUN_MS);
    for (int runs = 1;; runs++) {
        arena_clear(&db->arena);
        if (!heed_unfitness(db))
            return false;
        galera_follow_writer(db);
        bool is_new_connection = !db->mysql;
        if (is_new_connection && !reconnect(db))
            return false;
        if (begin(db, is_transaction) && (runs == 1 ? shortcut : work)(db, context) &&
            (!is_transaction || (seal(db) && commit(db)))) {
            backoff_reset(&db->backoff);
            return true;
        }
        roll_back(db);
        if (!is_worth_another_run(db->failure, runs, is_new_connection) ||
            clock_now_ms() >= deadline_ms)
            return false;
        if (runs > 1)
            clock_sleep_ms(backoff_next_ms(&pause));
    }
}

bool db_read(db *db, db_work *work, void *context, int64_t deadline_ms)
{
    return run(db, false, work, work, context, deadline_ms);
}

bool db_transact(db *db, db_work *work, void *context, int64_t deadline_ms)
{
    return run(db, true, work, work, context, deadline_ms);
}

bool db_transact_with_shortcut(db *db, db_work *shortcut, db_work *work, void *context,
                               int64_t deadline_ms)
{
    return run(db, true, shortcut, work, context, deadline_ms);
}

void db_waive_durability(db *db)
{
    db->is_durability_waived = true;
}

bool db_release_rows(db *db)
{
    g_assert(!db->has_written);
    return db_command(db, "ROLLBACK");
}

bool db_is_unreachable(const db *db)
{
    return db->failure == DB_FAILURE_UNREACHABLE;
}

bool db_is_busy(const db *db)
{
    return db->failure == DB_FAILURE_BUSY;
}

bool db_may_pass_with_fewer(const db *db)
{
    return db_is_busy(db) || status_may_pass_with_fewer(&db->status);
}
