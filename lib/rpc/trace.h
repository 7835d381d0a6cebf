#pragma once

#include "lib/base/arena.h"

/* Copies a W3C `traceparent`. One that is malformed is ignored, as the standard asks, and gives an
 * empty text. */
const char *trace_accept(struct arena *arena, struct bytes traceparent);
/* The trace id in what `trace_accept` gave, or an empty text. */
const char *trace_id(struct arena *arena, const char *traceparent);

/* A batch call can belong to one trace only, so it lists those of its items beside that: a
 * traceparent or nothing for each, with a comma after it. This takes the next, as `trace_accept`
 * would give it. */
const char *trace_next_item(struct arena *arena, struct bytes *item_traces);
