#pragma once

/* Writes the running command out again, for the user to paste into a shell. */

#include "lib/base/arena.h"

struct rerun_flag {
    /* Without the dashes. NULL ends a list. */
    const char *name;
    /* Replaces the value that was given, if any. NULL leaves the flag out. */
    const char *value;
};

struct rerun {
    const char *command;
    /* A secret was given as a flag. It is left out, since errors end up in logs. */
    bool lacks_secret;
};

/* `arguments` are those after the program's name, and end with NULL. */
struct rerun rerun_build(struct arena *arena, char *const *arguments,
                         const struct rerun_flag *flags);
