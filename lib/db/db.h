#pragma once

/* One MariaDB connection, for one thread at a time. It connects when it is needed, and again after
 * any loss. Statements run only inside `db_read` or `db_transact`; one that fails returns false and
 * leaves its cause in `db_status`. */

#include "lib/base/tls.h"
#include "lib/base/url.h"

#include <stdatomic.h>
#include <stdint.h>

typedef struct db db;

/* A database, shared by all connections to it. */
struct db_source {
    struct url url;
    struct tls_files tls;
    /* Checked, and brought up to date, by each new connection. */
    const struct schema *schema;
    /* Called if the database is too new for this program. */
    void (*on_refusal)(const struct status *cause);
    atomic_bool is_ready;
};

bool db_parse_url(struct arena *arena, const char *text, struct url *url, struct status *status);
/* Borrows `source`. */
db *db_new(struct db_source *source);
/* Accepts NULL. */
void db_free(db *db);

/* May be run several times, so it must change nothing outside the database and `db_arena`. */
typedef bool db_work(db *db, void *context);

/* Runs statements that only read, each seeing what is committed. */
bool db_read(db *db, db_work *work, void *context, int64_t deadline_ms);
/* Runs one READ COMMITTED transaction, again after a deadlock or a conflict. True means that the
 * commit is confirmed, and that all which the work has read is durable too. After false, with
 * UNAVAILABLE, it may have committed or not. */
bool db_transact(db *db, db_work *work, void *context, int64_t deadline_ms);

/* For the work: */

/* Holds the rows that are read. It is cleared before each run of a work. */
struct arena *db_arena(db *db);
/* Why the latest work failed. A work may set a cause of its own here. */
struct status *db_status(db *db);
/* Whether an earlier run of this work met a key or a row that another transaction had taken. */
bool db_has_conflicted(const db *db);
/* Fails the work, so that it runs again. For a compare-and-set that lost. */
bool db_conflict(db *db);
/* Says that no promise rests on what this transaction has read; see `db_transact`. */
void db_waive_durability(db *db);

/* Whether the latest work failed because no connection could be made. */
bool db_is_unreachable(const db *db);
