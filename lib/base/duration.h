#pragma once

#include "lib/base/arena.h"
#include "lib/base/status.h"

#include <stdint.h>

/* Reads a whole number and a unit: ms, s, m, h or d. */
bool duration_parse(const char *text, int64_t *duration_ms, struct status *status);
/* Writes a duration in the largest unit that divides it. */
const char *duration_format(struct arena *arena, int64_t duration_ms);
