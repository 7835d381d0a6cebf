#pragma once

/* What all connections share. One thread runs them all; others touch only `answered` and its size.
 */

#include "lib/base/mailbox.h"
#include "lib/rpc/client.h"
#include "services/gateway/linger.h"
#include "services/gateway/routes.h"

struct gateway_limits {
    int64_t call_timeout_ms, request_timeout_ms;
    int64_t max_connections, max_calls, max_buffered_mib;
};

struct gateway {
    struct gateway_limits limits;
    /* The only tokens to pass on, with commas; or NULL for any. */
    const char *tokens;
    rpc_client *backends[BACKEND_COUNT];
    struct bytes openapi;

    GQueue connections;
    /* Connections whose call has ended. */
    struct mailbox answered;
    /* The size of their replies. */
    _Atomic size_t answered_size;
    struct lingering linger;
    int64_t calls_in_flight;
    size_t buffered_size;
    bool has_tls, is_draining;
    /* Rises whenever a request moves on. */
    uint64_t progress;
};
