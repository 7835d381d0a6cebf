#pragma once

/* What a file of counts says. */

#include "services/cli/stock/files/reader.h"

/* Of one level's rows, only those of the first kind are used. */
enum count_kind { COUNT_GIVEN, COUNT_NOT_FOR_SALE, COUNT_SKIPPED };

struct count {
    struct file_row row;
    /* The row's bins and lots, as text. */
    const char *place;
    /* The time is 0 if the row gives none. */
    int64_t on_hand, at_ms;
    enum count_kind kind;
    /* The row is from our own export, and had locked units then. */
    bool had_locks;
};

#define COUNT_AT(items, index) (&((struct count *)(void *)(items)->data)[index])

/* A `file_parser`, whose items are `struct count`. */
bool counts_read(struct reader *reader, const struct source *source, struct status *status);
