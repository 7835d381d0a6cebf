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
    /* Compared, and brought up to date, by each new connection. */
    const struct schema *schema;
    /* Called if the database is too new for this program. */
    void (*on_refusal)(const struct status *cause);

    /* The rest is for the files of this folder. */
    atomic_bool is_ready;
    /* Why the server cannot keep the guarantees, or NULL; and when to look at it again. */
    const char *_Atomic unfitness;
    _Atomic int64_t retry_at_ms;
    struct db_held *held;
    _Atomic int64_t cluster_size;
    /* Until then another Galera node may be writing too. Each new value ends all connections. */
    _Atomic int64_t contested_until_ms;
};

/* The running nodes of a Galera cluster, and how many of them may fail at once. */
struct db_cluster {
    int64_t nodes, spare_nodes;
};

enum db_purpose {
    /* Others wait for it, so it waits for no row, except briefly in `db_lock_keys`. */
    DB_FOR_CALLS,
    DB_FOR_BACKGROUND,
    /* No statement is cut short, since changing a big table takes long. */
    DB_FOR_MIGRATION,
};

bool db_parse_url(struct arena *arena, const char *text, struct url *url, struct status *status);
/* Borrows `source`. */
db *db_new(struct db_source *source, enum db_purpose purpose);
/* Accepts NULL. */
void db_free(db *db);

/* May be run several times, so it must change nothing outside the database and `db_arena`. */
typedef bool db_work(db *db, void *context);

/* Runs statements outside any transaction: each sees what is committed, and commits by itself. */
bool db_read(db *db, db_work *work, void *context, int64_t deadline_ms);
/* Runs one READ COMMITTED transaction, again after a deadlock or a conflict. True means that the
 * commit is confirmed, and that all which the work has read is durable too. After false, with
 * UNAVAILABLE, it may have committed or not. */
bool db_transact(db *db, db_work *work, void *context, int64_t deadline_ms);
/* The same, but the first run is given to `shortcut`, which may rely on a conflict to notice that
 * it has assumed too much. */
bool db_transact_with_shortcut(db *db, db_work *shortcut, db_work *work, void *context,
                               int64_t deadline_ms);

/* For the work: */

/* Holds the rows that are read. It is cleared before each run of a work. */
struct arena *db_arena(db *db);
/* Why the latest work failed. A work may set a cause of its own here. */
struct status *db_status(db *db);
/* Fails the work, so that it runs again. For a compare-and-set that lost. */
bool db_conflict(db *db);
/* Fails the work because a row that it needs is held. */
bool db_fail_as_busy(db *db);
/* Says that no promise rests on what this transaction has read, so that if it writes nothing, its
 * commit need not wait for the disk. */
void db_waive_durability(db *db);
/* Gives up the locks of a transaction that has written nothing yet, and goes on. */
bool db_release_rows(db *db);

/* As the latest probe found it. All zero for a single server. */
struct db_cluster db_cluster(const db *db);
/* Whether the latest work failed because no fit connection could be made. */
bool db_is_unreachable(const db *db);
/* Whether it failed because another transaction holds a row. It has then changed nothing. */
bool db_is_busy(const db *db);
/* Whether one of the things that it worked on, or their size together, may be the cause. */
bool db_may_pass_with_fewer(const db *db);
