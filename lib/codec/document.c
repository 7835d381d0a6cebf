#include "lib/codec/document.h"

enum { ZONE_CHUNK_SIZE = 960 };

/* What follows a type byte from 0xc0 to 0xdf. */
static const struct format {
    /* Bytes that give a length. */
    uint8_t length_size;
    /* Further bytes that every value of the type has. */
    uint8_t fixed_size;
    /* Values for each unit of the length; 0 if the length counts bytes. */
    uint8_t arity;
} formats[32] = {
    [0x04] = {1, 0, 0}, [0x05] = {2, 0, 0},  [0x06] = {4, 0, 0},                     /* bin */
    [0x07] = {1, 1, 0}, [0x08] = {2, 1, 0},  [0x09] = {4, 1, 0},                     /* ext */
    [0x0a] = {0, 4, 0}, [0x0b] = {0, 8, 0},                                          /* float */
    [0x0c] = {0, 1, 0}, [0x0d] = {0, 2, 0},  [0x0e] = {0, 4, 0}, [0x0f] = {0, 8, 0}, /* uint */
    [0x10] = {0, 1, 0}, [0x11] = {0, 2, 0},  [0x12] = {0, 4, 0}, [0x13] = {0, 8, 0}, /* int */
    [0x14] = {0, 2, 0}, [0x15] = {0, 3, 0},  [0x16] = {0, 5, 0},                     /* fixext */
    [0x17] = {0, 9, 0}, [0x18] = {0, 17, 0},                                         /* fixext */
    [0x19] = {1, 0, 0}, [0x1a] = {2, 0, 0},  [0x1b] = {4, 0, 0},                     /* str */
    [0x1c] = {2, 0, 1}, [0x1d] = {4, 0, 1},                                          /* array */
    [0x1e] = {2, 0, 2}, [0x1f] = {4, 0, 2},                                          /* map */
};

struct scanner {
    const uint8_t *next, *end;
    size_t values_left, max_values;
    struct status *status;
};

static bool has_bytes(struct scanner *scanner, uint64_t size)
{
    return size <= (uint64_t)(scanner->end - scanner->next) ||
           status_invalid(scanner->status, "the message is cut short, or is not msgpack");
}

/* Reads a type byte and its length. */
static bool scan_header(struct scanner *scanner, struct format *format, uint64_t *length)
{
    if (!has_bytes(scanner, 1))
        return false;
    uint8_t type = *scanner->next++;
    if (type >= 0x80 && type < 0xa0) {
        format->arity = type < 0x90 ? 2 : 1;
        *length = type & 0x0fU;
    } else if (type >= 0xa0 && type < 0xc0) {
        *length = type & 0x1fU;
    } else if (type >= 0xc0 && type < 0xe0) {
        *format = formats[type - 0xc0];
        if (!has_bytes(scanner, format->length_size))
            return false;
        for (int i = 0; i < format->length_size; i++)
            *length = *length << 8U | *scanner->next++;
    }
    return true;
}

/* msgpack-c allocates for a list's claimed length before it reads the list, so five bytes could
 * cost 2 GiB. This walk allocates nothing, and proves that every claimed value is there. */
static bool scan_value(struct scanner *scanner, int depth)
{
    struct format format = {0};
    uint64_t length = 0;
    if (scanner->values_left-- == 0)
        return status_too_large(scanner->status, "the message holds more than %zu values",
                                scanner->max_values);
    if (!scan_header(scanner, &format, &length))
        return false;
    if (format.arity == 0) {
        if (!has_bytes(scanner, length + format.fixed_size))
            return false;
        scanner->next += length + format.fixed_size;
        return true;
    }
    if (depth == DOCUMENT_MAX_DEPTH)
        return status_invalid(scanner->status, "the message is nested more than %d deep",
                              DOCUMENT_MAX_DEPTH);
    for (uint64_t owed = length * format.arity; owed > 0; owed--)
        if (!scan_value(scanner, depth + 1))
            return false;
    return true;
}

static bool scan(struct bytes bytes, size_t max_size, size_t max_values, struct status *status)
{
    if (bytes.size == 0)
        return status_invalid(status, "the message is empty");
    if (bytes.size > max_size)
        return status_too_large(status, "the message has %zu bytes; the limit is 4 MiB (%d)",
                                bytes.size, DOCUMENT_MAX_SIZE);
    const uint8_t *start = (const uint8_t *)bytes.data;
    struct scanner scanner = {start, start + bytes.size, max_values, max_values, status};
    return scan_value(&scanner, 0) &&
           (scanner.next == scanner.end ||
            status_invalid(status, "the message is not one msgpack value: bytes follow the first"));
}

bool document_open(struct document *document, struct bytes bytes, size_t max_values,
                   struct status *status)
{
    return document_open_within(document, bytes, DOCUMENT_MAX_SIZE, max_values, status);
}

bool document_open_within(struct document *document, struct bytes bytes, size_t max_size,
                          size_t max_values, struct status *status)
{
    if (!scan(bytes, max_size, max_values, status))
        return false;
    if (!msgpack_zone_init(&document->zone, ZONE_CHUNK_SIZE))
        g_error("out of memory");
    if (msgpack_unpack(bytes.data, bytes.size, NULL, &document->zone, &document->root) ==
        MSGPACK_UNPACK_SUCCESS)
        return true;
    document_close(document);
    return status_invalid(status, "the message is not msgpack");
}

void document_close(struct document *document)
{
    msgpack_zone_destroy(&document->zone);
}

const msgpack_object *document_find(const msgpack_object *map, const char *key)
{
    struct bytes wanted = bytes_of(key);
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (entry->key.type == MSGPACK_OBJECT_STR &&
            bytes_equal(document_bytes(&entry->key), wanted))
            return entry->val.type == MSGPACK_OBJECT_NIL ? NULL : &entry->val;
    }
    return NULL;
}

const msgpack_object *document_find_as(const msgpack_object *map, const char *key,
                                       msgpack_object_type type)
{
    const msgpack_object *value =
        map && map->type == MSGPACK_OBJECT_MAP ? document_find(map, key) : NULL;
    return value && value->type == type ? value : NULL;
}

struct bytes document_bytes(const msgpack_object *string)
{
    return (struct bytes){string->via.str.size > 0 ? string->via.str.ptr : "",
                          string->via.str.size};
}

const char *document_type_name(const msgpack_object *object)
{
    switch (object->type) {
    case MSGPACK_OBJECT_NIL:
        return "null";
    case MSGPACK_OBJECT_BOOLEAN:
        return "a boolean";
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return "an integer";
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return "a floating-point number";
    case MSGPACK_OBJECT_STR:
        return "a string";
    case MSGPACK_OBJECT_ARRAY:
        return "a list";
    case MSGPACK_OBJECT_MAP:
        return "a map";
    default:
        return "binary data";
    }
}
