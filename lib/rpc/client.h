#pragma once

/* Calls one service through its generated stubs. Any number of threads may share a client.
 *
 *     struct rpc_outcall call = {.arena = &arena, .deadline_ms = clock_now_ms() + 2000};
 *     ls__order_service__get(rpc_client_stub(orders), &request, NULL, &call);
 *     const Ls__Order *order = call.reply;      (NULL if call.status says why)
 *
 * With no closure the stub blocks. With one it returns at once, and the closure later gets the
 * reply or NULL, and the call. A closure must not block; it may run on any thread, and before the
 * stub returns. Nothing is ever sent twice: after a retryable code, that is up to the caller.
 *
 * Calls with a closure share messages if they are made in one burst (burst.h). Closures run in one,
 * so the calls that they make do too. */

#include "lib/base/arena.h"
#include "lib/base/burst.h"
#include "lib/base/status.h"
#include "lib/base/tls.h"

#include <protobuf-c/protobuf-c.h>

typedef struct rpc_client rpc_client;

struct rpc_client_config {
    const ProtobufCServiceDescriptor *service;
    /* One or more of tcp://host:port and tls+tcp://host:port, with commas. */
    const char *urls;
    /* Optional. The first of the list is sent. */
    const char *tokens;
    /* A server that is not ours gets no health probes and no bundles, since it may not expect them.
     */
    bool is_foreign;
    /* For tls+tcp://. The host of each URL must be a name in its certificate. */
    struct tls_files tls;
};

/* One outgoing call: a stub's `closure_data`. It and its arena are in use until it is done. */
struct rpc_outcall {
    /* The caller sets these. The last three are optional. */
    struct arena *arena;
    int64_t deadline_ms;
    /* Sent in place of the client's own. */
    const char *token;
    const char *traceparent;
    void *context;

    /* The client sets these. */
    struct status status;
    /* The decoded reply, or NULL. */
    const void *reply;
    /* The server's whole answer, after an error or `rpc_client_send`. Empty if none came. */
    struct bytes envelope;
};

/* Connects in the background, and again whenever it must. Fails only on a bad URL or file. */
rpc_client *rpc_client_open(const struct rpc_client_config *config, struct status *status);
ProtobufCService *rpc_client_stub(rpc_client *client);
/* Calls any method with a body that is already packed. Read the answer from `call->envelope`. */
void rpc_client_send(rpc_client *client, const char *method, struct bytes body,
                     ProtobufCClosure done, struct rpc_outcall *call);
/* Fails every call, now and from now on, and waits for their closures. Accepts NULL. */
void rpc_client_stop(rpc_client *client);
/* Stops and frees. Accepts NULL. */
void rpc_client_free(rpc_client *client);

/* Decodes the `details` of a failed call into its arena. NULL if they are not of this type. */
const void *rpc_outcall_details(const struct rpc_outcall *call,
                                const ProtobufCMessageDescriptor *type);
/* How long an overloaded server has asked the caller to stay away, or 0. */
int64_t rpc_outcall_retry_after_ms(const struct rpc_outcall *call);
