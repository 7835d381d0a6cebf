/* The commands about tokens. */

#include "lib/base/random.h"
#include "lib/runtime/token_lines.h"
#include "services/cli/request.h"
#include "services/cli/view/output.h"
#include "services/cli/view/table.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A line that is appended to such a file would spoil its last one. */
static bool is_output_left_mid_line(void)
{
    struct stat output;
    if (fstat(STDOUT_FILENO, &output) != 0 || !S_ISREG(output.st_mode) || output.st_size == 0)
        return false;
    char last = '\n';
    int file = open("/proc/self/fd/1", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_mid_line = pread(file, &last, 1, output.st_size - 1) == 1 && last != '\n';
    close(file);
    return is_mid_line;
}

static void view_new(struct cli *cli, const json_t *made)
{
    (void)cli;
    printf("%s%s\n", is_output_left_mid_line() ? "\n" : "", member_text(made, "line"));
    if (fflush(stdout) != 0)
        return;
    /* A script gets the bare token. */
    if (isatty(STDERR_FILENO))
        output_note("Give %s this token. It is not shown again:", member_text(made, "name"));
    output_note("%s", member_text(made, "token"));
}

static enum exit_status run_new(struct cli *cli)
{
    const char *name = member_text(cli->given, "name");
    g_autofree char *role = g_ascii_strdown(member_text(cli->given, "role"), -1);
    if (!(token_validate_name(name, &cli->status) || status_prefix(&cli->status, "NAME ")) ||
        !(token_validate_role(role, &cli->status) || status_prefix(&cli->status, "ROLE ")))
        return failure_report(cli);
    g_autofree char *first_half = random_name();
    g_autofree char *second_half = random_name();
    const char *token = arena_printf(&cli->arena, "%s%s", first_half, second_half);
    char hash[TOKEN_HASH_SIZE];
    token_hash(bytes_of(token), hash);
    const char *line = arena_printf(&cli->arena, "%s %s %s", name, role,
                                    json_object_get(cli->given, "plain") ? token : hash);
    return request_show(cli, json_build(&cli->arena, "{ss ss ss ss}", "name", name, "role", role,
                                        "token", token, "line", line));
}

const struct command token_new_command = {
    .name = "token new",
    .summary = "Make a token, and its line for the file of tokens",
    .description =
        "The line goes to the standard output, and the token to the standard error, this once.\n"
        "NAME is the actor in the histories. It needs no service. ROLE is one of:\n\n"
        "  shop       submit, pay and change orders, and see what is for sale\n"
        "  viewer     read everything\n"
        "  support    read; pay, extend, confirm, amend, cancel and return orders\n"
        "  warehouse  read; ship and return orders; count, adjust, receive and transfer stock\n"
        "  admin      everything but the calls between the services\n"
        "  service    everything",
    .examples = EXAMPLES("lockstock token new wanda warehouse >> tokens",
                         "token=$(lockstock token new till-1 shop 2>&1 >> tokens)"),
    .fields = FIELDS({"NAME", "name"}, {"ROLE", "role"},
                     {"--plain", "plain", FIELD_SWITCH, NULL,
                      "put the token itself in the line, in place of its hash"}),
    .run = run_new,
    .view = view_new,
};

static const char *list_methods(struct arena *arena, const json_t *caller, const char *prefix)
{
    const json_t *methods = json_object_get(caller, "methods");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const char *method = cell_format(arena, CELL_TEXT, json_array_get(methods, i));
        if (g_str_has_prefix(method, prefix))
            text = arena_printf(arena, "%s%s%s", text, *text ? " " : "", method + strlen(prefix));
    }
    return text;
}

static const char *order_methods(struct arena *arena, const json_t *caller)
{
    return list_methods(arena, caller, "OrderService/");
}

static const char *stock_methods(struct arena *arena, const json_t *caller)
{
    return list_methods(arena, caller, "StockService/");
}

static void view_caller(struct cli *cli, const json_t *caller)
{
    (void)cli;
    table_print_record(stdout,
                       COLUMNS({"Name", "name"}, {"Role", "role"},
                               {"On orders", .derive = order_methods},
                               {"On stock", .derive = stock_methods}),
                       caller);
}

static enum exit_status run_whoami(struct cli *cli)
{
    const char *const *urls = cli->options.urls;
    enum peer peer = !*urls[PEER_ORDER] && *urls[PEER_STOCK] ? PEER_STOCK : PEER_ORDER;
    if (!cli_choose_peer(cli, &peer))
        return failure_report(cli);
    const char *method = peer == PEER_ORDER ? ORDER_METHOD("Whoami") : STOCK_METHOD("Whoami");
    return request_show(cli, request_send(cli, &cli->arena, method, json_build(&cli->arena, "{}")));
}

const struct command whoami_command = {
    .name = "whoami",
    .summary = "Show the token's name and role, and the methods that it may call",
    .examples = EXAMPLES("lockstock whoami", "lockstock whoami --service stock"),
    .fields = FIELDS({"--service", "service", FIELD_TEXT, "NAME",
                      "whom to ask: order or stock (default order, if it has a URL)"}),
    .run = run_whoami,
    .view = view_caller,
    .retry_advice = NOTHING_CHANGED,
};
