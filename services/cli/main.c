#include "lib/base/log.h"
#include "lib/runtime/tls_settings.h"
#include "services/cli/failure.h"
#include "services/cli/help.h"
#include "services/cli/lookup.h"
#include "services/cli/view/text.h"

static bool check_operand_count(struct cli *cli)
{
    const struct command *command = cli->command;
    if (cli->operand_count < command->least_operands)
        return status_invalid(&cli->status, "%s needs %s", command->name, command->operands);
    return cli->operand_count <= command->most_operands ||
           status_invalid(&cli->status, "'%s' is one operand too many: %s takes %s",
                          cli->operands[command->most_operands], command->name,
                          *command->operands ? command->operands : "none");
}

static enum exit_status run(struct cli *cli, const struct lookup *lookup,
                            const struct setting *shared_flags, char *const *arguments)
{
    cli->command = lookup->command;
    cli->arguments = arguments;
    const struct setting *tables[] = {shared_flags, cli->command->flags, NULL};
    struct command_line line;
    if (!settings_read(&cli->arena, tables, arguments, &line, &cli->status) ||
        !tls_settings_check(&cli->options.tls, &cli->status))
        return failure_report(cli);
    cli->operands = line.operands + lookup->name_length;
    cli->operand_count = line.operand_count - lookup->name_length;
    return check_operand_count(cli) ? cli->command->run(cli) : failure_report(cli);
}

static enum exit_status refuse_command(struct arena *arena, const struct lookup *lookup)
{
    const char *word = lookup->words[lookup->group ? 1 : 0];
    if (word)
        (void)fprintf(stderr, "lockstock: '%s' is not a command\n", text_escape(arena, word));
    else
        (void)fputs("lockstock: name a command\n", stderr);
    help_print_commands(stderr, lookup->group);
    (void)fputs("See lockstock --help.\n", stderr);
    return EXIT_USAGE;
}

static enum exit_status dispatch(struct cli *cli, char *const *arguments)
{
    const struct setting *shared_flags = options_settings(&cli->arena, &cli->options);
    struct lookup lookup = lookup_command(arguments, shared_flags);
    if (lookup.wants_help && lookup.command)
        help_print_command(lookup.command, shared_flags);
    else if (lookup.wants_help)
        help_print_overview(lookup.group, shared_flags);
    else if (lookup.wants_version)
        puts("lockstock " LOCKSTOCK_VERSION);
    else if (lookup.command)
        return run(cli, &lookup, shared_flags, arguments);
    else
        return refuse_command(&cli->arena, &lookup);
    return EXIT_DONE;
}

int main(int argc, char **argv)
{
    (void)argc;
    /* What the libraries would warn of reaches the user as the command's own error. */
    log_configure("lockstock", LOG_ERROR);
    struct cli cli = {0};
    enum exit_status exit_status = dispatch(&cli, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        /* The work may be done, but the caller never saw the answer. */
        (void)fputs("lockstock: the command ran, but its output could not be written\n", stderr);
        exit_status = EXIT_UNREACHABLE;
    }
    cli_close(&cli);
    return (int)exit_status;
}
