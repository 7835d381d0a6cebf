#pragma once

/* One page of a feed, as JSON, and how much of it is delivered. Zeroed is empty. */

#include "lib/base/status.h"

#include <stdint.h>

struct backlog_event {
    const char *id, *json;
    int64_t at_ms;
};

struct backlog {
    struct arena arena;
    struct backlog_event *events;
    size_t count, delivered;
    /* After the last of them. */
    const char *cursor;
};

/* Reads the whole answer to a call of Events, so that fields which are newer than this program
 * pass through. `backlog` must be empty. */
bool backlog_read(struct backlog *backlog, struct bytes envelope, struct status *status);
void backlog_clear(struct backlog *backlog);

/* These describe a post of the next `count` events. The same events always get the same id. */
const char *backlog_post_id(struct arena *arena, const struct backlog *backlog, size_t count);
const char *backlog_post_body(struct arena *arena, const struct backlog *backlog, size_t count);
