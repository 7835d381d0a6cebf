#pragma once

/* Whole numbers as spreadsheets write them, in a locale that nobody has told us. */

#include "lib/base/status.h"

#include <stdint.h>

/* Reads a cell such as "12", "-3", "12.0" or "12,00". `name` is what an error calls it. */
bool number_read(const char *name, const char *cell, int64_t *value, struct status *status);
/* Whether these could be the two sides of a thousands separator, as "1" and "200" are. */
bool number_could_be_grouped(struct bytes before, const char *after);
