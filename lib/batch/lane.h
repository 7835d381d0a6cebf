#pragma once

/* Group commit. A lane is a queue of calls and a few threads, each with a database connection. A
 * free thread takes all that waits as one batch, so a lone call waits for nobody and batches grow
 * with the load. The server's admission limits bound the queue. */

#include "lib/db/db.h"
#include "lib/outbox/relay.h"
#include "lib/rpc/call.h"

typedef struct lane lane;

struct batch {
    void *context;
    db *db;
    /* Those of `db`. */
    struct arena *arena;
    struct status *status;
    /* In order of arrival. */
    struct rpc_call **calls;
    size_t count;
    /* The latest of the calls' deadlines. */
    int64_t deadline_ms;
};

/* Prepares an answer for each call; the lane sends them, after the commit if there is one. A step
 * may be run again, and a failure that one call may have caused is retried with fewer. A step that
 * cannot fail any more may keep a call for itself, by setting its place to NULL; that call
 * must then be refused or go to another lane. */
typedef bool batch_step(struct batch *batch);

struct lane_config {
    const char *name;
    int threads;
    /* A batch is closed when its calls' units reach this. */
    size_t max_units;
    struct db_source *database;
    /* Set for a lane whose steps are transactions, which may write to the outbox. */
    relay *relay;
    void *context;
};

/* As a call's units: it is a batch by itself. */
enum { LANE_ALONE = 1 << 30 };

lane *lane_start(const struct lane_config *config);
/* Takes over the call. It shares a batch only with calls for the same step. */
void lane_submit(lane *lane, struct rpc_call *call, batch_step *step, size_t units);
/* Ends the batches in progress. Other calls fail as retryable, now and from now on. Accepts NULL.
 */
void lane_stop(lane *lane);
/* Stops and frees. Accepts NULL. */
void lane_free(lane *lane);

/* An `rpc_server_config.check_readiness` whose context is a lane: can it reach its database? */
void lane_check_readiness(void *lane, struct rpc_call *call);
