#pragma once

#include <glib.h>

/* One line on stderr that is rewritten in place. It shows only on a terminal. */
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);
void progress_clear(void);
