#pragma once

/* Sends more levels than one call should take, and says how to go on if that stops halfway. */

#include "proto/contract/limits.h"
#include "services/cli/request.h"
#include "services/cli/stock/bulk/rerun.h"

enum {
    /* Orders for a chunk's SKUs wait while it is stored, so it is well below the limit. A run can
     * only be finished with the size that it began with. */
    CHUNK_SIZE = 1000,
    /* How often a call is sent again while its outcome is unknown. */
    CHUNK_RETRIES = 2,
};

/* Its size leaves room for a dash and the number of a chunk. */
/* clang-format off */
#define CHUNKS_ID_FIELD {"--change-id", "change_id", FIELD_ID, "ID", \
    "skip what a run with this id has stored", .most = LIMIT_ID_SIZE - 8}
/* clang-format on */

struct chunks {
    const char *change_id;
    /* All the levels; those that are confirmed; and the next, which were sent but not answered. */
    json_int_t total, done, in_doubt;
};

/* Sends some levels from `done` on, and adds them to that or to `in_doubt`. `number` is from 1. */
typedef bool chunk_sender(struct cli *cli, void *context, size_t number);

/* SIGINT or SIGTERM ends it between two chunks, with CANCELLED. */
bool chunks_send(struct cli *cli, const struct chunks *chunks, chunk_sender *send, void *context);
/* Adds how far it got, and the command that finishes it, to the failure in `cli`. That command also
 * gets `flag`, if it has a name. `other_content` is what else its id may have been used for. */
void chunks_explain_stop(struct cli *cli, const struct chunks *chunks, struct rerun_flag flag,
                         const char *other_content);
