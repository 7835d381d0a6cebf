#pragma once

/* Group commit. A desk is a lane whose threads each have a database connection. It runs a batch of
 * calls through one step, in one transaction, and answers them after the commit. The server's
 * admission limits bound its queue. */

#include "lib/batch/lane.h"
#include "lib/db/db.h"
#include "lib/outbox/relay.h"
#include "lib/rpc/call.h"

typedef struct desk desk;

/* A call at a desk. Whatever else its step needs is in a struct around it; see CONTAINER_OF. */
struct task {
    struct job job;
    struct rpc_call *call;
    /* A step sets this in place of an answer, if the call needs a row that is held. The task then
     * waits aside, and comes again in a later batch. */
    bool must_wait;
    /* The desk's own: when it first had to, or 0. */
    int64_t waits_since_ms;
};

struct batch {
    void *context;
    db *db;
    /* Those of `db`. */
    struct arena *arena;
    struct status *status;
    /* In order of arrival. */
    struct task **tasks;
    size_t count;
    /* Of the replies that are prepared so far. */
    size_t reply_size;
};

/* Prepares an answer for each task, and changes nothing else outside the database and the batch's
 * arena. After false, the desk answers with the batch's status; a failure that one task may have
 * caused it first narrows down by halving. */
typedef bool batch_work(struct batch *batch);

struct step {
    batch_work *run;
    /* Optional, and tried first. It may assume what is nearly always so, provided that a write
     * then meets a conflict if it was not. */
    batch_work *shortcut;
    /* Optional. Takes over the tasks after a success, which the desk would otherwise answer. What
     * the step has read is still in the arena. */
    void (*then)(struct batch *batch);
    /* Each call is a batch by itself. */
    bool is_alone;
    /* Its caller has other work to do, so a call does not wait long for a row. */
    bool is_impatient;
    /* Its calls go on to other desks and services, which a batch must leave some work for. */
    bool has_later_stages;
    /* Its thread rests for as long as it has worked, to leave the database to checkout. */
    bool is_heavy;
};

struct desk_config {
    const char *name;
    int threads;
    /* How many orders, or other keys, fill a batch. */
    size_t max_units;
    void *context;
    struct db_source *database;
    /* Set for a desk whose steps are transactions, which may write to the outbox. */
    relay *relay;
    /* How many units may go on waiting for rows that stay held. */
    size_t max_waiting_units;
};

desk *desk_open(const struct desk_config *config);
/* Takes over a call that is about so many orders, or other keys. */
void desk_take_call(desk *desk, const struct step *step, struct rpc_call *call, size_t units);
/* The same for a task of the caller's, whose `call` is set. */
void desk_take_task(desk *desk, const struct step *step, struct task *task, size_t units);
/* For a handler: `desk_take_call` if the request is valid, and otherwise answers with `fault`. */
void desk_take_if(bool is_valid, const struct status *fault, desk *desk, const struct step *step,
                  struct rpc_call *call, size_t units);
lane *desk_lane(desk *desk);
/* Ends the batches in progress. Other calls fail as retryable, now and from now on. */
void desk_stop(desk *desk);
void desk_free(desk *desk);

static inline const void *batch_request(const struct batch *batch, size_t index)
{
    return batch->tasks[index]->call->request;
}

/* Fails once the replies pass the size of a message, since all are held until the commit. */
bool batch_reply(struct batch *batch, size_t index, const ProtobufCMessage *reply);
bool batch_reply_to_all(struct batch *batch, const ProtobufCMessage *reply);
