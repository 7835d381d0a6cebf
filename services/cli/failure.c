#include "services/cli/failure.h"

#include "lib/codec/json.h"
#include "services/cli/advice.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

static const struct column shortage_columns[] = {
    {"SKU", "sku", CELL_TEXT},
    {"REQUESTED", "requested", CELL_NUMBER},
    {"AVAILABLE", "available", CELL_NUMBER},
    {0},
};

static void print_details(struct arena *arena, const json_t *details)
{
    const json_t *shortages = json_object_get(details, "shortages");
    if (json_array_size(shortages) > 0)
        table_print_rows(stderr, shortage_columns, shortages);
    const json_t *unknown = json_object_get(details, "unknown_skus");
    for (size_t i = 0; i < json_array_size(unknown); i++)
        (void)fprintf(stderr, "Unknown SKU: %s\n",
                      cell_format(arena, CELL_TEXT, json_array_get(unknown, i)));
}

static void print_advice(const char *advice)
{
    if (advice && *advice)
        (void)fprintf(stderr, "%s\n", advice);
}

static void print_bad_usage(struct cli *cli)
{
    const char *advice = cli->advice ? cli->advice : advice_for(&cli->status);
    (void)fprintf(stderr, "lockstock: %s\n", text_escape(&cli->arena, cli->status.message));
    print_advice(advice
                     ? advice
                     : arena_printf(&cli->arena, "See lockstock %s --help.", cli->command->name));
}

static void print_error(struct cli *cli, bool is_unknown)
{
    const struct status *status = &cli->status;
    const char *error = *status->reason ? status->reason : code_name(status->code);
    (void)fprintf(stderr, "lockstock: %s: %s\n", text_escape(&cli->arena, error),
                  text_escape(&cli->arena, status->message));
    print_details(&cli->arena, cli->details);
    if (is_unknown)
        print_advice(cli->retry_advice
                         ? cli->retry_advice
                         : "The outcome is unknown. It is safe to run the same command again.");
    print_advice(cli->advice ? cli->advice : advice_for(status));
}

static void print_json(struct cli *cli)
{
    json_t *error = json_from_status(&cli->arena, &cli->status);
    if (cli->details)
        json_object_set(error, "details", cli->details);
    output_json(error);
}

enum exit_status failure_report(struct cli *cli)
{
    enum exit_status exit_status = advice_exit_status(cli->status.code);
    if (exit_status == EXIT_USAGE)
        print_bad_usage(cli);
    else if (cli->options.is_json)
        print_json(cli);
    else
        print_error(cli, exit_status == EXIT_UNREACHABLE);
    return exit_status;
}
