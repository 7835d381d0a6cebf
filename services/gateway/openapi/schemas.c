#include "lib/codec/field.h"
#include "services/gateway/openapi/openapi.h"

static json_t *refer(const char *name)
{
    return json_pack("{ss+}", "$ref", "#/components/schemas/", name);
}

json_t *schemas_content(json_t *schema)
{
    return json_pack("{s{so}}", "application/json", "schema", schema);
}

static json_t *add_enum(struct schemas *schemas, const char *name, json_t *known)
{
    json_object_set_new(schemas->components, name,
                        json_pack("{ss so}", "type", "string", "enum", known));
    return refer(name);
}

static json_t *or_any_text(json_t *reference)
{
    return json_pack("{s[o{ss}]}", "anyOf", reference, "type", "string");
}

json_t *schemas_open_enum(struct schemas *schemas, const char *name, json_t *known)
{
    return or_any_text(add_enum(schemas, name, known));
}

/* lockstock.v1.Movement.Kind is MovementKind. */
static const char *name_enum(struct arena *arena, const ProtobufCEnumDescriptor *type)
{
    g_auto(GStrv) parts = g_strsplit(type->name + strlen(type->package_name), ".", -1);
    return arena_adopt(arena, g_strjoinv("", parts), g_free);
}

static json_t *refer_to_enum(struct schemas *schemas, const ProtobufCEnumDescriptor *type)
{
    json_t *known = json_array();
    g_autoptr(GString) text = g_string_new(comments_find(schemas->comments, type->name, NULL));
    for (unsigned i = 0; i < type->n_values; i++) {
        const char *value = type->values[i].name;
        const char *meaning = comments_find(schemas->comments, type->name, value);
        if (!g_str_has_suffix(value, "_UNSPECIFIED"))
            json_array_append_new(known, json_string(value));
        if (meaning)
            g_string_append_printf(text, "\n- `%s`: %s", value, meaning);
    }
    const char *name = name_enum(schemas->arena, type);
    json_t *reference = add_enum(schemas, name, known);
    if (text->len > 0)
        json_object_set_new(json_object_get(schemas->components, name), "description",
                            json_string(g_strchug(text->str)));
    return reference;
}

static json_t *describe_value(struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                              const ProtobufCFieldDescriptor *field, enum form form)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_INT64:
        return json_pack("{ss ss}", "type", "integer", "format",
                         field->type == PROTOBUF_C_TYPE_INT32 ? "int32" : "int64");
    case PROTOBUF_C_TYPE_BOOL:
        return json_pack("{ss}", "type", "boolean");
    case PROTOBUF_C_TYPE_STRING:
        if (!text_equal(field->name, "kind"))
            return json_pack("{ss}", "type", "string");
        return schemas_open_enum(
            schemas, arena_printf(schemas->arena, "%sKind", type->short_name),
            comment_kinds(comments_find(schemas->comments, type->name, field->name)));
    case PROTOBUF_C_TYPE_ENUM: {
        json_t *reference = refer_to_enum(schemas, field->descriptor);
        return form == FORM_REPLY ? or_any_text(reference) : reference;
    }
    default:
        g_assert(field->type == PROTOBUF_C_TYPE_MESSAGE);
        return schemas_refer(schemas, field->descriptor, form);
    }
}

/* Drops a first word "Required" or "Optional": the schema says that, and differently in each form.
 */
static const char *without_need(struct arena *arena, const char *comment)
{
    if (!comment || !g_regex_match_simple("^(Required|Optional)[.:;]", comment, 0, 0))
        return comment;
    char *rest = g_strchug((char *)arena_text(arena, comment + strlen("Required.")));
    *rest = g_ascii_toupper(*rest);
    return *rest ? rest : NULL;
}

json_t *schemas_field(struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                      const ProtobufCFieldDescriptor *field, enum form form)
{
    const char *comment = comments_find(schemas->comments, type->name, field->name);
    const char *description = without_need(schemas->arena, comment);
    json_t *schema = describe_value(schemas, type, field, form);
    if (field_is_list(field)) {
        bool needs_item = form == FORM_REQUEST && comment_says_required(comment);
        schema = json_pack("{ss so so*}", "type", "array", "items", schema, "minItems",
                           needs_item ? json_integer(1) : NULL);
    }
    if (!description)
        return schema;
    /* OpenAPI 3.0 ignores whatever stands beside a reference. */
    if (json_object_get(schema, "$ref"))
        schema = json_pack("{s[o]}", "allOf", schema);
    json_object_set_new(schema, "description", json_string(description));
    return schema;
}

bool schemas_is_required(const struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                         const char *field)
{
    return comment_says_required(comments_find(schemas->comments, type->name, field));
}

/* No schema can ask for a field or else a header, so that is left to words. */
static void mention_key(json_t *schema, bool is_required)
{
    const char *description = json_string_value(json_object_get(schema, "description"));
    json_object_set_new(schema, "description",
                        json_sprintf("%s %s",
                                     is_required ? "Required, unless Idempotency-Key gives it."
                                                 : "Idempotency-Key may give it.",
                                     description ? description : ""));
}

/* `route` is NULL unless the message is its body. */
static json_t *refer_to_message(struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                                enum form form, const struct http_route *route)
{
    const char *name = type->short_name;
    if (form == FORM_REPLY)
        g_hash_table_add(schemas->replies, (void *)name);
    else if (g_hash_table_contains(schemas->replies, name))
        name = arena_printf(schemas->arena, "%sInput", name);
    if (json_object_get(schemas->components, name))
        return refer(name);

    json_t *properties = json_object();
    json_t *required = json_array();
    json_t *schema = json_pack("{ss ss* so so so*}", "type", "object", "description",
                               comments_find(schemas->comments, type->name, NULL), "properties",
                               properties, "required", required, "additionalProperties",
                               form == FORM_REQUEST ? json_false() : NULL);
    json_object_set_new(schemas->components, name, schema);
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        if (route && !g_strcmp0(field->name, route->path_field))
            continue;
        json_t *property = schemas_field(schemas, type, field, form);
        json_object_set_new(properties, field->name, property);
        bool is_required = form == FORM_REPLY || schemas_is_required(schemas, type, field->name);
        if (route && !g_strcmp0(field->name, route->key_field))
            mention_key(property, is_required);
        else if (is_required)
            json_array_append_new(required, json_string(field->name));
    }
    /* OpenAPI 3.0 forbids an empty list here. */
    if (json_array_size(required) == 0)
        json_object_del(schema, "required");
    return refer(name);
}

json_t *schemas_refer(struct schemas *schemas, const ProtobufCMessageDescriptor *type,
                      enum form form)
{
    return refer_to_message(schemas, type, form, NULL);
}

json_t *schemas_refer_to_body(struct schemas *schemas, const struct http_route *route)
{
    return refer_to_message(schemas, routes_method(route)->input, FORM_REQUEST, route);
}
