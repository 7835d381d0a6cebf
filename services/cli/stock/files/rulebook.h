#pragma once

/* What a file of rules says. */

#include "services/cli/stock/files/reader.h"

enum { RULEBOOK_INCOMING = 2, RULEBOOK_WIDTH = 4, RULEBOOK_BLANK = -1 };

/* The members of a Rule, which are also the titles of their columns. Ends with NULL. */
extern const char *const rulebook_keys[RULEBOOK_WIDTH + 1];

struct level_rules {
    struct file_row row;
    /* One for each key. A blank one stays as it is. */
    int32_t values[RULEBOOK_WIDTH];
};

#define RULES_AT(items, index) (&((struct level_rules *)(void *)(items)->data)[index])

/* A `file_parser`, whose items are `struct level_rules`. */
bool rulebook_read(struct reader *reader, const struct source *source, struct status *status);
