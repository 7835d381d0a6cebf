#pragma once

/* Test data as JSON, with ' in place of " so that it reads well in C. */

#include "tests/unit/support/check.h"

#include <protobuf-c/protobuf-c.h>

/* As msgpack. */
struct bytes packed_from(const char *json);
void *message_from(const ProtobufCMessageDescriptor *type, const char *json);
/* Back to JSON, with no spaces. */
const char *packed_to_text(struct bytes packed);
/* A JSON list of `count` times `item`. */
const char *list_of(const char *item, size_t count);
/* A JSON string of `size` bytes. */
const char *string_of(size_t size);

struct validation {
    const char *name, *json;
    /* See `expect_fault`. */
    const char *fault;
};

#define EXPECT_VALIDATIONS(validate, type, rows)                                                   \
    EACH (row, rows) {                                                                             \
        struct status status = {0};                                                                \
        expect_fault(row->name, validate(message_from(type, row->json), &status), &status,         \
                     row->fault);                                                                  \
    }
