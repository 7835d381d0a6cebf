#pragma once

#include "lib/base/status.h"

#include <msgpack.h>

enum {
    DOCUMENT_MAX_SIZE = 4 * 1024 * 1024,
    DOCUMENT_MAX_DEPTH = 16,
    /* A one-byte value costs about a hundred bytes once it is decoded, so values are capped too. */
    DOCUMENT_MAX_REQUEST_VALUES = 400 * 1000,
    DOCUMENT_MAX_VALUES = 1000 * 1000,
};

/* One msgpack value, parsed from bytes that nobody vouches for. */
struct document {
    msgpack_zone zone;
    msgpack_object root;
};

/* Borrows `bytes` until `document_close`, which is needed only after success. */
bool document_open(struct document *document, struct bytes bytes, size_t max_values,
                   struct status *status);
/* The same with another limit than DOCUMENT_MAX_SIZE. */
bool document_open_within(struct document *document, struct bytes bytes, size_t max_size,
                          size_t max_values, struct status *status);
void document_close(struct document *document);

/* The value under `key`, or NULL if that is absent or nil. `map` must be a map. */
const msgpack_object *document_find(const msgpack_object *map, const char *key);
/* The same for any `map`, even NULL, and only if the value has this type. */
const msgpack_object *document_find_as(const msgpack_object *map, const char *key,
                                       msgpack_object_type type);
/* A string's bytes. */
struct bytes document_bytes(const msgpack_object *string);
/* For errors: "a string", "a list". */
const char *document_type_name(const msgpack_object *object);
