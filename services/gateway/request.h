#pragma once

/* One request, from its first line to its reply: read it, call a service, answer. */

#include "services/gateway/connection.h"

/* `target` is the request line's, undecoded. */
void request_begin(struct connection *connection, const char *target);
/* libmicrohttpd's handler: called for the headers, for each piece of the body, at the body's end,
 * and once more after a suspension. False closes the connection. */
bool request_advance(struct connection *connection, const char *verb, const char *version,
                     struct bytes piece);
/* Goes on with a connection that was posted to the gateway's `answered`. */
void request_resume(struct connection *connection);
/* Frees the request in hand, if there is one. */
void request_end(struct connection *connection);
