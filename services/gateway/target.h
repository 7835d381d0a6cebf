#pragma once

/* A request's path and query. Both are split first and percent-decoded after, so that a value may
 * hold any separator. Every text is UTF-8 with no NUL. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

struct parameter {
    const char *name, *value;
};

struct target {
    /* "/" has one empty segment. */
    size_t segment_count;
    const char **segments;
    size_t parameter_count;
    struct parameter *parameters;
};

/* `raw` is as it stood in the request line. The result belongs to `arena`. */
bool target_parse(struct arena *arena, const char *raw, struct target *target,
                  struct status *status);
