#pragma once

/* Calls for a long walk over a live system: a passing outage is waited out. */

#include "lib/rpc/client.h"

struct method {
    rpc_client *client;
    const char *name;
    int64_t timeout_ms;
};

extern const char CALLS_DAMAGED[];

/* Makes the calls, a few hundred at a time. A reply is in `arena`, and is NULL for NOT_FOUND and
 * CALLS_DAMAGED for DATA_LOSS. */
bool calls_make(struct arena *arena, struct method method, const ProtobufCMessage *const *requests,
                size_t count, const void **replies, struct status *status);
/* One call, for which those two are failures too. Returns the reply or NULL. */
const void *calls_make_one(struct arena *arena, struct method method,
                           const ProtobufCMessage *request, struct status *status);
