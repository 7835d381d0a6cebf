#pragma once

/* The thread that runs libmicrohttpd, and the connections with it. */

#include "services/gateway/gateway.h"

typedef struct http_server http_server;

/* Borrows `gateway`, whose limits, backends and description are set. NULL means failure. */
http_server *http_server_start(const char *url, const struct tls_files *tls,
                               struct gateway *gateway, struct status *status);
/* Stops listening, gives the requests in hand some time, and stops the backends. Accepts NULL. */
void http_server_free(http_server *server);
