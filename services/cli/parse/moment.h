#pragma once

/* Reads a point in time as Unix milliseconds. `name` is what an error calls the value. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <stdint.h>

/* ISO 8601, in the local zone unless it names one, or Unix milliseconds. An empty text gives 0,
 * which the services take as now. */
bool parse_moment(const char *name, const char *text, int64_t *time_ms, struct status *status);
/* The same, or a duration after `now_ms`. It may not be empty. */
bool parse_deadline(const char *name, const char *text, int64_t now_ms, int64_t *time_ms,
                    struct status *status);
/* In UTC and to the millisecond, so that `parse_moment` reads back the very same time. */
const char *moment_format(struct arena *arena, int64_t time_ms);
