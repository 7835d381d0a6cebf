#include "services/gateway/openapi/openapi.h"

#include "lib/codec/field.h"
#include "proto/contract/access.h"
#include "services/gateway/embedded.h"

#include <stdlib.h>

static json_t *text_parameter(struct bytes name, const char *place, const char *field)
{
    return json_pack("{ss% ss sb ss++ s{ss}}", "name", name.data, name.size, "in", place,
                     "required", text_equal(place, "path"), "description",
                     "Stands for the request's `", field, "`.", "schema", "type", "string");
}

static json_t *list_parameters(struct schemas *schemas, const struct http_route *route)
{
    json_t *parameters = json_array();
    if (route->path_field) {
        const char *start = strchr(route->path, '{') + 1;
        struct bytes name = {start, strcspn(start, "}")};
        json_array_append_new(parameters, text_parameter(name, "path", route->path_field));
    }
    if (route->key_field)
        json_array_append_new(
            parameters, text_parameter(bytes_of("Idempotency-Key"), "header", route->key_field));

    const ProtobufCMessageDescriptor *type = routes_method(route)->input;
    for (unsigned i = 0; text_equal(route->verb, "GET") && i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        if (g_strcmp0(field->name, route->path_field) == 0)
            continue;
        json_t *schema = schemas_field(schemas, type, field, FORM_REQUEST);
        json_array_append_new(parameters,
                              json_pack("{ss ss sb so* sO* so}", "name", field->name, "in", "query",
                                        "required", schemas_is_required(schemas, type, field->name),
                                        "explode", field_is_list(field) ? json_true() : NULL,
                                        "description", json_object_get(schema, "description"),
                                        "schema", schema));
        json_object_del(schema, "description");
    }
    return parameters;
}

static json_t *describe_body(struct schemas *schemas, const struct http_route *route)
{
    const ProtobufCMessageDescriptor *type = routes_method(route)->input;
    bool is_required = false;
    for (unsigned i = 0; i < type->n_fields; i++)
        is_required |= g_strcmp0(type->fields[i].name, route->path_field) != 0 &&
                       schemas_is_required(schemas, type, type->fields[i].name);
    return json_pack("{sb so}", "required", is_required, "content",
                     schemas_content(schemas_refer_to_body(schemas, route)));
}

/* As a list for programs, and at the end of the description for people. */
static void add_roles(json_t *operation, const struct http_route *route)
{
    json_t *roles = json_array();
    g_autoptr(GString) text =
        g_string_new(json_string_value(json_object_get(operation, "description")));
    for (const char *const *role = token_roles; *role; role++) {
        if (!access_allows(*role, route->service, route->method))
            continue;
        g_string_append_printf(text, "%s`%s`",
                               json_array_size(roles) ? ", " : "\n\nRoles: ", *role);
        json_array_append_new(roles, json_string(*role));
    }
    if (access_allows(ROLE_SHOP_TOKEN, route->service, route->method)) {
        g_string_append(text, "; and SHOP_TOKEN");
        json_array_append_new(roles, json_string(ROLE_SHOP_TOKEN));
    }
    json_object_set_new(operation, "description", json_sprintf("%s.", text->str));
    json_object_set_new(operation, "x-roles", roles);
}

static json_t *describe_route(struct schemas *schemas, const struct http_route *route)
{
    const ProtobufCMethodDescriptor *method = routes_method(route);
    json_t *responses = json_pack(
        "{s{ss so} so* s{ss}}", "200", "description", method->output->short_name, "content",
        schemas_content(schemas_refer(schemas, method->output, FORM_REPLY)), "409",
        errors_describe_refusal(schemas, route), "default", "$ref", "#/components/responses/Error");
    json_t *operation =
        json_pack("{ss s[s] ss ss* so so}", "operationId", route->name, "tags",
                  route->service->short_name, "summary", method->name, "description",
                  comments_find(schemas->comments, route->service->name, method->name),
                  "parameters", list_parameters(schemas, route), "responses", responses);
    if (text_equal(route->verb, "POST"))
        json_object_set_new(operation, "requestBody", describe_body(schemas, route));
    if (routes_is_health(route)) {
        json_object_set_new(operation, "security", json_array());
        json_object_set_new(responses, "503",
                            json_pack("{ss}", "$ref", "#/components/responses/Unfit"));
    } else {
        add_roles(operation, route);
    }
    return operation;
}

static void add_routes(struct schemas *schemas, json_t *paths)
{
    for (const struct http_route *route = http_routes; route->verb; route++)
        json_decref(schemas_refer(schemas, routes_method(route)->output, FORM_REPLY));
    for (const struct http_route *route = http_routes; route->verb; route++) {
        if (!json_object_get(paths, route->path))
            json_object_set_new(paths, route->path, json_object());
        json_object_set_new(json_object_get(paths, route->path),
                            text_equal(route->verb, "GET") ? "get" : "post",
                            describe_route(schemas, route));
    }
}

struct bytes openapi_describe(struct arena *arena)
{
    struct arena scratch = {0};
    struct status status;
    json_t *document = json_parse(&scratch, embedded_openapi_frame[0].content, &status);
    if (!document)
        g_error("cannot read frame.json: %s", status.message);
    struct schemas schemas = {&scratch, comments_load(&scratch),
                              json_object_get(json_object_get(document, "components"), "schemas"),
                              arena_map(&scratch)};
    json_object_set_new(json_object_get(document, "info"), "version",
                        json_string(LOCKSTOCK_VERSION));
    errors_describe(&schemas);
    add_routes(&schemas, json_object_get(document, "paths"));

    char *text = arena_adopt(arena, json_dumps(document, JSON_INDENT(2)), free);
    arena_clear(&scratch);
    return bytes_of(text);
}
