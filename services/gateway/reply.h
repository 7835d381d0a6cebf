#pragma once

/* An HTTP response, as a value. */

#include "lib/rpc/client.h"
#include "services/gateway/target.h"

#include <microhttpd.h>

#define CONTENT_TYPE_JSON "application/json"
#define REASON_LONG_TARGET "URL_TOO_LONG"
#define REASON_SLOW_REQUEST "SLOW_REQUEST"
#define REASON_WRONG_VERB "METHOD_NOT_ALLOWED"

struct reply {
    unsigned http_status;
    const char *content_type;
    struct bytes body;
    /* Optional, for the headers Allow and Retry-After. */
    const char *allowed, *retry_after;
};

/* The gateway's own refusal, in the shape of an RPC error. Its body belongs to `arena`. */
struct reply reply_from_status(struct arena *arena, const struct status *status);
/* The answer to a finished `rpc_client_send`. */
struct reply reply_from_call(struct arena *arena, const struct rpc_outcall *call);
/* For its Retry-After, unless that is 0. */
void reply_set_pause(struct arena *arena, struct reply *reply, int64_t pause_ms);
/* False if the path names no page. Borrows `openapi`. */
bool reply_from_page(const struct target *target, struct bytes openapi, struct reply *reply);

/* Borrows the body until the request is complete. `is_last` closes the connection after it. */
bool reply_queue(const struct reply *reply, struct MHD_Connection *connection, bool is_last);
/* Adds it to the metric of requests. `route` is NULL for a request that matched none. */
void reply_count(const struct reply *reply, const char *route);
