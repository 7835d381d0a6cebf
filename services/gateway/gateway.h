#pragma once

/* The thread "http" runs libmicrohttpd, and owns every connection. A request that is suspended
 * passes through the backends' threads, and through "json" if it is large; see call.c. */

#include "lib/base/mailbox.h"
#include "lib/rpc/admission.h"
#include "lib/rpc/client.h"
#include "lib/runtime/keyring.h"
#include "services/gateway/routes.h"

#include <stdatomic.h>

/* One service's listings. The first in the queue is the one whose turn it is. */
struct listings {
    GQueue queue;
    /* When its call was sent, or 0 while it waits for `rest_until_ms`. */
    int64_t sent_ms, rest_until_ms;
    bool has_met_other_calls;
};

struct gateway {
    /* Settings. */
    const char *listen_url;
    struct tls_files tls;
    int64_t call_timeout_ms, request_timeout_ms;
    int64_t max_connections, max_calls, max_buffered_mib;

    /* Polls have connections of their own, so that they make no replica look busy to checkout, and
     * can be ended alone. */
    rpc_client *backends[BACKEND_COUNT], *feeds[BACKEND_COUNT];
    struct bytes openapi;
    /* NULL if it has no tokens. */
    keyring *keyring;

    /* For any thread. */
    struct mailbox large, answered;
    _Atomic size_t buffered_size;
    atomic_bool is_draining, has_drained;

    /* For "http" alone. */
    struct MHD_Daemon *daemon;
    GQueue connections;
    struct listings listings[BACKEND_COUNT];
    /* Of each route. */
    struct load loads[MAX_ROUTES];
    /* The requests whose refusals are kept back. */
    GQueue penalised;
    int64_t calls_in_flight, polls_in_flight, next_tick_ms;
    bool has_tls, has_progressed;
};

/* Serves until the process is told to end. Then it stops listening, ends the polls, gives the other
 * requests in hand some time, and stops the backends. */
bool gateway_serve(struct gateway *gateway, struct status *status);
