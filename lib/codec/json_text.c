#include "lib/codec/json_text.h"

#include "lib/codec/document.h"

#include <jansson.h>

enum { FIRST_CAPACITY = 1000 };

static int append(const char *piece, size_t size, void *text)
{
    g_string_append_len(text, piece, (gssize)size);
    return 0;
}

/* Whatever needs escapes or rounding is left to Jansson. Takes `value`, which may be NULL. */
static bool write_by_library(GString *text, json_t *value)
{
    bool is_written = json_dump_callback(value, append, text, JSON_ENCODE_ANY) == 0;
    json_decref(value);
    return is_written;
}

static bool write_string(GString *text, struct bytes string)
{
    for (size_t i = 0; i < string.size; i++) {
        unsigned char byte = (unsigned char)string.data[i];
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            return write_by_library(text, json_stringn(string.data, string.size));
    }
    g_string_append_c(text, '"');
    g_string_append_len(text, string.data, (gssize)string.size);
    g_string_append_c(text, '"');
    return true;
}

static void write_digits(GString *text, uint64_t number)
{
    if (number >= 10)
        write_digits(text, number / 10);
    g_string_append_c(text, (char)('0' + number % 10));
}

static bool write_value(GString *text, const msgpack_object *value);

static bool write_object(GString *text, const msgpack_object_map *map)
{
    g_string_append_c(text, '{');
    for (uint32_t i = 0; i < map->size; i++) {
        const msgpack_object_kv *entry = &map->ptr[i];
        if (i > 0)
            g_string_append_c(text, ',');
        if (entry->key.type != MSGPACK_OBJECT_STR || !write_value(text, &entry->key) ||
            !write_value(g_string_append_c(text, ':'), &entry->val))
            return false;
    }
    g_string_append_c(text, '}');
    return true;
}

static bool write_array(GString *text, const msgpack_object_array *list)
{
    g_string_append_c(text, '[');
    for (uint32_t i = 0; i < list->size; i++)
        if (!write_value(i > 0 ? g_string_append_c(text, ',') : text, &list->ptr[i]))
            return false;
    g_string_append_c(text, ']');
    return true;
}

static bool write_value(GString *text, const msgpack_object *value)
{
    switch (value->type) {
    case MSGPACK_OBJECT_MAP:
        return write_object(text, &value->via.map);
    case MSGPACK_OBJECT_ARRAY:
        return write_array(text, &value->via.array);
    case MSGPACK_OBJECT_STR:
        return write_string(text, document_bytes(value));
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        write_digits(text, value->via.u64);
        return value->via.u64 <= INT64_MAX;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return write_by_library(text, json_integer(value->via.i64));
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return write_by_library(text, json_real(value->via.f64));
    case MSGPACK_OBJECT_BOOLEAN:
        return g_string_append(text, value->via.boolean ? "true" : "false");
    case MSGPACK_OBJECT_NIL:
        return g_string_append(text, "null");
    default:
        return false;
    }
}

struct bytes json_text_of(struct arena *arena, const msgpack_object *value)
{
    GString *text = g_string_sized_new(FIRST_CAPACITY);
    size_t size = write_value(text, value) ? text->len : 0;
    return (struct bytes){arena_adopt(arena, g_string_free(text, false), g_free), size};
}
