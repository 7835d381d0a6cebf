#include "lib/rpc/reflection.h"

#include "lib/codec/field.h"

struct catalogue {
    struct arena *arena;
    GHashTable *seen;
    GPtrArray *messages;
};

static const char *add_message(struct catalogue *catalogue, const ProtobufCMessageDescriptor *type);

static const char *add_enum(struct arena *arena, const ProtobufCEnumDescriptor *type,
                            Rpc__FieldInfo *info)
{
    info->n_values = type->n_values;
    info->values = ARENA_ARRAY(arena, const char *, type->n_values);
    for (unsigned i = 0; i < type->n_values; i++)
        info->values[i] = type->values[i].name;
    return type->name;
}

static Rpc__FieldInfo *describe_field(struct catalogue *catalogue,
                                      const ProtobufCFieldDescriptor *field)
{
    static const char *const scalar_names[PROTOBUF_C_TYPE_MESSAGE] = {
        [PROTOBUF_C_TYPE_INT32] = "int32",
        [PROTOBUF_C_TYPE_INT64] = "int64",
        [PROTOBUF_C_TYPE_BOOL] = "bool",
        [PROTOBUF_C_TYPE_STRING] = "string",
    };
    Rpc__FieldInfo *info = ARENA_NEW(catalogue->arena, Rpc__FieldInfo);
    rpc__field_info__init(info);
    info->name = field->name;
    info->is_list = field_is_list(field);
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        info->type = add_message(catalogue, field->descriptor);
    else if (field->type == PROTOBUF_C_TYPE_ENUM)
        info->type = add_enum(catalogue->arena, field->descriptor, info);
    else
        info->type = scalar_names[field->type];
    g_assert(info->type);
    return info;
}

static const char *add_message(struct catalogue *catalogue, const ProtobufCMessageDescriptor *type)
{
    if (!g_hash_table_add(catalogue->seen, (void *)type->name))
        return type->name;
    Rpc__MessageInfo *info = ARENA_NEW(catalogue->arena, Rpc__MessageInfo);
    rpc__message_info__init(info);
    g_ptr_array_add(catalogue->messages, info);
    info->name = type->name;
    info->n_fields = type->n_fields;
    info->fields = ARENA_ARRAY(catalogue->arena, Rpc__FieldInfo *, type->n_fields);
    for (unsigned i = 0; i < type->n_fields; i++)
        info->fields[i] = describe_field(catalogue, &type->fields[i]);
    return type->name;
}

const char *reflection_method_name(struct arena *arena, const ProtobufCServiceDescriptor *service,
                                   unsigned index)
{
    return arena_printf(arena, "%s/%s", service->name, service->methods[index].name);
}

Rpc__DescribeResponse *reflection_describe(struct arena *arena,
                                           const ProtobufCServiceDescriptor *const *services)
{
    struct catalogue catalogue = {arena, arena_map(arena), arena_list(arena)};
    GPtrArray *methods = arena_list(arena);
    for (; *services; services++) {
        for (unsigned i = 0; i < (*services)->n_methods; i++) {
            Rpc__MethodInfo *info = ARENA_NEW(arena, Rpc__MethodInfo);
            rpc__method_info__init(info);
            info->name = reflection_method_name(arena, *services, i);
            info->request = add_message(&catalogue, (*services)->methods[i].input);
            info->reply = add_message(&catalogue, (*services)->methods[i].output);
            g_ptr_array_add(methods, info);
        }
    }
    Rpc__DescribeResponse *description = ARENA_NEW(arena, Rpc__DescribeResponse);
    rpc__describe_response__init(description);
    description->version = LOCKSTOCK_VERSION;
    description->n_methods = methods->len;
    description->methods = (Rpc__MethodInfo **)methods->pdata;
    description->n_messages = catalogue.messages->len;
    description->messages = (Rpc__MessageInfo **)catalogue.messages->pdata;
    return description;
}
