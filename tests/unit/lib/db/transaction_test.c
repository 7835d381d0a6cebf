#include "lib/db/db.h"

#include "lib/base/clock.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/fake_db.h"

#include <errmsg.h>
#include <mysqld_error.h>

SUITE(transaction);

static bool update(db *db, G_GNUC_UNUSED void *context)
{
    return db_execute(db, "UPDATE", DB_ARGS(DB_INT(1)));
}

static bool only_read(db *db, G_GNUC_UNUSED void *context)
{
    return db_execute(db, "SELECT", DB_NO_ARGS);
}

static bool promise_nothing(db *db, void *context)
{
    db_waive_durability(db);
    return only_read(db, context);
}

static bool assume_too_much(db *db, void *context)
{
    return only_read(db, context) && db_conflict(db);
}

static void start_connected(void)
{
    fake_db_reset(0);
    cr_assert(db_read(fake.db, only_read, NULL, INT64_MAX));
    fake.log = "";
}

Test(transaction, runs_again_only_what_is_certainly_undone)
{
    static const struct {
        const char *name, *failing;
        unsigned error;
        int failures;
        enum code code;
        const char *log;
    } rows[] = {
        {"a deadlock", "UPDATE", ER_LOCK_DEADLOCK, 1, CODE_OK, "UPDATE ROLLBACK UPDATE COMMIT"},
        {"a connection that died while idle", "UPDATE", CR_SERVER_LOST, 1, CODE_OK,
         "UPDATE connect UPDATE COMMIT"},
        {"a new connection that dies too", "UPDATE", CR_SERVER_LOST, 2, CODE_UNAVAILABLE,
         "UPDATE connect UPDATE"},
        {"a row that stays busy", "UPDATE", ER_LOCK_WAIT_TIMEOUT, 9, CODE_UNAVAILABLE,
         "UPDATE ROLLBACK UPDATE ROLLBACK UPDATE ROLLBACK"},
        {"bad data", "UPDATE", ER_DATA_TOO_LONG, 1, CODE_INTERNAL, "UPDATE ROLLBACK"},
        {"a conflict that Galera finds at the commit", "COMMIT", ER_LOCK_DEADLOCK, 1, CODE_OK,
         "UPDATE COMMIT ROLLBACK UPDATE COMMIT"},
        {"a commit that Galera could not finish", "COMMIT", ER_ERROR_DURING_COMMIT, 1,
         CODE_UNAVAILABLE, "UPDATE COMMIT"},
        {"a commit with no answer", "COMMIT", CR_SERVER_LOST, 1, CODE_UNAVAILABLE, "UPDATE COMMIT"},
    };
    EACH (row, rows) {
        start_connected();
        fake.failing = row->failing;
        fake.error = row->error;
        fake.failures = row->failures;
        bool is_done = db_transact(fake.db, update, NULL, INT64_MAX);
        expect_number(row->name, is_done ? CODE_OK : db_status(fake.db)->code, row->code);
        expect_number(row->name, db_is_busy(fake.db), row->error == ER_LOCK_WAIT_TIMEOUT);
        expect_text(row->name, fake.log, row->log);
    }
}

Test(transaction, makes_what_it_has_only_read_durable)
{
    start_connected();
    cr_expect(db_transact(fake.db, only_read, NULL, INT64_MAX));
    expect_text("a promise", fake.log, "SELECT INSERT COMMIT");
    start_connected();
    cr_expect(db_transact(fake.db, promise_nothing, NULL, INT64_MAX));
    expect_text("none", fake.log, "SELECT COMMIT");
}

Test(transaction, tries_a_shortcut_once)
{
    start_connected();
    cr_expect(db_transact_with_shortcut(fake.db, assume_too_much, update, NULL, INT64_MAX));
    expect_text("statements", fake.log, "SELECT ROLLBACK UPDATE COMMIT");
}

Test(transaction, does_not_run_again_after_its_deadline)
{
    start_connected();
    cr_expect(!db_transact(fake.db, assume_too_much, NULL, clock_now_ms()));
    expect_text("statements", fake.log, "SELECT ROLLBACK");
}

Test(transaction, leaves_an_unfit_server_alone_until_it_is_due_again)
{
    start_connected();
    fake.source.unfitness = "read_only";
    fake.source.retry_at_ms = INT64_MAX;
    cr_expect(!db_transact(fake.db, update, NULL, INT64_MAX) && db_is_unreachable(fake.db));
    cr_expect(strstr(db_status(fake.db)->message, "read_only"));
    expect_text("statements", fake.log, "");
    fake.source.retry_at_ms = 0;
    cr_expect(db_transact(fake.db, update, NULL, INT64_MAX));
    expect_text("when due", fake.log, "connect UPDATE COMMIT");
}
