#pragma once

/* A client's side of bundles. */

#include "lib/rpc/pool.h"

/* Like `pool_send`, but the exchanges of one burst share messages. */
void bundler_send(pool *pool, struct exchange *exchange);
