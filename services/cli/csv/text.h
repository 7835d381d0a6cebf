#pragma once

#include "lib/base/arena.h"
#include "lib/base/status.h"

/* Reads a whole file, or the standard input for "-". The text loses its byte order mark, and
 * becomes UTF-8 if that mark was UTF-16's. */
bool text_load(struct arena *arena, const char *path, struct bytes *text, struct status *status);
