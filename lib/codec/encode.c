#include "lib/codec/encode.h"

#include "lib/codec/field.h"

enum { FIRST_CAPACITY = 512 };

/* Not msgpack_sbuffer, which drops bytes when memory runs out and starts at 8 KiB. */
static char *extend(struct encoder *encoder, size_t size)
{
    if (encoder->capacity - encoder->size < size) {
        encoder->capacity = 2 * (encoder->size + size);
        encoder->data = g_realloc(encoder->data, encoder->capacity);
    }
    encoder->size += size;
    return encoder->data + encoder->size - size;
}

static int append(void *encoder, const char *data, size_t size)
{
    if (size == 1)
        *extend(encoder, 1) = *data;
    else if (size > 0)
        memcpy(extend(encoder, size), data, size);
    return 0;
}

void encoder_open(struct encoder *encoder)
{
    *encoder = (struct encoder){.data = g_malloc(FIRST_CAPACITY), .capacity = FIRST_CAPACITY};
    msgpack_packer_init(&encoder->packer, encoder, append);
}

struct bytes encoder_bytes(const struct encoder *encoder)
{
    return (struct bytes){encoder->data, encoder->size};
}

void encoder_close(struct encoder *encoder)
{
    g_free(encoder->data);
}

void encode_text(struct encoder *encoder, const char *text)
{
    size_t size = strlen(text);
    msgpack_pack_str(&encoder->packer, size);
    append(encoder, text, size);
}

void encode_packed(struct encoder *encoder, struct bytes packed)
{
    append(encoder, packed.data, packed.size);
}

static void encode_enum(struct encoder *encoder, const ProtobufCEnumDescriptor *type, int number)
{
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    encode_text(encoder, (value ? value : &type->values[0])->name);
}

static void encode_map(struct encoder *encoder, const ProtobufCMessage *message, bool has_defaults);

static void encode_value(struct encoder *encoder, const ProtobufCFieldDescriptor *field,
                         const void *value, bool has_defaults)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT64:
        msgpack_pack_int64(&encoder->packer, *(const int64_t *)value);
        break;
    case PROTOBUF_C_TYPE_INT32:
        msgpack_pack_int32(&encoder->packer, *(const int32_t *)value);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        if (*(const protobuf_c_boolean *)value)
            msgpack_pack_true(&encoder->packer);
        else
            msgpack_pack_false(&encoder->packer);
        break;
    case PROTOBUF_C_TYPE_STRING:
        encode_text(encoder, *(const char *const *)value);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        encode_enum(encoder, field->descriptor, *(const int *)value);
        break;
    default:
        g_assert(field->type == PROTOBUF_C_TYPE_MESSAGE);
        encode_map(encoder, *(const ProtobufCMessage *const *)value, has_defaults);
    }
}

static void encode_list(struct encoder *encoder, const ProtobufCFieldDescriptor *field,
                        const ProtobufCMessage *message, bool has_defaults)
{
    size_t count = G_STRUCT_MEMBER(size_t, message, field->quantifier_offset);
    const char *values = G_STRUCT_MEMBER(const char *, message, field->offset);
    msgpack_pack_array(&encoder->packer, count);
    for (size_t i = 0; i < count; i++)
        encode_value(encoder, field, values + i * field_value_size(field), has_defaults);
}

static bool is_given(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    static const char zeros[sizeof(int64_t)];
    const void *value = G_STRUCT_MEMBER_P(message, field->offset);
    if (field_is_list(field))
        return G_STRUCT_MEMBER(size_t, message, field->quantifier_offset) > 0;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return **(const char *const *)value;
    return memcmp(value, zeros, field_value_size(field)) != 0 ||
           (field_has_presence(field) &&
            G_STRUCT_MEMBER(uint32_t, message, field->quantifier_offset) == field->id);
}

static void encode_map(struct encoder *encoder, const ProtobufCMessage *message, bool has_defaults)
{
    unsigned field_count = message ? message->descriptor->n_fields : 0;
    unsigned count = 0;
    for (unsigned i = 0; i < field_count; i++)
        count += has_defaults || is_given(message, &message->descriptor->fields[i]);
    msgpack_pack_map(&encoder->packer, count);
    for (unsigned i = 0; i < field_count; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (!has_defaults && !is_given(message, field))
            continue;
        encode_text(encoder, field->name);
        if (field_is_list(field))
            encode_list(encoder, field, message, has_defaults);
        else
            encode_value(encoder, field, G_STRUCT_MEMBER_P(message, field->offset), has_defaults);
    }
}

void encode_message(struct encoder *encoder, const ProtobufCMessage *message)
{
    encode_map(encoder, message, true);
}

void encode_request(struct encoder *encoder, const ProtobufCMessage *request)
{
    encode_map(encoder, request, false);
}

static struct bytes pack(struct arena *arena, const ProtobufCMessage *message, bool has_defaults)
{
    struct encoder encoder;
    encoder_open(&encoder);
    encode_map(&encoder, message, has_defaults);
    struct bytes packed = arena_bytes(arena, encoder_bytes(&encoder));
    encoder_close(&encoder);
    return packed;
}

struct bytes encode_to_arena(struct arena *arena, const ProtobufCMessage *message)
{
    return pack(arena, message, true);
}

struct bytes encode_request_to_arena(struct arena *arena, const ProtobufCMessage *request)
{
    return pack(arena, request, false);
}
