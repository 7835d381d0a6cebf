#pragma once

/* What an error means for the person or the script that gets it. */

#include "lib/runtime/process.h"

enum exit_status advice_exit_status(enum code code);
/* What to do next, as whole sentences, or NULL. */
const char *advice_for(const struct status *status);
