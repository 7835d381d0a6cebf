#include "services/cli/help.h"

#include "services/cli/lookup.h"

static void print_flags(const char *heading, const struct setting *flags)
{
    printf("\n%s:\n", heading);
    settings_print_help(stdout, (const struct setting *const[]){flags, NULL});
}

static void print_shared(const struct setting *shared_flags)
{
    print_flags("Flags and variables of every command", shared_flags);
    puts("\nExit status: " HELP_EXIT_STATUS);
}

void help_print_commands(FILE *stream, const char *group)
{
    (void)fputs("Commands:\n", stream);
    for (const struct command *const *command = commands; *command; command++)
        if (!group || command_is_in_group(*command, group))
            (void)fprintf(stream, "  %-20s %s\n", (*command)->name, (*command)->summary);
}

void help_print_overview(const char *group, const struct setting *shared_flags)
{
    puts("Usage: lockstock COMMAND [OPERAND]... [FLAG]...\n\n" HELP_PURPOSE "\n"
         "For a command's operands and examples, run: lockstock COMMAND --help\n");
    help_print_commands(stdout, group);
    print_shared(shared_flags);
}

void help_print_command(const struct command *command, const struct setting *shared_flags)
{
    printf("Usage: lockstock %s %s%s[FLAG]...\n\n%s\n", command->name, command->operands,
           *command->operands ? " " : "", command->summary);
    if (command->description)
        printf("\n%s\n", command->description);
    puts("\nExamples:");
    for (const char *const *example = command->examples; *example; example++)
        printf("  %s\n", *example);
    if (command->flags)
        print_flags("Flags", command->flags);
    print_shared(shared_flags);
}
