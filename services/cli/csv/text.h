#pragma once

/* Turns a file into UTF-8 text. */

#include "lib/base/arena.h"
#include "lib/base/status.h"

/* Reads a whole file, or the standard input for "-". */
bool text_load(struct arena *arena, const char *path, struct bytes *content, struct status *status);

/* Converts from `encoding`, which is the value of --encoding, and drops a byte order mark. The mark
 * of UTF-8 overrules any encoding, and that of UTF-16 overrules UTF-8. A NULL `encoding` is UTF-8
 * that is not checked. */
bool text_decode(struct arena *arena, const char *encoding, struct bytes *text,
                 struct status *status);

/* The size of the first line with its ending, which is LF, CRLF or CR. */
size_t text_line_size(struct bytes text);
