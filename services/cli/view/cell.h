#pragma once

/* Turns the members of a reply into text for people. */

#include "lib/base/arena.h"

#include <jansson.h>
#include <stdint.h>

enum cell_kind {
    CELL_TEXT,
    CELL_NUMBER,
    /* A number with its sign. */
    CELL_CHANGE,
    /* Unix milliseconds, in the local zone. 0 is empty. */
    CELL_TIME,
};

struct column {
    /* NULL ends a list of columns. */
    const char *title;
    /* The member of each row that it shows. */
    const char *key;
    enum cell_kind kind;
    /* Optional, in place of `key`: makes the cell, not yet escaped, from the whole row. */
    const char *(*derive)(struct arena *arena, const json_t *row);
};

/* These give escaped text, which is empty for a value that is absent. */
const char *cell_format(struct arena *arena, enum cell_kind kind, const json_t *value);
const char *cell_of_row(struct arena *arena, const struct column *column, const json_t *row);

/* An object's member as it came, or empty or 0 if it is absent. These accept NULL. */
const char *member_text(const json_t *object, const char *key);
int64_t member_number(const json_t *object, const char *key);
