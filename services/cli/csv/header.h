#pragma once

/* Finds the wanted columns in a header. */

#include "lib/base/status.h"
#include "services/cli/csv/records.h"

#include <stdint.h>

#define SHEET_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define HEADER_ABSENT SIZE_MAX

struct sheet_column {
    /* What the header may call it, best first. Letter case, spaces and punctuation do not count, so
     * "on_hand" finds "On Hand". NULL ends a table of columns. */
    const char *const *names;
    bool is_required;
    /* Optional: the flag with which a user chooses it. Then no name is better than another, and a
     * header that has two of them is refused. */
    const char *flag;
    /* It holds numbers, which an unquoted comma could cut in two. */
    bool is_number;
};

/* Sets `places`, one for each column. Returns the first required column that is absent, or NULL. */
const struct sheet_column *header_place(const struct sheet_column *columns,
                                        const struct record *record, size_t *places);
/* Refuses a header in which a column could be either of two, or two columns are the same one. */
bool header_check(const struct sheet_column *columns, const struct record *header,
                  const size_t *places, struct status *status);
