#pragma once

/* Reads operands and the values of flags as the members of a request. */

#include "lib/codec/json.h"

enum field_kind {
    FIELD_TEXT,
    /* Text that is only kept, so that it may be empty. */
    FIELD_REMARK,
    /* An id of at most `most` bytes. */
    FIELD_ID,
    /* These two lie from `least` to `most`. */
    FIELD_NUMBER,
    FIELD_DURATION,
    /* See moment.h. */
    FIELD_MOMENT,
    FIELD_DEADLINE,
    FIELD_BOUND,
    /* One of the names of `type`, in any letter case. */
    FIELD_ENUM,
    /* Texts with commas between them. */
    FIELD_LIST,
    /* See lines.h. */
    FIELD_LINE,
    FIELD_AMENDMENT,
    FIELD_SHIPPED,
    FIELD_RETURNED,
    /* A flag without a value. */
    FIELD_SWITCH,
};

struct field {
    /* "--flag", or an operand: "ID", "[OPTIONAL]", or "MANY..." or "[ANY]..." for a list. NULL ends
     * a table. */
    const char *name;
    /* The member that it becomes. */
    const char *key;
    enum field_kind kind;
    /* For a flag, as in a setting. */
    const char *placeholder, *help, *fallback;
    int64_t least, most;
    const ProtobufCEnumDescriptor *type;
};

static inline bool field_is_flag(const struct field *field)
{
    return g_str_has_prefix(field->name, "--");
}

bool parse_number(const char *name, const char *text, int64_t least, int64_t most, int64_t *number,
                  struct status *status);
/* Returns a new reference, or NULL with an error that names the field. */
json_t *parse_field(struct arena *arena, const struct field *field, const char *text,
                    struct status *status);
