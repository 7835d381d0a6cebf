#pragma once

/* What the gateway serves by itself, to anyone: the console and the OpenAPI description. */

#include "services/gateway/reply.h"
#include "services/gateway/target.h"

/* False if the path names no page. Borrows `openapi`. */
bool pages_find(const struct target *target, struct bytes openapi, struct reply *reply);
