#include "services/cli/call/methods.h"

#include "lib/codec/encode.h"
#include "lib/codec/json.h"
#include "lockstock/rpc/v1/reflection.pb-c.h"
#include "services/cli/failure.h"
#include "services/cli/request.h"
#include "services/cli/view/table.h"

static const struct column columns[] = {
    {"METHOD", "name", CELL_TEXT},
    {"REQUEST FIELDS", "fields", CELL_TEXT},
    {0},
};

static const json_t *find_named(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (text_equal(member_text(json_array_get(list, i), "name"), name))
            return json_array_get(list, i);
    return NULL;
}

/* Both servers have the built-in methods and the common messages. */
static void merge(json_t *description, const json_t *other, const char *key)
{
    json_t *list = json_object_get(description, key);
    const json_t *additions = json_object_get(other, key);
    for (size_t i = 0; i < json_array_size(additions); i++) {
        json_t *addition = json_array_get(additions, i);
        if (!find_named(list, member_text(addition, "name")))
            json_array_append(list, addition);
    }
}

static const char *field_names(struct arena *arena, const json_t *message)
{
    const json_t *fields = json_object_get(message, "fields");
    const char *names = "";
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        names = arena_printf(arena, "%s%s%s%s", names, i > 0 ? " " : "", member_text(field, "name"),
                             json_is_true(json_object_get(field, "is_list")) ? "[]" : "");
    }
    return names;
}

static void view(struct cli *cli, const json_t *description)
{
    const json_t *methods = json_object_get(description, "methods");
    const json_t *messages = json_object_get(description, "messages");
    json_t *rows = json_adopt(&cli->arena, json_array());
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i);
        const json_t *request = find_named(messages, member_text(method, "request"));
        json_array_append_new(rows, json_pack("{ss ss}", "name", member_text(method, "name"),
                                              "fields", field_names(&cli->arena, request)));
    }
    table_print_rows(stdout, columns, rows);
}

enum exit_status methods_list(struct cli *cli, enum peer first, enum peer last)
{
    const Rpc__DescribeRequest request = RPC__DESCRIBE_REQUEST__INIT;
    json_t *description = NULL;
    cli->retry_advice = "Nothing was changed.";
    for (enum peer peer = first; peer <= last; peer++) {
        json_t *reply =
            request_send_packed(cli, &cli->arena, peer, "lockstock.rpc.v1.Reflection/Describe",
                                encode_to_arena(&cli->arena, &request.base));
        if (!reply)
            return failure_report(cli);
        if (description) {
            merge(description, reply, "methods");
            merge(description, reply, "messages");
        } else {
            description = reply;
        }
    }
    return request_show(cli, description, view);
}
