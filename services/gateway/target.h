#pragma once

/* A request's path and query. Both are split first and percent-decoded after, so that a value may
 * hold any separator. Every text is UTF-8 with no NUL. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

/* Both lists end with NULL. */
struct target {
    /* "/" has one empty segment. */
    char **segments;
    /* Each name, and then its value. */
    char **parameters;
};

/* `raw` is as it stood in the request line. The result belongs to `arena`. */
bool target_parse(struct arena *arena, const char *raw, struct target *target,
                  struct status *status);
/* Its first value, or an empty text. */
const char *target_parameter(const struct target *target, const char *name);
