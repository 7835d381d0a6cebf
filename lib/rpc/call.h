#pragma once

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <protobuf-c/protobuf-c.h>

/* Whose token a call carries. The texts last as long as the process, and are empty if unknown. */
struct rpc_caller {
    const char *name, *role;
};

/* One request that a server is working on: the `closure_data` of its handler. It may pass from
 * thread to thread, and lives until `rpc_finish`, even if its caller has stopped waiting.
 *
 * Answering has two steps, so that a transaction can prepare its answers, be run again, and let
 * them go only once it has committed. */
struct rpc_call {
    /* The decoded request, in `arena`. */
    const void *request;
    struct arena arena;
    /* On the monotonic clock. */
    int64_t deadline_ms;
    /* The W3C trace context to pass on, or empty. */
    const char *traceparent;
    /* Of the request on the wire. */
    size_t size;
    struct rpc_caller caller;
    /* How many calls of its method were in flight when it came. */
    size_t crowd;
};

#define RPC_REPLY_TOO_LARGE "the reply would pass the limit of 4 MiB; ask for less at once"

/* For a call that will hold more than its request suggests: counts it as `memory` in all, or
 * refuses if the server has no room. */
bool rpc_reserve(struct rpc_call *call, size_t memory, struct status *status);

/* Each of these replaces the prepared answer, and copies what it is given. The first returns the
 * reply's size. */
size_t rpc_prepare_reply(struct rpc_call *call, const ProtobufCMessage *reply);
void rpc_prepare_error(struct rpc_call *call, const struct status *status);
void rpc_prepare_refusal(struct rpc_call *call, const struct status *status,
                         const ProtobufCMessage *details);

/* Sends the prepared answer and frees the call. */
void rpc_finish(struct rpc_call *call);
/* Prepares an error and finishes. */
void rpc_fail(struct rpc_call *call, const struct status *status);
