#pragma once

/* Finds the command in a list of arguments, wherever the flags stand. */

#include "services/cli/command.h"

struct lookup {
    /* The first two arguments that are neither a flag nor its value, or NULL. */
    const char *words[2];
    /* NULL if the words name none. */
    const struct command *command;
    /* How many of the words are its name. */
    size_t name_length;
    /* The first word, if it names a group such as "order"; else NULL. */
    const char *group;
    bool wants_help, wants_version;
};

struct lookup lookup_command(char *const *arguments, const struct setting *shared_flags);
bool command_is_in_group(const struct command *command, const char *group);
