#pragma once

#include "services/cli/command.h"

/* Lists the commands of one group, or all of them if `group` is NULL. */
void help_print_commands(FILE *stream, const char *group);
void help_print_overview(const char *group, const struct setting *shared_flags);
void help_print_command(const struct command *command, const struct setting *shared_flags);
