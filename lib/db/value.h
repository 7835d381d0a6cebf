#pragma once

/* What fills the ? marks of a statement. Values are borrowed, and never become SQL. */

#include "lib/base/bytes.h"

#include <stdint.h>

struct db_value {
    enum { DB_KIND_INT, DB_KIND_BYTES, DB_KIND_LIST } kind;
    union {
        int64_t number;
        struct bytes bytes;
        struct {
            const struct db_value *values;
            size_t count;
        } list;
    };
};

struct db_args {
    const struct db_value *values;
    size_t count;
};

#define DB_INT(value) ((struct db_value){.kind = DB_KIND_INT, .number = (int64_t)(value)})
#define DB_BYTES(value) ((struct db_value){.kind = DB_KIND_BYTES, .bytes = (value)})
#define DB_TEXT(value) DB_BYTES(bytes_of(value))
/* Stands for "(a, b, c)". It may hold lists, and must not be empty. Not for bulk statements. */
#define DB_LIST(items, item_count)                                                                 \
    ((struct db_value){.kind = DB_KIND_LIST, .list = {(items), (item_count)}})

#define DB_ARGS(...)                                                                               \
    ((struct db_args){(const struct db_value[]){__VA_ARGS__},                                      \
                      sizeof((const struct db_value[]){__VA_ARGS__}) / sizeof(struct db_value)})
#define DB_NO_ARGS ((struct db_args){0})
