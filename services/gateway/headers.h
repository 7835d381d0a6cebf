#pragma once

/* The request headers that the gateway acts on. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <microhttpd.h>

/* What is absent is NULL or 0. */
struct headers {
    const char *authorization, *idempotency_key, *traceparent;
    uint64_t content_length;
};

/* Refuses a request whose end a proxy in front of us might have seen elsewhere. Texts belong to
 * `arena`. */
bool headers_read(struct arena *arena, struct MHD_Connection *connection, const char *version,
                  struct headers *headers, struct status *status);
/* The bearer token: empty without an Authorization header, and NULL with another scheme. */
const char *headers_token(const struct headers *headers);
