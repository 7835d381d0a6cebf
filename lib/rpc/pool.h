#pragma once

/* The connections to every replica of one service. It follows the replicas' addresses as they
 * change, and gives each exchange to the least busy one that answers. */

#include "lib/base/tls.h"
#include "lib/rpc/endpoint.h"

typedef struct pool pool;

/* `urls` is a list with commas. `may_probe` lets it ask a silent replica whether it is alive. */
pool *pool_open(const char *urls, const struct tls_files *tls, bool may_probe,
                struct status *status);
/* Waits a moment for a connection if there is none. It calls `done` itself once it has stopped. */
void pool_send(pool *pool, struct exchange *exchange);
/* Fails every exchange, now and from now on. May be repeated. */
void pool_stop(pool *pool);
void pool_free(pool *pool);
