#include "lockstock/rpc/v1/overload.pb-c.h"
#include "lockstock/v1/stock.pb-c.h"
#include "services/gateway/openapi/openapi.h"

static json_t *part_of(struct schemas *schemas, const char *component, const char *part)
{
    return json_object_get(json_object_get(schemas->components, component), part);
}

void errors_describe(struct schemas *schemas)
{
    for (enum code code = CODE_OK + 1; code < CODE_COUNT; code++)
        json_array_append_new(part_of(schemas, "Code", "enum"), json_string(code_name(code)));

    /* One object for them all, since a reason that may be any text cannot tell a union apart. */
    const ProtobufCMessageDescriptor *details[] = {
        &ls__stock_refusal__descriptor, &ls__level_refusal__descriptor, &rpc__overload__descriptor};
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        json_decref(schemas_refer(schemas, details[i], FORM_REPLY));
        json_object_update(part_of(schemas, "ErrorDetails", "properties"),
                           part_of(schemas, details[i]->short_name, "properties"));
    }
}

static void add_once(json_t *list, json_t *value)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), value))
            return;
    json_array_append(list, value);
}

json_t *errors_describe_refusal(struct schemas *schemas, const struct http_route *route)
{
    json_t *reasons = json_adopt(
        schemas->arena,
        comment_reasons(comments_find(schemas->comments, route->service->name, route->method)));
    if (json_array_size(reasons) == 0)
        return NULL;
    for (size_t i = 0; i < json_array_size(reasons); i++)
        add_once(part_of(schemas, "Reason", "enum"), json_array_get(reasons, i));

    const char *name =
        arena_printf(schemas->arena, "%c%sReason", g_ascii_toupper(*route->name), route->name + 1);
    json_t *schema =
        json_pack("{s[{ss} {ss s[s] s{so}}]}", "allOf", "$ref", "#/components/schemas/Error",
                  "type", "object", "required", "reason", "properties", "reason",
                  schemas_open_enum(schemas, name, json_incref(reasons)));
    return json_pack("{ss++ so}", "description", "Refused. ", name,
                     " has the known reasons; where `reason` is empty, go by `code`.", "content",
                     schemas_content(schema));
}
