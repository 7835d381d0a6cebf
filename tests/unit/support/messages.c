#include "tests/unit/support/messages.h"

#include "lib/codec/decode.h"
#include "lib/codec/json.h"

struct bytes packed_from(const char *json)
{
    const char *text = g_strdelimit((char *)arena_text(&scratch, json), "'", '"');
    struct status status = {0};
    struct bytes packed = {0};
    json_t *value = json_parse(&scratch, bytes_of(text), &status);
    cr_assert(value && json_to_msgpack(&scratch, value, &packed, &status), "%s", status.message);
    return packed;
}

void *message_from(const ProtobufCMessageDescriptor *type, const char *json)
{
    struct status status = {0};
    void *message = decode_bytes(&scratch, type, packed_from(json), DECODE_STRICT, &status);
    cr_assert(message != NULL, "%s", status.message);
    return message;
}

const char *packed_to_text(struct bytes packed)
{
    struct status status = {0};
    const json_t *value = json_from_msgpack(&scratch, packed, &status);
    cr_assert(value != NULL, "%s", status.message);
    char *text = arena_adopt(&scratch, json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY), free);
    return g_strdelimit(text, "\"", '\'');
}

const char *list_of(const char *item, size_t count)
{
    return count == 0 ? "[]" : text_of("[%s%s]", repeat(text_of("%s,", item), count - 1), item);
}

const char *string_of(size_t size)
{
    return text_of("'%s'", repeat("x", size));
}
