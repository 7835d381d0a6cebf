#pragma once

/* Turns the members of a reply into text for people. */

#include "lib/codec/json.h"

enum cell_kind {
    CELL_TEXT,
    CELL_NUMBER,
    /* A number with its sign. */
    CELL_CHANGE,
    /* Unix milliseconds, in the local zone or in UTC. 0 is empty. */
    CELL_TIME,
    CELL_UTC,
};

/* Makes text from a whole row or item. */
typedef const char *cell_maker(struct arena *arena, const json_t *row);

struct column {
    /* NULL ends a list of columns. */
    const char *title;
    /* The member of each row that it shows. */
    const char *key;
    enum cell_kind kind;
    /* Optional, in place of `key`. */
    cell_maker *derive;
    /* Optional: an aligned table leaves the column out if every row has this text. */
    const char *omit_if_all;
};

#define COLUMNS(...) ((const struct column[]){__VA_ARGS__, {0}})

/* These give text that is not yet escaped, and is empty for a value that is absent. */
const char *cell_format(struct arena *arena, enum cell_kind kind, const json_t *value);
const char *cell_of_row(struct arena *arena, const struct column *column, const json_t *row);
/* The first `most` items with `separator` between them, and then how many more there are. */
const char *cell_join(struct arena *arena, const json_t *items, cell_maker *make,
                      const char *separator, size_t most);

/* `json_pack`, with a result that belongs to `arena`. */
#define json_build(arena, ...) json_adopt(arena, json_pack(__VA_ARGS__))
/* An object's member as it came, or empty or 0 if it is absent. These accept NULL. */
const char *member_text(const json_t *object, const char *key);
int64_t member_number(const json_t *object, const char *key);
/* The first object in `list` whose member `key` is `text`, or NULL. */
json_t *member_find(const json_t *list, const char *key, const char *text);
/* A list with the member `key` of each object in `list`. */
json_t *member_of_each(struct arena *arena, const json_t *list, const char *key);
