#pragma once

/* Gathers a method's request from the path, the query, the Idempotency-Key and the body. Whether
 * the body's fields are right is for the service to say. */

#include "services/gateway/routes.h"

/* `key` may be NULL. `packed` is msgpack, and belongs to `arena`. */
bool binding_pack(struct arena *arena, const struct route_match *match, const struct target *target,
                  const char *key, struct bytes body, struct bytes *packed, struct status *status);
