#include "services/cli/csv/source.h"
#include "services/cli/request.h"
#include "services/cli/view/table.h"
#include "services/cli/view/text.h"

/* JSON is wordier than the msgpack that a message's limit is about. */
enum { MAX_INPUT_MIB = 16 };

static json_t *ask(struct cli *cli, enum peer peer, const char *method, const char *body)
{
    struct source input = {bytes_of(body)};
    if (text_equal(body, "-") &&
        !source_load(&cli->arena, "-", MAX_INPUT_MIB, &input, &cli->status)) {
        status_prefix(&cli->status, "standard input: ");
        return NULL;
    }
    struct request request = {peer, method, json_parse(&cli->arena, input.content, &cli->status)};
    if (request.body && !json_is_object(request.body))
        status_invalid(&cli->status, "the JSON must be an object, such as {}");
    if (!json_is_object(request.body))
        return NULL;
    request_send_all(cli, &cli->arena, &request, 1);
    return request_reply(cli, &request);
}

/* Both servers have the built-in methods and the common messages. */
static void merge(json_t *description, const json_t *other, const char *key)
{
    json_t *list = json_object_get(description, key);
    const json_t *additions = json_object_get(other, key);
    for (size_t i = 0; i < json_array_size(additions); i++)
        if (!member_find(list, "name", member_text(json_array_get(additions, i), "name")))
            json_array_append(list, json_array_get(additions, i));
}

static json_t *describe(struct cli *cli, enum peer first, enum peer last)
{
    cli->retry_advice = NOTHING_CHANGED;
    json_t *description = json_build(&cli->arena, "{s[] s[]}", "methods", "messages");
    for (enum peer peer = first; peer <= last; peer++) {
        json_t *reply = ask(cli, peer, "lockstock.rpc.v1.Reflection/Describe", "{}");
        if (!reply)
            return NULL;
        merge(description, reply, "methods");
        merge(description, reply, "messages");
        json_object_update_missing(description, reply);
    }
    return description;
}

static const char *name_field(struct arena *arena, const json_t *field)
{
    return arena_printf(arena, "%s%s", member_text(field, "name"),
                        json_is_true(json_object_get(field, "is_list")) ? "[]" : "");
}

static void print_methods(struct arena *arena, const json_t *description)
{
    const json_t *methods = json_object_get(description, "methods");
    for (size_t i = 0; i < json_array_size(methods); i++) {
        json_t *method = json_array_get(methods, i);
        const json_t *request = member_find(json_object_get(description, "messages"), "name",
                                            member_text(method, "request"));
        const json_t *fields = json_object_get(request, "fields");
        json_object_set_new(method, "fields",
                            json_string(cell_join(arena, fields, name_field, " ", SIZE_MAX)));
    }
    table_print_rows(stdout, COLUMNS({"METHOD", "name"}, {"REQUEST FIELDS", "fields"}), methods);
}

static void view(struct cli *cli, const json_t *reply)
{
    if (json_object_get(cli->given, "list")) {
        print_methods(&cli->arena, reply);
        return;
    }
    /* JSON lets some control characters through. Escaped, they are still the same JSON. */
    for (char *rest = arena_adopt(&cli->arena, json_dumps(reply, JSON_INDENT(2)), free); rest;)
        puts(text_escape(&cli->arena, strsep(&rest, "\n")));
}

static enum exit_status run(struct cli *cli)
{
    const char *method = member_text(cli->given, "method");
    const char *service = member_text(cli->given, "service");
    enum peer peer = request_peer(method);
    bool wants_list = json_object_get(cli->given, "list");
    const json_t *reply = NULL;
    if (!cli_choose_peer(cli, &peer))
        return failure_report(cli);
    if (wants_list && *method)
        status_invalid(&cli->status, "--list takes no METHOD");
    else if (wants_list)
        reply = describe(cli, peer, *service ? peer : PEER_STOCK);
    else if (!strchr(method, '/'))
        status_invalid(&cli->status,
                       "call needs a METHOD's full name, such as %s; --list shows them all",
                       ORDER_METHOD("Get"));
    else
        reply = ask(cli, peer, method, cli->operand_count > 1 ? cli->operands[1] : "{}");
    return request_show(cli, reply);
}

const struct command call_command = {
    .name = "call",
    .summary = "Call any method, or list them",
    .description =
        "METHOD is a full name, which also chooses the service. JSON is the request's body: {} if\n"
        "it is left out, and the standard input if it is -.",
    .examples = EXAMPLES(
        "lockstock call --list",
        "lockstock call lockstock.v1.StockService/GetReservation '{\"order_id\": \"o-1\"}'",
        "lockstock call grpc.health.v1.Health/Check --service stock"),
    .fields = FIELDS(
        {"[METHOD]", "method"}, {"[JSON]", "body"},
        {"--list", "list", FIELD_SWITCH, NULL, "list the methods, as the servers describe them"},
        {"--service", "service", FIELD_TEXT, "NAME",
         "order or stock, for a method that both have (default order)"}),
    .view = view,
    .run = run,
};
