#include "lib/codec/decode.h"

#include "lib/codec/field.h"

enum { MAX_FIELDS = 64, MAX_QUOTED_SIZE = 64 };
/* An empty map is one byte, and a whole struct once it is decoded. Any other is three values or
 * more, so only a request that is padded with empty ones can pass this. */
enum { MAX_REQUEST_MAPS = DOCUMENT_MAX_REQUEST_VALUES / 3 };

/* An error's text is built from the inside out: " must be ...", then ".quantity", "[2]"... */
struct decoder {
    struct arena *arena;
    enum decode_mode mode;
    struct status *status;
    size_t map_count;
};

static ProtobufCMessage *read_message(struct decoder *decoder,
                                      const ProtobufCMessageDescriptor *type,
                                      const msgpack_object *map);

static bool wrong_type(struct decoder *decoder, const char *wanted, const msgpack_object *object)
{
    return status_invalid(decoder->status, " must be %s, not %s", wanted,
                          document_type_name(object));
}

/* The start of a caller's text, fit to be shown in an error. */
static const char *quote(struct decoder *decoder, struct bytes text)
{
    char *valid = g_utf8_make_valid(text.data, (gssize)MIN(text.size, MAX_QUOTED_SIZE));
    return arena_adopt(decoder->arena, valid, g_free);
}

static bool read_integer(struct decoder *decoder, const msgpack_object *object, int64_t most,
                         int64_t *value)
{
    bool is_negative = object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    if (!is_negative && object->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return wrong_type(decoder, "an integer", object);
    if (is_negative ? object->via.i64 < -most - 1 : object->via.u64 > (uint64_t)most)
        return status_invalid(decoder->status, " does not fit in %d bits",
                              most == INT64_MAX ? 64 : 32);
    *value = object->via.i64;
    return true;
}

static bool read_string(struct decoder *decoder, const msgpack_object *object, const char **value)
{
    if (object->type != MSGPACK_OBJECT_STR)
        return wrong_type(decoder, "a string", object);
    struct bytes text = document_bytes(object);
    if (!g_utf8_validate_len(text.data, text.size, NULL))
        return status_invalid(decoder->status, " must be UTF-8 text with no NUL in it");
    *value = arena_bytes(decoder->arena, text).data;
    return true;
}

static bool read_enum(struct decoder *decoder, const ProtobufCEnumDescriptor *type,
                      const msgpack_object *object, int *value)
{
    const char *name = "";
    if (!read_string(decoder, object, &name))
        return false;
    const ProtobufCEnumValue *known = protobuf_c_enum_descriptor_get_value_by_name(type, name);
    *value = known ? known->value : 0;
    if (known || decoder->mode == DECODE_TOLERANT)
        return true;
    const char *names = "";
    for (unsigned i = 1; i < type->n_values; i++)
        names =
            arena_printf(decoder->arena, "%s%s %s", names, i > 1 ? "," : "", type->values[i].name);
    return status_invalid(decoder->status, " cannot be \"%s\"; it is one of%s",
                          quote(decoder, bytes_of(name)), names);
}

static bool read_value(struct decoder *decoder, const ProtobufCFieldDescriptor *field,
                       const msgpack_object *object, void *value)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT64:
        return read_integer(decoder, object, INT64_MAX, value);
    case PROTOBUF_C_TYPE_INT32: {
        int64_t wide = 0;
        bool fits = read_integer(decoder, object, INT32_MAX, &wide);
        *(int32_t *)value = (int32_t)wide;
        return fits;
    }
    case PROTOBUF_C_TYPE_BOOL:
        if (object->type != MSGPACK_OBJECT_BOOLEAN)
            return wrong_type(decoder, "a boolean", object);
        *(protobuf_c_boolean *)value = object->via.boolean;
        return true;
    case PROTOBUF_C_TYPE_STRING:
        return read_string(decoder, object, value);
    case PROTOBUF_C_TYPE_ENUM:
        return read_enum(decoder, field->descriptor, object, value);
    default:
        g_assert(field->type == PROTOBUF_C_TYPE_MESSAGE);
        *(ProtobufCMessage **)value = read_message(decoder, field->descriptor, object);
        return *(ProtobufCMessage **)value != NULL;
    }
}

static bool read_field(struct decoder *decoder, const ProtobufCFieldDescriptor *field,
                       const msgpack_object *object, ProtobufCMessage *message)
{
    void *member = G_STRUCT_MEMBER_P(message, field->offset);
    if (object->type == MSGPACK_OBJECT_NIL && decoder->mode == DECODE_TOLERANT)
        return true;
    if (field_has_presence(field))
        G_STRUCT_MEMBER(uint32_t, message, field->quantifier_offset) = field->id;
    if (!field_is_list(field))
        return read_value(decoder, field, object, member);
    if (object->type != MSGPACK_OBJECT_ARRAY)
        return wrong_type(decoder, "a list", object);

    size_t count = object->via.array.size;
    size_t size = field_value_size(field);
    char *values = arena_alloc(decoder->arena, count, size);
    for (size_t i = 0; i < count; i++)
        if (!read_value(decoder, field, &object->via.array.ptr[i], values + i * size))
            return status_prefix(decoder->status, "[%zu]", i);
    *(void **)member = values;
    G_STRUCT_MEMBER(size_t, message, field->quantifier_offset) = count;
    return true;
}

/* Returns an index, or `n_fields`. Most writers keep the fields' order, so the search starts at
 * the entry's own position. */
static unsigned find_field(const ProtobufCMessageDescriptor *type, struct bytes name, unsigned hint)
{
    for (unsigned i = 0; i < type->n_fields; i++) {
        unsigned index = (hint + i) % type->n_fields;
        if (bytes_equal(name, bytes_of(type->fields[index].name)))
            return index;
    }
    return type->n_fields;
}

static bool read_entries(struct decoder *decoder, const msgpack_object_map *map,
                         ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    bool is_seen[MAX_FIELDS] = {false};
    g_assert(type->n_fields <= MAX_FIELDS);
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object_kv *entry = &map->ptr[i];
        if (entry->key.type != MSGPACK_OBJECT_STR)
            return status_invalid(decoder->status, " has a key that is not a string");
        struct bytes name = document_bytes(&entry->key);
        unsigned index = find_field(type, name, i);
        if (index == type->n_fields) {
            if (decoder->mode == DECODE_TOLERANT)
                continue;
            return status_invalid(decoder->status, ".%s is not a field of %s", quote(decoder, name),
                                  type->short_name);
        }
        const ProtobufCFieldDescriptor *field = &type->fields[index];
        if (is_seen[index])
            return status_invalid(decoder->status, ".%s is given twice", field->name);
        is_seen[index] = true;
        if (!read_field(decoder, field, &entry->val, message))
            return status_prefix(decoder->status, ".%s", field->name);
    }
    return true;
}

void *message_new(struct arena *arena, const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *message = arena_alloc(arena, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

static ProtobufCMessage *read_message(struct decoder *decoder,
                                      const ProtobufCMessageDescriptor *type,
                                      const msgpack_object *map)
{
    if (map && map->type != MSGPACK_OBJECT_MAP) {
        wrong_type(decoder, "a map", map);
        return NULL;
    }
    if (decoder->mode == DECODE_STRICT && ++decoder->map_count > MAX_REQUEST_MAPS) {
        status_invalid(decoder->status, " is beyond the %d maps that a request may hold",
                       MAX_REQUEST_MAPS);
        return NULL;
    }
    ProtobufCMessage *message = message_new(decoder->arena, type);
    return !map || read_entries(decoder, &map->via.map, message) ? message : NULL;
}

void *decode_object(struct arena *arena, const ProtobufCMessageDescriptor *type,
                    const msgpack_object *object, enum decode_mode mode, struct status *status)
{
    struct decoder decoder = {arena, mode, status};
    ProtobufCMessage *message = read_message(&decoder, type, object);
    if (!message && status->message[0] == '.')
        status_invalid(status, "%s", status->message + 1);
    else if (!message)
        status_prefix(status, "the body");
    return message;
}

void *decode_bytes(struct arena *arena, const ProtobufCMessageDescriptor *type, struct bytes bytes,
                   enum decode_mode mode, struct status *status)
{
    struct document document;
    if (!document_open(&document, bytes, DOCUMENT_MAX_VALUES, status))
        return NULL;
    void *message = decode_object(arena, type, &document.root, mode, status);
    document_close(&document);
    return message;
}
