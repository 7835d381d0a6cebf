#include "lib/codec/json.h"
#include "services/cli/failure.h"
#include "services/cli/manual/commands.h"
#include "services/cli/manual/page.h"
#include "services/cli/view/output.h"

#include <errno.h>

static bool write_page(struct cli *cli, const struct command *command, json_t *names)
{
    struct arena *arena = &cli->arena;
    const char *name = arena_printf(arena, "%s.1", page_name(arena, command));
    const char *page = page_render(arena, command, options_settings(arena, &cli->options));
    GError *error = NULL;
    json_array_append_new(names, json_string(name));
    if (g_file_set_contents_full(arena_printf(arena, "%s/%s", cli->operands[0], name), page, -1,
                                 G_FILE_SET_CONTENTS_NONE, 0666, &error))
        return true;
    status_invalid(&cli->status, "%s", error->message);
    g_error_free(error);
    return false;
}

static enum exit_status run(struct cli *cli)
{
    json_t *reply = json_adopt(&cli->arena, json_pack("{s[]}", "pages"));
    json_t *names = json_object_get(reply, "pages");
    bool is_written =
        (g_mkdir_with_parents(cli->operands[0], 0777) == 0 ||
         status_invalid(&cli->status, "cannot make %s: %s", cli->operands[0], g_strerror(errno))) &&
        write_page(cli, NULL, names);
    for (const struct command *const *command = commands; is_written && *command; command++)
        is_written = write_page(cli, *command, names);
    if (!is_written)
        return failure_report(cli);
    if (cli->options.is_json)
        output_json(reply);
    else
        printf("Wrote %zu pages.\n", json_array_size(names));
    return EXIT_DONE;
}

const struct command man_command = {
    .name = "man",
    .operands = "DIR",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write the man pages into a folder",
    .description =
        "There is lockstock(1), and one for each command, such as lockstock-stock-import(1).",
    .examples = EXAMPLES("lockstock man ~/.local/share/man/man1"),
    .run = run,
};
