#pragma once

/* An HTTP response, as a value. */

#include "lib/rpc/client.h"

#include <microhttpd.h>

#define CONTENT_TYPE_JSON "application/json"

struct reply {
    unsigned http_status;
    const char *content_type;
    struct bytes body;
    /* The Allow header, or NULL. */
    const char *allowed;
    /* Optional, for the Retry-After header. */
    const char *retry_after;
};

/* In the shape of an RPC error. Its body belongs to `arena`. */
struct reply reply_from_status(struct arena *arena, const struct status *status);
/* The same, where HTTP has a more exact status than the code's. */
struct reply reply_with_http_status(struct arena *arena, unsigned http_status,
                                    const struct status *status);
/* The answer to a finished `rpc_client_send`. */
struct reply reply_from_call(struct arena *arena, const struct rpc_outcall *call);

/* Borrows the body until the request is complete. `is_last` closes the connection after it. */
bool reply_queue(const struct reply *reply, struct MHD_Connection *connection, bool is_last);
/* The bytes of a connection's last response, for when libmicrohttpd cannot send one. */
struct bytes reply_format(struct arena *arena, const struct reply *reply);
/* Adds it to the metric of requests. `route` is NULL for a request that matched none. */
void reply_count(const struct reply *reply, const char *route);
