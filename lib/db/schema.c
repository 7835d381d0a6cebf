#include "lib/db/schema.h"

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/ticker.h"
#include "lib/db/connection.h"
#include "lib/db/query.h"

enum { PROGRESS_MS = 2000 };

struct stored_version {
    int64_t version, oldest_supported;
};

static bool read_version(db *db, struct stored_version *stored)
{
    struct db_rows rows;
    *stored = (struct stored_version){0};
    if (!db_select(db, &rows,
                   "SELECT 1 FROM information_schema.tables"
                   " WHERE table_schema = DATABASE() AND table_name = 'schema_version'",
                   DB_NO_ARGS))
        return false;
    if (rows.count > 0 &&
        !db_select(db, &rows, "SELECT version, oldest_supported FROM schema_version WHERE name = ?",
                   DB_ARGS(DB_TEXT(db->source->schema->name))))
        return false;
    if (rows.count > 0)
        *stored = (struct stored_version){db_int(rows.rows[0][0]), db_int(rows.rows[0][1])};
    return true;
}

/* The lock lasts until the connection ends. It is the server's, so a replica on another node of a
 * cluster may migrate too: the cluster puts their steps in one order, and each may be repeated. */
static bool take_lock(db *db)
{
    struct db_rows rows;
    if (!db_select(db, &rows, "SELECT GET_LOCK(CONCAT('lockstock.', MD5(DATABASE())), 10)",
                   DB_NO_ARGS))
        return false;
    return db_int(rows.rows[0][0]) == 1 ||
           status_set(&db->status, CODE_UNAVAILABLE, "another replica is migrating the %s database",
                      db->source->schema->name);
}

/* How far a migration has come, for a thread that says so while a step runs. */
struct migrating {
    int64_t version, steps, started_ms;
    _Atomic int64_t step;
};

static void log_progress(const struct migrating *migrating)
{
    log_info("migrating", LOG_NUMBER("version", migrating->version),
             LOG_NUMBER("step", migrating->step), LOG_NUMBER("steps", migrating->steps),
             LOG_NUMBER("elapsed_ms", clock_now_ms() - migrating->started_ms));
}

static struct pause report_progress(void *context)
{
    const struct migrating *migrating = context;
    if (clock_now_ms() - migrating->started_ms >= PROGRESS_MS)
        log_progress(migrating);
    return pause_for(PROGRESS_MS);
}

static bool run_steps(db *db, const struct migration *migration, int64_t version)
{
    struct migrating migrating = {version, g_strv_length((char **)migration->steps),
                                  clock_now_ms()};
    ticker *reporter = ticker_start("migration", report_progress, &migrating);
    bool is_done = true;
    for (const char *const *step = migration->steps; is_done && *step; step++) {
        migrating.step++;
        log_progress(&migrating);
        is_done = db_command(db, *step);
    }
    is_done = is_done && (!migration->fill || migration->fill(db));
    ticker_free(reporter);
    return is_done;
}

/* Neither number ever falls, though a slower replica may still be at an earlier migration. */
static bool write_version(db *db, int64_t version, int oldest_supported)
{
    return db_execute(
        db,
        "INSERT INTO schema_version (name, version, oldest_supported) VALUES (?, ?, ?)"
        " ON DUPLICATE KEY UPDATE version = GREATEST(version, VALUE(version)),"
        " oldest_supported = GREATEST(oldest_supported, VALUE(oldest_supported))",
        DB_ARGS(DB_TEXT(db->source->schema->name), DB_INT(version), DB_INT(oldest_supported)));
}

/* Older programs are shut out first. The version rises last, so that the next start repeats a
 * migration that was killed halfway. */
static bool apply(db *db, const struct schema *schema, int64_t version)
{
    const struct migration *migration = &schema->migrations[version - 1];
    if (!write_version(db, version - 1, migration->oldest_supported) ||
        !run_steps(db, migration, version) ||
        !write_version(db, version, migration->oldest_supported))
        return false;
    log_info("database migrated", LOG_NUMBER("version", version));
    return true;
}

static bool migrate(db *db)
{
    const struct schema *schema = db->source->schema;
    struct stored_version stored;
    if (!db_connect(db) || !take_lock(db) ||
        !db_command(db, "CREATE TABLE IF NOT EXISTS schema_version (name VARBINARY(64) PRIMARY KEY,"
                        " version INT NOT NULL, oldest_supported INT NOT NULL) ENGINE=InnoDB") ||
        !read_version(db, &stored))
        return false;
    while (stored.version < schema->version)
        if (!apply(db, schema, ++stored.version))
            return false;
    return true;
}

static bool refuse_as_too_new(db *db, struct stored_version stored)
{
    const struct schema *schema = db->source->schema;
    status_set(&db->status, CODE_UNAVAILABLE,
               "the %s database has schema version %d, which is too new: it needs a program that "
               "knows version %d or later, and this one knows %d. Upgrade the program",
               schema->name, (int)stored.version, (int)stored.oldest_supported, schema->version);
    db->source->on_refusal(&db->status);
    return false;
}

bool schema_ensure(db *db)
{
    struct stored_version stored;
    if (!read_version(db, &stored))
        return false;
    if (stored.version < db->source->schema->version) {
        struct db *migrator = db_new(db->source, DB_FOR_MIGRATION);
        bool is_migrated = migrate(migrator);
        db->status = migrator->status;
        db_free(migrator);
        if (!is_migrated || !read_version(db, &stored))
            return false;
    }
    return stored.oldest_supported <= db->source->schema->version || refuse_as_too_new(db, stored);
}
