#pragma once

/* Man pages, in roff, from the table of commands. Results belong to `arena`. */

#include "services/cli/command.h"

/* For a NULL `command`, these give lockstock(1), which lists the others. */
const char *page_name(struct arena *arena, const struct command *command);
const char *page_render(struct arena *arena, const struct command *command,
                        const struct setting *shared_flags);
