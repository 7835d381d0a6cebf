#include "lib/codec/document.h"
#include "lib/codec/field.h"
#include "lib/codec/json.h"
#include "proto/contract/access.h"
#include "services/gateway/routes.h"

/* Parsed, two bytes of JSON can take two hundred, so the values are counted first. */
static bool validate_value_count(struct bytes text, struct status *status)
{
    size_t count = 0;
    bool is_quoted = false;
    for (size_t i = 0; text.size > DOCUMENT_MAX_REQUEST_VALUES && i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '"')
            is_quoted = !is_quoted;
        else if (is_quoted)
            i += byte == '\\';
        else
            count += byte == ',' || byte == ':' || byte == '[' || byte == '{';
    }
    return count <= DOCUMENT_MAX_REQUEST_VALUES ||
           status_invalid(status, "the body holds more than %d values",
                          DOCUMENT_MAX_REQUEST_VALUES);
}

static json_t *read_body(struct arena *arena, struct bytes body, struct status *status)
{
    if (body.size == 0)
        return json_adopt(arena, json_object());
    json_t *fields = validate_value_count(body, status) ? json_parse(arena, body, status) : NULL;
    if (!fields || json_is_object(fields))
        return fields;
    status_invalid(status, "the body must be a JSON object");
    return NULL;
}

static const ProtobufCFieldDescriptor *find_field(const struct http_route *route, const char *name)
{
    return protobuf_c_message_descriptor_get_field_by_name(routes_method(route)->input, name);
}

static bool bind_text(json_t *fields, const ProtobufCFieldDescriptor *field, const char *text,
                      const char *source, struct status *status)
{
    const json_t *given = json_object_get(fields, field->name);
    if (given)
        return (json_is_string(given) && text_equal(json_string_value(given), text)) ||
               status_invalid(status, "%s in the body disagrees with %s", field->name, source);
    json_t *value = field_is_list(field) ? json_pack("[s]", text) : json_string(text);
    return json_object_set_new(fields, field->name, value) == 0 ||
           status_invalid(status, "%s must be UTF-8 text", source);
}

static bool bind_truth(json_t *fields, const char *name, const char *value, struct status *status)
{
    bool is_true = text_equal(value, "true");
    if (!is_true && !text_equal(value, "false"))
        return status_invalid(status, "the query parameter %s must be true or false", name);
    json_object_set_new(fields, name, json_boolean(is_true));
    return true;
}

static bool bind_parameter(json_t *fields, const struct http_route *route, const char *name,
                           const char *value, struct status *status)
{
    const ProtobufCFieldDescriptor *field = find_field(route, name);
    if (!field || !text_equal(route->verb, "GET") || g_strcmp0(name, route->path_field) == 0)
        return status_invalid(status, "%s %s has no query parameter \"%s\"", route->verb,
                              route->path, name);
    json_t *given = json_object_get(fields, name);
    if (field_is_list(field) && json_is_array(given)) {
        json_array_append_new(given, json_string(value));
        return true;
    }
    if (given)
        return status_invalid(status, "the query parameter %s is given twice", name);
    /* To a service it would be no filter at all. */
    if (!*value && (g_str_has_suffix(name, "_id") || text_equal(name, "warehouse")))
        return status_invalid(status, "the query parameter %s is empty", name);
    if (field->type == PROTOBUF_C_TYPE_BOOL)
        return bind_truth(fields, name, value, status);
    if (field->type != PROTOBUF_C_TYPE_INT32 && field->type != PROTOBUF_C_TYPE_INT64)
        return bind_text(fields, field, value, name, status);

    gint64 number = 0;
    if (!g_ascii_string_to_signed(value, 10, INT64_MIN, INT64_MAX, &number, NULL))
        return status_invalid(status, "the query parameter %s must be an integer", name);
    json_object_set_new(fields, name, json_integer(number));
    return true;
}

bool binding_pack(struct arena *arena, const struct route_match *match, const struct target *target,
                  const char *key, struct bytes body, struct bytes *packed, struct status *status)
{
    const struct http_route *route = match->route;
    json_t *fields = read_body(arena, body, status);
    if (!fields || (match->role && json_is_true(json_object_get(fields, "recovery")) &&
                    !access_require_admin(match->role, status)))
        return false;
    for (char **pair = target->parameters; *pair; pair += 2)
        if (!bind_parameter(fields, route, pair[0], pair[1], status))
            return false;
    if (route->path_field && !bind_text(fields, find_field(route, route->path_field),
                                        match->argument, "the path", status))
        return false;
    if (route->key_field && key &&
        !bind_text(fields, find_field(route, route->key_field), key, "Idempotency-Key", status))
        return false;
    return json_to_msgpack(arena, fields, packed, status);
}
