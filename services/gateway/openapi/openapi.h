#pragma once

#include "lib/base/arena.h"

/* The OpenAPI description of every route, as JSON that belongs to `arena`. */
struct bytes openapi_describe(struct arena *arena);
