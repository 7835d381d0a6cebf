#pragma once

#include "lib/base/arena.h"

/* Makes anybody's text safe for one line of a terminal. Control characters, and those that reorder
 * text, become JSON's escapes; a byte that is not UTF-8 becomes \xNN. It may return `text`. */
const char *text_escape(struct arena *arena, const char *text);
/* The columns that escaped text takes on a terminal. */
size_t text_width(const char *text);

static inline const char *plural_ending(int64_t count)
{
    return count == 1 ? "" : "s";
}
