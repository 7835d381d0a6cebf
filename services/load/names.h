#pragma once

/* What a run calls its things. A clean-up knows them by these names, even those of an earlier
 * release, so they must not change. */

#include "lib/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A run's prefix is this, 7 letters or digits, and a dash. */
#define NAMES_START "load-"
enum { NAMES_PREFIX_SIZE = 13 };

/* After the prefix: how the ids of the changes begin that create its levels, and set its limit. */
#define NAMES_COUNT "count-"
#define NAMES_LIMIT "limit"

const char *names_new_prefix(struct arena *arena);
bool names_has_prefix(const char *text);
const char *names_order_id(struct arena *arena, const char *id_prefix, int64_t number);
bool names_is_order_id(const char *text, struct bytes id_prefix);
