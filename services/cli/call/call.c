#include "lib/codec/document.h"
#include "lib/codec/json.h"
#include "services/cli/call/commands.h"
#include "services/cli/call/methods.h"
#include "services/cli/failure.h"
#include "services/cli/request.h"
#include "services/cli/view/output.h"

/* JSON is wordier than the msgpack that a message's limit is about. */
enum { MAX_INPUT_SIZE = 4 * DOCUMENT_MAX_SIZE };

static struct {
    const char *service;
    bool wants_list;
} given;

static bool check_service(struct arena *arena, const char *name, struct status *status)
{
    (void)arena;
    return text_equal(name, peer_name(PEER_ORDER)) || text_equal(name, peer_name(PEER_STOCK)) ||
           status_invalid(status, "must be order or stock");
}

static const struct setting flags[] = {
    {"list", SETTING_SWITCH, &given.wants_list, NULL,
     "list the methods, as the servers describe them", .is_flag_only = true},
    {"service", SETTING_TEXT, &given.service, "NAME",
     "order or stock, for a method that both have (default order)", .is_flag_only = true,
     .check = check_service},
    {0},
};

static enum peer chosen_peer(enum peer fallback)
{
    if (!*given.service)
        return fallback;
    return text_equal(given.service, peer_name(PEER_STOCK)) ? PEER_STOCK : PEER_ORDER;
}

static bool read_input(struct arena *arena, struct bytes *text, struct status *status)
{
    char *buffer = arena_adopt(arena, g_malloc(MAX_INPUT_SIZE + 1), g_free);
    *text = (struct bytes){buffer, fread(buffer, 1, MAX_INPUT_SIZE + 1, stdin)};
    if (ferror(stdin))
        return status_invalid(status, "cannot read the standard input");
    return text->size <= MAX_INPUT_SIZE ||
           status_too_large(status, "the JSON has more than 16 MiB");
}

static bool read_body(struct cli *cli, struct bytes *body)
{
    struct bytes text = bytes_of(cli->operand_count > 1 ? cli->operands[1] : "{}");
    if (bytes_equal(text, bytes_of("-")) && !read_input(&cli->arena, &text, &cli->status))
        return false;
    json_t *value = json_parse(&cli->arena, text, &cli->status);
    if (!value)
        return false;
    if (!json_is_object(value))
        return status_invalid(&cli->status, "the JSON must be an object, such as {}");
    return json_to_msgpack(&cli->arena, value, body, &cli->status);
}

static bool check_operands(struct cli *cli)
{
    if (given.wants_list)
        return cli->operand_count == 0 || status_invalid(&cli->status, "--list takes no METHOD");
    return strchr(cli_optional_operand(cli, 0), '/') ||
           status_invalid(&cli->status, "call needs a METHOD's full name, such as " ORDER_METHOD(
                                            "Get") "; --list shows them all");
}

static void view(struct cli *cli, const json_t *reply)
{
    (void)cli;
    output_indented_json(reply);
}

static enum exit_status run(struct cli *cli)
{
    if (!check_operands(cli))
        return failure_report(cli);
    if (given.wants_list)
        return methods_list(cli, chosen_peer(PEER_ORDER), chosen_peer(PEER_STOCK));
    struct bytes body = {0};
    if (!read_body(cli, &body))
        return failure_report(cli);
    const char *method = cli->operands[0];
    enum peer peer = chosen_peer(request_peer(method));
    return request_show(cli, request_send_packed(cli, &cli->arena, peer, method, body), view);
}

const struct command call_command = {
    .name = "call",
    .operands = "METHOD [JSON]",
    .most_operands = 2,
    .summary = "Call any method, or list them",
    .description = "METHOD is a full name, which also chooses the service. JSON is the request's "
                   "body: {} if it\n"
                   "is left out, and the standard input if it is -.",
    .examples = EXAMPLES(
        "lockstock call --list",
        "lockstock call lockstock.v1.StockService/GetReservation '{\"order_id\": \"o-1\"}'",
        "lockstock call grpc.health.v1.Health/Check --service stock"),
    .flags = flags,
    .run = run,
};
