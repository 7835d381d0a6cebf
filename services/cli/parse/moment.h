#pragma once

/* Reads a point in time as Unix milliseconds. `name` is what an error calls the value. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <stdint.h>

/* ISO 8601, in the local zone unless it names one, or Unix milliseconds. "now" or an empty
 * text gives 0, which the services take as now. */
bool parse_moment(const char *name, const char *text, int64_t *time_ms, struct status *status);
/* A time to the second in a file, as it was written or as a spreadsheet has respelt it. Unless it
 * names its zone, it is local or in UTC. */
bool parse_cell_moment(const char *text, bool is_utc, int64_t *time_ms, struct status *status);
/* A time as for `parse_moment`, or a duration after `now_ms`. It may not be empty. */
bool parse_deadline(const char *name, const char *text, int64_t now_ms, int64_t *time_ms,
                    struct status *status);
/* One end of a range: a time as for `parse_moment`, or a day, which means its start. */
bool parse_bound(const char *name, const char *text, int64_t *time_ms, struct status *status);
/* In UTC and to the millisecond, so that `parse_moment` reads back the very same time. */
const char *moment_format(struct arena *arena, int64_t time_ms);
/* For people, to the second. It reads back too. */
const char *moment_format_local(struct arena *arena, int64_t time_ms);
