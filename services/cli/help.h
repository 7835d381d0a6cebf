#pragma once

#include "services/cli/command.h"

#define HELP_PURPOSE "Works with the orders and the stock of a Lockstock deployment."
#define HELP_EXIT_STATUS                                                                           \
    "0 done, 1 refused, 2 bad usage or input, 3 unreachable or outcome unknown."

/* Lists the commands of one group, or all of them if `group` is NULL. */
void help_print_commands(FILE *stream, const char *group);
void help_print_overview(const char *group, const struct setting *shared_flags);
void help_print_command(const struct command *command, const struct setting *shared_flags);
